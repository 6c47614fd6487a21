"""A row's score in each episode, and how two rows are paired for the test."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from agentloop.boards.difference import Difference, paired_test
from agentloop.boards.intervals import Paired, by_scenario, mean_of
from agentloop.boards.pace import climbs
from agentloop.boards.row_data import Metric, Reader, RowData, reader
from agentloop.trace.manifest import EpisodeKey, Slot
from agentloop.trace.scorecard import Weights


@dataclass(frozen=True)
class RowScores:
    entry: RowData
    values: Mapping[Slot, float]

    @classmethod
    def of(cls, entry: RowData, metric: Metric, weights: Weights | None = None) -> Self:
        if metric == "pace":
            return cls._keeping(entry, {key: each.pace for key, each in climbs(entry).items()})
        return cls.read(entry, reader(metric, weights or Weights()))

    @classmethod
    def read(cls, entry: RowData, read: Reader) -> Self:
        return cls._keeping(entry, {result.key: read(score) for result, score in entry.scored})

    @classmethod
    def _keeping(cls, entry: RowData, values: Mapping[EpisodeKey, float | None]) -> Self:
        scorable = {key: value for key, value in values.items() if key.scenario in entry.families}
        return cls(entry, {key.slot: value for key, value in scorable.items() if value is not None})

    @cached_property
    def missing(self) -> list[Slot]:
        """Those whose absence may have to do with how they went."""
        return [key.slot for key in self.entry.lost if key.scenario in self.entry.families]

    @cached_property
    def alone(self) -> list[Paired]:
        return [Paired(self.entry.families[name], name, value) for (name, _), value in self.values.items()]

    @cached_property
    def mean(self) -> float | None:
        return mean_of(self.alone)

    def mean_over(self, other: "RowScores") -> float | None:
        """Of the episodes that `other` has a score for. None if this row lacks one of them."""
        if not other.values.keys() <= self.values.keys():
            return None
        return replace(self, values={place: self.values[place] for place in other.values}).mean

    def tested(self) -> Difference:
        """The intervals of the score itself."""
        return paired_test(self.alone, self.entry.source.standard)

    def minus(self, other: "RowScores", scenarios: Container[str] | None = None) -> Difference:
        """The paired test, on all the scenarios that the two share or on some of them."""
        cases = [self.paired_with(other)]
        if cases[0] and (self.missing or other.missing):
            cases += [self.supposing(end).paired_with(other.supposing(1 - end)) for end in (0.0, 1.0)]
        if scenarios is not None:
            cases = [[each for each in pairs if each.scenario in scenarios] for pairs in cases]
        strictest = max(self.entry.source.standard, other.entry.source.standard, key=lambda each: each.looks)
        return paired_test(cases[0], strictest, cases[1:])

    def paired_with(self, other: "RowScores") -> list[Paired]:
        """By episode if the two grew from the same first shots or line up, and otherwise by scenario."""
        ours, theirs = self.entry, other.entry
        forked = ours.source.run.folder == theirs.source.run.folder and ours.model == theirs.model
        if forked or self.values.keys() == other.values.keys():
            return [
                Paired(ours.families[place[0]], place[0], value, other.values[place])
                for place, value in self.values.items()
                if place in other.values
            ]
        means = {each.scenario: each.one for each in other._by_scenario}
        shared = (each for each in self._by_scenario if each.scenario in means)
        return [each._replace(other=means[each.scenario]) for each in shared]

    @cached_property
    def _by_scenario(self) -> list[Paired]:
        return by_scenario(self.alone)

    def supposing(self, value: float) -> "RowScores":
        return replace(self, values={**self.values, **dict.fromkeys(self.missing, value)})
