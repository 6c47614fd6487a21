"""Other ways of showing a drawing to a model. These are jobs for a worker."""

import math
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

from agentloop.bitmaps import on_white, open_bitmap
from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.clean import clean
from agentloop.render.film import as_png, font
from agentloop.render.renderer import render_text
from agentloop.render.rendering import DrawingError, RenderOptions
from agentloop.render.resvg_compat import lower
from agentloop.render.still import canvas_of

_LARGEST_RENDER = 4096
_GRID, _CHANGED = (0, 110, 255), (255, 0, 170)
_GAP = 9

Point = tuple[float, float]


def zoom(source: str, options: RenderOptions, area: Canvas | None, beside: bytes | None = None) -> bytes:
    """Part of the canvas, or all of it, drawn afresh. It is cut from a larger picture, so it shows nothing
    else. The same part of `beside` goes on its left."""
    canvas = _canvas(source)
    area = area or canvas
    left, top = max(area.x, canvas.x) - canvas.x, max(area.y, canvas.y) - canvas.y
    right, bottom = (
        min(area.x + area.width - canvas.x, canvas.width),
        min(area.y + area.height - canvas.y, canvas.height),
    )
    if not (left < right and top < bottom and all(map(math.isfinite, vars(area).values()))):
        raise DrawingError("bad-zoom", f'There is nothing there: the viewBox is "{_stated(canvas)}".')
    shown = Canvas(left, top, right - left, bottom - top)
    factor = max(canvas.width, canvas.height) / max(shown.width, shown.height)

    def cut(picture: Image.Image) -> Image.Image:
        across, down = picture.width / canvas.width, picture.height / canvas.height
        far_corner = min(picture.width, right * across), min(picture.height, bottom * down)
        box = (left * across, top * down, *far_corner)
        return picture.resize(shown.pixels(options.size), Image.Resampling.LANCZOS, box)

    own = cut(still(source, options, math.ceil(min(_LARGEST_RENDER, options.size * factor))))
    if beside is None:
        return as_png(own)
    pair = Image.new("RGB", (2 * own.width + _GAP, own.height), "black")
    pair.paste("white", (own.width + 3, 0, own.width + _GAP - 3, own.height))  # it shows on any colour
    pair.paste(cut(_open(beside)))
    pair.paste(own, (own.width + _GAP, 0))
    return as_png(pair)


def overlay(source: str, options: RenderOptions, picture: bytes) -> bytes:
    """Grey where the two are as bright, magenta where the drawing is darker, green where it is lighter."""
    own = still(source, options, options.size).convert("L")
    other = _open(picture).resize(own.size, Image.Resampling.LANCZOS).convert("L")
    return as_png(Image.merge("RGB", (other, own, other)))


def colours(
    source: str | None, options: RenderOptions, points: Sequence[Point], picture: bytes | None
) -> list[str | None]:
    """Of the drawing, or of a picture laid over its canvas. With no drawing, points are in pixels."""
    seen = _open(picture) if picture else still(source or "", options, options.size)
    canvas = _canvas(source) if source else Canvas(0, 0, *seen.size)

    def colour(x: float, y: float) -> str | None:
        across, down = (x - canvas.x) / canvas.width, (y - canvas.y) / canvas.height
        if not (0 <= across <= 1 and 0 <= down <= 1):
            return None
        column = min(int((x - canvas.x) * seen.width / canvas.width), seen.width - 1)
        row = min(int((y - canvas.y) * seen.height / canvas.height), seen.height - 1)
        return f"#{seen.crop((column, row, column + 1, row + 1)).tobytes().hex()}"

    return [colour(x, y) for x, y in points]


def with_grid(source: str, options: RenderOptions) -> bytes:
    """The picture under about ten lines each way, labelled in the drawing's own units."""
    canvas, picture = _canvas(source), still(source, options, options.size)
    rough = max(canvas.width, canvas.height) / 10
    step = next(
        size for each in (1, 2, 5, 10) if (size := each * 10 ** math.floor(math.log10(rough))) >= 0.8 * rough
    )
    pen, lettering = ImageDraw.Draw(picture, "RGBA"), font(max(10, options.size // 46))
    for start, extent, pixels, upright in (
        (canvas.x, canvas.width, picture.width, True),
        (canvas.y, canvas.height, picture.height, False),
    ):
        for line in range(math.floor(start / step) + 1, math.ceil((start + extent) / step)):
            at = (line * step - start) * pixels / extent
            pen.line((at, 0, at, picture.height) if upright else (0, at, picture.width, at), (*_GRID, 110))
            corner = (at + 2, 1) if upright else (2, at + 1)
            pen.text(corner, f"{line * step:g}", _GRID, lettering, stroke_width=2, stroke_fill="white")
    return as_png(picture)


def difference(before: bytes, after: bytes) -> bytes:
    """The later picture, faded, with the pixels that changed in magenta."""
    later = _open(after)
    red, green, blue = ImageChops.difference(_open(before).resize(later.size), later).split()
    changed = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda level: 255 * (level > 8))
    faded = Image.blend(later, Image.new("RGB", later.size, "white"), 0.7)
    faded.paste(_CHANGED, mask=changed)
    return as_png(faded)


def _canvas(source: str) -> Canvas:
    root = clean(source).root
    if view_box_of(root) is None:
        lower(root)  # its size may be stated in CSS
    return canvas_of(root)


def _stated(canvas: Canvas) -> str:
    return " ".join(f"{number:g}" for number in vars(canvas).values())


def still(source: str, options: RenderOptions, size: int) -> Image.Image:
    """Of an animation, its first frame."""
    rendering = render_text(source, options.model_copy(update={"size": size, "film": None}))
    if rendering.error:
        raise DrawingError(rendering.error.code, rendering.error.message)
    return _open(rendering.png or b"")


def _open(png: bytes) -> Image.Image:
    try:
        return on_white(open_bitmap(png))
    except OSError:
        raise DrawingError("bad-picture", "The picture is not a PNG file that can be read.") from None
