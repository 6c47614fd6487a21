"""The answer on one screen: a board's rows, the best, the cheapest near it, and the items that moved."""

from collections import Counter
from collections.abc import Sequence

from agentloop.boards.cohorts import Cohort
from agentloop.boards.difference import SMALLEST_EFFECT, Difference, corrected
from agentloop.boards.item_changes import Move, item_changes
from agentloop.boards.ranking import ranked
from agentloop.boards.row import LoopedRow, Row
from agentloop.boards.row_data import Metric, RowData
from agentloop.boards.row_scores import RowScores
from agentloop.boards.stats import holm_where_tested, is_clear
from agentloop.compare.bargains import Bargain, bargains_among
from agentloop.compare.spend import Spend
from agentloop.records import Record
from agentloop.trace.events import Arm
from agentloop.trace.scorecard import Weights

MOST_ITEMS = 3


class SummaryRow(Record):
    title: str
    """The model, and its run if another run has it too."""
    arm: Arm | None
    """None where only first shots were imported."""
    first: float | None
    final: float | None
    gain: Difference
    """All three in the summary's `metric`, and over the same episodes."""
    on_board: LoopedRow | Row
    """With its rank, cost, pace and marks."""
    sweep: Arm | None = None
    """The workflow whose sweep made its arm."""

    @property
    def name(self) -> str:
        return f"{self.title} with {self.arm}" if self.arm else self.title


class MovedItem(Record):
    family: str
    item: str
    episodes: int
    """Counted once for each workflow."""


class Summary(Record):
    title: str
    cohort: Cohort
    metric: Metric
    rows: tuple[SummaryRow, ...]
    """Best first."""
    best: int | None
    close: tuple[int, ...]
    """Places in `rows`: the best, and those that neither interval tells from it."""
    cheapest: int | None
    """Of the best and the rows shown to be within `margin` of it. None without a price, or without a test."""
    findings: tuple[str, ...]
    fixed: tuple[MovedItem, ...]
    broken: tuple[MovedItem, ...]
    """From first shot to final drawing, most often first, with all that tie for the last place.

    Control arms are left out.
    """
    margin: float = SMALLEST_EFFECT
    spend: Spend | None = None
    """Where every episode was cut off, if it was."""
    bargains: tuple[Bargain, ...] = ()
    """Each cheaper model with a loop, against the dearest one's first shot."""
    won: tuple[str, ...] = ()
    """Where the highest row that clearly beat its baseline did so, in sentences."""


def summary_of(
    cohort: Cohort, entries: Sequence[RowData], titles: Sequence[str], metric: Metric, findings: Sequence[str]
) -> Summary:
    """`entries` are the cohort's rows, and `titles` what to call their models."""
    by_name = {
        (each.source.name, each.model, each.arm): (each, title)
        for each, title in zip(entries, titles, strict=True)
    }
    # Among equals the cheaper is ahead.
    board = sorted(
        ranked(entries, metric, Weights()), key=lambda row: (row.rank is None, row.rank, row.cost or 0)
    )
    ordered = [by_name[row.run, row.model, getattr(row, "arm", None)] for row in board]
    scores = [RowScores.of(entry, metric) for entry, _ in ordered]
    rows = [
        _row(title, own, row, metric) for (_, title), own, row in zip(ordered, scores, board, strict=True)
    ]
    in_order = [own for own, row in zip(scores, board, strict=True) if row.rank]
    gaps = corrected([other.minus(in_order[0]) for other in in_order[1:]])
    return Summary(
        title=_title(cohort, entries[0]),
        cohort=cohort,
        metric=metric,
        rows=tuple(rows),
        best=0 if in_order else None,
        close=tuple(place for place, gap in enumerate(gaps, start=1) if _cannot_be_told(gap)),
        cheapest=_cheapest(gaps, board),
        margin=entries[0].source.standard.margin,
        bargains=tuple(bargains_among(list(zip(titles, entries, strict=True)), metric) if cohort.arm else ()),
        findings=tuple(findings),
        fixed=_moved(entries, "fixed"),
        broken=_moved(entries, "broken"),
    )


def _title(cohort: Cohort, entry: RowData) -> str:
    if cohort.unseen:
        return "Unseen tasks"
    if any(each.is_unseen for each in entry.source.scores.scorer.rubrics.values()):
        return "Other tasks"
    return "Results" if cohort.arm else "First shots"


def _row(title: str, scores: RowScores, on_board: Row, metric: Metric) -> SummaryRow:
    arm, first = scores.entry.arm, RowScores.of(scores.entry.first_shots, metric)
    return SummaryRow(
        title=title,
        arm=arm,
        first=first.mean_over(scores),
        final=scores.mean if arm else None,
        gain=scores.minus(first) if arm else Difference(),
        on_board=on_board,
        sweep=workflow.swept.workflow if (workflow := scores.entry.workflow) and workflow.swept else None,
    )


def _cannot_be_told(gap: Difference) -> bool:
    tests = [p for p in (gap.p_holm, gap.tasks_p_holm) if p is not None]
    return bool(tests) and not any(map(is_clear, tests))


def _cheapest(gaps: Sequence[Difference], board: Sequence[Row]) -> int | None:
    """`gaps` are the other rows minus the best. That a row cannot be told from the best is not enough."""
    tests = holm_where_tested([gap.p_not_behind for gap in gaps])
    places = [0, *(place for place, p in enumerate(tests, start=1) if is_clear(p))]
    if not tests or None in tests or any(row.cost is None for row in board if row.rank):
        return None
    return min(places, key=lambda place: board[place].cost or 0.0)


def _moved(entries: Sequence[RowData], move: Move) -> tuple[MovedItem, ...]:
    looped = [each for each in entries if each.workflow]
    counts = Counter(
        (entry.families[pair.result.key.scenario], item)
        for entry in [each for each in looped if each.workflow and not each.workflow.control] or looped
        for pair in entry.pairs()
        for item, how in item_changes(pair.before.items, pair.after.items).items()
        # A drawing that did not render fails every item, and that says nothing about any one of them.
        if how == move and pair.result.first and pair.result.first.rendered
    )
    least = min((count for _, count in counts.most_common(MOST_ITEMS)), default=0)
    most = sorted((each for each in counts if counts[each] >= least), key=lambda each: (-counts[each], each))
    return tuple(MovedItem(family=family, item=item, episodes=counts[family, item]) for family, item in most)
