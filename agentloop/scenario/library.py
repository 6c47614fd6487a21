"""Finds scenarios by id, family, suite or path."""

import difflib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

import tomli_w

from agentloop.errors import InputError
from agentloop.records import validated
from agentloop.scenario.schema import Scenario
from agentloop.textfile import read_toml

Selector = str | Path | Scenario


def library_folder() -> Path:
    return Path(str(files("agentloop_scenarios")))


def load_scenario(path: Path) -> Scenario:
    return validated(Scenario, read_toml(path), path)


def to_toml(scenario: Scenario) -> str:
    return tomli_w.dumps(scenario.model_dump(mode="json", exclude_none=True), multiline_strings=True)


@cache
def bundled() -> tuple[Scenario, ...]:
    return tuple(load_scenario(path) for path in sorted(library_folder().glob("*/*.toml")))


def select(selectors: Iterable[Selector]) -> list[Scenario]:
    """The scenarios that the selectors name, each once, in the order given."""
    chosen: dict[str, Scenario] = {}
    for selector in selectors:
        for scenario in _resolve(selector):
            if chosen.setdefault(scenario.id, scenario) != scenario:
                raise InputError(f"two different scenarios are called {scenario.id}; rename one's family")
    return list(chosen.values())


def select_one(selector: Selector) -> Scenario:
    found = select([selector])
    if len(found) > 1:
        raise InputError(f"{selector} names {len(found)} scenarios; choose one, such as {found[0].id}")
    return found[0]


def _resolve(selector: Selector) -> list[Scenario]:
    if isinstance(selector, Scenario):
        return [selector]
    if isinstance(selector, str):
        if named := [scenario for scenario in bundled() if selector in _names(scenario)]:
            return named
        if not selector or not Path(selector).expanduser().exists():
            raise InputError(_not_found(selector))
    return _load_path(Path(selector).expanduser())


def _names(scenario: Scenario) -> tuple[str, ...]:
    return (scenario.id, scenario.family, *scenario.suites, "all")


def _load_path(path: Path) -> list[Scenario]:
    if not path.is_dir():
        return [load_scenario(path)]
    found = [load_scenario(file) for file in sorted(path.rglob("*.toml")) if not file.name.startswith(".")]
    if not found:
        raise InputError(f"{path}: no .toml scenario in this folder")
    return found


def _not_found(selector: str) -> str:
    known = sorted({name for scenario in bundled() for name in _names(scenario)})
    close = difflib.get_close_matches(selector, known, n=1)
    hint = f"did you mean {close[0]}?" if close else "see `agentloop scenarios list`"
    return f'"{selector}" is not a scenario, family, suite or file; {hint}'
