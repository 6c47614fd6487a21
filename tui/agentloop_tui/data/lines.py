"""The lines of the episode list, and how they are filtered and sorted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from agentloop.models.protocol import Usage
from agentloop.plaintext import counted
from agentloop.reading.outcome import ArmOutcome
from agentloop.trace.events import Arm
from agentloop_tui.data.changes import gain
from agentloop_tui.data.critiques import Critiques
from agentloop_tui.data.episode import Episode

Trouble = Literal["made worse", 'false "done"', "errors"]


class Line(ArmOutcome):
    __slots__ = ()

    def so_far(self, episode: Episode) -> Self:
        """An episode under way, at its latest scored turn."""
        turns = episode.turns(self.arm)
        first, usage = turns[0].card, Usage.total(turn.usage for turn in turns)
        latest = next((turn for turn in reversed(turns) if turn.card and not turn.card.broken), turns[0])
        return replace(
            self,
            first=first.task if first else None,
            task=latest.card.task if latest.card else None,
            gain=gain(first, latest.card) if latest.number else None,
            final=latest.number or None,
            turns=sum(bool(turn.drawing) for turn in turns[1:]) if self.arm else None,
            tokens=usage.tokens if usage.calls else None,
            cost=usage.cost if usage.calls else None,
        )

    @property
    def outcome(self) -> str:
        if self.problem:
            return self.problem
        said = {"measurement": 'false "done"', "judge": 'false "done" (judge)', None: self.ending}
        unrenderable = counted(self.unrendered, "unrenderable turn") if self.unrendered else None
        parts = (said[self.refuted_by], unrenderable)
        return ", ".join(filter(None, parts if self.refuted_by else reversed(parts)))

    def has(self, trouble: Trouble) -> bool:
        if trouble == "made worse":
            return self.gain is not None and self.gain < 0
        return bool(self.problem or self.unrendered) if trouble == "errors" else self.refuted_by is not None

    def mentions(self, words: list[str], critiques: Critiques | None = None) -> bool:
        said = [each.text for each in critiques.of(self.key, self.arm)] if critiques else []
        parts = (self.key.model, self.key.scenario, self.arm or "first", self.outcome, *self.failed, *said)
        text = " ".join(parts).casefold()
        return all(word in text for word in words)


ORDERS: dict[str, Callable[[Line], str | float | None]] = {
    "scenario": lambda line: line.key.scenario,
    "task": lambda line: line.task,
    "gain": lambda line: line.gain,
    "first": lambda line: line.first,
    "turns": lambda line: line.turns,
    "tokens": lambda line: line.tokens,
    "cost": lambda line: line.cost,
    "outcome": lambda line: line.outcome,
    "model": lambda line: line.key.model,
    "arm": lambda line: line.arm or "",
}


@dataclass(frozen=True)
class Query:
    model: str | None
    arms: tuple[Arm | None, ...]
    scenario: str | None = None
    trouble: Trouble | None = None
    text: str = ""
    order: str = "scenario"
    descending: bool = False
    among: frozenset[str] | None = None
    """The scenarios of the board that it came from."""

    @property
    def words(self) -> list[str]:
        return self.text.casefold().split()

    def select(self, lines: Iterable[Line], critiques: Critiques | None = None) -> list[Line]:
        """Lines with no value to sort by come last in either direction."""
        words, value = self.words, ORDERS[self.order]
        kept = [
            line
            for line in lines
            if line.arm in self.arms
            and self.model in (None, line.key.model)
            and self.scenario in (None, line.key.scenario)
            and (self.among is None or line.key.scenario in self.among)
            and (self.trouble is None or line.has(self.trouble))
            and (not words or line.mentions(words, critiques))
        ]
        known = [line for line in kept if value(line) is not None]
        known.sort(key=value, reverse=self.descending)  # type: ignore[arg-type]
        return known + [line for line in kept if value(line) is None]
