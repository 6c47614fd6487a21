"""An endless supply of tasks, each chosen by a seed."""

from collections.abc import Sequence

from agentloop.errors import InputError
from agentloop.scenario.generated.suite import SEEDS, SUITE_OF, check_level, named, sampled_families
from agentloop.scenario.library import Selector, select, select_one
from agentloop.scenario.schema import Scenario
from agentloop.training.splits import OWN_SPLIT, measured, split_of, split_of_family


class Tasks:
    def __init__(self, selectors: Sequence[Selector], levels: Sequence[int], split: str | None) -> None:
        if not selectors or not levels:
            raise InputError("give at least one scenario, and at least one level")
        self._levels, self._split = tuple(levels), split
        families = dict.fromkeys(family for each in selectors for family in sampled_families(each))
        listed = select(each for each in selectors if not sampled_families(each))
        self._listed = {each.id: each for each in measured(listed, among_others=bool(families))}
        splits: list[tuple[str | Scenario, str]] = [(each, self._split_of(each)) for each in families]
        splits += [(each, split_of(each)) for each in self._listed.values()]
        self._sources = [source for source, its_split in splits if split in (None, its_split)]
        if not self._sources:
            present = " and ".join(sorted({f'"{each}"' for _, each in splits}))
            raise InputError(f'no task has the split "{split}", only {present}; {OWN_SPLIT}')

    def at(self, seed: int) -> Scenario:
        """Seeds in a row go through the families, and then through the levels."""
        lap, place = divmod(seed, len(self._sources))
        if isinstance(source := self._sources[place], Scenario):
            return source
        return self._allowed(_sample(source, self._levels[lap % len(self._levels)], seed % SEEDS))

    def named(self, selector: Selector) -> Scenario:
        listed = self._listed.get(selector) if isinstance(selector, str) else None
        return self._allowed(listed or select_one(selector))

    def _allowed(self, scenario: Scenario) -> Scenario:
        if self._split not in (None, split_of(scenario)):
            raise InputError(f'{scenario.id} has the split "{split_of(scenario)}", not "{self._split}"')
        return measured([scenario])[0]

    def _split_of(self, family: str) -> str:
        if family not in SUITE_OF:  # a user's function, which names its family and may state a split
            return split_of(_sample(family, self._levels[0], 0))
        for level in self._levels:
            check_level(level)
        return split_of_family(family)


def _sample(family: str, level: int, seed: int) -> Scenario:
    return named(family, level=level, seed=seed)[0].scenario
