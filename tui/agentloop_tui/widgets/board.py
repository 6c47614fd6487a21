"""One leaderboard, and the whole of the row under its cursor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from textual.content import Content

from agentloop.boards.figures import UNKNOWN
from agentloop.plaintext import listed
from agentloop.tables.sheet import Column, ColumnId, Sheet
from agentloop.trace.events import Arm
from agentloop_tui.widgets import words
from agentloop_tui.widgets.columns import Field
from agentloop_tui.widgets.table import Table
from agentloop_tui.widgets.words import joined, phrase

if TYPE_CHECKING:
    from agentloop.boards.row import Row

_Identity = tuple[str, Arm | None, bool]
_SILENT = {"", UNKNOWN, "unknown"}
_FRAME = 3
"""Two borders and the headings."""
_ALWAYS: tuple[ColumnId, ...] = ("rank", "model", "workflow", "score", "gain")
_THEN = (
    *("notes", "missing", "bar", "interval", "pace", "cost"),
    *("gain-interval", "unrenderable", "turns", "episodes", "preference"),
)
"""The order in which the other columns get room."""
_STYLES: dict[ColumnId | None, str] = {
    "model": "bold",
    "score": "bold",
    "notes": "$warning",
    "missing": "$warning",
    "rank": "$muted",
    "interval": "$muted",
    "gain-interval": "$muted",
}


@dataclass(frozen=True)
class BoardRow:
    model: str
    arm: Arm | None
    cells: dict[str, str] = field(default_factory=dict)
    """Those that say something of it, by heading, as `agentloop board` prints them."""
    row: "Row | None" = None
    """None while the run is being read."""

    @property
    def identity(self) -> _Identity:
        """A model and arm have two rows in a run that mixes unseen tasks with others."""
        return self.model, self.arm, bool(self.row and self.row.unseen)

    def details(self, but: set[str], width: int) -> Content:
        """The cells that its board has no room for, each on the same line as its heading."""
        lines = [phrase(self.model, "bold $primary")]
        for heading, cell in self.cells.items():
            if heading not in but:
                pair = Content.assemble((f"{heading} ", "$muted"), phrase(cell))
                fits = lines[-1].cell_length + 2 + pair.cell_length <= width
                lines[-1:] = [joined([lines[-1], pair], "  ")] if fits else [lines[-1], pair]
        return joined(lines)


class Board(Table[BoardRow]):
    def __init__(self) -> None:
        super().__init__(lambda entrant: entrant.identity)
        self.notes: tuple[str, ...] = ()

    def show_sheet(self, arm: Arm | None, sheet: Sheet, *, wide: bool) -> None:
        rows: list[Row] = list(sheet.subjects)  # type: ignore[arg-type]
        columns = [column for column in sheet.columns if _tells(column, sheet)]
        entrants = [
            BoardRow(
                row.model,
                getattr(row, "arm", arm),
                {each.heading: each.cells[place] for each in columns if _says(each, each.cells[place])},
                row,
            )
            for place, row in enumerate(rows)
        ]
        places = {each.identity: place for place, each in enumerate(entrants)}
        fields = [_field(column, places, wide) for column in columns]
        length = 24 if wide else 10
        bar = Field[BoardRow]("", lambda each: _bar(each.row, length), length, spare=1 + _THEN.index("bar"))
        fields.insert(1 + [each.id for each in columns].index("score"), bar)
        self.notes = sheet.notes
        self.border_title, self.border_subtitle = phrase(sheet.title), phrase(sheet.subtitle)
        self.show(fields, entrants)

    def show_waiting(self, arm: Arm | None, models: list[str], why: str, arms: Sequence[Arm] = ()) -> None:
        """Who is on the board, in the order planned and with no numbers."""
        fields: list[Field[BoardRow]] = [
            Field("model", lambda each: phrase(each.model, "bold"), least=20),
            Field("task", lambda _: phrase("…", "$muted"), right=True),
        ]
        if arms[1:]:
            fields.insert(1, Field("workflow", lambda each: phrase(each.arm)))
        self.border_title = phrase(f"Looped board, {listed(arms or [arm], 4)}" if arm else "One-shot board")
        self.border_subtitle = phrase(why)
        self.show(fields, [BoardRow(model, each) for each in arms or (arm,) for model in models])

    def fit(self, room: int) -> None:
        """A long board scrolls within its share of the screen, so that the next one is in sight too."""
        self.styles.height = min(len(self.rows) + _FRAME, max(room, 5 + _FRAME))


def _tells(column: Column, sheet: Sheet) -> bool:
    """A column is left out if it is empty or unknown throughout, or only repeats the subtitle."""
    own = set(column.cells) - set(sheet.subtitle.split(", "))
    return column.id in _ALWAYS or any(_says(column, cell) for cell in own)


def _says(column: Column, cell: str) -> bool:
    """A row's model is its title."""
    return cell not in _SILENT and column.id != "model" and (column.id, cell) != ("missing", "0")


def _bar(row: "Row | None", length: int) -> Content:
    return words.bar(row.task if row else None, length, getattr(row, "gain", None))


def _field(column: Column, places: Mapping[_Identity, int], wide: bool) -> Field[BoardRow]:
    def cell(entrant: BoardRow) -> Content:
        if column.id == "gain":
            return words.change(getattr(entrant.row, "gain", None))
        return phrase(column.cells[places[entrant.identity]], _STYLES.get(column.id, ""))

    spare = 0 if column.id in _ALWAYS else 1 + (_THEN.index(column.id) if column.id in _THEN else len(_THEN))
    least = {"model": 32 if wide else 27, "notes": 24 if wide else 13}.get(column.id or "")
    return Field(column.heading, cell, right=column.numeric, spare=spare, least=least)
