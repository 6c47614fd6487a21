"""Finds, fingerprints and loads a workflow's code. Only `load` runs any of it."""

import ast
import inspect
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from agentloop.errors import InputError
from agentloop.records import fingerprint
from agentloop.textfile import read_text
from agentloop.user_files import definition


def split(reference: str) -> tuple[str, str]:
    where, _, name = reference.rpartition(":")
    if not where or not name.isidentifier():
        raise InputError(f'code = "{reference}" must name a file and what is in it, such as "mine.py:flow"')
    return where, name


def title_of(code: Any) -> str:
    """What a run records. It has no folder in it."""
    if isinstance(code, str):
        where, name = split(code)
        return f"{Path(where).name}:{name}"
    return str(getattr(code, "__qualname__", type(code).__name__))


def file_of(reference: str) -> Path:
    where, _ = split(reference)
    if where.endswith(".py"):
        return Path(where)
    top, *below = where.split(".")
    found = find_spec(top) if top.isidentifier() else None
    for name in below:  # `find_spec` would import the packages on the way
        found = found and PathFinder.find_spec(name, found.submodule_search_locations or [])
    if found is None or not found.origin:
        raise InputError(f'code = "{reference}": there is no module {where}; a file\'s name ends in .py')
    return Path(found.origin)


def code_hash(code: Any) -> str:
    """Covers a file and those beside it that it imports, or the source of an object's functions."""
    if isinstance(code, str):
        return fingerprint(split(code)[1], list(sources_of(file_of(code), set())))
    if not hasattr(code, "get_graph"):
        return fingerprint(_source(code))
    shape = code.get_graph()
    steps = (
        getattr(node.data, "afunc", None) or getattr(node.data, "func", None) for node in shape.nodes.values()
    )
    return fingerprint(
        sorted((e.source, e.target) for e in shape.edges), [_source(each) for each in steps if each]
    )


def _source(function: Any) -> str:
    while hasattr(function, "func"):  # a partial, which is also how LangGraph wraps a node that is not async
        function = next((each for each in function.args if callable(each)), function.func)
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        body = getattr(function, "__code__", None)
        constants = [each for each in body.co_consts if not inspect.iscode(each)] if body else []
        return repr((body.co_code, body.co_names, constants)) if body else type(function).__qualname__


def sources_of(file: Path, seen: set[Path]) -> Iterator[str]:
    """A Python file's text, and that of the files beside it that it imports."""
    seen.add(file)
    yield (text := read_text(file))
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{file}, line {getattr(error, 'lineno', '?')}: {error.args[0]}") from None
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            names += [
                node.module or "",
                *(f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names),
            ]
    for name in filter(None, names):
        path = file.parent.joinpath(*name.split("."))
        for beside in (path.with_name(f"{path.name}.py"), path / "__init__.py"):
            if beside not in seen and beside.is_file():
                yield from sources_of(beside, seen)


def load(code: Any) -> Any:
    """The async function or compiled graph. Call this only for code that the user's own settings name."""
    found = definition(*split(code)) if isinstance(code, str) else code
    is_async = inspect.iscoroutinefunction(found) or inspect.iscoroutinefunction(type(found).__call__)
    if not (is_async or (hasattr(found, "channels") and hasattr(found, "ainvoke"))):
        advice = "call its `compile()`" if hasattr(found, "compile") else "write it as `async def`"
        raise InputError(f"{title_of(code)} is neither an async function nor a compiled graph; {advice}")
    return found
