"""Prompts and requirements in a CSV or TSV file, however a spreadsheet saved it."""

import ast
import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from agentloop.errors import InputError
from agentloop.scenario.entries import Entry, Requirement
from agentloop.scenario.phrases import words

NAME_HEADINGS = ("id", "family", "name")
_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 30
_REQUIREMENT = re.compile(r"requirements?(\d*)")
_BULLET = re.compile(r"^(?:[-*•]|\(?\d{1,2}[.)])\s+")


def spreadsheet_entries(text: str, path: Path) -> Iterator[Entry]:
    """A prompt may have its requirements in one cell, in several columns, or a row for each."""
    entries: dict[tuple[str, str], Entry] = {}
    entry = None
    for where, cells in _rows(text, path):
        row = dict(cells)
        name, prompt = next(filter(None, map(row.get, NAME_HEADINGS)), ""), row["prompt"]
        requirements = [
            Requirement(each, row.get("dimension", ""), row.get("skill", ""))
            for heading, cell in cells
            if _REQUIREMENT.fullmatch(heading)
            for each in split_requirements(cell, inline=_holds_lists(heading, cells))
        ]
        # A merged cell is saved with its text in the first of its rows alone.
        continues = entry is not None and not prompt and name in ("", entry.name)
        if entry is None or not continues:
            unnamed_repeat = entry is not None and not name and prompt == entry.prompt
            if entry is None or not unnamed_repeat:
                entry = entries.setdefault((name, prompt), Entry(where, prompt, name))
        entry.requirements.extend(requirements)
    return iter(entries.values())


def split_requirements(cell: str, *, inline: bool) -> list[str]:
    """One to a line, or a list as JSON or pandas writes it. `inline` also splits one line at | or ;."""
    if (listed := _as_list(cell)) is not None:
        return listed
    parts = cell.strip().split("\n")
    if inline and len(parts) == 1:
        parts = cell.split("|" if "|" in cell else ";")
    return [text for part in parts if (text := _BULLET.sub("", part.strip()))]


def _holds_lists(heading: str, cells: list[tuple[str, str]]) -> bool:
    return heading == "requirements" and [each for each, _ in cells].count(heading) == 1


def _as_list(cell: str) -> list[str] | None:
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    try:
        value = ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        return None
    # JSON writes an emoji as two escapes, which Python leaves apart.
    return [each.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for each in value]


def _rows(text: str, path: Path) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each row under the header that holds anything, as where it is and its cells by heading."""
    lines = io.StringIO(text).readlines()
    start, delimiter, headings = _header(lines, path)
    body = [re.sub(r'" +$', '"', line) for line in lines[start:]]
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        where = f"{path}, line {start + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(f"{where}: a quotation mark is unclosed or out of place ({error})") from None
        if any(cells[len(headings) :]):
            raise InputError(
                f"{where}: more cells than headings; put a cell that holds {delimiter!r} in quotation marks"
            )
        if any(cells) and "prompt" not in map(_heading, cells):  # joined files repeat their header
            yield where, list(zip(headings, cells + [""] * len(headings), strict=False))


def _header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The number of lines up to and including the header, its delimiter and its headings."""
    for number, line in enumerate(lines[:_LINES_BEFORE_HEADER], start=1):
        for delimiter in _DELIMITERS:
            headings = [_heading(cell) for cell in line.split(delimiter)]
            if "prompt" in headings and any(map(_REQUIREMENT.fullmatch, headings)):
                if headings.count("prompt") > 1:
                    raise InputError(f'{path}, line {number}: two columns are called "prompt"')
                return number, delimiter, headings
    raise InputError(f'{path}: no header row with a "prompt" column and a "requirements" column')


def _heading(cell: str) -> str:
    heading = "".join(words(cell))
    return "prompt" if heading == "prompts" else heading
