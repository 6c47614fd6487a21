"""`agentloop workflows list`, `show` and `new`."""

import re
from pathlib import Path

from agentloop.errors import InputError
from agentloop.loop import user_code
from agentloop.loop.catalogue import BUNDLED, WRITTEN, check_name, workflow_named
from agentloop.loop.templates import PROMPTS
from agentloop.records import Record, validated
from agentloop.runner.config import RunConfig
from agentloop.textfile import read_text
from agentloop.trace.arms import STANDARD, ArmSpec
from agentloop.trace.events import Arm
from agentloop.trace.files import make_folder, write_file

_SETTINGS = """# agentloop run --config {name}.toml -m MODEL
arms = ["look", "{name}"]

[workflows.{name}]
{lines}
"""
_GRAPH_SETTINGS = """inspect = "{name}-inspect.jinja"
revise = "{name}-revise.jinja"
# critic = "openai/gpt-5.4-mini"
# views = ["previous", "grid", "difference"]
# size = 1024"""


class ShownWorkflow(Record):
    arm: ArmSpec
    edges: tuple[tuple[str, str], ...]
    """Of its graph, if it is one."""
    files: dict[str, str]
    """Its prompts or its code, by name."""


def list_workflows(config: RunConfig | None = None) -> list[ArmSpec]:
    """The bundled workflows, then those of `config`."""
    config = config or RunConfig()
    return [config.arm(name) for name in dict.fromkeys((*BUNDLED, *config.own_workflows()))]


def show_workflow(name: Arm, config: RunConfig | None = None) -> ShownWorkflow:
    """This loads the workflow's code, to see whether it is a graph."""
    from agentloop.loop.graph import GRAPH

    config = config or RunConfig()
    arm, code = config.arm(name), workflow_named(name, config.own_workflows()).code
    if arm.kind == "code":
        graph = user_code.load(code)
        files = {str(arm.settings.code): read_text(user_code.file_of(code))} if isinstance(code, str) else {}
    elif arm.kind == "graph":
        own = {f"{step}.jinja": text for step, text in arm.sources.items() if step != "edits"}
        graph, files = GRAPH, PROMPTS.sources("context", "inspect", "revise") | own
    else:
        graph, files = None, PROMPTS.sources("agent" if arm.kind == "command" else "pick")
    edges = graph.get_graph().edges if hasattr(graph, "get_graph") else ()
    return ShownWorkflow(arm=arm, edges=tuple((each.source, each.target) for each in edges), files=files)


def new_workflow(name: Arm, *, like: Arm = "chat", out: str | Path = ".") -> list[Path]:
    """Write a settings file, and code or prompts to edit, copied from a bundled workflow."""
    try:
        check_name(name)
    except ValueError as error:
        raise InputError(str(error)) from None
    validated(RunConfig, {"arms": [name]}, f'"{name}"')
    if like in WRITTEN:
        files, lines = {f"{name}.py": _with_public_imports(like)}, f'code = "{name}.py:flow"'
        lines += "\nuses_tools = true" if workflow_named(like, {}).uses_tools else ""
    elif like in STANDARD and STANDARD[like].revises:
        files = {f"{name}-{file}": text for file, text in PROMPTS.sources("inspect", "revise").items()}
        lines = _GRAPH_SETTINGS.format(name=name) + ("" if STANDARD[like].sees else "\nsees = false")
    else:
        choices = [*(arm.name for arm in STANDARD.values() if arm.revises), *WRITTEN]
        raise InputError(f"--like: choose from {', '.join(choices)}")
    files = {f"{name}.toml": _SETTINGS.format(name=name, lines=lines), **files}
    paths = [Path(out, file) for file in files]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} already exists; choose another name or --out")
    make_folder(Path(out))
    for path, text in zip(paths, files.values(), strict=True):
        write_file(path, text.encode())
    return paths


def _with_public_imports(bundled: Arm) -> str:
    source = read_text(user_code.file_of(workflow_named(bundled, {}).code))
    names = ", ".join(re.findall(r"^from agentloop\S* import (.*)", source, re.MULTILINE))
    return re.sub(
        r"(?:^from agentloop.*\n)+", f"from agentloop.api import {names}\n", source, flags=re.MULTILINE
    )
