"""Reads a table with a header, however a spreadsheet saved it."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agentloop.errors import InputError, InputWarning
from agentloop.plaintext import listed, one_line, words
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
    names_ignored: bool = False
    """Warn of each heading that stands for no column."""


def read_table(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Iterator[Row]:
    """`columns` gives each column's other headings. Case, spaces and punctuation in them are ignored."""
    names = {plain_heading(each): name for name, others in columns.items() for each in (name, *others)}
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
        return [header.column_of(plain_heading(cell)) for cell in cells]

    lines = io.StringIO(text).readlines()
    headers = (
        (number, delimiter, _headings(line, delimiter))
        for number, line in enumerate(lines[:_LINES_BEFORE_HEADER], start=1)
        for delimiter in _DELIMITERS
    )
    complete = (each for each in headers if header.is_complete(named(each[2])))
    start, delimiter, headings = next(complete, (0, "", []))
    found = named(headings)
    if not start:
        raise InputError(f"{path}: no header row with {header.wanted}")
    if twice := [name for name in header.unique if found.count(name) > 1]:
        raise InputError(f'{path}, line {start}: two columns both stand for "{twice[0]}"')
    if header.names_ignored:
        warn_of_ignored(path, (heading for heading, name in zip(headings, found, strict=True) if not name))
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
        if _spelling(cells) == _spelling(headings):  # joined files repeat their header
            continue
        if sorted(_spelling(cells)) == sorted(_spelling(headings)):
            raise InputError(f"{where}: the header comes again, with its columns in another order")
        if not blank:
            padded = zip(found, [*cells, *[""] * len(found)], strict=False)
            yield where, [(name, cell) for name, cell in padded if name]


def warn_of_ignored(path: Path, headings: Iterable[str]) -> None:
    if names := [f'"{one_line(each, 40)}"' for each in dict.fromkeys(headings) if each.strip()]:
        which = "columns {} are" if names[1:] else "column {} is"
        warnings.warn(f"{path}: the {which.format(listed(names, 20))} ignored", InputWarning, stacklevel=2)


def _headings(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # too long for a header
        return []


def _spelling(cells: Sequence[str]) -> list[str]:
    return [plain for cell in cells if (plain := plain_heading(cell))]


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


def plain_heading(heading: str) -> str:
    return "".join(words(heading))
