"""How an item is settled. These are declarations; `agentloop.scoring` carries them out."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from agentloop.records import Record
from agentloop.scenario.geometry import Geometric
from agentloop.scenario.graded import Credited
from agentloop.scenario.motion import Moving

Method = Literal["rule", "geometry", "judge"]
Skill = Literal["presence", "count", "position", "contact", "connection", "text", "motion"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class SelfContained(Record):
    """A gate: the source has no script, names no outside file and embeds no bitmap."""

    method: ClassVar[Method] = "rule"
    type: Literal["self-contained"]
    forbids: tuple[Literal["script", "external", "raster"], ...] = ("script", "external", "raster")


class ViewBox(Record):
    """A gate: the root has the viewBox that tolerances are stated in."""

    method: ClassVar[Method] = "rule"
    type: Literal["view-box"]
    box: tuple[float, float, float, float]


class SeeThrough(Record):
    """A gate: the drawing leaves enough of the canvas unpainted for what lies under it to be seen."""

    method: ClassVar[Method] = "rule"
    type: Literal["see-through"]
    covers: float = Field(default=0.5, gt=0, lt=1)
    """The greatest share of the canvas that it may paint."""


class Plain(Record):
    """A gate: no such element, and no group around one, has any of these attributes."""

    method: ClassVar[Method] = "rule"
    type: Literal["plain"]
    element: Words
    without: tuple[Words, ...] = Field(min_length=1)


class Length(Record):
    """The source has at most this many characters. Each 1% more loses 1% of the score."""

    method: ClassVar[Method] = "rule"
    type: Literal["length"]
    characters: int = Field(ge=100, le=1_000_000)

    def credit(self, length: int) -> float:
        return min(1.0, max(0.0, 2 - length / self.characters))


class Ask(Record):
    """The judge answers a concrete question about the picture. Yes passes."""

    method: ClassVar[Method] = "judge"
    type: Literal["ask"]
    question: Words
    skill: Skill = "presence"
    """What the judge must be able to see. The exam has a question family for each."""


class Recognise(Record):
    """The judge names what it sees, without the prompt and with the drawing's text removed."""

    method: ClassVar[Method] = "judge"
    skill: ClassVar[Skill] = "presence"
    type: Literal["recognise"]
    question: Words
    accept: tuple[Words, ...] = Field(min_length=1)
    """The answer passes if it holds one of these, as whole words. The judge never sees them."""


class Read(Record):
    """The judge reads out text in the picture, without being told what it should say."""

    method: ClassVar[Method] = "judge"
    skill: ClassVar[Skill] = "text"
    type: Literal["read"]
    question: Words
    accept: tuple[Words, ...] = Field(min_length=1)
    """The answer passes if it holds one of these, as whole words. The judge never sees them."""


Rule = SelfContained | ViewBox | SeeThrough | Plain
Question = Ask | Recognise | Read
Check = Annotated[Rule | Length | Geometric | Moving | Credited | Question, Field(discriminator="type")]
