"""A scenario's file with `rows` is a template: it makes a scenario for each row, or each file of a glob."""

import glob
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path, PurePath

from agentloop.csvfile import Header, plain_heading, read_rows
from agentloop.errors import InputError
from agentloop.plaintext import uncoloured
from agentloop.records import fingerprint, validated
from agentloop.scenario.entries import NAME_HEADINGS, as_name
from agentloop.scenario.files import Origin
from agentloop.scenario.json_rows import json_rows
from agentloop.scenario.prompt_lists import is_json
from agentloop.scenario.row_template import RowTemplate, paths_matching
from agentloop.scenario.schema import Scenario
from agentloop.textfile import read_text

MOST_ROWS = 10_000


@dataclass(frozen=True)
class _Row:
    where: str
    name: str
    cells: dict[str, object]
    """By the letters and digits of their headings."""


def read_template(path: Path, data: dict[str, object]) -> list[Scenario]:
    """`data` is the file as TOML reads it. An exact repeat counts once."""
    scenarios: dict[str, tuple[Scenario, str]] = {}
    for where, fields in filled_in(path, data):
        scenario = validated(Scenario, fields, f"{path}, for {where}", Origin(path.parent))
        earlier, its_row = scenarios.setdefault(scenario.id, (scenario, where))
        if earlier != scenario:
            raise InputError(f'{path}: {its_row} and {where} are both called "{scenario.family}"')
    return [scenario for scenario, _ in scenarios.values()]


def filled_in(path: Path, data: dict[str, object]) -> Iterator[tuple[str, dict[str, object]]]:
    """For each row, where it is and the keys of its scenario."""
    if not isinstance(source := data["rows"], str) or not source.strip():
        raise InputError(
            f'{path}: rows: give a table or a glob in quotes, such as "tasks.csv" or "logos/*.png"'
        )
    template = RowTemplate({key: value for key, value in data.items() if key != "rows"}, path)
    if not template.columns:
        raise InputError(
            f"{path}: every row would make the same scenario; use a column, as in {{{{ path }}}}"
        )
    if not (rows := list(islice(_rows(source.replace("\\", "/"), path, template), MOST_ROWS + 1))):
        raise InputError(f'{path}: rows: there is nothing in "{source}"')
    if len(rows) > MOST_ROWS:
        raise InputError(f'{path}: rows: "{source}" has more than {MOST_ROWS:,}; split it')
    for column in template.columns:
        if not any(plain_heading(column) in row.cells for row in rows):
            raise InputError(f'{path}: no row of "{source}" has a "{column}"')
    for row in rows:
        fields = template.fill(row.cells, f"{path}, for {row.where}")
        family = str(fields.get("family", path.stem))
        if family == data.get("family", path.stem):  # it is the same for every row
            family = _own_name(family, row)
        split = {"split": str(row.cells["split"])} if row.cells.get("split", "") != "" else {}
        yield row.where, split | fields | {"family": as_name(family) or family}


def _own_name(family: str, row: _Row) -> str:
    """Failing a name of its own, a hash, which stays the same when the rows are sorted or added to."""
    if as_name(row.name) and (name := as_name(f"{family} {row.name}")):
        return name
    cells = {column: cell for column, cell in row.cells.items() if column != "split"}
    return f"{(as_name(family) or 'row')[:50]}-{fingerprint(row.name or ascii(sorted(cells.items())))[:8]}"


def _rows(source: str, path: Path, template: RowTemplate) -> Iterator[_Row]:
    table = path.parent / Path(source).expanduser()
    if table.is_dir():
        raise InputError(
            f'{path}: rows: "{source}" is a folder; write a glob, such as "{source.rstrip("/")}/*.png"'
        )
    if glob.has_magic(source) and not table.exists():
        return _files(source, path.parent)
    return _table(table, template)


def _files(pattern: str, folder: Path) -> Iterator[_Row]:
    fixed = len(list(takewhile(lambda part: not glob.has_magic(part), Path(pattern).expanduser().parts)))
    for found in paths_matching(folder, pattern):
        file = PurePath(found)
        yield _Row(found, " ".join([*file.parts[fixed:-1], file.stem]), {"path": found, "stem": file.stem})


def _table(path: Path, template: RowTemplate) -> Iterator[_Row]:
    wanted = {plain_heading(column) for column in template.columns}
    known = {column: column for column in (*wanted, *NAME_HEADINGS, "split")}
    headings = f"the columns that the template uses: {', '.join(template.columns)}"
    header = Header(known.get, wanted.issubset, headings, unique=known, names_ignored=True)
    rows: Iterable[tuple[str, Mapping[str, object] | Sequence[tuple[str, object]]]] = (
        json_rows(read_text(path), path, known.get)
        if is_json(path)
        else read_rows(read_text(path), path, header)
    )
    table = [
        (where, {column: _plain(cell) for column, cell in dict(given).items()})
        for where, given in islice(rows, MOST_ROWS + 1)
    ]
    # pandas writes 7 as 7.0 once a column has had a gap, and an id is often part of a file's name.
    numbered = all(re.fullmatch(r"\d+(\.0+)?|", str(cells.get("id", ""))) for _, cells in table)
    for where, cells in table:
        if numbered and "." in str(cells.get("id")):
            cells["id"] = str(cells["id"]).partition(".")[0]
        names = (str(cells.get(column, "")) for column in NAME_HEADINGS)
        yield _Row(where, next(filter(None, names), ""), cells)


def _plain(cell: object) -> object:
    """Differences that nobody can see must not make another task."""
    return uncoloured(cell).replace("\xa0", " ") if isinstance(cell, str) else cell
