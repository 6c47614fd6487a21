"""Other ways of showing a drawing to a model. These are jobs for a worker."""

import math
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

from agentloop.languages.language import Compiled
from agentloop.render.canvas import Canvas
from agentloop.render.film import as_png, font
from agentloop.render.rendering import DrawingError, RenderOptions
from agentloop.render.subjects import open_png, subject_of

_LARGEST_RENDER = 4096
_GRID, _CHANGED = (0, 110, 255), (255, 0, 170)
_GAP = 9

Point = tuple[float, float]


def zoom(
    source: str | Compiled, options: RenderOptions, area: Canvas | None, beside: bytes | None = None
) -> bytes:
    """Part of the canvas, or all of it, drawn afresh. It is cut from a larger picture, so it shows nothing
    else. The same part of `beside` goes on its left."""
    subject = subject_of(source, options)
    canvas, size = subject.canvas, min(subject.size, 2 * options.size) if area else subject.size
    area = area or canvas
    left, top = max(area.x, canvas.x) - canvas.x, max(area.y, canvas.y) - canvas.y
    right, bottom = (
        min(area.x + area.width - canvas.x, canvas.width),
        min(area.y + area.height - canvas.y, canvas.height),
    )
    if not (left < right and top < bottom and all(map(math.isfinite, vars(area).values()))):
        extent = f'the viewBox is "{_stated(canvas)}"'
        if isinstance(source, Compiled):
            extent = f"the picture is {canvas.width:g} by {canvas.height:g} pixels"
        raise DrawingError("bad-zoom", f"There is nothing there: {extent}.")
    shown = Canvas(left, top, right - left, bottom - top)
    factor = max(canvas.width, canvas.height) / max(shown.width, shown.height)

    def cut(picture: Image.Image) -> Image.Image:
        across, down = picture.width / canvas.width, picture.height / canvas.height
        far_corner = min(picture.width, right * across), min(picture.height, bottom * down)
        box = (left * across, top * down, *far_corner)
        return picture.resize(shown.pixels(size), Image.Resampling.LANCZOS, box)

    own = cut(subject.still(math.ceil(min(_LARGEST_RENDER, size * factor))))
    if beside is None:
        return as_png(own)
    pair = Image.new("RGB", (2 * own.width + _GAP, own.height), "black")
    pair.paste("white", (own.width + 3, 0, own.width + _GAP - 3, own.height))  # it shows on any colour
    pair.paste(cut(subject.over_canvas(beside)))
    pair.paste(own, (own.width + _GAP, 0))
    return as_png(pair)


def overlay(source: str | Compiled, options: RenderOptions, picture: bytes) -> bytes:
    """Grey where the two are as bright, magenta where the drawing is darker, green where it is lighter."""
    subject = subject_of(source, options)
    own = subject.still().convert("L")
    other = subject.over_canvas(picture).resize(own.size, Image.Resampling.LANCZOS).convert("L")
    return as_png(Image.merge("RGB", (other, own, other)))


def colours(
    source: str | Compiled | None, options: RenderOptions, points: Sequence[Point], picture: bytes | None
) -> list[str | None]:
    """Of the drawing, or of a picture laid over its canvas. With no drawing, points are in pixels."""
    subject = subject_of(source or "", options)
    seen = subject.over_canvas(picture) if picture else subject.still()
    canvas = subject.canvas if source else Canvas(0, 0, *seen.size)

    def colour(x: float, y: float) -> str | None:
        across, down = (x - canvas.x) / canvas.width, (y - canvas.y) / canvas.height
        if not (0 <= across <= 1 and 0 <= down <= 1):
            return None
        column = min(int((x - canvas.x) * seen.width / canvas.width), seen.width - 1)
        row = min(int((y - canvas.y) * seen.height / canvas.height), seen.height - 1)
        return f"#{seen.crop((column, row, column + 1, row + 1)).tobytes().hex()}"

    return [colour(x, y) for x, y in points]


def with_grid(source: str | Compiled, options: RenderOptions) -> bytes:
    """The picture under about ten lines each way, labelled in the drawing's own units."""
    subject = subject_of(source, options)
    canvas, picture = subject.canvas, subject.still()
    rough = max(canvas.width, canvas.height) / 10
    step = next(
        size for each in (1, 2, 5, 10) if (size := each * 10 ** math.floor(math.log10(rough))) >= 0.8 * rough
    )
    pen, lettering = ImageDraw.Draw(picture, "RGBA"), font(max(10, min(subject.size, 2 * options.size) // 46))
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
    later = open_png(after)
    red, green, blue = ImageChops.difference(open_png(before).resize(later.size), later).split()
    changed = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda level: 255 * (level > 8))
    faded = Image.blend(later, Image.new("RGB", later.size, "white"), 0.7)
    faded.paste(_CHANGED, mask=changed)
    return as_png(faded)


def _stated(canvas: Canvas) -> str:
    return " ".join(f"{number:g}" for number in vars(canvas).values())
