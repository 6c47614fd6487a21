"""The texts of a workflow that a tuner may rewrite, and the workflow that has other ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from agentloop.errors import InputError
from agentloop.loop.catalogue import workflow_named
from agentloop.loop.templates import PROMPTS
from agentloop.models.spec import find_spec
from agentloop.runner.config import RunConfig
from agentloop.scenario.schema import Scenario
from agentloop.trace.arms import Workflow
from agentloop.trace.events import Arm
from agentloop.trace.files import write_file

TEMPLATES = ("inspect", "revise")
SYSTEM, PARAMS = "system", "params."


@dataclass(frozen=True)
class Texts:
    workflow: Workflow
    original: dict[str, str]
    """By name: `inspect`, `revise`, `system` or `params.NAME`."""

    @classmethod
    def of(cls, config: RunConfig, name: Arm, only: Sequence[str], scenarios: Sequence[Scenario]) -> Self:
        """Unless `only` names it, an empty system prompt is tuned only where there is nothing else."""
        arm, workflow = config.arm(name), workflow_named(name, config.own_workflows())
        if arm.kind not in ("graph", "code"):
            raise InputError(f'"{name}" has no prompts of its own to tune; choose another workflow')
        found = {}
        languages = {each.language: each.written_in for each in scenarios}
        for step in TEMPLATES if arm.kind == "graph" else ():
            found[step] = arm.sources.get(step) or PROMPTS.sources(step)[f"{step}.jinja"]
            if len(languages) == 1 and not getattr(workflow, step):  # only a bundled template is reworded
                found[step] = scenarios[0].written_in.worded(found[step])
        found |= {PARAMS + key: value for key, value in workflow.params.items() if isinstance(value, str)}
        models = [config.spec(each) for each in (*config.models, *config.helpers)]
        usual = [key for key, text in found.items() if not find_spec(text, models)]  # as a critic's label
        usual += [SYSTEM] if workflow.system or not usual else []
        found[SYSTEM] = workflow.system or ""
        if unknown := [each for each in only if each not in found]:
            raise InputError(f'--text: "{name}" has no text "{unknown[0]}", only {", ".join(found)}')
        return cls(workflow, {key: found[key] for key in only or usual})

    def changed(self, candidate: Mapping[str, str]) -> dict[str, str]:
        return {key: text for key, text in candidate.items() if text != self.original[key]}

    def workflow_with(self, candidate: Mapping[str, str], folder: Path) -> Workflow:
        """Its templates are files, which this writes in `folder`."""
        settings: dict[str, object] = {}
        params = dict(self.workflow.params)
        for key, text in self.changed(candidate).items():
            if key in TEMPLATES:
                write_file(path := folder.absolute() / f"{key}.jinja", text.encode())
                settings[key] = str(path)
            elif key == SYSTEM:
                settings[key] = text
            else:
                params[key.removeprefix(PARAMS)] = text
        return self.workflow.model_copy(update=settings | {"params": params})
