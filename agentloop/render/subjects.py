"""A drawing in any language, as views need it: its canvas, and its picture at any size."""

from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from agentloop.bitmaps import on_white, open_bitmap
from agentloop.languages.language import Compiled
from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.clean import clean
from agentloop.render.compiled import svg_of
from agentloop.render.pages.sheet import Sheet, scale_of, sheet_of
from agentloop.render.renderer import draw_answer
from agentloop.render.rendering import DrawingError, RenderOptions
from agentloop.render.resvg_compat import lower
from agentloop.render.still import canvas_of


@dataclass(frozen=True)
class Subject:
    """An SVG as the model wrote it, or what an answer compiled to."""

    source: str | Compiled
    options: RenderOptions

    @cached_property
    def svg(self) -> str:
        return self.source if isinstance(self.source, str) else svg_of("", self.source)

    @cached_property
    def canvas(self) -> Canvas:
        """In the units that a model gives: those that it wrote, or else the pixels that it saw."""
        root = clean(self.svg).root
        if view_box_of(root) is None:
            lower(root)  # its size may be stated in CSS
        own = canvas_of(root)
        return own if isinstance(self.source, str) else Canvas(0, 0, *own.pixels(self.options.size))

    @property
    def size(self) -> int:
        """The longer side of its usual picture."""
        return self.options.size

    def still(self, size: int | None = None) -> Image.Image:
        """Of an animation, its first frame."""
        options = self.options.model_copy(update={"size": size or self.size, "film": None})
        rendering = draw_answer(self.svg, None, options)
        if rendering.error:
            raise DrawingError(rendering.error.code, rendering.error.message)
        return open_png(rendering.png or b"")

    def over_canvas(self, png: bytes) -> Image.Image:
        """Another picture, which is to be stretched over the canvas."""
        return open_png(png)


class PageSubject(Subject):
    @cached_property
    def html(self) -> str:
        assert isinstance(self.source, Compiled)
        return self.source.text

    @cached_property
    def _sheet(self) -> Sheet:
        return sheet_of(self.html, self.options, scale_of(self.options))

    @cached_property
    def canvas(self) -> Canvas:
        return Canvas(0, 0, *self._sheet.picture.size)

    @property
    def size(self) -> int:
        return max(self._sheet.picture.size)

    def still(self, size: int | None = None) -> Image.Image:
        if size is None or size <= self.size:
            return self._sheet.picture.copy()
        return sheet_of(self.html, self.options, size / max(self._sheet.size)).picture

    def over_canvas(self, png: bytes) -> Image.Image:
        """A page's height varies, so the picture is set at the top of the first window, unstretched."""
        picture, width = open_png(png), round(self.options.viewports[0][0] * scale_of(self.options))
        laid = Image.new("RGB", self._sheet.picture.size, "white")
        laid.paste(picture.resize((width, max(1, round(picture.height * width / picture.width)))))
        return laid


def subject_of(source: str | Compiled, options: RenderOptions) -> Subject:
    is_page = isinstance(source, Compiled) and source.form == "html"
    return (PageSubject if is_page else Subject)(source, options)


def open_png(png: bytes) -> Image.Image:
    try:
        return on_white(open_bitmap(png))
    except OSError:
        raise DrawingError("bad-picture", "The picture is not a PNG file that can be read.") from None
