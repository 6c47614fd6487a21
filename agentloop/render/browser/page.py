"""A drawing in the browser, with its clock in our hands."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

from lxml import etree
from PIL import Image

from agentloop.font_names import FALLBACK
from agentloop.render.browser.chromium import ORIGIN, Chromium, warm_browser
from agentloop.render.canvas import Canvas
from agentloop.render.tree import Element, named, serialise, tag
from agentloop.render.typefaces import bundled_family, faces

HOLD = "agentloop-hold"
"""The id of our style sheet, which keeps CSS animations from starting."""
_HELD = "*,::before,::after{animation-play-state:paused!important;transition:none!important}"
_TEXT = "[...document.querySelectorAll('text, tspan, textPath, foreignObject, foreignObject *')]"
_READ_FONTS = f"() => {_TEXT}.map((each) => getComputedStyle(each).fontFamily)"
_SET_FONTS = f"""async (_, families) => {{
  {_TEXT}.forEach((each, i) => each.style?.setProperty("font-family", families[i], "important"));
  document.documentElement.getBoundingClientRect();
  await document.fonts.ready;
}}"""


class ControlledPage:
    def __init__(self, browser: Chromium, page: Element, canvas: Canvas, size: int) -> None:
        self.canvas = canvas
        self.width, self.height = canvas.pixels(size)
        self._browser = browser
        hold = etree.SubElement(page, tag("style"), id=HOLD)
        hold.text = _HELD + font_faces()
        self._document = serialise(page)
        browser.load(self._document, self.width, self.height)
        page.remove(hold)
        self._clock = browser.wait(browser.page.evaluate_handle(clock_script(), HOLD))
        if next(named(page, "text", "foreignObject"), None) is not None:
            chosen = map(bundled_family, self.run(_READ_FONTS))
            self.run(_SET_FONTS, [f'"{family}", "{FALLBACK}"' for family in chosen])

    @property
    def is_showing(self) -> bool:
        """No other page has taken the tab since."""
        return self._browser.document is self._document

    def run(self, function: str, argument: object = None) -> Any:
        """Call our own JavaScript with the clock and an argument. The page's scripts stay off."""
        return self._browser.wait(self._clock.evaluate(function, argument))

    def frame(self, seconds: float, mode: str = "RGB") -> Image.Image:
        self.run("(clock, seconds) => clock.seek(seconds)", seconds)
        return self.screenshot(mode)

    def clear(self, width: int, height: int) -> None:
        """Makes the window this size, and transparent wherever the page paints nothing."""
        self._browser.set_window(width, height, transparent=True)

    def screenshot(self, mode: str = "RGB") -> Image.Image:
        return self._browser.screenshot(mode)


@contextmanager
def open_page(page: Element, canvas: Canvas, size: int) -> Iterator[ControlledPage]:
    """`page` and `canvas` come from `page_document`. Call this from a worker's job."""
    with warm_browser() as browser:
        yield ControlledPage(browser, page, canvas, size)


def clock_script() -> str:
    return script(__package__, "clock.js")


@cache
def script(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def font_faces() -> str:
    """Web fonts, because not every system lets us choose the fonts that a browser finds."""
    return "".join(
        f'@font-face{{font-family:"{face.family}";font-weight:{face.weight};'
        f"font-style:{'italic' if face.italic else 'normal'};src:url({ORIGIN}/{face.path.name})}}"
        for face in faces()
    )
