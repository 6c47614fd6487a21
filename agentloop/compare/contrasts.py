"""One arm against the first shot or against another arm, episode by episode."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from agentloop.boards.difference import Difference, Finding, Tested, corrected, paired_test
from agentloop.boards.intervals import by_family, mean_of
from agentloop.boards.row_data import Metric, Pair, Reader, RowData, in_dimension, measured_of
from agentloop.boards.row_scores import RowScores
from agentloop.compare.cost_to_90 import cost_to_90_test
from agentloop.models.protocol import Usage
from agentloop.records import Record
from agentloop.scenario.schema import DIMENSIONS, Dimension
from agentloop.trace.arms import ArmSpec
from agentloop.trace.events import FIRST, Arm


class Spending(Record):
    """What calls consumed in all. Unknown is None, never 0."""

    calls: int
    tokens: int | None
    cost: float | None
    """US dollars."""
    seconds: float

    @classmethod
    def of(cls, usage: Usage) -> Self:
        return cls(calls=usage.calls, tokens=usage.tokens, cost=usage.cost, seconds=usage.seconds)


class Contrast(Tested):
    """In `metric`. `p_holm` is corrected for the model's workflows that are held against the same thing."""

    model: str
    contrast: str
    finding: Finding
    more_families: int | None
    run: str
    arm: Arm
    over: Arm | None
    """None for the first shot."""
    episodes: int
    """Those with both scores. Everything here is about these alone."""
    missing: int
    before: float | None
    after: float | None
    dimensions: dict[Dimension, Difference]
    measured: Difference
    """By rules and geometry alone, which no judge can inflate."""
    repair: Difference
    refinement: Difference
    """The parts of `mean` that come from episodes whose first shot did not render, and did. They add up."""
    broken_first_shots: int
    improved: int
    unchanged: int
    worsened: int
    spent: Spending
    spent_over: Spending
    """On drawing, by the arm and by what it is held against. Both include the first shot."""
    control: bool = False
    """The arm is there to be compared with."""
    doing: str = "the loop"
    doing_over: str = "the first shot"
    """What a sentence calls the two sides."""
    metric: Metric = "task"
    unseen: bool = False
    tasks_clear: bool = False
    """On these tasks the difference is not 0, after the same correction as `p_holm`."""
    pace: Difference = Difference()
    cost_to_90: Difference = Difference()
    """In US dollars for each episode that reached 90, so here "worse" means cheaper. Both are corrected."""
    by_family: dict[str, float] = {}

    @property
    def task(self) -> Difference:
        return Difference.of(self)

    @property
    def cost_ratio(self) -> float | None:
        return _ratio(self.spent.cost, self.spent_over.cost)

    @property
    def token_ratio(self) -> float | None:
        return _ratio(self.spent.tokens, self.spent_over.tokens)

    @property
    def time_ratio(self) -> float | None:
        return _ratio(self.spent.seconds, self.spent_over.seconds)


def contrasts_of(entry: RowData, against: Arm | None = None, metric: Metric = "task") -> list[Contrast]:
    """The arm against the first shot, and against each of its baselines."""
    if entry.arm is None:
        return []
    baselines = entry.source.manifest.settings.baselines(entry.arm, against)
    return [_contrast(entry, entry.arm, over, metric) for over in (None, *baselines)]


def contrasts_among(
    entries: Sequence[RowData], against: Arm | None = None, metric: Metric = "task"
) -> list[Contrast]:
    """Those of all these rows, corrected for their number: among many workflows, one wins by chance."""
    shown = {None, *(entry.arm for entry in entries)}
    every = (contrast for entry in entries for contrast in contrasts_of(entry, against, metric))
    contrasts = [each for each in every if each.over in shown]
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for place, each in enumerate(contrasts):
        groups[each.run, each.model, each.unseen, each.over, each.control and each.arm].append(place)
    for places in groups.values():
        group = [contrasts[place] for place in places]
        tasks = corrected([each.task for each in group])
        paces, costs = corrected([each.pace for each in group]), corrected([e.cost_to_90 for e in group])
        for place, task, pace, cost in zip(places, tasks, paces, costs, strict=True):
            changes = {**_found(task), "pace": pace, "cost_to_90": cost}
            contrasts[place] = contrasts[place].model_copy(update=changes)
    return contrasts


def _found(task: Difference) -> dict[str, Any]:
    clear = task.tasks_finding in ("better", "worse")
    return dict(task, finding=task.finding, more_families=task.more_families, tasks_clear=clear)


def _contrast(entry: RowData, arm: Arm, over: Arm | None, metric: Metric) -> Contrast:
    baseline, settings = replace(entry, arm=over), entry.source.manifest.settings
    ours, theirs = RowScores.of(entry, metric), RowScores.of(baseline, metric)
    places = [place for place in ours.values if place in theirs.values]
    scores = ours.paired_with(theirs)
    episodes = {each.result.key.slot: each for each in entry.pairs(over)}
    pairs = [episodes[place] for place in places]
    broken = [pair.result.first is not None and not pair.result.first.rendered for pair in pairs]

    def part(*, of_broken: bool) -> Difference:
        """The other episodes count as ties."""
        kept = zip(scores, broken, strict=True)
        tied = [each if was == of_broken else each._replace(other=each.one) for each, was in kept]
        return paired_test(tied, entry.source.standard)

    def gap(read: Reader) -> Difference:
        return RowScores.read(entry, read).minus(RowScores.read(baseline, read))

    own, dimensions = settings.arm(arm), {name: gap(in_dimension(name)) for name in DIMENSIONS}
    return Contrast(
        model=entry.model,
        contrast=f"{arm}-{over or FIRST}",
        **_found(ours.minus(theirs)),
        run=entry.source.name,
        arm=arm,
        over=over,
        episodes=len(pairs),
        missing=sum(key.scenario in entry.families for key in entry.planned) - len(episodes),
        before=mean_of([each._replace(one=each.other or 0.0, other=None) for each in scores]),
        after=mean_of([each._replace(other=None) for each in scores]),
        dimensions={name: each for name, each in dimensions.items() if each.families},
        measured=gap(measured_of),
        pace=RowScores.of(entry, "pace").minus(RowScores.of(baseline, "pace")),
        cost_to_90=cost_to_90_test(entry, baseline),
        by_family={each.family: each.value for each in by_family(scores)},
        repair=part(of_broken=True),
        refinement=part(of_broken=False),
        broken_first_shots=sum(broken),
        improved=sum(each.value > 0 for each in scores),
        unchanged=sum(each.value == 0 for each in scores),
        worsened=sum(each.value < 0 for each in scores),
        spent=_spending(pairs, arm),
        spent_over=_spending(pairs, over),
        control=own.control,
        metric=metric,
        unseen=entry.unseen,
        doing=own.doing_against(settings.arm(over) if over else None),
        doing_over=_called(settings.arm(over)) if over else "the first shot",
    )


def _called(baseline: ArmSpec) -> str:
    """Beside another workflow, "the loop" would not say which."""
    return baseline.doing if baseline.control else f"the {baseline.name} workflow"


def _spending(pairs: Sequence[Pair], arm: Arm | None) -> Spending:
    return Spending.of(Usage.total(pair.result.usage(arm) for pair in pairs))


def _ratio(one: float | None, other: float | None) -> float | None:
    return one / other if one is not None and other else None
