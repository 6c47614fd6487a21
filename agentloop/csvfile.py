"""Reads a table with a header, however a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agentloop.errors import InputError
from agentloop.plaintext import words
from agentloop.textfile import read_text

_DELIMITERS = "\t,;|"
_LINES_BEFORE_HEADER = 30
_MOST_MEGABYTES = 20

Row = tuple[str, dict[str, str]]
"""Where it is, for messages, and its cells by column."""


class Header(NamedTuple):
    """How to know a table's header row."""

    column_of: Callable[[str], str | None]
    """Given a heading's letters and digits in lower case."""
    is_complete: Callable[[list[str | None]], bool]
    wanted: str
    """What a complete one has, for messages."""
    unique: Collection[str]


def read_table(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Iterator[Row]:
    """`columns` gives each column's other headings. Case, spaces and punctuation in them are ignored."""
    names = {_plain(each): name for name, others in columns.items() for each in (name, *others)}
    wanted = f"the columns {', '.join(required)}"
    header = Header(names.get, set(required).issubset, wanted, unique=columns)
    for where, cells in read_rows(read_text(path, _MOST_MEGABYTES), path, header, quoting_optional=True):
        yield where, dict(cells)


def read_rows(
    text: str, path: Path, header: Header, *, quoting_optional: bool = False
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each row that holds anything, as where it is and its cells with their columns.

    With `quoting_optional`, a file whose quotation marks do not pair up is taken to use none.
    """

    def named(cells: Sequence[str]) -> list[str | None]:
        return [header.column_of(_plain(cell)) for cell in cells]

    lines = io.StringIO(text).readlines()
    headers = (
        (number, delimiter, named(line.split(delimiter)))
        for number, line in enumerate(lines[:_LINES_BEFORE_HEADER], start=1)
        for delimiter in _DELIMITERS
    )
    start, delimiter, found = next((each for each in headers if header.is_complete(each[2])), (0, "", []))
    if not start:
        raise InputError(f"{path}: no header row with {header.wanted}")
    if twice := [name for name in header.unique if found.count(name) > 1]:
        raise InputError(f'{path}, line {start}: two columns both stand for "{twice[0]}"')
    try:
        records = list(_records(lines, start, delimiter, path))
    except InputError:
        if not quoting_optional:
            raise
        records = [(number, line.split(delimiter)) for number, line in enumerate(lines[start:], start + 1)]
    for number, record in records:
        where, cells = f"{path}, line {number}", [cell.strip() for cell in record]
        if any(cells[len(found) :]):
            raise InputError(
                f"{where}: more cells than headings; put a cell that holds {delimiter!r} in quotation marks"
            )
        blank = not any(cell.strip("`") for cell in cells)  # or the end of a Markdown fence
        if not blank and not header.is_complete(named(cells)):  # joined files repeat their header
            padded = zip(found, [*cells, *[""] * len(found)], strict=False)
            yield where, [(name, cell) for name, cell in padded if name]


def _records(lines: list[str], start: int, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows after line `start`, each with the number of the line that it begins on."""
    trimmed = (re.sub(r'" +$', '"', line) for line in lines[start:])
    reader, number = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True), start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        problem = f"a quotation mark is unclosed or out of place ({error})"
        raise InputError(f"{path}, line {number}: {problem}") from None


def _plain(heading: str) -> str:
    return "".join(words(heading))
