"""Finds a part by the name of its colour, in the finished picture."""

from functools import cache
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from agentloop.scenario.parts import Colour, PartSpec
from agentloop.scoring.geometry import paint
from agentloop.scoring.geometry.masks import Mask, Pixels, difference, flat_regions, grow, shrink
from agentloop.scoring.geometry.scene import Part

_OVERHANG = 2
_LUMA, _DARK = np.array([0.299, 0.587, 0.114]), 112
_NEAR = 40
"""A colour this close in every channel is the same one, even across the border between two names."""


def by_colour(specs: dict[str, PartSpec], picture: Pixels) -> list[Part]:
    """`picture` is RGBA. The background is no part, even if it has the colour."""
    cells, drawn = _cells(picture), ~_background(picture)
    parts = []
    for name, spec in specs.items():
        assert spec.colour
        mask = _cells_called(spec.colour)[cells] & drawn
        # The blend along an edge has a colour of its own, and is never three pixels wide.
        mask &= grow(grow(shrink(mask)))
        # What reaches the canvas's edge is taken to run over it.
        mask = np.pad(mask, _OVERHANG, mode="edge")
        parts.append(paint.assemble(name, spec, mask, mask, -_OVERHANG, -_OVERHANG))
    return parts


def has_colour(pixels: Pixels, colour: str) -> Mask:
    """Which pixels people would say are of a named colour, or "dark", or of the same colour as #rrggbb."""
    if colour == "dark":
        dark: Mask = pixels[..., :3] @ _LUMA < _DARK
        return dark
    if not colour.startswith("#"):
        return _cells_called(colour)[_cells(pixels)]
    wanted = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)[None]
    name = next(each for each in get_args(Colour) if has_colour(wanted, each))
    return has_colour(pixels, name) | (difference(pixels[..., :3], wanted) <= _NEAR)


def _cells(pixels: Pixels) -> NDArray[np.uint16]:
    red, green, blue = (pixels[..., channel].astype(np.uint16) >> 3 for channel in range(3))
    return np.asarray(red << 10 | green << 5 | blue, np.uint16)


def _background(picture: Pixels) -> Mask:
    """Flat areas that hold two of the canvas's corners."""
    regions, count = flat_regions(picture)
    is_background = np.bincount(regions[[0, 0, -1, -1], [0, -1, 0, -1]], minlength=count + 1) >= 2
    is_background[0] = False
    background: Mask = is_background[regions]
    return background


@cache
def _cells_called(colour: str) -> NDArray[np.bool_]:
    """For each cell of a 32 x 32 x 32 colour cube, whether people would give it this name."""
    cube = (np.indices((32, 32, 32)).reshape(3, 1, -1).transpose(1, 2, 0) * 255 // 31).astype(np.uint8)
    hue, saturation, value = np.asarray(Image.fromarray(cube).convert("HSV"))[0].T / 255
    hue = hue * 360
    reddish, warm = (hue < 15) | (hue >= 345), (hue >= 15) & (hue < 46)
    first_that_holds: list[tuple[str, Mask]] = [
        ("black", (value < 0.16) | ((value < 0.3) & (saturation < 0.45))),
        ("white", (value > 0.9) & (saturation < np.where((hue >= 15) & (hue < 70), 0.25, 0.1))),
        ("grey", saturation < np.where(value < 0.8, 0.24, 0.1)),
        ("brown", (reddish & (value < 0.67) & (saturation < 0.78)) | (warm & (value < 0.72))),
        ("pink", (reddish & (saturation < 0.5)) | ((hue >= 315) & (hue < 345) & (value >= 0.6))),
        ("red", reddish),
        ("orange", warm),
        ("yellow", (hue < 70) & (value >= 0.6)),
        ("green", hue < 172),
        ("blue", hue < 255),
        ("purple", hue <= 360),
    ]
    names, tests = zip(*first_that_holds, strict=True)
    called: NDArray[np.bool_] = np.argmax(tests, axis=0) == names.index(colour)
    return called
