"""Checks that earn 0 to 1. These are declarations; `agentloop.scoring.graded` carries them out."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from agentloop.records import Record, spelt
from agentloop.scenario.files import ArtFile, CodeFile
from agentloop.scenario.parts import Colour, PartName

Number = Annotated[float, Field(allow_inf_nan=False)]
Error = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Point = tuple[Number, Number]


def _has_area(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    if min(box[2:]) <= 0:
        raise ValueError("a box is x, y, width and height, and must have an area")
    return box


Box = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_has_area)]
Size = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Hex = Annotated[
    str, Field(pattern=spelt(r"^#[0-9a-fA-F]{6}$", "write it as six hex digits, such as #3366cc"))
]
Hue = Colour | Literal["dark"] | Hex
"""A colour as people name it. #rrggbb stands for any colour that has the same name, or lies close to it."""


class Graded(Record):
    """Credit is 1 up to an error of `within`, and falls in a straight line to 0 at `zero`."""

    method: ClassVar[Literal["geometry"]] = "geometry"
    unit: ClassVar[str] = " units"
    within: Error = 4
    zero: Error = 24

    @property
    def names(self) -> tuple[str, ...]:
        """The ids of the parts that it measures, in the assets or else in the drawing."""
        return ()

    @property
    def uses_units(self) -> bool:
        return True

    @property
    def full_tolerance(self) -> str:
        return f"full credit within {self.within:g}{self.unit}, none from {self.zero:g}"

    def credit(self, error: float) -> float:
        return min(1.0, max(0.0, (self.zero - error) / (self.zero - self.within)))

    @model_validator(mode="after")
    def _falls(self) -> Self:
        if self.within >= self.zero:
            raise ValueError(f"`zero` ({self.zero:g}) must be more than `within` ({self.within:g})")
        return self


class Matches(Graded):
    """The picture looks like `picture`. An error of 1 is that of drawing nothing, or one flat colour."""

    unit = ""
    type: Literal["matches"]
    picture: ArtFile
    region: Box | None = None
    """Compare only this box."""
    within: Error = 0.02
    zero: Error = 0.97

    @property
    def uses_units(self) -> bool:
        return self.region is not None


class Unchanged(Graded):
    """The picture is still that of `start`. The error is that of the patch that changed most, up to 1."""

    unit = ""
    type: Literal["unchanged"]
    apart_from: tuple[Box, ...] = ()
    """Where the edit belongs."""
    within: Error = 0.1
    zero: Error = 0.4

    @property
    def uses_units(self) -> bool:
        return bool(self.apart_from)


class Readable(Graded):
    """No text is cut off, covered, colliding, tiny or faint, and a page does not scroll sideways.

    The error is the square root of the share of texts at fault, so that one among many still costs something.
    """

    unit = ""
    type: Literal["readable"]
    size: Size = 9
    """The least font size in pixels. A drawing is read at 1,000 pixels on its longer side."""
    contrast: float = Field(default=3, ge=1, le=21)
    """The least WCAG contrast ratio. WCAG asks for 3 of large text, and 4.5 of small."""
    within: Error = 0
    zero: Error = 1

    @property
    def uses_units(self) -> bool:
        return False

    @property
    def full_tolerance(self) -> str:
        return f"all text in plain view, at {self.size:g} pixels and a contrast of {self.contrast:g} or more"


class Lands(Graded):
    """The centre of each part is at its point. The error is the greatest distance."""

    type: Literal["lands"]
    points: dict[PartName, Point] = Field(min_length=1)
    intact: bool = False
    """The asset that holds the points shows as it is in its file: not cut, covered, mirrored or squashed."""
    circle: tuple[Number, Number, Size] | None = None
    """The x, y and radius of a circle that the asset is cropped to, and must fill."""
    only_in: tuple[Box, ...] = ()
    """The asset shows nowhere else."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.points)


class _OfPart(Graded):
    part: PartName

    @property
    def names(self) -> tuple[str, ...]:
        return (self.part,)


class Fills(_OfPart):
    """The part fills a convex outline. The error is the worst side's, or the width of the widest gap."""

    type: Literal["fills"]
    corners: tuple[Point, ...] = Field(min_length=3)
    says: str | None = None
    """The part is a <text> with these words."""
    font: str | None = None
    """The family that the words are set in."""
    colour: Hue | None = None

    @model_validator(mode="after")
    def _is_an_outline(self) -> Self:
        if len(set(self.corners)) < len(self.corners):
            raise ValueError("a corner is given twice")
        if self.font and not self.says:
            raise ValueError("`font` needs `says`")
        return self


class Joins(_OfPart):
    """One piece of the part reaches both ends. The error is the wider gap, plus its length in `avoids`."""

    type: Literal["joins"]
    ends: tuple[Point, Point]
    avoids: tuple[Box, ...] = ()
    clear_of: tuple[PartName, ...] = ()
    """Other parts, which it may not touch."""
    colour: Hue | None = None
    width: Size | None = None
    """It is at least half as wide as this, and at most twice."""


class Coloured(_OfPart):
    """The part comes out in this colour, not counting `over`. The error is the CIEDE2000 difference."""

    unit = " delta E"
    type: Literal["coloured"]
    colour: Hex
    covers: Box | None = None
    """The part covers this box, and its colour is read there."""
    within: Error = 4
    zero: Error = 15

    @property
    def uses_units(self) -> bool:
        return self.covers is not None


class Python(Record):
    """A function of your own takes the source and its PNG, and returns the credit, or that and a reason."""

    method: ClassVar[Literal["geometry"]] = "geometry"
    full_tolerance: ClassVar[str] = "the credit that it returns"
    type: Literal["python"]
    function: str
    """Such as "checks.py:name"."""
    code: SkipJsonSchema[CodeFile]

    @property
    def names(self) -> tuple[str, ...]:
        return (self.function,)

    @model_validator(mode="before")
    @classmethod
    def _with_its_file(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        named = re.fullmatch(r"(.+\.py):[^\W\d]\w*", str(data.get("function")))
        if not named:
            raise ValueError('`function` must name a file and a function in it, such as "checks.py:name"')
        return {"code": named[1]} | data


OfParts = Lands | Fills | Joins | Coloured
Credited = Matches | Unchanged | Readable | OfParts | Python
