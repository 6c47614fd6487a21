"""Lays a copy over its original, so that a thing slightly out of place does not count as missing and added.

Both steps are Lucas and Kanade's method, from coarse to fine. The first moves and scales the whole. The
second bends it, too stiffly to turn one shape into another.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from agentloop.scoring.likeness.planes import Planes, lengths, resized, slopes

_FARTHEST, _FARTHEST_BEND = 0.15, 0.025
"""The limits of the two steps. Like every length here, they are shares of the picture's longer side."""
_STIFFNESS = 0.06
"""The radius of the area that bends as one."""
_DAMPING = 4e-6
"""Where the squared slope is below this there is nothing to align, and nothing moves."""
_TONE = 3
"""Bending goes by what is finer than this many pixels, or a tint would pull it."""
_STEPS = 3


@dataclass(frozen=True)
class Alignment:
    """Each is a field of offsets, down and across, at a quarter of the picture's size."""

    whole: Planes
    bend: Planes

    def applied(self, copy: Planes) -> Planes:
        return _moved(copy, resized(self.whole + self.bend, copy.shape))


def align(copy: list[Planes], original: list[Planes]) -> Alignment:
    """From their pyramids."""
    quarter, eighth, sixteenth = ([_smooth(each[n], 1) for each in (copy, original)] for n in (2, 3, 4))
    motion: Planes = np.zeros(3, np.float32)
    for pair in (sixteenth, sixteenth, eighth, quarter):
        motion = _fit_whole(pair[0], pair[1], motion)
    details = [[each - _smooth(each, _TONE) for each in pair] for pair in (eighth, quarter)]
    # A large part that is missing pulls the whole after it, and then the details agree less than they did.
    motion = max(motion, 0 * motion, key=lambda each: _agreement(details[0][0], details[0][1], each))
    bend: Planes = np.zeros((2, 1, 1), np.float32)
    for ours, theirs in details:
        whole = _offsets(motion, ours)
        bend = _fit_bend(ours, theirs, whole, resized(bend, whole.shape))
    return Alignment(whole, bend)


def _agreement(copy: Planes, original: Planes, motion: Planes) -> float:
    return float((_moved(copy, _offsets(motion, copy)) * original).sum())


def _offsets(motion: Planes, planes: Planes) -> Planes:
    offsets: Planes = np.einsum("m,mdyx->dyx", motion, _motions(planes))
    return offsets


def _motions(planes: Planes) -> Planes:
    """The offsets of a move down, a move across, and a scaling about the centre."""
    shape = planes.shape[-2:]
    outwards = (np.indices(shape) - (np.reshape(shape, (2, 1, 1)) - 1) / 2) / max(shape)
    moves = np.eye(2).reshape(2, 2, 1, 1) * np.ones(shape)
    return np.concatenate((moves, outwards[None])).astype(np.float32)


def _fit_whole(copy: Planes, original: Planes, motion: Planes) -> Planes:
    motions, side = _motions(original), max(original.shape[-2:])
    damping = _DAMPING * original[0].size * np.eye(3, dtype=np.float32)
    for _ in range(_STEPS):
        slope, apart = _mismatch(copy, original, np.einsum("m,mdyx->dyx", motion, motions))
        effects = np.einsum("mdyx,dpyx->mpyx", motions, slope).reshape(3, -1)
        normal = np.einsum("mi,ni->mn", effects, effects) + damping
        untinted = apart - apart.mean(axis=(1, 2), keepdims=True)
        step = np.linalg.solve(normal, np.einsum("mi,i->m", effects, untinted.ravel())) / side
        motion = np.clip(motion + step, -_FARTHEST, _FARTHEST)
    return motion


def _fit_bend(copy: Planes, original: Planes, whole: Planes, bend: Planes) -> Planes:
    side = max(original.shape[-2:])
    for _ in range(_STEPS):
        slope, apart = _mismatch(copy, original, whole + bend)
        (down, across), apart = slope, apart + side * np.einsum("dpyx,dyx->pyx", slope, bend)
        products = np.stack((down * down, down * across, across * across, down * apart, across * apart))
        dd, da, aa, d, a = _smooth(products.sum(axis=1), _STIFFNESS * side)
        dd, aa = dd + _DAMPING, aa + _DAMPING
        bend = np.stack((aa * d - da * a, dd * a - da * d)) / ((dd * aa - da * da) * side)
        bend /= (1 + (lengths(bend) / _FARTHEST_BEND) ** 4) ** 0.25  # a limit with no corner in it
        bend = _smooth(bend, _STIFFNESS * side / 2)
    return bend


def _mismatch(copy: Planes, original: Planes, offsets: Planes) -> tuple[Planes, Planes]:
    """The slopes that the two share, and how far the moved copy falls short of the original."""
    moved = _moved(copy, offsets)
    return slopes((moved + original) / 2), original - moved


def _smooth(planes: Planes, radius: float) -> Planes:
    return gaussian_filter(planes, (0, radius, radius), truncate=3)


def _moved(planes: Planes, offsets: Planes) -> Planes:
    shape = planes.shape[-2:]
    places = np.indices(shape, np.float32) + offsets * max(shape)
    return np.stack([map_coordinates(plane, places, order=1, mode="nearest") for plane in planes])
