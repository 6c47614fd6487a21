"""Loads what a reference such as "mine.py:flow" names in a user's own Python."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from agentloop.errors import InputError
from agentloop.records import fingerprint
from agentloop.textfile import read_text


def definition(where: str, name: str) -> Any:
    """Runs the file or module. Call this only for code that the user's own settings name."""
    with faults_of(where):
        module = _run_file(Path(where)) if where.endswith(".py") else import_module(where)
    if not hasattr(module, name):
        raise InputError(f'{where} defines no "{name}"')
    return getattr(module, name)


@contextmanager
def faults_of(where: str) -> Iterator[None]:
    """Turns whatever the user's code raises into one line that says where."""
    file = Path(where).absolute()  # the code may change the working folder
    try:
        yield
    except (Exception, SystemExit) as error:  # noqa: BLE001 - it is the user's code
        frames = traceback.extract_tb(error.__traceback__)
        lines = [each.lineno for each in frames if each.filename == str(file)]
        at = f"{where}, line {lines[-1]}" if lines else where
        raise InputError(f"{at}: {type(error).__name__}: {error}") from None


def _run_file(file: Path) -> ModuleType:
    if (folder := str(file.parent.resolve())) not in sys.path:
        sys.path.append(folder)
    return _run(f"workflow_{fingerprint(file.resolve())}", file, read_text(file))


@lru_cache(maxsize=16)
def module_of(name: str, text: str) -> ModuleType:
    """Runs, once in each process, a file that a scenario carries with it."""
    return _run(f"agentloop_own_{fingerprint(text)}", Path(name), text)


def _run(name: str, file: Path, text: str) -> ModuleType:
    module = ModuleType(name)
    module.__file__, sys.modules[name] = str(file.absolute()), module  # dataclasses look their module up
    exec(compile(text, module.__file__, "exec"), vars(module))
    return module
