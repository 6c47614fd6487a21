"""Pictures of what graded checks measured: a faded grey copy, marked in colour."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from agentloop.render.film import as_png
from agentloop.scoring.geometry.masks import Pixels
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.graded.drawn import Drawn
from agentloop.scoring.graded.reading import Reading

_SHRINK = 0.75
# Few colours keep the files small, and a run stores one for every turn.
_GREYS = 5
_FULL, _SOME, _NONE = _GREYS, _GREYS + 1, _GREYS + 2
_PALETTE = bytes.fromhex("999999 b3b3b3 cccccc e6e6e6 ffffff 00803c e69f00 e00020")


def marks_picture(drawn: Drawn, readings: Iterable[tuple[Reading, float]]) -> bytes:
    """Each reading's marks: green with full credit, amber with some and red with none."""
    size = max(1, round(drawn.picture.width * _SHRINK)), max(1, round(drawn.picture.height * _SHRINK))
    sheet = _faded(drawn.picture.resize(size, Image.Resampling.NEAREST))
    pen = ImageDraw.Draw(sheet)
    for reading, credit in readings:
        colour = _FULL if credit == 1 else _SOME if credit else _NONE
        for line in reading.lines:
            points = [(x * _SHRINK, y * _SHRINK) for x, y in (drawn.pixel(*point) for point in line)]
            if len(points) == 1:
                pen.circle(points[0], 6, outline=colour, width=2)
            else:
                pen.line(points, fill=colour, width=2)
    return _encoded(sheet)


def differences_picture(wanted: Image.Image, marks: NDArray[np.float32]) -> bytes:
    """What was wanted, in red where the drawing differs and amber where it nearly agrees."""
    sheet = np.array(_faded(wanted.reduce(2)))
    apart = np.asarray(Image.fromarray(marks).resize(sheet.shape[::-1], Image.Resampling.BILINEAR))
    sheet[apart > 0.25], sheet[apart > 0.5] = _SOME, _NONE
    return _encoded(Image.fromarray(sheet))


def texts_picture(picture: Pixels, sound: Iterable[Shape], faulty: Iterable[Shape], sideways: bool) -> bytes:
    """Text that can be read in green, and the rest in red boxes. A red edge is one that a page runs over."""
    sheet = _faded(Image.fromarray(picture))
    pen = ImageDraw.Draw(sheet)
    for shape in sound:
        sheet.paste(_FULL, (shape.left, shape.top), Image.fromarray(shape.mask))
    for shape in faulty:
        sheet.paste(_NONE, (shape.left, shape.top), Image.fromarray(shape.mask))
        left, top = min(shape.left, sheet.width) - 4, min(shape.top, sheet.height) - 4
        pen.rectangle((left, top, max(shape.right, 0) + 3, max(shape.bottom, 0) + 3), outline=_NONE, width=2)
    if sideways:
        pen.rectangle((sheet.width - 6, 0, sheet.width, sheet.height), fill=_NONE)
    return _encoded(sheet)


def _faded(picture: Image.Image) -> Image.Image:
    return picture.convert("L").point([grey * _GREYS // 256 for grey in range(256)])


def _encoded(sheet: Image.Image) -> bytes:
    sheet.putpalette(_PALETTE)
    return as_png(sheet, compress_level=6)
