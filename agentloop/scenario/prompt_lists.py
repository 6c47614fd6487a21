"""Reads lists of prompts and requirements: SVGBench's JSON, Eval Protocol's JSONL, and spreadsheets."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from agentloop.errors import InputError
from agentloop.plaintext import encodable
from agentloop.scenario.entries import NAME_HEADINGS, Entry, Inputs, Requirement, scenario_of
from agentloop.scenario.json_rows import json_rows
from agentloop.scenario.schema import Scenario
from agentloop.scenario.spreadsheet import split_paths, split_requirements, spreadsheet_entries
from agentloop.textfile import read_text

_JSON = {".json", ".jsonl", ".ndjson"}
_TABLES = {".csv", ".tsv", ".txt"}
_WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
_KEYS = {key: key for key in ("prompt", "requirements", *NAME_HEADINGS, *Inputs._fields)} | {
    "picture": "pictures"
}


def is_prompt_list(path: Path) -> bool:
    return path.suffix.lower() in _JSON | _TABLES | _WORKBOOKS


def is_json(table: Path) -> bool:
    """Or else it is CSV, with some separator."""
    if table.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{table}: a workbook cannot be read; save the sheet as CSV")
    return table.suffix.lower() in _JSON


def read_prompt_list(path: Path) -> list[Scenario]:
    """One scenario for each prompt, in the file's order. An exact repeat counts once."""
    read = _json_entries if is_json(path) else spreadsheet_entries
    scenarios: dict[str, Scenario] = {}
    for entry in read(read_text(path), path):
        scenario = scenario_of(entry, path.parent)
        if scenarios.setdefault(scenario.id, scenario) != scenario:
            raise InputError(f'{entry.where}: an earlier prompt is also called "{scenario.family}"')
    if not scenarios:
        raise InputError(f"{path}: there is no prompt in this file")
    return list(scenarios.values())


def _json_entries(text: str, path: Path) -> Iterator[Entry]:
    return (_entry(fields, where) for where, fields in json_rows(text, path, _KEYS.get))


def _entry(fields: dict[str, object], where: str) -> Entry:
    def text(key: str, default: str | None = "") -> str:
        if not isinstance(value := fields.get(key, default), str):
            raise InputError(f'{where}: "{key}" is missing, or is not text')
        # JSON can carry half a surrogate pair, but no file can.
        return encodable(value).replace("\r\n", "\n").strip()

    def texts(key: str, split: Callable[[str], list[str]], default: list[str] | None) -> list[str]:
        value = fields.get(key, default)
        value = split(value) if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise InputError(f'{where}: "{key}" is missing, or is not a list of texts')
        return value

    prompt, pictures = text("prompt", None), tuple(texts("pictures", split_paths, []))
    inputs = Inputs(pictures, *map(text, Inputs._fields[1:]))
    wanted = texts(
        "requirements", partial(split_requirements, inline=False), [] if inputs.reference else None
    )
    name = next((str(fields[key]) for key in NAME_HEADINGS if key in fields), "")
    return Entry(where, prompt, name, [Requirement(each) for each in wanted], inputs)
