"""Two frozen lists. cases/released-names.txt has each module of release 0.1.0, with its names and parameters.

cases/public-names.txt has what was public at commit 1c4f269, as public_names.py wrote it there.
"""

import ast
import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from agentloop import old_names
from agentloop.models import retry
from tests import public_names

ROOT = Path(__file__).parents[1]
LINES = (ROOT / "tests/cases/released-names.txt").read_text().splitlines()
RELEASED = {module: names.split() for module, _, names in (line.partition(":") for line in LINES)}
PUBLIC = [line.partition(":") for line in (ROOT / "tests/cases/public-names.txt").read_text().splitlines()]


def public(kind):
    return {
        subject.removeprefix(f"{kind} "): names.split()
        for subject, _, names in PUBLIC
        if subject.startswith(kind)
    }


def split(names):
    """Each name, whether it is called, and its parameters."""
    return [each.removesuffix(")").partition("(") for each in names]


def find(module, dotted):
    name, _, member = dotted.partition(".")
    found = getattr(module, name)
    if not member or member in getattr(found, "model_fields", getattr(found, "__annotations__", {})):
        return found
    if not hasattr(found, member) and member in public_names.members(found):
        return found
    return getattr(found, member)


def assert_takes(function, released, where):
    """Each in its old place, and any new one has a default."""
    now = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    by_place, _, by_name = ([name for name in part.split(",") if name] for part in released.partition("*"))
    placed = [each.name for each in now if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert placed[: len(by_place)] == by_place and set(by_name) <= {each.name for each in now}, where
    added = [each for each in now if each.name not in by_place + by_name]
    assert all(
        each.default is not each.empty or each.kind is not each.POSITIONAL_OR_KEYWORD for each in added
    ), where


def test_every_released_name_resolves_and_takes_its_old_parameters():
    for path, names in (*RELEASED.items(), *public("import").items()):
        try:
            module = import_module(path)
            for name, called, parameters in split(names):
                found = find(module, name)
                if called:
                    assert_takes(found, parameters, f"{path}.{name}")
        except ModuleNotFoundError as error:
            assert error.name in ("torch", "transformers", "llguidance"), path


def test_public_records_and_settings_keep_their_fields_and_methods():
    for subject, names in public("record").items():
        route, title = subject.split()
        wanted = {name for name, _, _ in split(names)}
        classes = set(public_names.reached_by(route))
        same = [cls for cls in classes if len(classes) == 1 or cls.__name__ == title]
        assert same, f"api.{route} gives no {title}"
        assert wanted <= {*public_names.members(same[0]), *dir(same[0])}, f"{title}, from api.{route}"
        for name, called, parameters in split(names):
            if called:
                assert_takes(getattr(same[0], name), parameters, f"{title}.{name}")


def test_every_command_keeps_its_arguments_and_flags():
    now = public_names.commands()
    for command, names in public("command").items():
        arguments = [name for name in names if name.startswith("<")]
        assert now[command][: len(arguments)] == arguments and set(names) <= set(now[command]), command


def test_an_old_class_is_the_new_one_and_takes_old_keywords():
    from agentloop.scoring import measurements
    from agentloop.scoring.measure import Measurements

    made = Measurements({}, lineup="sheet")
    assert type(made) is measurements.Measurements and made.lineup == made.part_sheet == "sheet"


def test_patching_an_old_name_reaches_the_code(monkeypatch):
    monkeypatch.setattr("agentloop.models.reliable.LONGEST_BACKOFF", 7)
    assert retry.LONGEST_BACKOFF == 7
    monkeypatch.setattr("agentloop.runner.audit.auditor.LocalWorkers", 8)
    assert import_module("agentloop.workers.select").LocalWorkers == 8


def test_names_that_never_were_are_still_errors():
    with pytest.raises(ImportError):
        from agentloop.runner.crew import Captain  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        import_module("agentloop.runner.captain")


def test_the_table_imports_nothing_until_it_is_used():
    probe = "import sys, agentloop.runner.crew; print(sorted(m for m in sys.modules if 'agentloop.' in m))"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True)
    assert ast.literal_eval(loaded) == ["agentloop.old_names", "agentloop.runner", "agentloop.runner.crew"]


def test_no_source_file_uses_an_old_name():
    for file in (
        *ROOT.glob("agentloop/**/*.py"),
        *ROOT.glob("tui/**/*.py"),
        *ROOT.glob("benchmarks/**/*.py"),
    ):
        for node in ast.walk(ast.parse(file.read_text())):
            if (
                isinstance(node, ast.ImportFrom)
                and node.module.removeprefix("agentloop.") in old_names.MODULES
            ):
                module = import_module(node.module)
                assert type(module) is type(sys), f"{file}: {node.module}"
                assert all(each.name in vars(module) for each in node.names), f"{file}: {node.module}"
