"""Finds scenarios by id, family, suite or path."""

import difflib
import warnings
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

import tomli_w

from agentloop.errors import InputError, InputWarning
from agentloop.plaintext import listed
from agentloop.records import validated
from agentloop.scenario.files import Origin
from agentloop.scenario.generated import suite
from agentloop.scenario.lint import reference_of
from agentloop.scenario.prompt_lists import is_prompt_list, read_prompt_list
from agentloop.scenario.rows import read_template
from agentloop.scenario.schema import TEST, TRAIN, Scenario
from agentloop.textfile import read_text, read_toml

Selector = str | Path | Scenario
WORK = "work"
"""The suite of pages, charts and diagrams, and its folder. It needs extras, so `all` leaves it out."""


def library_folder() -> Path:
    return Path(str(files("agentloop_scenarios")))


def load_scenario(path: Path) -> Scenario:
    return validated(Scenario, read_toml(path), path, Origin(path.parent))


def read_scenarios(path: Path) -> list[Scenario]:
    """Those of a prompt list, of a template with `rows`, or the one of an ordinary file."""
    scenarios = _read(path)
    if others := sorted({f'"{each.split}"' for each in scenarios if each.split not in (None, TRAIN, TEST)}):
        problem = f"the split is neither {TRAIN} nor {TEST} where it is {listed(others, 5)}"
        warnings.warn(f"{path}: {problem}; those tasks are run, but not tuned on", InputWarning, stacklevel=2)
    return scenarios


def _read(path: Path) -> list[Scenario]:
    if is_prompt_list(path):
        return read_prompt_list(path)
    if path.suffix == ".py":
        raise InputError(f"{path}: name a function in it, as in {path}:family")
    if "rows" in (data := read_toml(path)):
        return read_template(path, data)
    return [validated(Scenario, data, path, Origin(path.parent))]


def to_toml(scenario: Scenario, files: str | None = None) -> str:
    """As a run freezes it. With `files=BY_NAME`, as a user would write it."""
    unused = None if scenario.pictures else {"pictures"}
    data = scenario.model_dump(mode="json", exclude=unused, exclude_none=True, context=files)
    return tomli_w.dumps(data, multiline_strings=True)


def bundled() -> tuple[Scenario, ...]:
    return tuple(_library().values())


@cache
def _library(within: str = "") -> dict[Path, Scenario]:
    return {path: load_scenario(path) for path in sorted((library_folder() / within).glob("*/*.toml"))}


def select(
    selectors: Iterable[Selector], *, level: int = 1, samples: int = 1, seed: int = 0
) -> list[Scenario]:
    """The scenarios that the selectors name, each once, in the order given.

    A generated suite and its families give `samples` tasks a family at `level`, with seeds from `seed` up.
    """
    chosen: dict[str, Scenario] = {}
    for selector in selectors:
        generated = suite.named(selector, level=level, samples=samples, seed=seed)
        for scenario in [task.scenario for task in generated] or _resolve(selector):
            if chosen.setdefault(scenario.id, scenario) != scenario:
                raise InputError(f"two different scenarios are called {scenario.id}; rename one's family")
    return list(chosen.values())


def select_one(selector: Selector) -> Scenario:
    found = select([selector])
    if len(found) > 1:
        example = f"{selector}#1" if Path(str(selector)).is_file() else found[0].id
        raise InputError(f"{selector} names {len(found)} scenarios; choose one, such as {example}")
    return found[0]


def solution_of(selector: str | Path) -> str | None:
    """A drawing that earns full credit: a generator's own, or the reference beside the scenario's file."""
    scenario = select_one(selector)
    if generated := suite.named(selector):
        return generated[0].solution
    if "#" in str(selector):
        return None
    reference = reference_of(files_of(selector)[0], scenario.kind, scenario.written_in.suffix)
    return read_text(reference) if reference else None


def files_of(selector: str | Path) -> list[Path]:
    """The files behind a selector. Those that it names by path are not read."""
    if named := _named(selector):
        return list(named)
    path = Path(selector).expanduser()
    if isinstance(selector, str) and not (selector and path.exists()):
        raise InputError(_not_found(selector))
    if not path.is_dir():
        return [path]
    found = [file for file in sorted(path.rglob("*.toml")) if not file.name.startswith(".")]
    if not found:
        raise InputError(f"{path}: no .toml scenario in this folder")
    return found


def _resolve(selector: Selector) -> list[Scenario]:
    if isinstance(selector, Scenario):
        return [selector]
    if named := _named(selector):
        return list(named.values())
    file, _, which = str(selector).rpartition("#")
    if (is_prompt_list(Path(file)) or file.endswith(".toml")) and not Path(selector).exists():
        return [_entry(Path(file).expanduser(), which)]
    return [scenario for path in files_of(selector) for scenario in read_scenarios(path)]


def _entry(path: Path, which: str) -> Scenario:
    """`FILE#3` is the third prompt of a list, and `FILE#cow` the one whose id starts so."""
    entries = read_scenarios(path)
    found = [each for number, each in enumerate(entries, start=1) if which == str(number)]
    if not which.isdigit():
        found = [each for each in entries if which in (each.family, each.id)]
        found = found or [each for each in entries if each.id.startswith(which)]
    if len(found) != 1:
        raise InputError(
            f"{path}: #{which} matches {len(found)} of its {len(entries)} prompts; give a number from 1, "
            "or the start of an id that `agentloop scenarios list` shows for the file"
        )
    return found[0]


def _named(selector: str | Path) -> dict[Path, Scenario]:
    if isinstance(selector, Path) or "." in selector:  # no name has a dot, so the library need not be read
        return {}
    found = {file: scenario for file, scenario in _library().items() if selector in _names(scenario)}
    return found or {file: each for file, each in _library(WORK).items() if selector in _names(each)}


def _names(scenario: Scenario) -> tuple[str, ...]:
    return (scenario.id, scenario.family, *scenario.suites, "all")


def _not_found(selector: str) -> str:
    scenarios = (*bundled(), *_library(WORK).values())
    known = sorted({name for scenario in scenarios for name in _names(scenario)} | set(suite.NAMES))
    close = difflib.get_close_matches(selector, known, n=1)
    hint = f"did you mean {close[0]}?" if close else "see `agentloop scenarios list`"
    return f'"{selector}" is not a scenario, family, suite or file; {hint}'
