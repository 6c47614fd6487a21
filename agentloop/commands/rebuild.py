"""Makes the demo's run from a real model's recorded replies."""

from dataclasses import replace
from pathlib import Path

from agentloop.commands.run import run
from agentloop.demo.recorded import MODEL, draft_of, recorded_replies
from agentloop.demo.replies import RecordedModel, read_replies
from agentloop.errors import AgentloopError
from agentloop.runner.config import RunConfig
from agentloop.runner.progress import Watcher
from agentloop.runner.resources import Hooks


def rebuild(folder: Path, config: RunConfig, watcher: Watcher = lambda _: None) -> None:
    """The replies go through the real workflows, renderer and scorer. `config` is `REPLICA`, or a part."""
    model = RecordedModel(read_replies(recorded_replies()), config.selected())
    hooks = Hooks(lambda progress: watcher(replace(progress, folder=folder)), backends={MODEL.name: model})
    with draft_of(folder) as draft:
        if not (outcome := run(config, out=draft, preflight=False, hooks=hooks)).complete:
            raise AgentloopError(f"the recorded run could not be rebuilt: {next(iter(outcome.problems))}")
