"""Puts a cohort's rows in order, and says how sure the order is."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from agentloop.boards.difference import corrected
from agentloop.boards.row import Row, row_of
from agentloop.boards.row_data import Metric, RowData
from agentloop.boards.row_scores import RowScores
from agentloop.trace.scorecard import Weights

LEAST_COVERAGE = 0.95


def ranked(entries: Sequence[RowData], metric: Metric, weights: Weights) -> list[Row]:
    """Best first, with equal scores sharing a rank, and rows that cannot be ranked at the end."""
    rows = [row_of(entry, weights) for entry in entries]
    scored = {index: RowScores.of(entry, metric, weights) for index, entry in enumerate(entries)}
    scores = {
        index: round(each.mean, 9)
        for index, each in scored.items()
        if each.mean is not None and rows[index].coverage >= LEAST_COVERAGE
    }
    ranges = _rank_ranges({index: scored[index] for index in scores})
    for index, score in scores.items():
        rank = 1 + sum(other > score for other in scores.values())
        rows[index] = rows[index].model_copy(update={"rank": rank, "rank_range": ranges.get(index)})
    return sorted(rows, key=lambda row: (row.rank is None, row.rank, row.model))


def _rank_ranges(rows: dict[int, RowScores]) -> dict[int, tuple[int, int]]:
    """A row is certainly below another only if their paired difference survives Holm's correction."""
    pairs = list(combinations(rows, 2))
    gaps = corrected([rows[one].minus(rows[other]) for one, other in pairs])
    if not gaps or not all(gap.is_tested for gap in gaps):
        return {}
    clear = [
        pair if gap.finding == "better" else pair[::-1]
        for pair, gap in zip(pairs, gaps, strict=True)
        if gap.is_clear
    ]
    wins, losses = Counter(winner for winner, _ in clear), Counter(loser for _, loser in clear)
    return {index: (1 + losses[index], len(rows) - wins[index]) for index in rows}
