"""Every verdict as a row: one for each episode, arm, turn and item."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from agentloop.plaintext import one_line, spreadsheet_cell
from agentloop.records import Record
from agentloop.report.episodes import Course, DrawingView, Episode
from agentloop.report.folder import Draft
from agentloop.scenario.checks import Method
from agentloop.scenario.schema import Dimension, Item, Kind
from agentloop.trace.events import Arm, Ending
from agentloop.trace.scorecard import Status

CSV_NAME, JSONL_NAME = "items.csv", "items.jsonl"


class ItemRow(Record):
    """Turn 0, the first shot, comes under every arm. What is missing has a row, with no status."""

    run: str
    model: str
    scenario: str
    family: str
    kind: Kind
    repeat: int
    arm: Arm
    turn: int
    item: str
    dimension: Dimension
    method: Method
    status: Status | None
    measured_status: Status | None
    measurement: float | None
    tolerance: str | None
    answer: str | None
    reason: str | None
    final: bool
    ending: Ending | None
    rendered: bool | None
    judged: bool | None
    task: float | None
    """The drawing's score. None for a turn that the run's judge has not seen."""
    measured: float | None
    origin: str
    scorer: str
    picture: str | None
    page: str
    credit: float | None = None
    """Of a graded item, from 0 to 1."""


def rows_of(episode: Episode) -> Iterator[ItemRow]:
    for course in episode.courses:
        drawings: list[DrawingView | None] = [*course.drawings] or [None]
        for drawing in drawings:
            for item in episode.scenario.items:
                yield _row(episode, course, drawing, item)


def _row(episode: Episode, course: Course, drawing: DrawingView | None, item: Item) -> ItemRow:
    source, turn = episode.source, drawing.event.turn if drawing else 0
    card, verdict = (drawing.card, drawing.verdicts.get(item.id)) if drawing else (None, None)
    whole = card is not None and not card.unscored and (card.judged or source.scores.scorer.judge is None)
    return ItemRow(
        run=source.name,
        **dict(episode.key),
        family=source.family(episode.key),
        kind=episode.scenario.kind,
        arm=course.arm,
        turn=turn,
        item=item.id,
        dimension=item.dimension,
        method=verdict.method if verdict else item.check.method,
        status=verdict.status if verdict else None,
        measured_status=verdict.measured if verdict else None,
        measurement=verdict.measurement if verdict else None,
        tolerance=verdict.tolerance if verdict else None,
        answer=verdict.answer if verdict else None,
        reason=verdict.reason if verdict else None,
        final=turn == course.final,
        ending=course.ending,
        rendered=drawing.event.png is not None if drawing else None,
        judged=card.judged if card else None,
        task=card.task if card and whole else None,
        measured=card.measured if card else None,
        origin=source.manifest.settings.model(episode.key.model).origin,
        scorer=source.scores.id,
        picture=drawing.thumbnail.still if drawing else None,
        page=drawing.thumbnail.href if drawing else episode.page,
        credit=verdict.credit if verdict else None,
    )


@lru_cache(maxsize=4096)  # most of a row repeats the row before
def _cell(text: str) -> object:
    return spreadsheet_cell(one_line(text))


@contextmanager
def exporting(draft: Draft) -> Iterator[Callable[[Episode], None]]:
    """Gives a function that adds an episode to both files. JSONL keeps text exactly as it was."""
    with (
        draft.path(CSV_NAME).open("w", encoding="utf-8", newline="") as table,
        draft.path(JSONL_NAME).open("w", encoding="utf-8", newline="") as lines,
    ):
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow(ItemRow.model_fields)

        def export(episode: Episode) -> None:
            for row in rows_of(episode):
                lines.write(row.model_dump_json(ensure_ascii=True) + "\n")
                writer.writerow(
                    [_cell(each) if isinstance(each, str) else each for each in vars(row).values()]
                )

        yield export
