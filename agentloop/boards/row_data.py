"""The episodes behind one row, and the ways of averaging them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from agentloop.boards.cohorts import Cohort
from agentloop.boards.scored_run import ScoredRun
from agentloop.boards.stats import Observation, settled
from agentloop.models.spec import ModelSpec
from agentloop.scenario.schema import Dimension
from agentloop.trace.arms import ArmSpec
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult, Score
from agentloop.trace.scorecard import Weights

Metric = Literal["task", "preference", "blend", "measured", "pace"]
"""`pace` is of a whole episode. A `Reader` sees one drawing, and gives its measured score."""
Reader = Callable[[Score], float | None]


def reader(metric: Metric, weights: Weights) -> Reader:
    def read(score: Score) -> float | None:
        if metric == "task":
            return score.task
        if metric in ("measured", "pace"):
            return score.measured
        if score.qualities is None or score.task is None:
            return None
        preference = weights.preference(score.qualities)
        return preference if metric == "preference" else weights.blend(score.task, preference)

    return read


def task_of(score: Score) -> float | None:
    return score.task


def measured_of(score: Score) -> float | None:
    return score.measured


def in_dimension(dimension: Dimension) -> Reader:
    return lambda score: score.dimensions.get(dimension)


class Pair(NamedTuple):
    """Two scores of one episode."""

    result: EpisodeResult
    before: Score
    after: Score

    def gain(self, read: Reader = task_of) -> float | None:
        before, after = read(self.before), read(self.after)
        return None if before is None or after is None else settled(after - before)


@dataclass(frozen=True)
class RowData:
    """One model in one run: its first shots, or the final drawings of one arm."""

    source: ScoredRun
    model: str
    arm: Arm | None

    @property
    def run(self) -> str:
        return self.source.name

    @property
    def spec(self) -> ModelSpec:
        return self.source.manifest.settings.model(self.model)

    @property
    def workflow(self) -> ArmSpec | None:
        return self.source.manifest.settings.arm(self.arm) if self.arm else None

    @property
    def unseen(self) -> bool:
        return bool(self.source.unseen)

    @cached_property
    def first_shots(self) -> "RowData":
        return replace(self, arm=None)

    def fell_back(self, result: EpisodeResult) -> bool:
        """Its last revision did not render, so an earlier drawing is final."""
        if not (self.arm and self.workflow and self.workflow.revises):
            return False
        last = result.turns(self.arm)[-1]
        return not last.rendered and result.arms[self.arm].final != last.turn

    @cached_property
    def cohort(self) -> Cohort:
        return Cohort.of(self.source, self.model, self.arm)

    @cached_property
    def planned(self) -> list[EpisodeKey]:
        return self.source.planned_for(self.model, self.arm)

    @cached_property
    def families(self) -> dict[str, str]:
        """By scenario. Where no drawing can earn anything, counting only the zeros would be a bias."""
        scorer, tasks = self.source.scores.scorer, self.source.manifest.tasks
        return {name: tasks[name].family for name in self.source.scenarios if scorer.can_score(name)}

    @cached_property
    def results(self) -> list[EpisodeResult]:
        return [result for key in self.planned if (result := self.source.counted.get(key))]

    @cached_property
    def scored(self) -> list[tuple[EpisodeResult, Score]]:
        return [(result, score) for result in self.results if (score := result.score(self.arm))]

    @cached_property
    def missing(self) -> list[EpisodeKey]:
        present = {result.key for result, _ in self.scored}
        return [key for key in self.planned if key not in present]

    @property
    def lost(self) -> list[EpisodeKey]:
        """Missing within the finished stretch. Only these can have gone missing for how they turned out."""
        return [key for key in self.missing if key in self.source.reached]

    def observe(self, read: Reader) -> list[Observation]:
        return self.observations((result.key, read(score)) for result, score in self.scored)

    def pairs(self, over: Arm | None = None) -> list[Pair]:
        """Each final drawing with the same episode's first shot, or its final drawing in another arm."""
        return [
            Pair(result, before, after)
            for result, after in self.scored
            if (before := result.score(over)) and result.key.scenario in self.families
        ]

    def observe_gain(self, read: Reader, over: Arm | None = None) -> list[Observation]:
        return self.observations((pair.result.key, pair.gain(read)) for pair in self.pairs(over))

    def suppose_missing(self, value: float) -> list[Observation]:
        return self.observations((key, value) for key in self.missing)

    def observations(self, values: Iterable[tuple[EpisodeKey, float | None]]) -> list[Observation]:
        return [
            Observation(self.families[key.scenario], key.scenario, value)
            for key, value in values
            if value is not None and key.scenario in self.families
        ]


def entries_of(source: ScoredRun) -> list[RowData]:
    looped = bool(source.manifest.protocol.loop)  # imported first shots had no loop
    arms = (None, *source.manifest.settings.arms) if looped else (None,)
    return [
        RowData(part, model, arm)
        for part in source.parts
        for arm in arms
        for model, planned in part.planned.items()
        if planned
    ]
