"""A workflow's `sweep` makes an arm for each combination of its values."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import PurePath
from typing import Any, NamedTuple

from agentloop.errors import InputError
from agentloop.loop.user_code import title_of
from agentloop.models.spec import ModelSpec
from agentloop.records import validated
from agentloop.trace.arms import Choice, Swept, Workflow
from agentloop.trace.events import Arm

MOST_ARMS = 64
_LONGEST_NAME = 40
_PATHS = ("inspect", "revise", "files")
_MAY_HOLD_KEYS = ("command", "env")


class Variant(NamedTuple):
    workflow: Workflow
    swept: Swept | None = None


def variants(name: Arm, workflow: Workflow) -> dict[Arm, Variant]:
    """The arms that a `[workflows.NAME]` table stands for. With no sweep that is itself."""
    if not workflow.sweep:
        return {name: Variant(workflow)}
    where = f"{name}: sweep"
    axes = dict(_axes(workflow.sweep, where))
    if (count := math.prod(map(len, axes.values()))) > MOST_ARMS:
        factors = " x ".join(str(len(values)) for values in axes.values())
        raise InputError(f"{where}: {factors} values make {count:,} arms, and the most is {MOST_ARMS}")
    choices = {setting: _choices(setting, values) for setting, values in axes.items()}
    base = {key: getattr(workflow, key) for key in workflow.model_fields_set - {"sweep"}}
    found = {}
    combinations = product(*(range(len(values)) for values in axes.values()))
    for arm, places in zip(_names(name, choices), combinations, strict=True):
        settings, chosen = base, {}
        for setting, place in zip(axes, places, strict=True):
            settings = _with(settings, setting.split("."), axes[setting][place])
            chosen[setting] = choices[setting][place]
        found[arm] = Variant(validated(Workflow, settings, where), Swept(workflow=name, values=chosen))
    return found


def _axes(table: Mapping[str, Any], where: str, prefix: str = "") -> Iterator[tuple[str, Sequence[Any]]]:
    """Each setting with its values. One in a table is named by its path, as in `params.tone`."""
    for key, values in table.items():
        setting = prefix + key
        if setting.partition(".")[0] not in Workflow.model_fields.keys() - {"sweep"}:
            raise InputError(f"{where}: a workflow has no setting `{setting}`; yours go under `params`")
        if isinstance(values, dict) and values:
            yield from _axes(values, where, f"{setting}.")
        elif not isinstance(values, list | tuple) or not values:
            raise InputError(f"{where}: {setting}: give a list of values to try, as in size = [256, 512]")
        elif len(set(map(repr, values))) < len(values):
            raise InputError(f"{where}: {setting}: a value is listed twice")
        else:
            yield setting, values


def _with(table: object, path: Sequence[str], value: object) -> dict[str, Any]:
    inner = table if isinstance(table, dict) else {}
    return inner | {path[0]: _with(inner.get(path[0]), path[1:], value) if path[1:] else value}


def _choices(setting: str, values: Sequence[Any]) -> list[Choice]:
    """What the run calls each value. Where that would give a key away or be ambiguous, it is numbered."""
    shown = [_shown(setting, value) for value in values]
    if setting.partition(".")[0] in _MAY_HOLD_KEYS or len(set(shown)) < len(shown):
        return [*_numbered(setting, len(values))]
    return shown


def _shown(setting: str, value: object) -> Choice:
    if isinstance(value, list | tuple):
        return "+".join(str(_shown(setting, each)) for each in value) or "none"
    if setting == "code" and (callable(value) or isinstance(value, str) or hasattr(value, "ainvoke")):
        return title_of(value)
    if isinstance(value, str):
        return PurePath(value).name if setting in _PATHS else value
    if isinstance(value, ModelSpec):
        return value.title
    if setting == "critic" and isinstance(value, dict):
        return str(value.get("label") or value.get("name"))
    if isinstance(value, bool | int | float):
        return value
    return "none" if value is None else json.dumps(value, default=str)


def _numbered(setting: str, count: int) -> list[str]:
    return [f"{_word(setting.rpartition('.')[2])}{number}" for number in range(1, count + 1)]


def _names(name: Arm, choices: Mapping[str, Sequence[Choice]]) -> list[Arm]:
    """Such as ours_256_latest. The wordiest settings are numbered until all names are short and distinct."""
    words = {setting: [_word(each) for each in values] for setting, values in choices.items()}
    for setting, own in words.items():
        if "" in own or len(set(own)) < len(own):
            words[setting] = _numbered(setting, len(own))
    for setting in sorted(words, key=lambda each: -max(map(len, words[each]))):
        if _are_fit(names := _joined(name, words)):
            return names
        words[setting] = [str(number) for number in range(1, len(words[setting]) + 1)]
    if not _are_fit(names := _joined(name, words)):
        raise InputError(f"{name}: its arms' names would pass {_LONGEST_NAME} letters; shorten the name")
    return names


def _joined(name: Arm, words: Mapping[str, Sequence[str]]) -> list[Arm]:
    return ["_".join([name, *each]) for each in product(*words.values())]


def _are_fit(names: Sequence[Arm]) -> bool:
    return len(set(names)) == len(names) and max(map(len, names)) <= _LONGEST_NAME


def _word(choice: Choice) -> str:
    return "_".join(re.findall("[a-z0-9]+", str(choice).lower()))
