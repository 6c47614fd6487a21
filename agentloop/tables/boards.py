"""Which columns a board shows. One with nothing to say is left out."""

import csv
import io
from collections.abc import Sequence
from typing import get_args

from agentloop.boards.board import Boards
from agentloop.boards.cohorts import Cohort, why_apart
from agentloop.boards.figures import UNKNOWN, confidence_interval, dollars, interval, percent, points
from agentloop.boards.pace import Pace
from agentloop.boards.ranking import LEAST_COVERAGE
from agentloop.boards.row import LoopedRow, Row
from agentloop.plaintext import spreadsheet_cell
from agentloop.scenario.schema import DIMENSIONS, Kind
from agentloop.tables.sheet import Column, Lines, Sheet, telling

UNDERMINED = "The judge failed its exam on something that these scores rest on"
_LAST_COLUMNS = {"unseen", "tasks_low", "tasks_high", *Pace.model_fields}
"""In the CSV, so that the columns before them keep their places."""
_KIND_COLUMNS = {"unseen": "unseen_score"}
"""In the CSV, `unseen` says which tasks a row is about."""


def sheets(boards: Boards) -> list[Sheet]:
    return [sheet(boards, cohort) for cohort in boards.cohorts]


def sheet(boards: Boards, cohort: Cohort) -> Sheet:
    rows = boards.rows(cohort)
    notes = [why_apart(cohort, boards.cohorts)]
    if any(row.coverage < LEAST_COVERAGE for row in rows):
        notes.append(f"A row with under {LEAST_COVERAGE:.0%} of its episodes scored has no rank.")
    if doubtful := [name for name in DIMENSIONS if any(name in row.undermined for row in rows)]:
        notes.append(f"{UNDERMINED}: {', '.join(doubtful)}, and so task and blend.")
    several_runs = len({row.run for row in boards.one_shot}) > 1
    subtitle = f"{cohort.conditions}, ranked by {boards.rank_by}"
    return Sheet(
        cohort.title, subtitle, _columns(rows, several_runs), tuple(filter(None, notes)), tuple(rows)
    )


def _columns(rows: Sequence[Row], several_runs: bool) -> tuple[Column, ...]:
    looped = [row for row in rows if isinstance(row, LoopedRow)]
    mixed = any(len(row.kinds) > 1 for row in rows)
    gaps = any(row.missing for row in rows)
    lines, arms = Lines(rows), tuple(row.arm for row in looped)
    columns = [
        lines.always("#", _rank, id="rank"),
        lines.key("model", lambda row: row.model, id="model"),
        Column("workflow", arms, numeric=False, key=True, id="workflow") if len(set(arms)) > 1 else None,
        lines.key("run", lambda row: row.run) if several_runs else None,
        lines.always("task", lambda row: points(row.task), id="score"),
        telling("95% CI", [confidence_interval(row.low, row.high) for row in rows], id="interval"),
        telling("on these tasks", [confidence_interval(row.tasks_low, row.tasks_high) for row in rows]),
        *pace_columns(looped),
        telling("gain", [points(row.gain, signed=True) for row in looped], id="gain"),
        telling(
            "gain CI",
            [confidence_interval(row.gain_low, row.gain_high) for row in looped],
            id="gain-interval",
        ),
        telling(
            "turns", [UNKNOWN if row.turns is None else f"{row.turns:.1f}" for row in looped], id="turns"
        ),
        *(telling(name, [points(row.dimensions.get(name)) for row in rows], id=name) for name in DIMENSIONS),
        *(
            telling(kind, [points(row.kinds.get(kind)) for row in rows], id=kind)
            for kind in get_args(Kind)
            if mixed
        ),
        telling("preference", [points(row.preference) for row in rows], id="preference"),
        telling("blend", [points(row.blend) for row in rows]),
        lines.always("episodes", lambda row: str(row.episodes), id="episodes"),
        lines.always("missing", lambda row: str(row.missing), id="missing"),
        lines.always("coverage", lambda row: percent(row.coverage), id="coverage") if gaps else None,
        telling("bounds", [interval(*row.bounds) if row.bounds else UNKNOWN for row in rows], id="bounds"),
        telling("unrenderable", [str(row.broken) for row in rows], id="unrenderable"),
        telling("fell back", [str(row.fell_back) for row in looped], id="fell-back"),
        telling("unclear", [percent(row.unclear) for row in rows], id="unclear"),
        lines.always("cost", lambda row: dollars(row.cost), id="cost"),
        telling("notes", [", ".join(row.marks) for row in rows], numeric=False, id="notes"),
    ]
    return tuple(filter(None, columns))


def pace_columns(rows: Sequence[LoopedRow]) -> list[Column | None]:
    def reached(row: LoopedRow) -> str:
        return UNKNOWN if row.reached_90 is None else f"{row.reached_90} of {row.paced}"

    lines = Lines(rows)
    return [
        lines.telling("pace", lambda row: points(row.pace), id="pace"),
        lines.telling("reached 90", reached) if any(row.reached_90 for row in rows) else None,
        lines.telling("turns to 90", lambda row: UNKNOWN if (n := row.turns_to_90) is None else f"{n:.1f}"),
        lines.telling("cost to 90", lambda row: UNKNOWN if (n := row.cost_to_90) is None else dollars(n)),
    ]


def _rank(row: Row) -> str:
    if row.rank is None:
        return UNKNOWN
    best, worst = row.rank_range or (row.rank, row.rank)
    return str(row.rank) if best == worst else f"{row.rank} ({best}-{worst})"


def to_csv(boards: Boards) -> str:
    """Every row of both boards, with scores from 0 to 1. The first column says which board it is on."""
    nested: dict[str, Sequence[str]] = {
        "dimensions": DIMENSIONS,
        "kinds": [_KIND_COLUMNS.get(kind, kind) for kind in get_args(Kind)],
        "rank_range": ("rank_best", "rank_worst"),
        "bounds": ("bound_low", "bound_high"),
    }
    fields = sorted(LoopedRow.model_fields, key=lambda name: name in _LAST_COLUMNS)
    headings = ["board", *(name for field in fields for name in nested.get(field, (field,)))]
    text = io.StringIO()
    writer = csv.DictWriter(text, headings, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for name, rows in (("one-shot", boards.one_shot), ("looped", boards.looped)):
        for row in rows:
            cells = dict(row) | {"board": name, "marks": "; ".join(row.marks)}
            cells["undermined"] = "; ".join(row.undermined)
            cells["kinds"] = {_KIND_COLUMNS.get(kind, kind): score for kind, score in row.kinds.items()}
            for field, parts in nested.items():
                value = cells[field] or {}
                cells |= value if isinstance(value, dict) else dict(zip(parts, value, strict=True))
            writer.writerow({heading: spreadsheet_cell(value) for heading, value in cells.items()})
    return text.getvalue()
