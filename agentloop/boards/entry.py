"""The episodes behind one row, and the ways of averaging them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from agentloop.boards.cohorts import Cohort
from agentloop.boards.source import ScoredRun
from agentloop.boards.stats import Observation
from agentloop.models.spec import ModelSpec
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult, Score
from agentloop.trace.scorecard import Weights

Metric = Literal["task", "preference", "blend"]
Reader = Callable[[Score], float | None]


def reader(metric: Metric, weights: Weights) -> Reader:
    def read(score: Score) -> float | None:
        if metric == "task":
            return score.task
        if score.qualities is None or score.task is None:
            return None
        preference = weights.preference(score.qualities)
        return preference if metric == "preference" else weights.blend(score.task, preference)

    return read


@dataclass(frozen=True)
class Entry:
    """One model in one run: its first shots, or the final drawings of one arm."""

    source: ScoredRun
    model: str
    arm: Arm | None

    @property
    def spec(self) -> ModelSpec:
        return self.source.manifest.settings.model(self.model)

    @cached_property
    def cohort(self) -> Cohort:
        return Cohort.of(self.source, self.model, self.arm)

    @property
    def planned(self) -> list[EpisodeKey]:
        return self.source.planned[self.model]

    @cached_property
    def results(self) -> list[EpisodeResult]:
        return [result for key in self.planned if (result := self.source.results.get(key))]

    @cached_property
    def scored(self) -> list[tuple[EpisodeResult, Score]]:
        return [(result, score) for result in self.results if (score := result.score(self.arm))]

    @cached_property
    def missing(self) -> list[EpisodeKey]:
        present = {result.key for result, _ in self.scored}
        return [key for key in self.planned if key not in present]

    def observe(self, read: Reader) -> list[Observation]:
        return self._observations((result.key, read(score)) for result, score in self.scored)

    def observe_gain(self, read: Reader, over: Arm | None = None) -> list[Observation]:
        """Differences from the same episode's first shot, or from its final drawing in another arm."""

        def gains() -> Iterator[tuple[EpisodeKey, float]]:
            for result, score in self.scored:
                baseline = result.score(over)
                before, after = read(baseline) if baseline else None, read(score)
                if before is not None and after is not None:
                    yield result.key, after - before

        return self._observations(gains())

    def suppose_missing(self, value: float) -> list[Observation]:
        return self._observations((key, value) for key in self.missing)

    def _observations(self, values: Iterator[tuple[EpisodeKey, float | None]]) -> list[Observation]:
        # Where a drawing can earn nothing, counting only the broken ones' zeros would be a bias.
        scorer, tasks = self.source.scores.scorer, self.source.manifest.tasks
        families = {name: task.family for name, task in tasks.items() if scorer.can_score(name)}
        return [
            Observation(families[key.scenario], key.scenario, value)
            for key, value in values
            if value is not None and key.scenario in families
        ]


def entries_of(source: ScoredRun) -> list[Entry]:
    looped = bool(source.manifest.protocol.loop)  # imported first shots had no loop
    arms = (None, *source.manifest.settings.arms) if looped else (None,)
    return [Entry(source, model, arm) for arm in arms for model in source.planned]
