"""The order in which a run takes its episodes, and the stretch of it that is finished.

A cap or an interruption cuts off the slow, dear episodes first, and those are often the hard ones. So the
order is fixed before anything is drawn, and nothing counts that comes after the first such gap.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from agentloop.records import fingerprint
from agentloop.scenario.schema import Scenario
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey, Manifest, Slot
from agentloop.trace.results import EpisodeResult

Results = Mapping[EpisodeKey, EpisodeResult]


def order_of(
    episodes: Iterable[EpisodeKey], scenarios: Iterable[Scenario], earlier: Sequence[Slot] = ()
) -> tuple[Slot, ...]:
    """The `earlier` order, and then the episodes that it lacks."""
    known = set(earlier)
    slots = dict.fromkeys(key.slot for key in episodes)
    new = [slot for slot in slots if slot not in known]
    return (*earlier, *_balanced(new, {each.id: each for each in scenarios}))


def _balanced(slots: Sequence[Slot], scenarios: Mapping[str, Scenario]) -> list[Slot]:
    """Every task comes once before any comes again, and families and levels take turns, as in a Latin square.

    The samples of a family at one level are one task here. Families are shuffled, so that a cut favours none.
    """
    salt = fingerprint(sorted(scenarios))
    taken: Counter[str] = Counter()
    passes: defaultdict[int, defaultdict[str, list[Slot]]] = defaultdict(lambda: defaultdict(list))
    for slot in sorted(slots, key=lambda slot: slot[1]):
        scenario = scenarios[slot[0]]
        passes[taken[task_of(scenario)]][scenario.family].append(slot)
        taken[task_of(scenario)] += 1

    def shuffled(names: Iterable[str], number: int) -> list[str]:
        return sorted(names, key=lambda name: fingerprint(salt, number, name))

    places = {}
    for number, families in passes.items():
        for column, family in enumerate(shuffled(families, number)):
            own = {task_of(scenarios[slot[0]]).removeprefix(family): slot for slot in families[family]}
            for row, variant in enumerate(shuffled(own, number)):
                places[own[variant]] = number, (row - column) % len(own), column
    return sorted(slots, key=places.__getitem__)


def task_of(scenario: Scenario) -> str:
    """Its id without any seed."""
    return scenario.id if scenario.seed is None else scenario.id.removesuffix(f".{scenario.seed}")


class Order:
    """A run's order, with the arms that each episode is to have."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._places = {slot: place for place, slot in enumerate(manifest.order)}

    def place(self, key: EpisodeKey) -> int:
        return self._places.get(key.slot, len(self._places))

    def arms(self, key: EpisodeKey) -> tuple[Arm, ...]:
        """All of the run's, but for those that were stopped before this episode."""
        arms, stopped = self._manifest.settings.arms, self._manifest.stopped.get(key.model)
        if not stopped:
            return arms
        return tuple(arm for arm in arms if arm not in stopped or self.place(key) < stopped[arm])

    def stretch(self, model: str, results: Results) -> list[EpisodeKey]:
        """The model's episodes before the first that was not begun or was cut off. A failure is no gap."""

        def has_had_its_turn(key: EpisodeKey) -> bool:
            result = results.get(key)
            return result is not None and not result.ran_dry and set(self.arms(key)) <= result.arms.keys()

        own = sorted((key for key in self._manifest.episodes if key.model == model), key=self.place)
        return list(takewhile(has_had_its_turn, own)) if self._places else own
