"""Checks on rendered pixels. These are declarations; `agentloop.scoring.geometry` carries them out.

To add one, declare its class here, add it to `Geometric`, and list its function in
`scoring/geometry/evaluate.py`. `make test-library` restyles every reference drawing in eight ways, such as
line art and a dark background. Each must keep its verdicts, and each item must fail when its part is damaged.
"""

from typing import Literal, Self

from pydantic import Field, model_validator

from agentloop.scenario.diagrams import Legible, Points, Says
from agentloop.scenario.measure import Measure, Parts, Share
from agentloop.scenario.parts import (
    Length,
    Lengths,
    PartName,
    PartPattern,
    Range,
    in_words,
    is_pattern,
    span_in_words,
)

Side = Literal["above", "below", "left-of", "right-of"]
Extent = Literal["length", "width", "height", "area"]
Line = Literal["left", "right", "top", "bottom", "centre-x", "centre-y"]


class _Comparison(Measure):
    parts: Parts
    paired: bool = False
    """Compare only parts of the same number, such as label-1 with box-1, instead of all together."""

    @property
    def pairs_by_number(self) -> bool:
        return self.paired

    @model_validator(mode="after")
    def _has_something_to_compare(self) -> Self:
        if len(self.parts) < 2 and not is_pattern(self.parts[0]):
            raise ValueError("name at least two parts")
        if self.paired and (len(self.parts) < 2 or not any(map(is_pattern, self.parts))):
            raise ValueError("`paired` needs two or more parts, with numbered ids such as label-* among them")
        return self


class Visible(Measure):
    """Each part is there, can be seen, and is within its size bounds."""

    type: Literal["visible"]
    parts: Parts
    share: Share = 0
    """How much of each must be in plain view."""

    @property
    def tolerance(self) -> str:
        return f"at least {self.share:.0%} in view" if self.share else "can be seen, at least in part"


class Touches(Measure):
    """The shortest distance between two parts is under `gap`."""

    type: Literal["touches"]
    part: PartPattern
    to: PartPattern
    gap: Length = "1%"
    overlap: Length | None = None
    """How deep their filled outlines may run into each other."""
    side: Side | None = None
    """Where `part` must be, where the two face each other. "above" means that it rests on `to`."""

    @property
    def tolerance(self) -> str:
        overlap = "" if self.overlap is None else f", overlap at most {in_words(self.overlap)}"
        side = f", from {self.side.removesuffix('-of')}" if self.side else ""
        return f"gap under {in_words(self.gap)}{overlap}{side}"


class Apart(_Comparison):
    """The filled outlines of every two parts are at least `gap` apart."""

    type: Literal["apart"]
    gap: Length = "1%"

    @property
    def tolerance(self) -> str:
        return f"gap of at least {in_words(self.gap)}"


class Connected(_Comparison):
    """Each part touches the next."""

    type: Literal["connected"]
    gap: Length = "1%"

    @property
    def tolerance(self) -> str:
        return f"every gap under {in_words(self.gap)}"


class Inside(Measure):
    """The share of each part that lies within the filled outline of `of`."""

    type: Literal["inside"]
    parts: Parts
    of: PartPattern
    share: Range = (0.95, 1)
    """[0, 0.05] asks for outside, and [0.3, 0.7] for half in."""
    open: bool = False
    """The container is open, like a cup, so its convex hull is used."""

    @property
    def tolerance(self) -> str:
        return f"{self.share[0]:.0%} to {self.share[1]:.0%} inside"


class Position(Measure):
    """`part` is above, below, left of or right of `of`."""

    type: Side
    part: PartPattern
    of: PartPattern
    by: Literal["edges", "centres"] = "edges"
    margin: Length = 0
    """How far past it must be."""
    slack: Length = "1%"
    """How far facing edges may fall short of that. Centres get none."""

    @property
    def tolerance(self) -> str:
        past = f" by {in_words(self.margin)}" if self.margin else ""
        if self.by == "centres":
            return f"centre past centre{past}"
        return f"edge past edge{past}, with {in_words(self.slack)} of slack"


class Count(Measure):
    """The number of a part's separate shapes, or of visible numbered ids such as `ball-*`."""

    type: Literal["count"]
    part: PartPattern
    equals: int = Field(ge=1)

    @property
    def pairs_by_number(self) -> bool:
        return False

    @property
    def tolerance(self) -> str:
        return f"exactly {self.equals}"


class Size(Measure):
    """The length, width or height of each part."""

    type: Literal["size"]
    parts: Parts
    by: Literal["length", "width", "height"] = "length"
    between: Lengths

    @property
    def tolerance(self) -> str:
        return f"{self.by} of {span_in_words(self.between)}"


class SizeRatio(Measure):
    """The size of `part` divided by that of `to`."""

    type: Literal["size-ratio"]
    part: PartPattern
    to: PartPattern
    by: Extent = "length"
    ratio: Range

    @property
    def tolerance(self) -> str:
        return f"{self.by} ratio of {self.ratio[0]:g} to {self.ratio[1]:g}"


class Distance(Measure):
    """The distance between two parts' centres."""

    type: Literal["distance"]
    part: PartPattern
    to: PartPattern
    between: Lengths

    @property
    def tolerance(self) -> str:
        return f"centres {span_in_words(self.between)} apart"


class Round(Measure):
    """Each part's shortest reach from its middle over its longest: 1 for a circle, 0.75 for a square."""

    type: Literal["round"]
    parts: Parts
    at_least: Share = 0.9
    each_shape: bool = False
    """Measure each of a part's separate shapes, as for a row of dots."""

    @property
    def tolerance(self) -> str:
        return f"roundness of at least {self.at_least:g}"


class Rectangular(Measure):
    """How much of its tightest rectangle, at any tilt, each part fills: 0.79 for a circle."""

    type: Literal["rectangular"]
    parts: Parts
    at_least: Share = 0.9
    aspect: Range | None = None
    """Its long side over its short side. [1, 1.15] asks for a square."""

    @property
    def tolerance(self) -> str:
        aspect = f", sides in a ratio of {self.aspect[0]:g} to {self.aspect[1]:g}" if self.aspect else ""
        return f"fills at least {self.at_least:.0%} of its rectangle{aspect}"


class Aligned(_Comparison):
    """The spread of one edge, or one centre line, of the parts' boxes."""

    type: Literal["aligned"]
    by: Line
    slack: Length = "1%"

    @property
    def tolerance(self) -> str:
        return f"{self.by} within {in_words(self.slack)}"


class Balanced(Measure):
    """How far the parts' joint centre of mass is to one side of the centre of `about`. Weight is area."""

    type: Literal["balanced"]
    parts: Parts
    about: PartName
    slack: Length = "1%"

    @property
    def tolerance(self) -> str:
        return f"centre of mass within {in_words(self.slack)} of plumb"


class Angle(Measure):
    """The tilt of a part's long axis, or a direction. 0 is right and 90 is up."""

    type: Literal["angle"]
    part: PartName
    to: PartName | None = None
    """Measure from the centre of `part` to the centre of this."""
    pivot: PartName | None = None
    """Measure from the centre of this to the far tip of `part`."""
    against: PartName | None = None
    """Measure from this part's long axis instead of from the horizontal."""
    degrees: float = Field(allow_inf_nan=False)
    within: float = Field(default=5, gt=0, lt=180)
    clock: bool = False
    """Degrees run clockwise from straight up, as on a clock."""

    @property
    def tolerance(self) -> str:
        zero = self.against or ("up" if self.clock else "right")
        return f"{self.degrees:g}° ± {self.within:g}°, {'' if self.clock else 'anti'}clockwise from {zero}"

    @model_validator(mode="after")
    def _has_one_direction(self) -> Self:
        if self.to and self.pivot:
            raise ValueError("give `to` or `pivot`, not both")
        return self


class Mirrored(Measure):
    """How far `part`, once flipped, strays from `of`, or from itself."""

    type: Literal["mirrored"]
    part: PartName
    of: PartName | None = None
    axis: Literal["vertical", "horizontal"] = "vertical"
    """The mirror's line. A lake's is horizontal."""
    about: PartName | None = None
    """The part that the line runs through. Without it, the line is midway between the two."""
    at: Literal["centre", "start", "end"] = "centre"
    """Where in `about`: "start" is its top or left edge, and "end" its bottom or right edge."""
    slack: Length = "1%"

    @property
    def tolerance(self) -> str:
        return f"outlines within {in_words(self.slack)} when flipped about a {self.axis} line"


class WithinCanvas(Measure):
    """No part runs over the canvas's edge."""

    type: Literal["within-canvas"]
    parts: Parts
    margin: Length = 0

    @property
    def tolerance(self) -> str:
        return f"at least {in_words(self.margin)} from the edge" if self.margin else "not cut off by the edge"


Geometric = (
    Visible
    | Touches
    | Apart
    | Connected
    | Inside
    | Position
    | Count
    | Size
    | SizeRatio
    | Distance
    | Round
    | Rectangular
    | Aligned
    | Balanced
    | Angle
    | Mirrored
    | WithinCanvas
    | Points
    | Says
    | Legible
)
