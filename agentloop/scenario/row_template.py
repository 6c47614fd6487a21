"""Fills in every text of a scenario's file from one row, with Jinja in its sandbox."""

import glob
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from agentloop.csvfile import plain_heading
from agentloop.errors import InputError
from agentloop.plaintext import encodable

_Filler = Callable[[Mapping[str, object]], object]
_MARKS = ("{{", "{%")
_ONE_EXPRESSION = re.compile(r"\{\{-?((?:(?!\}\}).)+?)-?\}\}", re.DOTALL)


class _Empty(StrictUndefined):
    """An empty cell. It can be tested, or given a default, but is otherwise an error."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def paths_matching(folder: Path, pattern: str) -> list[str]:
    """In order, from the folder, and without hidden files."""
    pattern = str(Path(pattern).expanduser())
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 - Path.glob takes no absolute one
    return sorted(PurePath(each).as_posix() for each in found)


class RowTemplate:
    def __init__(self, fields: dict[str, object], path: Path) -> None:
        # "{#" opens no comment, because prompts quote style sheets.
        self._jinja = ImmutableSandboxedEnvironment(
            undefined=StrictUndefined,
            comment_start_string="{##",
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        self._jinja.globals = {"glob": partial(paths_matching, path.parent)}  # a column may be called "range"
        self._fields, self._fillers = fields, dict[str, _Filler]()
        columns: set[str] = set()
        for key, text in _texts(fields):
            if any(mark in text for mark in _MARKS):
                try:
                    columns |= meta.find_undeclared_variables(self._jinja.parse(text))
                    self._fillers[text] = self._filler(text)
                except TemplateSyntaxError as error:
                    raise InputError(f"{path}: {key}: not a valid template: {error.message}") from None
        self.columns = sorted(columns)
        """As the template spells them."""

    def fill(self, cells: Mapping[str, object], where: str) -> dict[str, object]:
        """`cells` are by the letters and digits of their headings. What they hold is never a template."""
        given = {column: cells.get(plain_heading(column), "") for column in self.columns}
        row = {
            column: _Empty(f'"{column}" is missing or empty') if cell == "" else cell
            for column, cell in given.items()
        }
        try:
            filled: dict[str, object] = self._filled(self._fields, row)
        except Exception as error:  # noqa: BLE001 - an expression can raise anything
            raise InputError(f"{where}: {error}") from None
        return filled

    def _filler(self, text: str) -> _Filler:
        """A text that is one expression and nothing else may stand for a list, or for nothing."""
        if whole := _ONE_EXPRESSION.fullmatch(text):
            return self._jinja.compile_expression(whole[1], undefined_to_none=False)
        return self._jinja.from_string(text).render

    def _filled(self, value: object, row: Mapping[str, object]) -> Any:
        if isinstance(value, dict):
            filled = {key: self._filled(each, row) for key, each in value.items()}
            return {key: each for key, each in filled.items() if each is not None}
        if isinstance(value, list):
            return [entry for each in value for entry in self._entries(each, row)]
        if not isinstance(value, str) or value not in self._fillers:
            return value
        found = self._fillers[value](row)
        if found is None:
            return None
        if isinstance(found, Iterator):  # as the filter `map` gives
            return list(found)
        # JSON can carry half a surrogate pair, but no file can.
        return found if isinstance(found, list | dict) else encodable(str(found))

    def _entries(self, value: object, row: Mapping[str, object]) -> list[object]:
        filled = self._filled(value, row)
        if isinstance(value, str) and isinstance(filled, list):
            return filled
        return [] if filled is None else [filled]


def _texts(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _texts(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each, key)
