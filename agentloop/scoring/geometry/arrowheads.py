"""Finds an arrow's head in its pixels, however it was drawn: a marker, a triangle or two strokes.

Seen from its tip, a head widens evenly on both sides, and then narrows at once to the shaft.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agentloop.scoring.geometry.shape import Point, Points

_TURNS = np.radians(np.arange(0, 360, 2))
_AHEAD = np.array([np.cos(_TURNS), np.sin(_TURNS)])
_ASIDE = np.array([-np.sin(_TURNS), np.cos(_TURNS)])
_SHRINKS = (1, 3, 9)
"""A diagram of two boxes fills the canvas, and has heads of a hundred pixels."""
_SHORTEST, _LONGEST = 5, 80
"""In pixels, as are the next three."""
_LEAST_BARB = 1.4
"""How far a head stands out from the shaft."""
_STEP = 4
"""The length within which it narrows."""
_STRAY = 1
"""How far the shaft may go on narrowing, or leave the head's centre line, in the step after that."""
_WIDEST = 3
"""The slope of the wedge behind a tip, outside which paint belongs to another stretch of the line."""


@dataclass(frozen=True)
class Head:
    tip: Point
    base: Point
    barbs: tuple[Point, Point]
    precision: int = 1
    """In pixels."""


def find_head(edge: Points, near_tip: NDArray[np.bool_]) -> Head | None:
    """`edge` is the arrow's outline, and `near_tip` says which of its points the tip may be at."""
    if not near_tip.any():
        return None
    for shrink in _SHRINKS:
        # A small head, once shrunk, could not be told from a dot.
        shortest = _SHORTEST if shrink == 1 else _LONGEST // 4
        if np.ptp(edge, axis=0).max() > shortest * shrink and (
            head := _head(edge, near_tip, shrink, shortest)
        ):
            return head
    return None


def _head(edge: Points, near_tip: NDArray[np.bool_], shrink: int, shortest: int) -> Head | None:
    edge = edge / shrink
    candidates = edge[near_tip]
    edge = edge[(np.abs(edge - candidates.mean(axis=0)) < _LONGEST + np.ptp(candidates, axis=0)).all(axis=1)]
    # Each column tries one direction for the arrow to point in.
    reach = candidates @ _AHEAD
    foremost = reach >= reach.max(axis=0) - 1
    front, middle = reach.max(axis=0), np.average(candidates @ _ASIDE, axis=0, weights=foremost)
    back, aside = front - edge @ _AHEAD, edge @ _ASIDE - middle
    left, right = _sides(back, aside)
    narrow, wide = np.minimum(left, right), np.maximum(left, right)
    widest, rows = np.maximum.accumulate(wide), np.arange(len(wide))
    shaft = _next(np.maximum(wide, np.roll(wide, -1, axis=0)), _STEP, np.inf)
    thinnest = _next(narrow, _STEP, np.inf)
    runs_on = _next(narrow, 2 * _STEP, -np.inf) >= np.maximum(thinnest - _STRAY, -_STRAY)
    # Between close boxes the shaft ends too soon for that, and only a long head on a thin shaft will do.
    ends_soon = back.max(axis=0) <= rows[:, None] + 2 * _STEP
    is_stub = ends_soon & (rows[:, None] >= 1.5 * narrow) & (shaft <= 0.3 * narrow) & (thinnest > -0.5)
    is_base = (
        (narrow >= 0.82 * widest)
        & (narrow - np.maximum(shaft, 0) >= _LEAST_BARB)
        & (shaft <= 0.7 * narrow)
        & (runs_on | is_stub)
        & (widest[rows // 3] <= 0.6 * narrow + 0.3)
        & (widest[rows // 2] <= narrow - 0.5)  # not a small dot
        & (widest[2 * rows // 3] >= 0.35 * narrow)  # not a shaft's end, and then the back of the other head
        & (rows[:, None] >= np.maximum(0.5 * narrow, shortest))
        & ~((back < -1) & (back > -_STEP) & (np.abs(aside) < 1.5)).any(axis=0)  # the line goes on past it
    )
    if not is_base.any():
        return None
    row, turn = np.unravel_index(np.argmax(np.where(is_base, narrow - shaft, 0)), is_base.shape)

    def point(behind: float, across: float) -> Point:
        x, y = (front[turn] - behind) * _AHEAD[:, turn] + (middle[turn] + across) * _ASIDE[:, turn]
        return float(x * shrink), float(y * shrink)

    barbs = point(float(row), right[row, turn]), point(float(row), -left[row, turn])
    return Head(point(0, 0), point(float(row), 0), barbs, shrink)


def _sides(back: Points, aside: Points) -> tuple[Points, Points]:
    """How far the paint reaches to each side, for each pixel back from the tip. -inf where there is none."""
    within = (back > -0.5) & (back < _LONGEST) & (np.abs(aside) <= _WIDEST * (back + _STEP))
    cells = np.rint(back[within]).astype(int) * len(_TURNS) + np.nonzero(within)[1]
    sides = np.full((2, _LONGEST + 1, len(_TURNS)), -np.inf)
    np.maximum.at(sides[0].ravel(), cells, -aside[within])
    np.maximum.at(sides[1].ravel(), cells, aside[within])
    sides[:, 1:] = np.maximum(sides[:, 1:], sides[:, :-1])  # a slanting edge misses some rows
    return sides[0], sides[1]


def _next(widths: Points, rows: int, otherwise: float) -> Points:
    """For each row, the width of the first paint from so many rows on, which may be a dash further off."""
    found = np.full_like(widths, otherwise)
    for skip in range(rows + 4 * _STEP, rows - 1, -1):
        np.copyto(found[:-skip], widths[skip:], where=np.isfinite(widths[skip:]))
    return found
