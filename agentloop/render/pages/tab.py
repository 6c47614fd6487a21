"""A page in the browser, at rest in one window."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PIL import Image

from agentloop.font_names import FALLBACK
from agentloop.render.additions import fonts_of
from agentloop.render.browser.chromium import Chromium, warm_browser
from agentloop.render.browser.page import script
from agentloop.render.rendering import DrawingError, RenderOptions, Viewport
from agentloop.render.typefaces import bundled_family

TALLEST = 4096
"""In CSS pixels. A page is cut here."""
_STILL = "*,::before,::after{transition:none!important;caret-color:transparent!important}"

Box = tuple[int, int, int, int]
"""Left, top, width and height, in CSS pixels."""


class PageTab:
    def __init__(self, browser: Chromium, html: str, viewport: Viewport, options: RenderOptions) -> None:
        self._browser, self.viewport = browser, viewport
        browser.load_html(html, dict(options.files), *viewport)
        host = options.additions.css if options.additions else None
        sheets = [host or "", _STILL]
        page = browser.wait(
            browser.page.evaluate_handle(script(__package__, "settle.js"), {"sheets": sheets})
        )
        asked, declared = browser.wait(page.evaluate("(page) => [page.asked(), page.declared()]"))
        chosen = {families: _fonts_for(families, declared) for families in asked}
        across, down = browser.wait(page.evaluate("(page, chosen) => page.finish(chosen)", chosen))
        self.width: int = viewport[0]
        self.height: int = min(max(down, viewport[1]), TALLEST)
        """Of the picture, which shows the whole page up to `TALLEST`."""
        self.sideways: int = max(0, across - self.width)
        """How far the page can be scrolled across."""
        self.cut_off: int = max(0, down - self.height)
        """How much of the page lies below the picture."""

    def run(self, function: str, argument: object = None) -> Any:
        """Call our own JavaScript with an argument. The page's scripts stay off."""
        return self._browser.wait(self._browser.page.evaluate(function, argument))

    def screenshot(self, box: Box | None = None, *, scale: float = 1, mode: str = "RGB") -> Image.Image:
        """Of the page or a box in it. In RGBA it is transparent wherever the page paints nothing."""
        left, top, width, height = box or (0, 0, self.width, self.height)
        clip = {"x": left, "y": top, "width": width, "height": height, "scale": scale}
        beyond = left + width > self.viewport[0] or top + height > self.viewport[1]
        if mode != "RGBA":
            return self._browser.screenshot(mode, clip=clip, captureBeyondViewport=beyond)
        self._browser.set_ground(transparent=True)
        try:
            return self._browser.screenshot(mode, clip=clip, captureBeyondViewport=beyond)
        finally:
            self._browser.set_ground(transparent=False)


@contextmanager
def open_html(html: str, viewport: Viewport, options: RenderOptions) -> Iterator[PageTab]:
    """With the scenario's files, host style sheet and fonts. Call this from a worker's job."""
    with fonts_of(options.additions), warm_browser() as browser:
        from playwright.async_api import Error

        try:
            yield PageTab(browser, html, viewport, options)
        except Error as error:
            if not browser.responds():
                raise
            raise DrawingError("unrenderable", "The browser could not show the page. Simplify it.") from error


def _fonts_for(families: str, declared: list[str]) -> str:
    """A CSS font list, with whatever it asks of the system replaced by a bundled font."""
    loadable = {_bare(name) for name in declared}
    own = [name for name in families.split(",") if _bare(name) in loadable]
    return ",".join([*own, f'"{bundled_family(families)}"', f'"{FALLBACK}"'])


def _bare(family: str) -> str:
    return family.strip().strip("\"'").casefold()
