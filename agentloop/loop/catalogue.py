"""From the name of an arm to its description, for bundled and configured workflows alike."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from agentloop.errors import InputError
from agentloop.loop import user_code, user_command
from agentloop.loop.edits import EDIT_FORMS
from agentloop.loop.templates import PROMPTS, check_template, extra_templates
from agentloop.models.spec import ModelSpec
from agentloop.plaintext import file_name, one_line
from agentloop.records import fingerprint, sha256
from agentloop.textfile import read_text
from agentloop.trace.arms import STANDARD, ArmSpec, Workflow
from agentloop.trace.events import FIRST, Arm
from agentloop.trace.files import read_bytes

WRITTEN = {
    "chat": "The model keeps one conversation, with every drawing and picture so far.",
    "patch": "The model sees its picture and sends search-and-replace edits.",
    "tools": "The model calls render, zoom and finish as tools.",
    "overlay": "The model sees its drawing beside and over the task's picture, and chooses zooms.",
    "best_of": "The model tries three revisions a turn. A critic keeps one, or rolls back.",
    "one_fix": "The model sends one edit a turn, and is shown its past fixes.",
}
"""The bundled workflows that are code, in loop/workflows/."""
BUNDLED = (*STANDARD, *WRITTEN)
_YIELDING = ("overlay", "best_of", "one_fix")
"""Settings written for release 0.1 may use these names, so a workflow of the user's own takes their place."""
_RESERVED = (FIRST, "judge", "evidence", "shown")


def check_name(name: Arm) -> None:
    if name in BUNDLED and name not in _YIELDING:
        raise ValueError(f'"{name}" is a bundled workflow; give yours another name')
    if name in _RESERVED or file_name(name) != name:
        raise ValueError(f'"{name}" cannot be the name of a workflow; choose another')


def workflow_named(name: Arm, own: Mapping[Arm, Workflow]) -> Workflow:
    if name in STANDARD:
        return STANDARD[name].settings
    if name in WRITTEN and name not in own:
        return Workflow(code=f"agentloop.loop.workflows.{name}:flow", uses_tools=name == "tools")
    if name not in own:
        known = ", ".join([*BUNDLED, *own])
        raise InputError(
            f'"{name}" is not an arm; choose from {known}, or give a --config with [workflows.{name}]'
        )
    return own[name]


def describe(
    name: Arm, own: Mapping[Arm, Workflow], spec_of: Callable[[str | ModelSpec], ModelSpec]
) -> ArmSpec:
    """Reads the workflow's files, and runs none of them."""
    if name in STANDARD:
        return STANDARD[name]
    workflow = workflow_named(name, own)
    stored: dict[str, Any] = {"critic": workflow.critic and spec_of(workflow.critic)}
    sources = extra_templates(workflow)
    for step in ("inspect", "revise"):
        if path := getattr(workflow, step):
            sources[step], stored[step] = read_text(Path(path)), Path(path).name
            check_template(sources[step], path)
    if workflow.edits:
        sources["edits"] = EDIT_FORMS
    if workflow.history == "full":  # runs in format 2 sent only the text of a model's turns
        sources["history"] = "with the model's reasoning"
    if workflow.code is not None:
        sources["code"], stored["code"] = (
            user_code.code_hash(workflow.code),
            user_code.title_of(workflow.code),
        )
    if workflow.command:
        sources["command"] = user_command.command_hash(workflow)
        sources["agent"] = PROMPTS.sources("agent")["agent.jinja"]
        stored |= user_command.as_stored(workflow)
    if workflow.files:
        sources["files"] = fingerprint([_hash_of(Path(file)) for file in workflow.files])
        stored["files"] = tuple(Path(file).name for file in workflow.files)
    settings = workflow.model_copy(update=stored)
    kind = next((each for each in ("code", "command") if each in sources), "graph")
    about = _in_words(settings) if name in own else WRITTEN[name]
    return ArmSpec.of(name, settings, sources, about=about, doing=f"the {name} workflow", kind=kind)


def _hash_of(file: Path) -> str:
    """The same whichever line ends Git has given it."""
    return sha256(read_bytes(file).replace(b"\r\n", b"\n"))


def _in_words(settings: Workflow) -> str:
    changed = settings.model_dump(
        mode="json", exclude_defaults=True, exclude={"code", "command", "env", "system", "params"}
    )
    changed |= {name: one_line(json.dumps(value), 60) for name, value in settings.params.items()}
    if isinstance(settings.critic, ModelSpec):
        changed["critic"] = settings.critic.title
    parts = [
        f"{name} = {', '.join(value) if isinstance(value, list) else value}"
        for name, value in changed.items()
    ]
    parts += ["its own system prompt"] if settings.system else []
    agent = settings.command and f"An outside agent ({settings.command[0]})"
    start = settings.code or agent or "The built-in graph"
    return f"{start}, with {'; '.join(parts)}." if parts else f"{start}."
