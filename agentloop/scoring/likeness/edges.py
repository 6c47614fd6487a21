"""The outlines and details that one picture has and the other lacks, at four sizes.

An edge is matched by one in the other picture that lies within a pixel, faces the same way and is as sharp.
So a blur matches little, though its colours are right.
"""

import numpy as np
from numpy.typing import NDArray

from agentloop.scoring.likeness.planes import Planes, highest_near, lengths, resized, slopes

_WEIGHTS = (16, 8, 4, 0.5)
"""From full size down. An outline counts alike at the first three sizes, and less at the last."""
_FAINT, _STRONG = 0.004, 0.3
"""A slope below the first is noise. Past the second, more contrast adds little."""
_FULL = 280
"""Strengths are bytes, for speed. On this scale the steepest possible edge leaves an eighth spare."""
_Strengths = NDArray[np.uint8]


def unmatched_edges(one: list[Planes], other: list[Planes]) -> Planes:
    """From two pyramids, two planes at quarter size: the strength of the edges that find no match, and of
    those that would find none if the other picture's were scattered. Any busy texture does that well."""
    total = np.zeros((2, *one[2].shape[1:]), np.float32)
    for level, weight in enumerate(_WEIGHTS):
        channels = slice(None if level else 1)  # the eye sees the finest detail in lightness alone
        first, second = _edges(one[level][channels]), _edges(other[level][channels])
        total += weight * resized(_unmatched(first, second) + _unmatched(second, first), total.shape)
    total /= _FULL**2
    return total


def _edges(planes: Planes) -> _Strengths:
    """For each plane and each of eight directions, the strength of the edges that face within 60° of it."""
    slope = slopes(planes)
    own = lengths(slope)
    steepness = lengths(own)
    gain = _FULL * np.maximum(steepness - _FAINT, 0) / ((steepness + 1e-6) * (steepness + _STRONG))
    (down, across), own = slope * (2 * gain), own * gain
    axes = (down, across, (down + across) * 0.5**0.5, (down - across) * 0.5**0.5)
    facing = (np.maximum(side * axis - own, 0).astype(np.uint8) for axis in axes for side in (1, -1))
    return np.concatenate(list(facing))


def _unmatched(edges: _Strengths, others: _Strengths) -> Planes:
    near = highest_near(others)
    near += near >> 3  # an edge is matched by one that is an eighth weaker, since resampling softens it
    scattered = near.take(_scatter(near.shape[1]), axis=1).take(_scatter(near.shape[2]), axis=2)
    short = ((np.maximum(edges, each) - each).astype(np.uint16) for each in (near, scattered))
    return np.stack([(each * each).sum(axis=0, dtype=np.uint32) for each in short]).astype(np.float32)


def _scatter(count: int) -> NDArray[np.int64]:
    """An order of the places that parts neighbours: that of their multiples of the golden ratio."""
    return np.argsort((np.arange(count) + 0.5) * 0.6180339887 % 1)
