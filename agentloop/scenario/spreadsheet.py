"""Prompts and requirements in a CSV or TSV file, however a spreadsheet saved it."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from agentloop.csvfile import Header, read_rows
from agentloop.scenario.entries import NAME_HEADINGS, Entry, Inputs, Requirement

_COLUMNS = ("prompt", "dimension", "skill", *NAME_HEADINGS, *Inputs._fields)
_REQUIREMENT = re.compile(r"requirements?(\d*)")
_BULLET = re.compile(r"^(?:[-*•]|\(?\d{1,2}[.)])\s+")


def _column_of(heading: str) -> str | None:
    if re.fullmatch(r"pictures?\d*", heading):
        return "pictures"
    if heading == "prompts":
        return "prompt"
    return heading if heading in _COLUMNS or _REQUIREMENT.fullmatch(heading) else None


_HEADER = Header(
    _column_of,
    lambda found: (
        "prompt" in found and any(each == "reference" or _REQUIREMENT.fullmatch(each or "") for each in found)
    ),
    'a "prompt" column and a "requirements" or "reference" column',
    unique=["prompt", *Inputs._fields[1:]],
    names_ignored=True,
)


def spreadsheet_entries(text: str, path: Path) -> Iterator[Entry]:
    """A prompt may have its requirements in one cell, in several columns, or a row for each."""
    entries: dict[tuple[str, str, Inputs], Entry] = {}
    entry = None
    for where, cells in read_rows(text, path, _HEADER):
        row = dict(cells)
        name, prompt = next(filter(None, map(row.get, NAME_HEADINGS)), ""), row["prompt"]
        pictures = [each for heading, cell in cells if heading == "pictures" for each in split_paths(cell)]
        inputs = Inputs(tuple(pictures), *(row.get(column, "") for column in Inputs._fields[1:]))
        if entry is None or not _continues(entry, name, prompt, inputs):
            entry = entries.setdefault((name, prompt, inputs), Entry(where, prompt, name, inputs=inputs))
        entry.requirements.extend(
            Requirement(each, row.get("dimension", ""), row.get("skill", ""))
            for heading, cell in cells
            if _REQUIREMENT.fullmatch(heading)
            for each in split_requirements(cell, inline=_holds_lists(heading, cells))
        )
    return iter(entries.values())


def _continues(entry: Entry, name: str, prompt: str, inputs: Inputs) -> bool:
    if name not in ("", entry.name):
        return False
    if prompt:
        return (prompt, inputs) == (entry.prompt, entry.inputs)
    # A merged cell is saved with its text in the first of its rows alone.
    return all(not cell or cell == above for cell, above in zip(inputs, entry.inputs, strict=True))


def split_paths(cell: str) -> list[str]:
    parts = _as_list(cell)
    return [
        path for part in (re.split(r"[\n|;]", cell) if parts is None else parts) if (path := part.strip())
    ]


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
