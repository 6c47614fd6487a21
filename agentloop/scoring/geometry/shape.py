"""A set of pixels and its geometry. Everything here is in pixels, with y pointing down."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree

from agentloop.scoring.geometry.masks import Mask, fill, grow, shrink, window

Point = tuple[float, float]
Points = NDArray[np.float64]
_TURNS = np.radians(np.arange(180))
_DIRECTIONS = np.array([np.cos(_TURNS), np.sin(_TURNS)])


@dataclass(frozen=True, eq=False)
class Shape:
    """A mask that is cropped to its pixels, and where its corner lies on the canvas."""

    mask: Mask
    left: int
    top: int

    @classmethod
    def of(cls, mask: Mask, left: int = 0, top: int = 0) -> Self | None:
        """None if the mask is empty."""
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if not len(rows):
            return None
        cropped = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return cls(cropped, left + int(columns[0]), top + int(rows[0]))

    @property
    def width(self) -> int:
        return int(self.mask.shape[1])

    @property
    def height(self) -> int:
        return int(self.mask.shape[0])

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def filled(self) -> "Shape":
        return Shape(fill(self.mask), self.left, self.top)

    @cached_property
    def silhouette(self) -> "Shape":
        """Filled, with seams of a pixel or two closed: whether those show is up to anti-aliasing."""
        closed = shrink(grow(np.pad(self.mask, 2)))[2:-2, 2:-2]
        return Shape(fill(closed), self.left, self.top)

    @cached_property
    def hull(self) -> "Shape":
        corners = self._row_ends - (self.left + 0.5, self.top + 0.5)
        picture = Image.fromarray(self.mask)
        if min(self.mask.shape) > 1:
            around = corners[ConvexHull(corners, qhull_options="QJ").vertices]  # QJ copes with a line
            ImageDraw.Draw(picture).polygon(around.ravel().tolist(), fill=1)
        return Shape(np.asarray(picture).view(np.uint8) > 0, self.left, self.top)

    @cached_property
    def centre(self) -> Point:
        """The centre of mass of the filled outline."""
        solid = self.filled
        x = solid.mask.sum(axis=0) @ np.arange(self.width) / solid.area
        y = solid.mask.sum(axis=1) @ np.arange(self.height) / solid.area
        return self.left + float(x) + 0.5, self.top + float(y) + 0.5

    @cached_property
    def edge(self) -> Points:
        """The centres of the pixels on its boundary."""
        return self._points(self.mask & ~shrink(self.mask))

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.edge, balanced_tree=False, compact_nodes=False)

    @cached_property
    def breadths(self) -> Points:
        """The distance across it in each whole degree of direction, from 0 to 179."""
        across: Points = np.ptp(np.einsum("pi,id->pd", self._row_ends, _DIRECTIONS), axis=0) + 1
        return across

    @cached_property
    def length(self) -> float:
        return float(self.breadths.max())

    @cached_property
    def axis(self) -> tuple[float, float]:
        """The long axis in degrees anticlockwise from the right, and how many times longer it is."""
        x, y = (self._points(self.filled.mask) - self.centre).T
        xx, yy, xy = float((x * x).mean()), float((y * y).mean()), float((x * y).mean())
        mean, spread = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
        degrees = math.degrees(math.atan2(-2 * xy, xx - yy)) / 2 % 180
        return degrees, math.sqrt((mean + spread) / max(mean - spread, 1e-9))

    def over(self, other: "Shape") -> Mask:
        """This shape's pixels, in the frame of the other's mask."""
        return window(self.mask, other.left - self.left, other.top - self.top, other.width, other.height)

    def shared(self, other: "Shape") -> "Shape | None":
        small, large = sorted((self, other), key=lambda shape: shape.mask.size)
        return Shape.of(small.mask & large.over(small), small.left, small.top)

    def gap(self, other: "Shape") -> tuple[float, Point, Point]:
        """The shortest distance between two shapes, and its two ends."""
        if both := self.shared(other):
            rows, columns = np.nonzero(both.mask)
            middle = len(rows) // 2
            point = (both.left + float(columns[middle]) + 0.5, both.top + float(rows[middle]) + 0.5)
            return 0.0, point, point
        few, many = sorted((self, other), key=lambda shape: len(shape.edge))
        bound = float(np.min(many.tree.query(few.edge[::32])[0])) + 1  # an unbounded search is slow
        distances, nearest = map(np.asarray, many.tree.query(few.edge, distance_upper_bound=bound))
        ties = np.flatnonzero(distances == distances.min())
        best = ties[len(ties) // 2]
        (x0, y0), (x1, y1) = few.edge[best].tolist(), many.edge[nearest[best]].tolist()
        return max(0.0, float(distances[best]) - 1), (x0, y0), (x1, y1)

    def depth(self) -> float:
        """The width of the largest circle that fits inside."""
        return 2 * float(np.max(ndimage.distance_transform_edt(np.pad(self.mask, 1)))) - 1

    @cached_property
    def _row_ends(self) -> Points:
        rows = np.flatnonzero(self.mask.any(axis=1))
        first, last = self.mask.argmax(axis=1), self.width - 1 - self.mask[:, ::-1].argmax(axis=1)
        ends = np.column_stack([np.concatenate([first[rows], last[rows]]), np.tile(rows, 2)])
        centres: Points = ends + np.array([self.left + 0.5, self.top + 0.5])
        return centres

    def _points(self, mask: Mask) -> Points:
        rows, columns = np.nonzero(mask)
        return np.column_stack([columns + (self.left + 0.5), rows + (self.top + 0.5)])
