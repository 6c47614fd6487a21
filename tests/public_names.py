"""Finds what docs/python-api.md calls public. Run it at a release to write the list that is then frozen.

A record is listed by a route to it from `agentloop.api`, so its class is free to move.
"""

import inspect
import re
import sys
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import get_args, get_type_hints

from typer.main import get_command

from agentloop import api
from agentloop.cli.app import app


def is_ours(thing):
    return inspect.isclass(thing) and thing.__module__.startswith("agentloop")


def field_names(cls):
    if hasattr(cls, "model_fields"):
        return list(cls.model_fields)
    return [each.name for each in fields(cls)] if is_dataclass(cls) else list(get_type_hints(cls))


def members(cls):
    """Fields, properties, methods, and the attributes that `__init__` sets."""
    names = field_names(cls)
    for base in filter(is_ours, cls.__mro__):
        names += [name for name in vars(base) if not name.startswith("model_") or name in names]
        if inspect.isfunction(made := vars(base).get("__init__")) and made.__code__.co_filename[0] != "<":
            names += re.findall(r"self\.(\w+)", inspect.getsource(made))
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def classes_in(annotation):
    parts = annotation if isinstance(annotation, list) else get_args(annotation)
    return [annotation] if is_ours(annotation) else [cls for part in parts for cls in classes_in(part)]


def _hint(function, name):
    """Read alone, because the other annotations may name what is imported only for mypy."""
    written = SimpleNamespace(__annotations__={name: getattr(function, "__annotations__", {}).get(name)})
    try:
        return get_type_hints(written, vars(api) | vars(inspect.getmodule(function) or api))[name]
    except NameError:  # another library's class
        return None


def given_by(owner, name):
    """The classes that a field holds, or that a function or property returns."""
    if inspect.isclass(owner) and name in field_names(owner):
        known = getattr(owner, "model_fields", None)
        return classes_in(known[name].annotation if known else get_type_hints(owner)[name])
    found = getattr(owner, name, None)
    if isinstance(found, property | cached_property):
        found = getattr(found, "fget", None) or found.func
    if inspect.isfunction(found) or inspect.ismethod(found):
        return classes_in(_hint(found, "return"))
    if found is None and inspect.isclass(owner):
        return classes_in(_hint(owner.__init__, name))
    return classes_in(found)


def reached_by(route):
    found = [api]
    for name in route.split("."):
        found = [cls for owner in found for cls in given_by(owner, name)]
    return found


def commands(command=None, path="agentloop"):
    """Each command's arguments in order, then its flags."""
    command = command or get_command(app)
    arguments = [f"<{each.name}>" for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    found = {path: arguments + [flag for each in options for flag in (*each.opts, *each.secondary_opts)]}
    for name, each in getattr(command, "commands", {}).items():
        found |= commands(each, f"{path} {name}")
    return found


def _with_parameters(owner, name):
    found = getattr(owner, name, None)
    built_by_place = is_ours(found) and not hasattr(found, "model_fields") and not issubclass(found, Enum)
    if built_by_place and not inspect.isfunction(found.__init__):
        return name
    if not (inspect.isfunction(found) or inspect.ismethod(found) or built_by_place):
        return name
    taken = [each for each in inspect.signature(found).parameters.values() if each.name != "self"]
    by_place = [each.name for each in taken if each.kind is each.POSITIONAL_OR_KEYWORD]
    by_name = [each.name for each in taken if each.kind is each.KEYWORD_ONLY]
    return f"{name}({','.join([*by_place, '*', *by_name] if by_name else by_place)})"


def _lines(manual):
    imports = {"agentloop.api": api.__all__}
    for module, names in re.findall(r"^from (agentloop\.\S+) import (.+)", manual, re.M):
        imports[module] = list(dict.fromkeys([*imports.get(module, []), *names.split(", ")]))
    for path, names in imports.items():
        module, listed = import_module(path), []
        for name in names:
            listed.append(_with_parameters(module, name))
            if module is not api and is_ours(cls := getattr(module, name)):
                listed += [f"{name}.{_with_parameters(cls, each)}" for each in members(cls)]
        yield f"import {path}", listed
    routes, seen = [(name, cls) for name in api.__all__ for cls in given_by(api, name)], set()
    for route, cls in routes:
        if cls not in seen:
            seen.add(cls)
            yield f"record {route} {cls.__name__}", [_with_parameters(cls, name) for name in members(cls)]
            routes += [(f"{route}.{name}", each) for name in members(cls) for each in given_by(cls, name)]
    for path, names in commands().items():
        yield f"command {path}", names


if __name__ == "__main__":
    root = Path(sys.argv[1])
    pages = [root / "README.md", *sorted(root.glob("docs/*.md"))]
    for subject, names in _lines("\n".join(page.read_text() for page in pages)):
        print(" ".join([f"{subject}:", *names]))
