"""Reads a small table with a header, however a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from agentloop.errors import InputError
from agentloop.scenario.phrases import words
from agentloop.textfile import read_text

_DELIMITERS = "\t,;|"
_LINES_BEFORE_HEADER = 30

Row = tuple[str, dict[str, str]]
"""Where it is, for messages, and its cells by column."""


def read_table(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Iterator[Row]:
    """`columns` gives each column's other headings. Case, spaces and punctuation in them are ignored."""
    names = {"".join(words(each)): name for name, others in columns.items() for each in (name, *others)}

    def named(cells: Sequence[str]) -> list[str | None]:
        return [names.get("".join(words(cell))) for cell in cells]

    lines = io.StringIO(read_text(path)).readlines()
    headers = (
        (number, delimiter, named(line.split(delimiter)))
        for number, line in enumerate(lines[:_LINES_BEFORE_HEADER], start=1)
        for delimiter in _DELIMITERS
    )
    start, delimiter, header = next((each for each in headers if set(required) <= set(each[2])), (0, "", []))
    if not start:
        raise InputError(f"{path}: no header row with the columns {', '.join(required)}")
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f'{path}, line {start}: two columns both stand for "{twice[0]}"')
    for number, cells in _records(lines[start:], delimiter):
        where = f"{path}, line {start + number}"
        if any(cells[len(header) :]):
            raise InputError(
                f"{where}: more cells than headings; put a cell that holds {delimiter!r} in quotes"
            )
        blank = not any(cell.strip("`") for cell in cells)  # or the end of a Markdown fence
        if not blank and not set(required) <= set(named(cells)):  # joined files repeat their header
            padded = zip(header, [*cells, *[""] * len(header)], strict=False)
            yield where, {name: cell for name, cell in padded if name}


def _records(lines: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """A file written without any quoting may still have a cell that starts with a quotation mark."""
    trimmed = (re.sub(r'" +$', '"', line) for line in lines)
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        records = [(reader.line_num, cells) for cells in reader]
    except csv.Error:
        records = [(number, line.split(delimiter)) for number, line in enumerate(lines, start=1)]
    return [(number, [cell.strip() for cell in cells]) for number, cells in records]
