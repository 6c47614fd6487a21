"""The questions of the blind label mode. A `Question` holds no model name, path or verdict to leak."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agentloop.errors import InputError
from agentloop.scenario import checks
from agentloop.trace.labels import Label, LabelKey, append_label, read_labels
from agentloop_tui.data.episode import Episode
from agentloop_tui.data.pictures import Film, film_of
from agentloop_tui.data.reader import RunView


@dataclass(frozen=True)
class Question:
    key: LabelKey
    film: Film
    wording: str
    """A form of the rubric's question that yes or no answers."""
    hint: str


class Labelling:
    """First shots and final drawings in a random order, each with the questions that it still lacks."""

    def __init__(self, view: RunView, order: random.Random | None = None) -> None:
        self._view = view
        self._labelled = set(read_labels(view.run.folder))
        self._questions = self._unasked(order or random.Random())
        self._passed: list[Question] = []
        self._put_back: list[Question] = []
        self.question = next(self._questions, None)

    @property
    def count(self) -> int:
        return len(self._labelled)

    def answer(self, answer: Literal["yes", "no"] | None) -> None:
        """None skips the question, which then comes up again another time."""
        if self.question is None:
            return
        if answer:
            self._save(self.question.key, answer)
            self._labelled.add(self.question.key)
        self._passed = [*self._passed[-19:], self.question]
        self.question = self._put_back.pop() if self._put_back else next(self._questions, None)

    def undo(self) -> None:
        if not self._passed:
            return
        if (key := self._passed[-1].key) in self._labelled:
            self._save(key, None)
            self._labelled.remove(key)
        if self.question:
            self._put_back.append(self.question)
        self.question = self._passed.pop()

    def _save(self, key: LabelKey, answer: Literal["yes", "no"] | None) -> None:
        try:
            append_label(self._view.run.folder, Label(**key._asdict(), answer=answer))
        except OSError as error:
            raise InputError(f"The answer was not saved: {error.strerror}.") from None

    def _unasked(self, order: random.Random) -> Iterator[Question]:
        view, asked = self._view, set(self._labelled)
        rubrics = view.scores.scorer.rubrics if view.scores else {}
        questions = {
            name: [(item, item.check) for item in rubric.items if isinstance(item.check, checks.Question)]
            for name, rubric in rubrics.items()
        }
        lines = [line for line in view.lines if line.reported and questions.get(line.key.scenario)]
        for line in order.sample(lines, len(lines)):
            turn = Episode(view.run, line.key, None).final(line.arm)
            if (
                not (turn.drawing and turn.drawing.pixels)
                or turn.drawing.blank
                or (line.arm and not turn.ending)
            ):
                continue  # no judge is shown these
            for item, check in questions[line.key.scenario]:
                key = LabelKey(turn.drawing.pixels, line.key.scenario, item.id, check.question)
                if key in asked:
                    continue
                try:
                    film = film_of(turn)
                except InputError:
                    break
                asked.add(key)
                ignore = f"Leave out: {item.leaves_out}" if item.leaves_out else ""
                yield Question(key, film, _wording(check), f"{_HINTS[type(check)]} {ignore}".strip())


_HINTS = {
    checks.Ask: "Go by what is visibly drawn. Polish earns nothing.",
    checks.Recognise: "Say yes only if you would name it so unprompted. Ignore any lettering.",
    checks.Read: "Say yes only if you can really read it.",
}


def _wording(check: checks.Question) -> str:
    if isinstance(check, checks.Ask):
        return check.question
    answers = " or ".join(f"“{each}”" for each in check.accept)
    return f"{check.question} Is your answer {answers}?"
