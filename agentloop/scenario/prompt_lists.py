"""Reads lists of prompts and requirements: SVGBench's JSON, Eval Protocol's JSONL, and spreadsheets."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from agentloop.errors import InputError
from agentloop.scenario.entries import Entry, Requirement, scenario_of
from agentloop.scenario.schema import Scenario
from agentloop.scenario.spreadsheet import NAME_HEADINGS, split_requirements, spreadsheet_entries
from agentloop.textfile import read_text

_JSON = {".json", ".jsonl", ".ndjson"}
_TABLES = {".csv", ".tsv", ".txt"}
_WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
_SPACE = re.compile(r"\s*")


def is_prompt_list(path: Path) -> bool:
    return path.suffix.lower() in _JSON | _TABLES | _WORKBOOKS


def read_prompt_list(path: Path) -> list[Scenario]:
    """One scenario for each prompt, in the file's order. An exact repeat counts once."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path}: a workbook cannot be read; save the sheet as CSV")
    read = _json_entries if path.suffix.lower() in _JSON else spreadsheet_entries
    scenarios: dict[str, Scenario] = {}
    for entry in read(read_text(path), path):
        scenario = scenario_of(entry)
        if scenarios.setdefault(scenario.id, scenario) != scenario:
            raise InputError(f'{entry.where}: an earlier prompt is also called "{scenario.family}"')
    if not scenarios:
        raise InputError(f"{path}: there is no prompt in this file")
    return list(scenarios.values())


def _json_entries(text: str, path: Path) -> Iterator[Entry]:
    for line, value in _values(text, path):
        if isinstance(value, dict) and "prompt" not in _lowered(value):
            lists = [each for each in value.values() if isinstance(each, list) and each]
            if len(lists) == 1 and isinstance(lists[0][0], dict):  # such as {"questions": [...]}
                value = lists[0]
        if isinstance(value, list):
            yield from (_entry(each, f"{path}, entry {number}") for number, each in enumerate(value, start=1))
        else:
            yield _entry(value, f"{path}, line {line}")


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


def _entry(value: object, where: str) -> Entry:
    if not isinstance(value, dict):
        raise InputError(f'{where}: expected an object with "prompt" and "requirements"')
    fields = _lowered(value)
    prompt, requirements = fields.get("prompt"), fields.get("requirements")
    if isinstance(requirements, str):
        requirements = split_requirements(requirements, inline=False)
    if not isinstance(prompt, str):
        raise InputError(f'{where}: "prompt" is missing, or is not text')
    if not isinstance(requirements, list) or not all(isinstance(each, str) for each in requirements):
        raise InputError(f'{where}: "requirements" is missing, or is not a list of texts')
    name = next((str(fields[key]) for key in NAME_HEADINGS if fields.get(key) is not None), "")
    # JSON can carry half a surrogate pair, but no file can.
    prompt = prompt.encode(errors="replace").decode().replace("\r\n", "\n")
    return Entry(where, prompt, name, [Requirement(text) for text in requirements])


def _lowered(fields: dict[str, object]) -> dict[str, object]:
    return {key.strip().lower(): value for key, value in fields.items()}
