"""What each setting of a sweep is worth, with the others held equal."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from agentloop.boards.difference import Difference, Finding, Tested, corrected, paired_test
from agentloop.boards.intervals import Paired, averaged, mean_of
from agentloop.boards.row_data import Metric, RowData
from agentloop.boards.row_scores import RowScores
from agentloop.errors import InputError
from agentloop.plaintext import one_line
from agentloop.trace.arms import Choice, Swept
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Slot

_Arms = Mapping[tuple[object, ...], RowScores]
"""Those with one value of a setting, by the values of the other settings."""


class Effect(Tested):
    """`value` minus `over`. Of three or more values, they are the two that most clearly differ.

    Every p is corrected for all the pairs of values in the sweep.
    """

    model: str
    run: str
    workflow: Arm
    setting: str
    value: Choice
    over: Choice
    finding: Finding
    episodes: int
    scores: tuple[tuple[Choice, float | None], ...]
    """Each value with its arms' mean score, on the episodes that they all have."""
    metric: Metric = "task"
    unseen: bool = False

    @property
    def difference(self) -> Difference:
        return Difference.of(self)


def effects_among(entries: Sequence[RowData], metric: Metric = "task") -> list[Effect]:
    """`entries` are the rows of one model in one run."""
    sweeps: defaultdict[Arm, list[tuple[Swept, RowScores]]] = defaultdict(list)
    for entry in entries:
        if entry.workflow and (swept := entry.workflow.swept):
            sweeps[swept.workflow].append((swept, RowScores.of(entry, metric)))
    return [effect for arms in sweeps.values() for effect in _effects(arms, metric)]


def only(effects: Sequence[Effect], settings: Sequence[str]) -> list[Effect]:
    """Those of the named settings. `tone` will do for `params.tone`."""

    def names(effect: Effect) -> set[str]:
        return {effect.setting, effect.setting.rpartition(".")[2], effect.setting.replace(".", "_")}

    if unknown := [name for name in settings if not any(name in names(each) for each in effects)]:
        known = ", ".join(dict.fromkeys(each.setting for each in effects))
        why = f"the settings that vary are {known}" if known else "that takes a run with a `sweep`"
        raise InputError(f'--by: there is no effect of "{unknown[0]}"; {why}')
    return [each for each in effects if names(each).intersection(settings)]


def value_in_words(value: Choice) -> str:
    return str(value).lower() if isinstance(value, bool) else one_line(str(value), 30)


def _effects(arms: Sequence[tuple[Swept, RowScores]], metric: Metric) -> Iterable[Effect]:
    grid: defaultdict[str, defaultdict[Choice, dict[tuple[object, ...], RowScores]]]
    grid = defaultdict(lambda: defaultdict(dict))
    for swept, scores in arms:
        for setting, value in swept.values.items():
            grid[setting][value][tuple(each for each in swept.values.items() if each[0] != setting)] = scores
    pairs = [(setting, over, value) for setting in grid for over, value in combinations(grid[setting], 2)]
    tests = corrected([_test(grid[setting][value], grid[setting][over]) for setting, over, value in pairs])
    entry = arms[0][1].entry
    for setting, values in grid.items():
        own = [(pair, test) for pair, test in zip(pairs, tests, strict=True) if pair[0] == setting]
        if own:
            (_, over, value), test = max(own, key=lambda each: _weight(each[1]))
            yield Effect(
                **dict(test),
                model=entry.model,
                run=entry.run,
                workflow=arms[0][0].workflow,
                setting=setting,
                value=value,
                over=over,
                finding=test.finding,
                episodes=len(_paired(values[value], values[over])),
                scores=tuple(_means(values).items()),
                metric=metric,
                unseen=entry.unseen,
            )


def _weight(test: Difference) -> tuple[bool, bool, bool, float]:
    """A setting is negligible only if every pair of its values is, so an open pair comes before those."""
    clear_here = test.tasks_finding in ("better", "worse")
    return test.is_clear, clear_here, test.finding == "undecided", abs(test.mean or 0.0)


def _test(ones: _Arms, others: _Arms) -> Difference:
    rows = [*ones.values(), *others.values()]
    extremes = [
        _paired(
            {rest: row.supposing(end) for rest, row in ones.items()},
            {rest: row.supposing(1 - end) for rest, row in others.items()},
        )
        for end in ((0.0, 1.0) if any(row.missing for row in rows) else ())
    ]
    return paired_test(_paired(ones, others), rows[0].entry.source.standard, extremes)


def _paired(ones: _Arms, others: _Arms) -> list[Paired]:
    """One pair for each episode, since all its arms share a first shot: the mean over the other settings."""
    found: defaultdict[Slot, list[Paired]] = defaultdict(list)
    for one, other in ((row, others[rest]) for rest, row in ones.items() if rest in others):
        for place, score in one.values.items():
            if place in other.values:
                found[place].append(
                    Paired(one.entry.families[place[0]], place[0], score, other.values[place])
                )
    return [averaged(pairs) for pairs in found.values()]


def _means(values: Mapping[Choice, _Arms]) -> dict[Choice, float | None]:
    shared = [rest for rest in next(iter(values.values())) if all(rest in arms for arms in values.values())]
    rows = [arms[rest] for arms in values.values() for rest in shared]
    places = [place for row in rows[:1] for place in row.values if all(place in each.values for each in rows)]

    def score(arms: _Arms, place: Slot) -> Paired:
        family = rows[0].entry.families[place[0]]
        return Paired(family, place[0], fmean(arms[rest].values[place] for rest in shared))

    return {value: mean_of([score(arms, place) for place in places]) for value, arms in values.items()}
