"""This process's browser: started when first needed, kept warm, replaced if it dies, and gone with us."""

import asyncio
import base64
import contextlib
import io
import mimetypes
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Awaitable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote, urlsplit

from PIL import Image

from agentloop.font_names import FOLDER
from agentloop.render.browser.find import browser_setting, installed_browser, no_browser
from agentloop.render.rendering import excerpt
from agentloop.render.typefaces import faces
from agentloop.workers.local import WorkerLost
from agentloop.workers.process import memory_limit_lifted, restart_clock

if TYPE_CHECKING:
    from playwright.async_api import Route

T = TypeVar("T")
Files = Mapping[str, bytes | Path]

ORIGIN = "http://drawing.invalid"
"""Requests for it are answered from memory, and all others are refused."""
_SVG_HEADERS = {
    "Content-Type": "image/svg+xml; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    f"font-src {ORIGIN}",
}
_HTML_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    # `sandbox` also stops a <meta> from sending the tab elsewhere.
    "Content-Security-Policy": f"sandbox allow-same-origin; default-src 'none'; base-uri 'none'; "
    f"style-src 'unsafe-inline' {ORIGIN} data:; img-src {ORIGIN} data:; font-src {ORIGIN} data:",
}
_LEAVES_A_TRACE = re.compile(
    r"""(?i)http-equiv|<meta\b(?!\s+(?:charset|name=["']?viewport))|link\s*+=|\stitle\s*+="""
)
"""What a document keeps when it is written over: its headers, link colours and chosen set of sheets."""
_CLEAR = """() => {
  Document.prototype.open.call(document); // <form name="open"> would hide the method
  document.adoptedStyleSheets = [];
  CSS.highlights.clear();
}"""
_ADD_FONTS = f"""(fonts) => fonts.forEach(([family, file, weight, italic]) => document.fonts.add(
  new FontFace(family, `url({ORIGIN}/${{file}})`, {{ weight, style: italic ? "italic" : "normal" }})))"""
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # The same instant must give the same pixels, whatever was drawn before it.
    "--disable-gpu",
    "--disable-gpu-rasterization",
    "--disable-partial-raster",
    "--disable-threaded-animation",
    "--disable-checker-imaging",
    "--disable-skia-runtime-opts",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--disable-frame-rate-limit",  # or each screenshot waits for a display that is not there
)
_START_ALLOWANCE, _DRAWING_ALLOWANCE = 6, 3
"""In multiples of a worker's time for a job."""
_SWEEP = "import shutil, sys, time; sys.stdin.read(); time.sleep(2); shutil.rmtree(sys.argv[1], True)"


class Chromium:
    """One tab, with no network and no scripts. Playwright's async API runs on a loop of our own, because
    its sync API ties itself to one thread and leaves that thread unable to run any other loop."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self.setting = browser_setting()
        self.document = ""
        self._headers = _SVG_HEADERS
        self._files: Files = {}
        self._can_overwrite = False
        self._closers = contextlib.AsyncExitStack()
        try:
            with memory_limit_lifted():
                self.wait(self._start())
        except BaseException:
            self.close()
            raise

    def wait(self, step: Awaitable[T]) -> T:
        return self._loop.run_until_complete(step)

    def load(self, svg: str, width: int, height: int) -> None:
        self._go_to(svg, _SVG_HEADERS, _with_fonts({}), width, height)

    def load_html(self, html: str, files: Mapping[str, bytes], width: int, height: int) -> None:
        """The page can load these files by their names.

        It is written over the last one if that left no trace. To navigate and fetch the fonts again would
        double its cost.
        """
        served = _with_fonts(files)
        if self._can_overwrite and self._files == served:
            self.wait(self.page.evaluate(_CLEAR))
            self.set_window(width, height)
        else:
            self._go_to("", _HTML_HEADERS, served, width, height)
            fonts = [(each.family, each.path.name, each.weight, each.italic) for each in faces()]
            self.wait(self.page.evaluate(_ADD_FONTS, fonts))
        self.document, self._can_overwrite = html, False
        self.wait(self.page.set_content(html.removeprefix("\ufeff"), timeout=0))
        self._can_overwrite = not _LEAVES_A_TRACE.search(html)

    def _go_to(self, document: str, headers: dict[str, str], files: Files, width: int, height: int) -> None:
        self.document, self._headers, self._files, self._can_overwrite = document, headers, files, False
        self.set_window(width, height)
        self.wait(self.page.goto(f"{ORIGIN}/", timeout=0))
        self.set_window(width, height)  # a new page can come up with the transparent ground of an earlier one

    def set_window(self, width: int, height: int, *, transparent: bool = False) -> None:
        self.wait(self.page.set_viewport_size({"width": width, "height": height}))
        self.set_ground(transparent=transparent)

    def set_ground(self, *, transparent: bool) -> None:
        ground = {"color": {"r": 255, "g": 255, "b": 255, "a": 0 if transparent else 1}}
        self.wait(self.devtools.send("Emulation.setDefaultBackgroundColorOverride", ground))

    def screenshot(self, mode: str = "RGB", **settings: Any) -> Image.Image:
        shot = self.devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True, **settings})
        picture = Image.open(io.BytesIO(base64.b64decode(self.wait(shot)["data"])))
        if mode == "RGB" and picture.mode == "RGBA":  # dropping the alpha would turn a bare ground black
            return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert(mode)
        return picture.convert(mode)

    def responds(self) -> bool:
        try:
            self.wait(asyncio.wait_for(self.page.evaluate("0"), 10))
        except Exception:  # noqa: BLE001 - playwright reports a dead driver as a bare Exception
            return False
        return True

    def close(self) -> None:
        with contextlib.suppress(Exception):  # it may be half dead already
            self.wait(asyncio.wait_for(self._closers.aclose(), 10))
        self._loop.close()

    async def _start(self) -> None:
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            raise no_browser("playwright is not installed") from None
        program = installed_browser()
        scratch = self._scratch_folder()
        playwright = await self._closers.enter_async_context(async_playwright())
        fonts = {"FONTCONFIG_FILE": str(FOLDER / "fonts.conf")}
        homes = dict.fromkeys(("TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), scratch)
        try:
            context = await playwright.chromium.launch_persistent_context(
                Path(scratch, "profile"),
                artifacts_dir=scratch,
                executable_path=program,
                args=_FLAGS,
                env={**os.environ, **fonts, **homes},
                timeout=90_000,
                java_script_enabled=False,
                offline=True,
                locale="en-US",
            )
            self._closers.push_async_callback(context.close)
            await context.route("**", self._answer)
            self.page = context.pages[0]
            self.devtools = await context.new_cdp_session(self.page)
            product = (await self.devtools.send("Browser.getVersion"))["product"]
        except Error as error:
            if program is None and "Executable doesn't exist" in error.message:
                raise no_browser("none was found") from None
            why = excerpt(error.message.partition("\n")[0], 120)
            raise no_browser(f"{program or 'chromium'} did not start ({why})") from None
        self.version: str = product.rpartition("/")[2]

    def _scratch_folder(self) -> str:
        """Workers end by being killed. The browser then sees its pipe close and quits, and a process that
        waits for the same sign removes its files."""
        folder = tempfile.mkdtemp(prefix="agentloop-")
        sweeper = subprocess.Popen(
            [sys.executable, "-IS", "-c", _SWEEP, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert sweeper.stdin
        self._closers.callback(sweeper.stdin.close)
        return folder

    async def _answer(self, route: "Route") -> None:
        url = route.request.url
        name = unquote(urlsplit(url).path[1:]) if url.startswith(f"{ORIGIN}/") else ""
        if url == f"{ORIGIN}/":
            await route.fulfill(body=self.document, headers=self._headers)
        elif (file := self._files.get(name)) is not None:
            body = file.read_bytes() if isinstance(file, Path) else file
            await route.fulfill(body=body, content_type=mimetypes.guess_type(name)[0])
        else:
            await route.abort()


def _with_fonts(files: Files) -> Files:
    return {**files, **{face.path.name: face.path for face in faces()}}


_warm: Chromium | None = None
_turn = threading.RLock()


@contextlib.contextmanager
def warm_browser() -> Iterator[Chromium]:
    """The browser, for one drawing. Raises `NoBrowserError`, or `WorkerLost` if it dies on that drawing."""
    global _warm
    with _turn:
        restart_clock(_START_ALLOWANCE)  # starting is not on the drawing's time
        if _warm is not None and (_warm.setting != browser_setting() or not _warm.responds()):
            _warm.close()
            _warm = None
        if _warm is None:
            _warm = Chromium()
        restart_clock(_DRAWING_ALLOWANCE)
        try:
            yield _warm
        except Exception as error:
            if _warm.responds():
                raise
            raise WorkerLost("crashed") from error


def browser_version() -> str:
    """A job that proves that the browser starts."""
    with warm_browser() as browser:
        return browser.version
