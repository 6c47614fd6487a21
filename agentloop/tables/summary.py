"""A summary as one table and a few sentences. `compare` and the report both open with these."""

from collections.abc import Sequence
from functools import partial

from agentloop.boards.figures import UNKNOWN, dollars, in_points, points
from agentloop.boards.row import LoopedRow, Row
from agentloop.compare.summary import MOST_ITEMS, MovedItem, Summary, SummaryRow
from agentloop.plaintext import listed
from agentloop.tables.sheet import Column, Lines, Sheet

_MOST_OF_A_SWEEP = 4
_MOST_BARGAINS = 3


def summary_sheet(summary: Summary, *, brief: bool = False) -> Sheet:
    """If `brief`, a sweep shows only its best few arms."""
    rows = _best_of_each_sweep(summary.rows) if brief else summary.rows
    lines, cohort = Lines(rows), summary.cohort
    shared = [
        mark for mark in summary.rows[0].on_board.marks if all(mark in r.on_board.marks for r in summary.rows)
    ]

    priced = any(row.on_board.cost is not None for row in summary.rows)

    def marks(row: SummaryRow) -> str:
        gaps = [f"{row.on_board.missing} missing"] if row.on_board.missing else []
        return ", ".join([*(mark for mark in row.on_board.marks if mark not in shared), *gaps])

    columns = (
        lines.always("#", lambda row: _places(row.on_board), id="rank"),
        lines.key("model", lambda row: row.title, id="model"),
        lines.key("workflow", lambda row: row.arm, id="workflow") if cohort.arm else None,
        lines.always("first" if cohort.arm else "first shot", lambda row: points(row.first), id="first"),
        lines.telling(
            "pace" if summary.metric == "pace" else "final", lambda row: points(row.final), id="score"
        ),
        lines.telling("gain", lambda row: row.gain.shown, id="gain"),
        lines.telling("95% CI", lambda row: row.gain.shown_interval, id="gain-interval"),
        lines.telling("on these tasks", lambda row: row.gain.shown_on_these_tasks, id="gain-interval"),
        None if summary.metric == "pace" else lines.telling("pace", _pace),
        *([lines.always("cost", lambda row: dollars(row.on_board.cost))] if priced else _effort(lines)),
        lines.telling("notes", marks, numeric=False, id="notes"),
    )
    scale = [] if summary.metric == "task" else [f"scored by {summary.metric}"]
    scale += [f"at {summary.spend.shown} an episode"] if summary.spend else []
    about = [cohort.conditions, *scale, *(mark for mark in shared if mark not in cohort.conditions)]
    about += [] if priced else ["cost unknown"]
    about += [f"{len(rows)} of {len(summary.rows)} rows"] if len(rows) < len(summary.rows) else []
    return Sheet(summary.title, ", ".join(about), tuple(filter(None, columns)), subjects=rows)


def _effort(lines: Lines[SummaryRow]) -> list[Column | None]:
    """What stands in for a cost that is unknown."""

    def mean(name: str, row: SummaryRow) -> str:
        return f"{value:.1f}" if (value := getattr(row.on_board, name, None)) else UNKNOWN

    return [lines.telling(name, partial(mean, name)) for name in ("calls", "pictures")]


def _best_of_each_sweep(rows: Sequence[SummaryRow]) -> tuple[SummaryRow, ...]:
    def ahead(place: int) -> int:
        return sum(
            (each.title, each.sweep) == (rows[place].title, rows[place].sweep) for each in rows[:place]
        )

    return tuple(row for place, row in enumerate(rows) if not row.sweep or ahead(place) < _MOST_OF_A_SWEEP)


def _places(row: Row) -> str:
    """Those that the data leave open. The order of the lines says the rest."""
    best, worst = row.rank_range or (row.rank, row.rank)
    return str(row.rank or UNKNOWN) if best == worst else f"{best}-{worst}"


def _pace(row: SummaryRow) -> str:
    return points(row.on_board.pace if isinstance(row.on_board, LoopedRow) else None)


def summary_sentences(summary: Summary) -> list[str]:
    return [*summary.findings, *best_and_cheapest(summary), *particulars(summary)]


def best_and_cheapest(summary: Summary) -> list[str]:
    if summary.best is None or len(summary.rows) < 2:
        return []
    best = summary.rows[summary.best]
    level = sum(row.on_board.rank == best.on_board.rank for row in summary.rows) - 1
    if level + 1 == len(summary.rows) and best.on_board.cost is None:
        return [
            f"All {len(summary.rows)} rows are level, at {points(best.final if best.arm else best.first)}."
        ]
    said = f"{top_title(summary)}: {_described(best)}" + (f", level with {level} more." if level else ".")
    if not level and (close := [summary.rows[place].name for place in summary.close]):
        said += f" The data cannot tell it from {listed(close, 2)}."
    within = f"shown to be within {in_points(summary.margin)} of it"
    if summary.cheapest is None or len({row.on_board.cost for row in summary.rows}) == 1:
        return [said]
    if summary.cheapest != summary.best:
        return [said, f"Cheapest that is {within}: {_described(summary.rows[summary.cheapest])}."]
    price = f"No cheaper row is {within}." if _is_dearer(best, summary) else "No row is cheaper."
    return [f"{said} {price}"]


def particulars(summary: Summary) -> list[str]:
    bargains = [each.sentence for each in summary.bargains[:_MOST_BARGAINS]]
    return [*bargains, *summary.won, *moved_items(summary)]


def moved_items(summary: Summary) -> list[str]:
    kinds = (("Fixed", summary.fixed), ("Broken", summary.broken))
    return [f"{word} most often: {_most_moved(items)}." for word, items in kinds if items]


def _most_moved(items: Sequence[MovedItem]) -> str:
    """Of items that tie, all are named or none is."""
    tied = [each for each in items if each.episodes == items[-1].episodes] if items[MOST_ITEMS:] else []
    named = [f"{each.item} in {each.family} ({each.episodes})" for each in items if each not in tied]
    if tied:
        rest = f"{len(tied)} others" if named else f"a tie of {len(tied)} items"
        named.append(f"{rest} ({tied[0].episodes} each)")
    return ", ".join(named)


def top_title(summary: Summary) -> str:
    """What to call the first row. It is the best only if the ranking leaves it no other place."""
    if len(summary.rows) == 1:
        return "The only row"
    return "Best" if summary.rows[0].on_board.rank_range == (1, 1) else "Highest"


def _described(row: SummaryRow) -> str:
    cost = "" if row.on_board.cost is None else f" for {dollars(row.on_board.cost)}"
    return f"{row.name}, {points(row.final if row.arm else row.first)}{cost}"


def _is_dearer(best: SummaryRow, summary: Summary) -> bool:
    return any(
        (row.on_board.cost or 0) < (best.on_board.cost or 0) for row in summary.rows if row.on_board.rank
    )
