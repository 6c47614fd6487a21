"""labels.jsonl: a user's own blind answers to rubric questions, against which a judge is examined."""

from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field, TypeAdapter

from agentloop.records import Record
from agentloop.trace.events import now
from agentloop.trace.files import append_line, parse_lines, whole_lines

LABELS_NAME = "labels.jsonl"


class LabelKey(NamedTuple):
    """Identical pixels share a label as they share a verdict, and a reworded question starts afresh."""

    pixels: str
    scenario: str
    item: str
    question: str


class Label(Record):
    at: datetime = Field(default_factory=now)
    pixels: str
    """The drawing's pixel hash, as in its event and its scorecard."""
    scenario: str
    item: str
    question: str
    """The rubric's own question (`item.check.question`), however it was shown."""
    answer: Literal["yes", "no"] | None
    """Whether the item should pass. None takes an earlier answer back."""

    @property
    def key(self) -> LabelKey:
        return LabelKey(self.pixels, self.scenario, self.item, self.question)


def append_label(run: Path, label: Label) -> None:
    append_line(run / LABELS_NAME, label)


def read_labels(run: Path) -> dict[LabelKey, Label]:
    """The last answer to each question. A torn last line is ignored."""
    path = run / LABELS_NAME
    latest = {label.key: label for label in parse_lines(TypeAdapter(Label), whole_lines(path)[0], path)}
    return {key: label for key, label in latest.items() if label.answer}
