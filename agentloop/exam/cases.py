"""One picture of the exam, with its questions and their true answers."""

from dataclasses import dataclass
from typing import Protocol

from agentloop.scenario.checks import Question, Skill
from agentloop.trace.exams import Trap


class Drawable(Protocol):
    def svg(self) -> str: ...


@dataclass(frozen=True)
class Case:
    check: Question
    truth: bool
    """Whether the check should pass."""
    test: Skill | Trap | None = None
    """What it counts towards. A case with no test only makes up a batch, or feeds a side figure."""
    gap: int | None = None
    """For a contact that does not hold."""


@dataclass(frozen=True)
class ExamImage:
    """No two of its cases count towards the same test, so a test's cases never share a picture."""

    name: str
    drawing: Drawable
    cases: tuple[Case, ...]
    moves: bool = False
    twin_of: str | None = None
    """The image that this one differs from invisibly."""

    @property
    def calls(self) -> int:
        return len({type(case.check) for case in self.cases})
