"""Gets a run's workflows ready. Code and commands run only if the user's own settings name them."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from agentloop.errors import InputError, install_hint
from agentloop.loop import user_code
from agentloop.loop.catalogue import workflow_named
from agentloop.loop.context import Flow
from agentloop.loop.recorder import Recorder
from agentloop.loop.user_graph import as_flow
from agentloop.runner.config import RunConfig
from agentloop.runner.estimate import uncapped
from agentloop.trace.arms import ArmSpec, Workflow
from agentloop.trace.events import Arm, FailureEvent
from agentloop.trace.manifest import Settings
from agentloop.trace.run import Run

RunAgent = Callable[[Recorder], Awaitable[None]]
UNDER_ANOTHER_NAME = "give the new version another name and add it with `agentloop extend --arms`"


@dataclass(frozen=True)
class Loaded:
    code: Mapping[Arm, Flow] = field(default_factory=dict)
    agents: Mapping[Arm, RunAgent] = field(default_factory=dict)
    langsmith: bool = False
    warn: Callable[[str], None] = lambda warning: None
    folder: Path = Path()
    """The working folder that the code chose as it was imported."""

    @contextmanager
    def running(self, run: Run) -> Iterator[None]:
        """Meanwhile the code may change the working folder. Afterwards that is changed back."""
        with run.pinned(), chdir(self.folder):
            yield

    async def run(self, recorder: Recorder) -> None:
        """Takes an arm of any kind to its ending. Raises `CallError` if it is left missing."""
        from agentloop.loop.arms import run_arm  # langgraph takes a second to load, and scoring needs none

        if recorder.arm not in self.agents:
            await run_arm(recorder, self.code.get(recorder.arm), langsmith=self.langsmith)
        elif not recorder.log.ending(recorder.arm):
            await self.agents[recorder.arm](recorder)


def load_workflows(
    settings: Settings, config: RunConfig, warn: Callable[[str], None] | None = None
) -> Loaded:
    code, folder, home = {}, Path(), Path.cwd()
    for name in (arm.name for arm in settings.arm_specs if arm.kind == "code"):
        with chdir(home):
            code[name] = as_flow(user_code.load(workflow_named(name, config.own_workflows()).code))
            folder = folder if Path.cwd() == home else Path.cwd()
    warn = warn or (lambda _: None)
    commands = [arm.name for arm in settings.arm_specs if arm.kind == "command"]
    agents = {name: _agent(name, config.own_workflows()[name], warn) for name in commands}
    for warning in uncapped(settings):
        warn(warning)
    return Loaded(code, agents, config.langsmith, warn, folder)


def _agent(name: Arm, workflow: Workflow, warn: Callable[[str], None]) -> RunAgent:
    if not all(map(find_spec, ("mcp", "psutil", "uvicorn"))):
        raise InputError(f'the workflow "{name}" is an outside agent, so {install_hint("agents")}')
    from agentloop.agents.agent import Agent

    return Agent(name, workflow, warn).run


def carried_on(stored: ArmSpec, config: RunConfig, run: Run) -> ArmSpec:
    """A stored arm with this config's way of reaching its critic. One that has changed is refused."""
    name = stored.name
    if name in config.own_workflows() or stored.is_bundled:
        fresh = config.arm(name)
        if fresh.fingerprint != stored.fingerprint and not _is_being_mended(stored, fresh, run):
            raise InputError(
                f'the workflow "{name}" has changed since this run began ({_changes(stored, fresh)}); '
                f"put it back, or {UNDER_ANOTHER_NAME}"
            )
        return fresh
    if stored.kind in ("code", "command"):
        program = stored.settings.command
        what = f"a command ({program[0]})" if program else f"code ({stored.settings.code})"
        raise InputError(
            f'the workflow "{name}" is {what}, which a stored run never starts; '
            "give --config with the settings that name it"
        )
    critic = stored.critic and config.reconnected(stored.critic, judging=True)
    return stored.model_copy(update={"settings": stored.settings.model_copy(update={"critic": critic})})


def _is_being_mended(stored: ArmSpec, fresh: ArmSpec, run: Run) -> bool:
    """One that has ended no episode has no results to mix. `check_mends` holds failed code to the rest."""
    if stored.kind != fresh.kind or not stored.needs_settings:
        return False
    ended = failed = False
    for log in map(run.episode, run.manifest.episodes):
        if log.ending(stored.name):
            ended = True
        elif any(each.kind in ("code", "bad-request") for each in log.of(FailureEvent, stored.name)):
            failed = True
    return not ended or (failed and stored.kind == "code")


def _changes(one: ArmSpec, other: ArmSpec) -> str:
    before, after = (dict(arm.settings) | arm.sources for arm in (one, other))
    return ", ".join(name for name in before if before[name] != after.get(name))
