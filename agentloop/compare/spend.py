"""Workflows at equal spend: each episode as it stood when an amount of money, or of calls, had gone."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

from agentloop.boards.figures import dollars
from agentloop.boards.pace import standing
from agentloop.boards.row_data import Metric, RowData, entries_of
from agentloop.boards.scored_run import ScoredRun
from agentloop.boards.stats import ROUNDING
from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.plaintext import counted, listed
from agentloop.records import Record
from agentloop.trace.events import Arm
from agentloop.trace.results import ArmResult, EpisodeResult, Score, TurnResult
from agentloop.trace.summarise import usage_by_drawing

Unit = Literal["cost", "calls"]
CUT_SHORT = "This cuts a workflow short, which is not the same as telling it its budget."


class Spend(Record):
    """The most that an episode may use, first shot included."""

    unit: Unit
    amount: float

    @classmethod
    def of(cls, cost: float | None, calls: int | None) -> Self | None:
        if cost is not None and calls is not None:
            raise InputError("give --at-cost or --at-calls, not both")
        unit: Unit = "calls" if cost is None else "cost"
        amount = calls if cost is None else cost
        if amount is not None and not 0 < amount < math.inf:
            raise InputError(f"--at-{unit}: {amount:g} is not an amount above 0")
        return None if amount is None else cls(unit=unit, amount=amount)

    @property
    def shown(self) -> str:
        return dollars(self.amount) if self.unit == "cost" else counted(int(self.amount), "call")

    def covers(self, usage: Usage) -> bool:
        return amount_of(usage, self.unit) <= self.amount + ROUNDING


class Stage(NamedTuple):
    """How an arm would have ended, had it been stopped here."""

    spent: Usage
    """With the first shot."""
    arm: ArmResult
    score: Score | None


def amount_of(usage: Usage, unit: Unit) -> float:
    return usage.calls if unit == "calls" else usage.cost or 0.0


def is_known(entry: RowData, unit: Unit) -> bool:
    if unit == "calls":
        return _is_logged(entry)
    return all(result.usage(entry.arm).cost is not None for result, _ in entry.scored)


def stages(entry: RowData, arm: Arm, result: EpisodeResult) -> list[Stage]:
    """After each drawing, and at the end. Until fresh draws have been picked from, the first shot stands."""
    whole, found = result.arms[arm], []
    spent = [Usage()]
    if _is_logged(entry):
        spent += usage_by_drawing(entry.source.run.episode(result.key), arm)
    for turn, usage in enumerate(spent):
        cut = whole.model_copy(
            update={
                "ending": "call-limit",
                "final": None,
                "revisions": whole.revisions[:turn],
                "usage": usage,
            }
        )
        then = result.model_copy(update={"arms": {arm: cut}})
        stood = standing(then, arm, turn)[turn if entry.workflow and entry.workflow.revises else 0]
        found.append(Stage(then.usage(arm), cut.model_copy(update={"final": stood.turn}), stood.score))
    return [*found, Stage(result.usage(arm), whole, result.score(arm))]


def stage_at(spend: Spend, among: Sequence[Stage]) -> Stage | None:
    return next((each for each in reversed(among) if spend.covers(each.spent)), None)


class AtSpend:
    """Some runs, cut back to a spend."""

    def __init__(self, sources: Sequence[ScoredRun], spend: Spend, metric: Metric) -> None:
        self.spend, self.metric = spend, metric
        self._whole = [entry for source in sources for entry in entries_of(source)]
        self._unknown = [entry for entry in self._whole if not is_known(entry, spend.unit)]
        self._firsts = [
            result.first_usage
            for entry in self._whole
            if not entry.arm and is_known(entry, spend.unit)
            for result, _ in entry.scored
        ]
        self._check()
        self._sources = [self._cut(source) for source in sources]

    @cached_property
    def entries(self) -> list[RowData]:
        """Without the rows whose spending is unknown."""
        unknown = {(each.run, each.model, each.arm) for each in self._unknown}
        return [
            entry
            for source in self._sources
            for entry in entries_of(source)
            if unknown.isdisjoint({(entry.run, entry.model, entry.arm), (entry.run, entry.model, None)})
        ]

    @property
    def notes(self) -> list[str]:
        notes = [f"Each episode is scored as it stood at {self.spend.shown}. {CUT_SHORT}"]
        if over := sum(not self.spend.covers(usage) for usage in self._firsts):
            notes.append(f"In {counted(over, 'episode')} the first shot alone took more, which scores 0.")
        if names := [f"{e.model} with {e.arm}" for e in self._unknown if e.arm]:
            notes.append(f"Left out, with unknown {self.spend.unit}: {listed([*dict.fromkeys(names)], 3)}.")
        return notes

    def _check(self) -> None:
        flag = f"--at-{self.spend.unit}"
        if self._unknown and not self._firsts:
            other = "; try --at-calls" if self.spend.unit == "cost" else ""
            raise InputError(f"{flag}: no model here has a record of its {self.spend.unit}{other}")
        if self._firsts and not any(map(self.spend.covers, self._firsts)):
            least = min(amount_of(usage, self.spend.unit) for usage in self._firsts)
            shown = Spend(unit=self.spend.unit, amount=least).shown
            raise InputError(f"{flag}: that buys no first shot; the cheapest took {shown}")

    def _cut(self, source: ScoredRun) -> ScoredRun:
        results = dict(source.results)
        for key, result in source.results.items():
            arms = {arm: self._arm(RowData(source, key.model, arm), arm, result) for arm in result.arms}
            first = result.first if self.spend.covers(result.first_usage) else _undrawn(result.first)
            results[key] = result.model_copy(update={"first": first, "arms": arms, "pictures": {}})
        stood = (result.score(arm) for result in results.values() for arm in result.arms)
        if source.scores.scorer.judge is None or all(score.judged for score in stood if score):
            return replace(source, results=results)
        if self.metric not in ("measured", "pace"):
            raise InputError(
                f"--at-{self.spend.unit}: the judge has not seen the turns between first and final; use "
                f"--metric measured, or run `agentloop score {source.run.folder} --every-turn`"
            )
        return replace(source, results={key: _measured_only(each) for key, each in results.items()})

    def _arm(self, entry: RowData, arm: Arm, result: EpisodeResult) -> ArmResult:
        if result.score(arm) is None or self.spend.covers(result.usage(arm)):
            return result.arms[arm]
        every = stages(entry, arm, result)
        if _is_logged(entry) and len(every) - 1 < len(result.turns(arm)):
            raise InputError(
                f"{entry.source.run.episode(result.key).path}: the log has lost drawings of {arm}"
            )
        return (stage_at(self.spend, every) or every[0]).arm


def _is_logged(entry: RowData) -> bool:
    """Outside agents and imports make their calls out of sight, and tell only their total."""
    return entry.spec.origin != "imported" and not (entry.workflow and entry.workflow.kind == "command")


def _measured_only(result: EpisodeResult) -> EpisodeResult:
    """Judged and unjudged scores are on different scales, and must not be averaged."""

    def stripped(turn: TurnResult) -> TurnResult:
        unknown: dict[str, object] = {"task": None, "dimensions": {}, "qualities": None}
        return turn.model_copy(update={"score": turn.score and turn.score.model_copy(update=unknown)})

    arms = {
        name: arm.model_copy(update={"revisions": tuple(map(stripped, arm.revisions))})
        for name, arm in result.arms.items()
    }
    return result.model_copy(update={"first": result.first and stripped(result.first), "arms": arms})


def _undrawn(first: TurnResult | None) -> TurnResult | None:
    """To leave out the first shots that were too dear would favour a model that spends long on hard tasks."""
    if not (first and (score := first.score)):
        return first
    nothing = {
        "task": score.task and 0.0,
        "measured": score.measured and 0.0,
        "dimensions": dict.fromkeys(score.dimensions, 0.0),
        "qualities": score.qualities and dict.fromkeys(score.qualities, 0.0),
        "items": dict.fromkeys(score.items, "fail"),
    }
    return first.model_copy(update={"rendered": False, "score": score.model_copy(update=nothing)})
