"""Model against model and run against run, paired by scenario."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from agentloop.boards.difference import Difference, corrected
from agentloop.boards.ranking import LEAST_COVERAGE
from agentloop.boards.row_data import Metric, RowData
from agentloop.boards.row_scores import RowScores
from agentloop.records import Record
from agentloop.trace.arms import DEFAULT_ARM
from agentloop.trace.events import Arm


class Side(Record):
    model: str
    run: str
    arm: Arm | None = None


class Match(Difference):
    """`ahead` minus `behind`, in the metric compared. `p_holm` is corrected within its `group`."""

    arm: Arm | None
    """None for first shots. Against an import, it is the other row's."""
    ahead: Side
    behind: Side
    scenarios: int
    clear: bool = False
    """The difference survives that correction, and both rows have the coverage for a rank."""
    group: str
    """The two rows' cohort and arm, or if they have none in common, `across-` or `imported-` and the arm."""
    differs: tuple[str, ...]
    """The conditions that the two do not share. The difference includes their effect."""
    provisional: bool
    """One of the two has under 95% of its episodes scored."""
    unseen: bool = False


def matches_among(entries: Sequence[RowData], metric: Metric = "task") -> tuple[list[Match], list[str]]:
    """The matches, and why any pairs of runs are left out.

    Rows that share a ranking all meet. Across rankings a model only meets itself, to show what a change
    of protocol did, and only on the prompts and rubrics that stayed the same. An import meets
    every row of its board, on the scenarios that the two have in common.
    """
    scores = [RowScores.of(entry, metric) for entry in entries]
    groups: defaultdict[str, list[Match]] = defaultdict(list)
    apart: dict[str, list[str]] = {}
    imports: dict[tuple[str, str], None] = {}
    for (one, ours), (other, theirs) in combinations(zip(entries, scores, strict=True), 2):
        native = [each for each in (one, other) if not _is_imported(each)]
        same_board = one.arm == other.arm or (len(native) == 1 and one.arm and other.arm)
        if not same_board or one.unseen != other.unseen:
            continue
        arm, differs = (native or [one])[0].arm, one.cohort.differences(other.cohort)
        alike = _alike(one, other) if differs else one.cohort.task.keys()
        if not alike:
            apart.setdefault(" and ".join(dict.fromkeys([one.source.name, other.source.name])), differs)
            continue
        shared = {name for name, _ in ours.values} & {name for name, _ in theirs.values} & set(alike)
        if not shared:
            continue
        gap = ours.minus(theirs, shared)
        if (gap.mean or 0) < 0:
            one, other, gap = other, one, theirs.minus(ours, shared)
        board = f"{arm or 'first'}{'-unseen' if one.unseen else ''}"
        group = f"across-{board}" if differs else _group(one)
        if len(native) == 1:
            group, differs = f"imported-{board}", _besides_origin(one, other)
            imports[(other if native[0] is one else one).source.name, native[0].source.name] = None
        elif one.workflow and other.workflow and one.workflow.fingerprint != other.workflow.fingerprint:
            differs.append("the workflow's settings or code")
        match = Match(
            **dict(gap),
            arm=arm,
            ahead=Side(model=one.model, run=one.source.name, arm=one.arm),
            behind=Side(model=other.model, run=other.source.name, arm=other.arm),
            scenarios=len(shared),
            unseen=one.unseen,
            group=group,
            differs=tuple(differs),
            provisional=any(len(e.scored) < LEAST_COVERAGE * len(e.planned) for e in (one, other)),
        )
        groups[match.group].append(match)
    notes = [
        f"Some rows of {runs} are not paired, because these differ: {'; '.join(differs)}."
        for runs, differs in apart.items()
    ]
    notes += [
        f"{imported} was imported, so it is paired with {run} by scenario alone. Their first shots differ, "
        "and a gap between final drawings includes that difference."
        for imported, run in imports
    ]
    return [match for group in groups.values() for match in _corrected(group)], notes


def _is_imported(entry: RowData) -> bool:
    return entry.spec.origin == "imported"


def _besides_origin(one: RowData, other: RowData) -> list[str]:
    """An import has no loop to compare, so of the protocol only the pictures' part is told."""
    ours, theirs = (each.source.manifest.protocol.picture for each in (one, other))
    pictures = [f"the pictures' {name}" for name in ours if theirs.get(name, ours[name]) != ours[name]]
    return ["the first shots, since one row was imported", *pictures]


def _group(entry: RowData) -> str:
    return entry.cohort.id if entry.arm in (None, DEFAULT_ARM) else f"{entry.cohort.id}-{entry.arm}"


def _alike(one: RowData, other: RowData) -> set[str]:
    """The scenarios on which rows of different rankings can still be paired."""
    ours, theirs = one.source.scores.scorer, other.source.scores.scorer
    may_meet = one.model == other.model or _is_imported(one) or _is_imported(other)
    if not may_meet or one.cohort.scripted != other.cohort.scripted or not ours.scores_like(theirs):
        return set()
    return {
        name
        for name, prompt in one.cohort.task.items()
        if other.cohort.task.get(name) == prompt
        and ours.rubric_fingerprints[name] == theirs.rubric_fingerprints[name]
    }


def _corrected(group: Sequence[Match]) -> list[Match]:
    matches = [
        match.model_copy(update={"clear": match.is_clear and not match.provisional})
        for match in corrected(group)
    ]
    return sorted(matches, key=lambda match: -(match.mean or 0))
