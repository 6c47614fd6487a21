"""The geometric checks of arrows and of text."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt, StringConstraints, model_validator

from agentloop.scenario.measure import Measure, Parts
from agentloop.scenario.parts import (
    Length,
    PartPattern,
    in_words,
    is_pattern,
)


class Points(Measure):
    """An arrow runs from one part to another, and has its only head at `to`."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)
    type: Literal["points"]
    part: PartPattern
    from_: PartPattern = Field(alias="from")
    to: PartPattern
    links: tuple[tuple[PositiveInt, PositiveInt], ...] = ()
    """For each numbered arrow in turn, the numbers of the parts that it runs from and to."""
    gap: Length = "1%"

    @property
    def tolerance(self) -> str:
        return f"both gaps under {in_words(self.gap)}, and one head, at {self.to}"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(super().names)) if self.links else super().names

    @property
    def required_numbers(self) -> int | None:
        return len(self.links) or None

    def for_number(self, number: str) -> Self:
        if not self.links:
            return super().for_number(number)
        numbers = (number, *self.links[int(number) - 1])
        fields = zip(("part", "from_", "to"), numbers, strict=True)
        update = {field: getattr(self, field).replace("*", str(each)) for field, each in fields}
        return self.model_copy(update={**update, "links": ()})

    @model_validator(mode="after")
    def _links_numbered_parts(self) -> Self:
        if self.links and not all(map(is_pattern, (self.part, self.from_, self.to))):
            raise ValueError("with `links`, `part`, `from` and `to` are all numbered ids, such as box-*")
        if self.from_ == self.to and any(start == end for start, end in self.links):
            raise ValueError("an arrow cannot run from a part to the same part")
        return self

    @model_validator(mode="after")
    def _names_each_part_once(self) -> Self:
        if self.part in (self.from_, self.to):
            raise ValueError("a part is named twice")
        if self.from_ == self.to and not self.links:
            raise ValueError("`from` and `to` are the same: for numbered ids, add `links = [[1, 2], [2, 3]]`")
        return self


class Lettered(Measure):
    """What checks of text have in common. In an animated task they read the drawing at rest."""

    parts: Parts

    @model_validator(mode="after")
    def _is_read_once(self) -> Self:
        if self.throughout:
            raise ValueError("text is read with the drawing at rest, so `throughout` cannot be used")
        return self


class Says(Lettered):
    """The visible, uncovered text of each part reads so, apart from case, spacing and extra punctuation."""

    type: Literal["says"]
    parts: tuple[PartPattern, ...] = ()
    """Without them, each text may be anywhere in the picture."""
    text: Annotated[
        tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...],
        BeforeValidator(lambda text: (text,) if isinstance(text, str) else text, str | list[str]),
        Field(min_length=1),
    ]
    """One text for each part in turn. For `label-*`, those of label-1, label-2 and so on."""
    among: bool = False
    """Other words may come before and after it."""

    @property
    def tolerance(self) -> str:
        return f"{'includes' if self.among or not self.parts else 'reads'} " + ", ".join(
            f'"{each}"' for each in self.text
        )

    @property
    def pairs_by_number(self) -> bool:
        return any(map(is_pattern, self.parts))

    @property
    def required_numbers(self) -> int | None:
        return len(self.text)

    def for_number(self, number: str) -> Self:
        return super().for_number(number).model_copy(update={"text": (self.text[int(number) - 1],)})

    @model_validator(mode="after")
    def _has_a_text_for_each_part(self) -> Self:
        if len(self.parts) > 1 and any(map(is_pattern, self.parts)):
            raise ValueError("numbered ids such as label-* need an item to themselves")
        if self.parts and not self.pairs_by_number and len(self.text) != len(self.parts):
            raise ValueError(f"give one text for each of the {len(self.parts)} parts, not {len(self.text)}")
        return self


class Legible(Lettered):
    """All the text of each part is uncovered, large enough, and distinct enough from what is around it."""

    type: Literal["legible"]
    size: Length = "1.5%"
    """The least font size, as it comes out on the canvas."""
    contrast: float = Field(default=3, ge=1, le=21)
    """The least WCAG contrast ratio. WCAG asks for 3 of large text, and 4.5 of small."""

    @property
    def tolerance(self) -> str:
        return f"font size of at least {in_words(self.size)}, contrast of at least {self.contrast:g} to 1"
