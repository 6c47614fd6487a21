"""A titled table of plain text, which a terminal, a page or Markdown can each show in its own way."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from agentloop.boards.figures import UNKNOWN
from agentloop.plaintext import markdown
from agentloop.scenario.schema import Dimension, Kind

T = TypeVar("T")
_OfABoard = Literal["rank", "model", "workflow", "turns", "episodes", "cost", "notes"]
_Score = Literal["first", "score", "interval", "gain", "gain-interval", "pace", "preference"]
_Trouble = Literal["missing", "coverage", "bounds", "unrenderable", "fell-back", "unclear", "premature"]
_Change = Literal["improved", "unchanged", "worsened", "repair"]
ColumnId = _OfABoard | _Score | _Trouble | _Change | Dimension | Kind


@dataclass(frozen=True)
class Column:
    heading: str
    cells: tuple[str, ...]
    numeric: bool = True
    key: bool = False
    """It says which row this is, so it is repeated if the table has to be split."""
    id: ColumnId | None = None
    """What links and layouts know it by, whatever its heading says."""


@dataclass(frozen=True)
class Sheet:
    title: str
    subtitle: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    subjects: tuple[object, ...] = ()
    """The record behind each line, for a page to link to."""

    def to_markdown(self) -> str:
        def line(cells: list[str]) -> str:
            return f"| {' | '.join(cells)} |"

        rows = zip(*(column.cells for column in self.columns), strict=True)
        table = [
            line([markdown(column.heading) for column in self.columns]),
            line(["--:" if column.numeric else ":--" for column in self.columns]),
            *(line([markdown(cell) for cell in row]) for row in rows),
        ]
        blocks = [
            f"## {markdown(self.title)}",
            markdown(self.subtitle),
            "\n".join(table),
            *map(markdown, self.notes),
        ]
        return "\n\n".join(filter(None, blocks))


class Lines(Generic[T]):
    """Makes the columns of a table that has one line for each record."""

    def __init__(self, records: Iterable[T]) -> None:
        self.records = tuple(records)

    def key(self, heading: str, cell: Callable[[T], object], *, id: ColumnId | None = None) -> Column:
        return Column(
            heading, tuple(str(cell(each)) for each in self.records), numeric=False, key=True, id=id
        )

    def always(
        self, heading: str, cell: Callable[[T], object], *, numeric: bool = True, id: ColumnId | None = None
    ) -> Column:
        return Column(heading, tuple(str(cell(each)) for each in self.records), numeric, id=id)

    def telling(
        self, heading: str, cell: Callable[[T], object], *, numeric: bool = True, id: ColumnId | None = None
    ) -> Column | None:
        return telling(heading, (str(cell(each)) for each in self.records), numeric=numeric, id=id)

    def sheet(
        self, title: str, subtitle: str, *columns: Column | None, notes: Iterable[str] = ()
    ) -> list[Sheet]:
        """None at all if there are no records, or only keys."""
        shown = tuple(filter(None, columns))
        if not self.records or all(column.key for column in shown):
            return []
        return [Sheet(title, subtitle, shown, tuple(notes), self.records)]


def telling(
    heading: str, cells: Iterable[str], *, numeric: bool = True, id: ColumnId | None = None
) -> Column | None:
    """A column, unless it has nothing to say."""
    listed = tuple(cells)
    return Column(heading, listed, numeric, id=id) if set(listed) - {UNKNOWN, "0", "0%", ""} else None
