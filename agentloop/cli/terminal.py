"""Prints results to stdout and everything else to stderr, always as plain text."""

import sys
from collections.abc import Iterable, Iterator

from pydantic_core import to_json
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from agentloop.plaintext import one_line, printable
from agentloop.tables.sheet import Column, Sheet

_GUTTER = 2
_WIDEST_TEXT = 50


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure") and stream.errors in ("strict", "surrogateescape"):
        stream.reconfigure(errors="backslashreplace")  # or an accent would be fatal in an ASCII terminal
    # A pipe has no width, and a row that stays on one line can be searched.
    width = None if stream.isatty() else 10_000
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def say(message: str, style: str = "") -> None:
    """A line of results."""
    console().print(Text(printable(message), style))


def tell(message: str) -> None:
    """A line about the work, which is not one of its results."""
    print(one_line(message), file=sys.stderr)  # a progress bar moves down for this, but not for a Console


def print_json(value: object) -> None:
    print(to_json(value, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())


def print_sheets(sheets: Iterable[Sheet], notes: Iterable[str] = ()) -> None:
    out = console()
    for sheet in sheets:
        out.print(
            Text.assemble((one_line(sheet.title), "bold"), (f"  {one_line(sheet.subtitle)}".rstrip(), "dim"))
        )
        for columns in _bands(sheet.columns, out.width):
            out.print(_table(columns, wrap=out.is_terminal))
            out.print()
        for note in sheet.notes:
            out.print(one_line(note), style="yellow", end="\n\n")
    for note in notes:
        out.print(one_line(note), style="yellow")


def _bands(columns: tuple[Column, ...], width: int) -> Iterator[list[Column]]:
    """A table too wide for the terminal continues below, so that no number is cut or wrapped."""
    band: list[Column] = []
    for column in columns:
        if any(not each.key for each in band) and sum(map(_width, [*band, column])) - _GUTTER > width:
            yield band
            band = [each for each in columns if each.key and each is not column]
        band.append(column)
    yield band


def _width(column: Column) -> int:
    widest = max(cell_len(one_line(cell)) for cell in (column.heading, *column.cells))
    return min(widest, _WIDEST_TEXT) + _GUTTER


def plain_table() -> Table:
    spacing = (0, 1, 0, 0)
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=spacing, header_style="cyan")


def _table(columns: list[Column], *, wrap: bool) -> Table:
    table = plain_table()
    for column in columns:
        table.add_column(
            Text(one_line(column.heading)),
            justify="right" if column.numeric else "left",
            style="bold" if column.id == "score" else "",
            no_wrap=column.numeric or not wrap,
            overflow="fold",
        )
    for cells in zip(*(column.cells for column in columns), strict=True):
        table.add_row(*(Text(one_line(cell)) for cell in cells))
    return table
