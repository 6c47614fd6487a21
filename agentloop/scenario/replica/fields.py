"""Numbers that vary over a picture: noise, slopes, blurs and colour ramps.

A seed must give the same pixels on every machine, so the families keep to operations that are exactly
specified: + - * /, sqrt, floor, comparisons, indexing, cumsum and integer arithmetic. That rules out sin,
exp, powers, `interp`, matrix products, sums and means of floats, and Pillow's drawing and resizing.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agentloop.scenario.dice import Dice

Field: TypeAlias = NDArray[Any]
Colour: TypeAlias = NDArray[Any]
"""Red, green and blue from 0 to 1, on the first of three axes. The others have length 1 if it is flat."""

SIZE = 512
X = np.arange(SIZE, dtype=np.float32)[None, :] + 0.5
Y = X.T


def steps(count: int) -> Field:
    """Evenly from 0 to 1."""
    return np.arange(count) / (count - 1)


def wave(turns: Field | float) -> Any:
    """A sine to within 0.002, with a period of 1."""
    phase = turns - np.floor(turns + 0.5)
    arch = 8 * phase * (1 - 2 * abs(phase))
    return arch * (0.775 + 0.225 * abs(arch))


def ease(field: Field, start: float, end: float) -> Field:
    """0 up to `start`, rising smoothly to 1 at `end`."""
    share = np.clip((field - float(start)) / float(end - start), 0, 1)
    eased: Field = share * share * (3 - 2 * share)
    return eased


def randoms(dice: Dice, *shape: int, low: float = 0, high: float = 1) -> Field:
    """A whole array from one throw of the dice, by hashing each index."""
    bits = np.arange(math.prod(shape), dtype=np.uint32) + np.uint32(dice.whole(0, 1 << 31))
    for odd in (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35):
        bits = (bits ^ (bits >> 15)) * np.uint32(odd)
    return low + (high - low) * (bits >> 8).astype(np.float32).reshape(shape) / (1 << 24)


def _stretched(grid: Field, size: int) -> Field:
    """The cubic B-spline through the rows, of which the first and last lie outside the result."""
    place = (np.arange(size, dtype=np.float32) + 0.5) * ((len(grid) - 3) / size)
    row = place.astype(np.intp)
    t = (place - np.floor(place))[:, None]
    s = 1 - t
    weights = (s * s * s, 4 + t * t * (3 * t - 6), 4 + s * s * (3 * s - 6), t * t * t)
    result: Field = grid[row] * (weights[0] / 6)
    for offset in (1, 2, 3):
        result += grid[row + offset] * (weights[offset] / 6)
    return result


def noise(dice: Dice, across: int, down: int | None = None, size: int = SIZE) -> Field:
    """Smooth bumps within -1 and 1, about this many across the picture and down it."""
    grid = randoms(dice, across + 3, (down or across) + 3, low=-1)
    return _stretched(np.ascontiguousarray(_stretched(grid, size).T), size)


def clouds(dice: Dice, across: int, down: int, octaves: int, size: int = SIZE) -> Field:
    """Noise at several scales, each half as large and half as strong as the last."""
    field = noise(dice, across, down, size)
    for octave in range(1, octaves):
        field += noise(dice, across << octave, down << octave, size) / (1 << octave)
    return field


def sample(field: Field, x: Field, y: Field) -> Field:
    """The values between pixels, with the edge carried on outwards."""
    height, width = field.shape
    x, y = np.clip(x, 0, width - 1.01), np.clip(y, 0, height - 1.01)
    left, top = np.floor(x), np.floor(y)
    index = top.astype(np.intp) * width + left.astype(np.intp)
    a, b, c, d = (field.take(index + offset) for offset in (0, 1, width, width + 1))
    upper, lower = a + (b - a) * (x - left), c + (d - c) * (x - left)
    between: Field = upper + (lower - upper) * (y - top)
    return between


def slopes(field: Field) -> tuple[Field, Field]:
    """The change for each pixel across, and for each pixel down."""
    wide = np.pad(field, 1, mode="edge")
    return (wide[1:-1, 2:] - wide[1:-1, :-2]) / 2, (wide[2:, 1:-1] - wide[:-2, 1:-1]) / 2


def steepness(field: Field) -> Field:
    """Never 0, so that dividing a field by it gives the distance in pixels to where the field is 0."""
    across, down = slopes(field)
    length: Field = np.sqrt(across * across + down * down) + 1e-6
    return length


def blurred(field: Field, radius: int) -> Field:
    span = 2 * radius + 1
    for _ in range(4):
        total = np.cumsum(np.pad(field, ((0, 0), (radius + 1, radius)), mode="edge"), axis=1)
        field = ((total[:, span:] - total[:, :-span]) / span).T
    return field


def colours(codes: str) -> list[Colour]:
    """From hex codes with spaces between them."""
    return [np.array([*bytes.fromhex(code)], np.float32).reshape(3, 1, 1) / 255 for code in codes.split()]


def palette(dice: Dice, choices: Sequence[str]) -> list[Colour]:
    """One of the choices, with its hues all turned a little, so that no two seeds share their colours."""
    turn = dice.between(-0.11, 0.11)
    return [each + turn * (each[[1, 2, 0]] - each[[2, 0, 1]]) for each in colours(dice.pick(choices))]


def mix(start: Colour, end: Colour | float, share: Field | float) -> Colour:
    mixed: Colour = start + (end - start) * share
    return mixed


def ramp(stops: Sequence[Colour], field: Field) -> Colour:
    """The first stop where the field is 0, and on through the others to the last where it is 1."""
    shares = np.arange(128, dtype=np.float32) / 128
    table = np.concatenate([mix(a, b, shares)[:, 0] for a, b in pairwise(stops)], axis=1)
    shaded: Colour = table.take((np.clip(field, 0, 1) * (table.shape[1] - 1)).astype(np.intp), axis=1)
    return shaded
