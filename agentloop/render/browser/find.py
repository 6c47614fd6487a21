"""Where the browser is. Importing this loads no playwright."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import Token
from pathlib import Path

from agentloop.errors import InputError, install_hint
from agentloop.workers.process import JOB_SETTINGS

SETTING = "AGENTLOOP_BROWSER"
_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


class NoBrowserError(InputError):
    """There is no browser that starts. No drawing is to blame, so nothing may be scored."""


def no_browser(cause: str) -> NoBrowserError:
    return NoBrowserError(
        f"HTML, animation and the chromium renderer need a browser, and {cause}. To get one: "
        f"{install_hint('html')}, then `playwright install chromium` or your system's "
        f"chromium package; {SETTING} names one that is elsewhere"
    )


def installed_browser() -> str | None:
    """The browser that the setting names, or else one on PATH. None leaves it to playwright's own."""
    if named := browser_setting():
        if found := shutil.which(Path(named).expanduser()):
            return found
        raise no_browser(f'the one that is set, "{named}", is not a program')
    return next(filter(None, map(shutil.which, _COMMANDS)), None)


def browser_setting() -> str:
    return JOB_SETTINGS.get({}).get("browser") or os.environ.get(SETTING, "")


def use_browser(path: str | None) -> Token[Mapping[str, str]]:
    """Sends a config file's browser with each job that this thread or task starts from now on.

    It is not a render option, because those are stored, and someone else's run must not name a program.
    """
    return JOB_SETTINGS.set({**JOB_SETTINGS.get({}), "browser": path or ""})


@contextmanager
def using_browser(path: str | None) -> Iterator[None]:
    token = use_browser(path or browser_setting())
    try:
        yield
    finally:
        JOB_SETTINGS.reset(token)
