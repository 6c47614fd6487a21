"""Where a copy differs from its original, and how much that matters."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from agentloop.scoring.likeness.alignment import align
from agentloop.scoring.likeness.edges import unmatched_edges
from agentloop.scoring.likeness.planes import Planes, highest_near, lengths, planes_of, pyramid

_POWER = 3
"""Differences are averaged at this power, so that one wrong detail outweighs many that are nearly right."""
_PATCH = 2
"""The radius over which edges are weighed together, in pixels at quarter size."""
_SOME_EDGE = 0.02
"""The strength of a faint outline in a patch."""
_FAR, _FAR_BENT = 0.16, 0.12
"""Moved this far as a whole, or bent this far, a copy would be worth nothing."""
_PLAINEST = 0.05
"""Added to the spread of the original's colours, so that a tint of a plain picture still costs little."""


@dataclass(frozen=True)
class Differences:
    """Each plane has a quarter of the pictures' size."""

    edges: Planes
    """The strength of the edges of both pictures."""
    unmatched: Planes
    """The share of them that has no match, beyond chance."""
    colour: Planes
    """The distance between the colours, where black is 1 from white."""
    spread: float
    """The original's typical distance from its own mean colour."""
    shift: float
    bend: Planes
    """How far the whole, and then each place, had to move, as a share of the longer side."""

    @classmethod
    def between(cls, copy: Image.Image, original: Image.Image, free: NDArray[np.bool_] | None = None) -> Self:
        """Both are in RGB and of one size. Whatever lies in `free` does not count."""
        drawn, wanted = planes_of(copy), planes_of(original)

        def counted(planes: Planes) -> Planes:
            return planes if free is None else np.where(free, wanted, planes)

        theirs = pyramid(wanted)
        alignment = align(pyramid(counted(drawn)), theirs)
        ours = pyramid(counted(alignment.applied(drawn)))
        unmatched, edges = gaussian_filter(unmatched_edges(ours, theirs), (0, _PATCH, _PATCH))
        return cls(
            edges=edges,
            unmatched=np.minimum(unmatched / (edges + 1e-9), 1),
            colour=np.maximum(_beyond(ours[2], theirs[2]), _beyond(theirs[2], ours[2])),
            spread=float(np.sqrt(theirs[2].var(axis=(1, 2)).sum())),
            shift=_mean(lengths(alignment.whole), 2),
            bend=lengths(alignment.bend),
        )

    @cached_property
    def overall(self) -> float:
        """From 0 for the same picture to 1 for one that is no nearer than a flat colour or a stranger."""
        return self._error(
            edges=_mean(self.unmatched, _POWER, self.edges),
            colour=1 - 1 / (1 + (_mean(self.colour, _POWER) / (self.spread + _PLAINEST)) ** 2),
            bend=_mean(self.bend, 2, self.edges),
        )

    @cached_property
    def worst(self) -> float:
        """The same scale, for the one patch that differs most, however much else there is."""
        return self._error(
            edges=float((self.unmatched * self._outlined).max()),
            colour=min(1.0, 2 * float(self.colour.max())),
            bend=float((self.bend * self._outlined).max()),
        )

    @property
    def marks(self) -> Planes:
        """From 0 to 1, where an outline or a colour is wrong, missing or added."""
        marks: Planes = np.maximum(self.unmatched * self._outlined, np.minimum(2 * self.colour, 1))
        return marks

    @property
    def _outlined(self) -> Planes:
        return self.edges / (self.edges + _SOME_EDGE)

    def _error(self, *, edges: float, colour: float, bend: float) -> float:
        in_place = max(0.0, 1 - (self.shift / _FAR) ** 2) * (1 - bend / _FAR_BENT)
        return 1 - (1 - edges) * (1 - colour) * in_place


def _beyond(planes: Planes, others: Planes) -> Planes:
    """How far each colour is outside the range of those near it in the other picture."""
    return lengths(np.maximum(planes - highest_near(others), -planes - highest_near(-others)).clip(0))


def _mean(values: Planes, power: int, weights: Planes | None = None) -> float:
    if weights is None:
        return float((values**power).mean() ** (1 / power))
    # The added weight keeps a speck of noise from deciding between two pictures that have no edges.
    return float(((values**power * weights).sum() / (weights.sum() + _SOME_EDGE)) ** (1 / power))
