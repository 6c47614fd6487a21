"""Outlines, and a canvas that fills them with smooth edges.

Points are complex numbers. They may be added, and multiplied by a real number or by 1j. Any other product
is rounded differently by different processors, so use `turned`, and `length` in place of `abs`.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from agentloop.scenario.dice import Dice
from agentloop.scenario.replica.fields import SIZE, Colour, Field, randoms, steps, wave

Points: TypeAlias = NDArray[Any]
"""A line or an outline runs along the last axis. Any axes before it hold more of them."""
Window: TypeAlias = tuple[slice, slice]

MIDDLE = complex(SIZE / 2, SIZE / 2)
SCANS = 5
"""Lines along which each row of pixels is measured."""
SHADES = 64
"""Parts into which a pixel is divided along such a line."""


def heading(turns: Field | float) -> Any:
    return wave(turns + 0.25) + 1j * wave(turns)


def turned(points: Points | complex, by: Points | complex) -> Any:
    """The complex product."""
    return points * by.real + points * 1j * by.imag


def length(points: Points | complex) -> Any:
    return np.sqrt(points.real * points.real + points.imag * points.imag)


def scattered(dice: Dice, count: int, reach: float = SIZE / 2) -> Points:
    """In a square about the origin. A column, so that adding an outline puts a copy at each point."""
    return randoms(dice, count, 1, low=-reach, high=reach) + 1j * randoms(
        dice, count, 1, low=-reach, high=reach
    )


def circle(corners: int = 24) -> Points:
    points: Points = heading(np.arange(corners) / corners)
    return points


def rounded(line: Points, times: int = 3) -> Points:
    """A curve with the same ends, made by cutting off the corners again and again."""
    for _ in range(times):
        start, step = line[..., :-1], np.diff(line)
        cuts = np.stack([start + step * 0.25, start + step * 0.75], axis=-1).reshape(*line.shape[:-1], -1)
        line = np.concatenate([line[..., :1], cuts, line[..., -1:]], axis=-1)
    return line


def wandering(dice: Dice, start: complex, turns: float, reach: float, bend: float, legs: int = 6) -> Points:
    """The corners of a line that sets out on this heading, and turns by up to `bend` at each."""
    headings = heading(turns + np.cumsum(randoms(dice, legs, low=-bend, high=bend)))
    return np.cumsum(np.concatenate([[start], headings * (reach / legs)]))


def sideways(line: Points) -> Points:
    """One pixel at right angles to the line, at each of its points."""
    step = np.diff(line)
    along = np.concatenate([step[..., :1], step[..., 1:] + step[..., :-1], step[..., -1:]], axis=-1)
    across: Points = along * 1j * (1 / (length(along) + 1e-9))
    return across


def ribbon(line: Points, width: Field | float) -> Points:
    """The outline of a stroke, whose width may change along it."""
    half = sideways(line) * (width / 2)
    return np.concatenate([line + half, (line - half)[..., ::-1]], axis=-1)


def tapering(line: Points, start: float, end: float) -> Points:
    return ribbon(line, start + (end - start) * steps(line.shape[-1]))


def bundled(outlines: Sequence[Points]) -> Points:
    """Outlines of any lengths as one array, since one fill of many is far quicker than many fills of one."""
    corners = np.arange(max((len(each) for each in outlines), default=1))
    return np.array([each.take(corners, mode="clip") for each in outlines]).reshape(-1, len(corners))


def cover(outlines: Points) -> tuple[Window, Field]:
    """The part of the picture that the outlines touch, and how much of each pixel there is inside any."""
    outlines = outlines.reshape(-1, outlines.shape[-1])
    x = np.floor(outlines.real * SHADES).astype(np.int64)
    y = np.floor(outlines.imag * (SCANS * SHADES)).astype(np.int64)
    next_x, next_y = _following(x), _following(y)
    clockwise = np.sign((x * next_y - next_x * y).sum(axis=1, keepdims=True))
    winding = (np.sign(y - next_y) * clockwise).ravel()

    # Every place at which an edge crosses a scan line.
    scans = np.minimum(np.maximum(y // SHADES + 1, 0), SIZE * SCANS)
    next_scans = _following(scans)
    first, counts = np.minimum(scans, next_scans).ravel(), abs(next_scans - scans).ravel()
    edge = np.repeat(np.arange(counts.size), counts)
    if not edge.size:
        return (slice(0, 0), slice(0, 0)), np.zeros((0, 0), np.float32)
    scan = np.arange(edge.size) + (first + counts - np.cumsum(counts))[edge]
    crossing = x.take(edge) + (scan * SHADES - y.take(edge)) * (next_x - x).take(edge) // (next_y - y).take(
        edge
    )
    column, part = np.divmod(np.minimum(np.maximum(crossing, 0), SIZE * SHADES - 1), SHADES)
    row = scan // SCANS

    # A crossing changes the cover of all that is to its right, so a running total along each row gives it.
    top, left = int(row.min()), int(column.min())
    height, width = int(row.max()) - top + 1, int(column.max()) - left + 1
    changes = np.zeros(height * (width + 1), np.int32)
    index = (row - top) * (width + 1) + column - left
    np.add.at(changes, index, (winding[edge] * (SHADES - part)).astype(np.int32))
    np.add.at(changes, index + 1, (winding[edge] * part).astype(np.int32))
    inside = np.cumsum(changes, dtype=np.int32).reshape(height, width + 1)[:, :-1]
    share = np.minimum(abs(inside).astype(np.float32) / (SCANS * SHADES), np.float32(1))
    return (slice(top, top + height), slice(left, left + width)), share


def _following(corners: Field) -> Field:
    return np.concatenate([corners[:, 1:], corners[:, :1]], axis=1)


def stencil(outlines: Points) -> Field:
    """Their cover, over the whole picture."""
    whole = np.zeros((SIZE, SIZE), np.float32)
    window, share = cover(outlines)
    whole[window] = share
    return whole


class Canvas:
    def __init__(self, ground: Colour) -> None:
        self.pixels = np.empty((3, SIZE, SIZE), np.float32)
        self.pixels[:] = ground

    def wash(self, colour: Colour, share: Field, window: Window = (slice(None), slice(None))) -> None:
        """Moves each pixel of the window this far towards the colour."""
        for channel, value in zip(self.pixels, colour, strict=True):
            change = value - channel[window]
            change *= share
            channel[window] += change

    def fill(self, outlines: Points, colour: Colour, opacity: Field | float = 1.0) -> None:
        """The colour and the opacity are each flat, or given for the whole picture."""
        window, share = cover(outlines)
        if colour.size > 3:
            colour = np.broadcast_to(colour, self.pixels.shape)[:, window[0], window[1]]
        if isinstance(opacity, np.ndarray):
            opacity = np.broadcast_to(opacity, (SIZE, SIZE))[window]
        share *= opacity
        self.wash(colour, share, window)

    def picture(self) -> Image.Image:
        channels = (self.pixels * 255 + 0.5).clip(0, 255).astype(np.uint8)
        return Image.merge("RGB", [Image.fromarray(channel) for channel in channels])
