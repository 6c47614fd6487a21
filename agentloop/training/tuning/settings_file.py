"""Writes the settings under which a tuned workflow can be run again."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from agentloop.errors import InputError
from agentloop.models.spec import ModelSpec
from agentloop.runner.config import RunConfig
from agentloop.trace.arms import Workflow
from agentloop.trace.events import Arm

_KEPT = {"turns", "size", "renderer", "judge", "arms"}


def settings_text(config: RunConfig, folder: Path) -> str:
    """Its models and workflows, with paths that hold from `folder`. The scenarios are left to the user."""
    data = config.model_dump(mode="json", include=_KEPT, exclude_defaults=True)
    data |= {
        name: list(map(_model, models)) for name in ("models", "helpers") if (models := getattr(config, name))
    }
    tables: Mapping[Arm, Any] = {name: _table(each, folder) for name, each in config.workflows.items()}
    try:
        return tomli_w.dumps(data | {"workflows": tables}, multiline_strings=True)
    except TypeError:
        raise InputError("`params` holds a None, which a settings file cannot") from None


def _model(model: str | ModelSpec) -> object:
    if isinstance(model, str):
        return model
    return model.model_dump(mode="json", exclude_defaults=True, exclude_none=True)


def _table(workflow: Workflow, folder: Path) -> dict[str, Any]:
    def relative(path: str) -> str:
        return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()

    table = workflow.model_dump(mode="json", exclude_defaults=True, exclude={"critic"})
    table |= {name: relative(table[name]) for name in ("inspect", "revise") if name in table}
    if workflow.critic:
        table["critic"] = _model(workflow.critic)
    if workflow.files:
        table["files"] = list(map(relative, workflow.files))
    if isinstance(code := workflow.code, str):
        where, _, name = code.rpartition(":")
        table["code"] = f"{relative(where)}:{name}" if where.endswith(".py") else code
    elif code is not None:  # an object, from Python
        table["code"] = f"{code.__module__}:{getattr(code, '__name__', 'graph')}"
    return table
