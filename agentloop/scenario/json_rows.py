"""Reads the rows of a JSON list, or of JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from agentloop.csvfile import plain_heading, warn_of_ignored
from agentloop.errors import InputError

_SPACE = re.compile(r"\s*")


def json_rows(
    text: str, path: Path, column_of: Callable[[str], str | None]
) -> Iterator[tuple[str, dict[str, object]]]:
    """Each as where it is and its values by column, without nulls. `column_of` is as for a table's header."""
    keys: dict[str, str | None] = {}
    for where, value in _entries(text, path, column_of):
        if not isinstance(value, dict):
            raise InputError(f"{where}: expected an object")
        keys |= {key: column_of(plain_heading(key)) for key in value.keys() - keys.keys()}
        cells = [(column, cell) for key, cell in value.items() if (column := keys[key]) and cell is not None]
        if len(dict(cells)) < len(cells):
            [(twice, _)] = Counter(column for column, _ in cells).most_common(1)
            raise InputError(f'{where}: two keys both stand for "{twice}"')
        yield where, dict(cells)
    warn_of_ignored(path, sorted(key for key, column in keys.items() if not column))


def _entries(text: str, path: Path, column_of: Callable[[str], str | None]) -> Iterator[tuple[str, object]]:
    for line, value in _values(text, path):
        if isinstance(value, dict):
            lists = [key for key, each in value.items() if isinstance(each, list) and each]
            known = {column_of(plain_heading(key)) for key in value} - {None, "id", "family", "name", "split"}
            if len(lists) == 1 and isinstance(value[lists[0]][0], dict) and not known:
                value = value[lists[0]]  # such as {"questions": [...]}
        if isinstance(value, list):
            yield from ((f"{path}, entry {number}", each) for number, each in enumerate(value, start=1))
        else:
            yield f"{path}, line {line}", value


def _values(text: str, path: Path) -> Iterator[tuple[int, object]]:
    """JSON is one value and JSON Lines is several, whichever name the file has."""
    decoder, at, line = json.JSONDecoder(), 0, 1
    while (space := _SPACE.match(text, at)) and (start := space.end()) < len(text):
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{path}, line {line}: a value is too deeply nested, or too long") from None
        yield line, value
        line += text.count("\n", start, at)
