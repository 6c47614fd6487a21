"""What a user asks for, in a TOML file or in Python."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator

from agentloop.errors import InputError
from agentloop.loop.catalogue import check_name, describe
from agentloop.loop.user_command import located
from agentloop.models.retry import CallPolicy
from agentloop.models.spec import EMBEDDED, ModelLike, ModelSpec, as_spec, find_spec
from agentloop.records import Record, validated
from agentloop.render.rendering import Renderer, RenderOptions
from agentloop.runner.limits import check_samples
from agentloop.runner.sweeps import Variant, variants
from agentloop.scenario.generated.own_family import OWN_FAMILY
from agentloop.scenario.library import Selector, select
from agentloop.scenario.schema import Scenario
from agentloop.textfile import read_toml
from agentloop.trace.arms import DEFAULT_ARM, ArmSpec, Workflow
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Settings

NO_JUDGE = "none"
_CALLS = CallPolicy()


def _as_workflow(value: object) -> object:
    """In Python, a function or a graph stands for a workflow that has only code."""
    return value if isinstance(value, dict | Workflow | str | list | int) else Workflow(code=value)


class RunConfig(Record):
    models: Sequence[ModelLike] = ()
    """With none, the embedded model draws."""
    scenarios: Sequence[Selector] = ("starter",)
    levels: Sequence[int] = Field(default=(1,), min_length=1)
    samples: int = Field(default=1, ge=1)
    seed: int = 0
    """A generated family gives `samples` tasks at each of `levels`, with seeds from `seed` up."""
    judge: ModelLike | None = None
    """None leaves it to the first model; "none" scores by rules and geometry alone."""
    turns: int = 3
    repeats: int = 1
    arms: Sequence[Arm] = (DEFAULT_ARM,)
    workflows: dict[Arm, Annotated[Workflow, BeforeValidator(_as_workflow)]] = {}
    """Your own, by name. Only those in `arms` run."""
    helpers: Sequence[ModelLike] = ()
    """Models that workflows may ask by label, and that draw no first shots."""
    every_turn: bool = False
    size: int = Field(default=512, ge=16, le=4096)
    renderer: Renderer = "resvg"
    """For stills. Animated scenarios always use Chromium."""
    browser: str | None = None
    """Chromium's program, if it is not on PATH or is not the one to use."""
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers then render and measure."""
    concurrency: int = Field(default=_CALLS.concurrency, ge=1)
    retries: int = Field(default=_CALLS.retries, ge=0)
    timeout: float = Field(default=_CALLS.timeout, gt=0, allow_inf_nan=False)
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    until_decided: bool = False
    """Add samples or repeats in rounds, up to `samples` or `repeats`, until every contrast is decided."""
    margin: float | None = Field(default=None, gt=0, lt=100)
    """With `until_decided`, the difference that is too small to matter, in points. None means 2."""
    langsmith: bool = False
    """Upload LangGraph's traces, drawings included, to LangSmith."""

    @field_validator("workflows")
    @classmethod
    def _have_free_names(cls, workflows: dict[Arm, Workflow]) -> dict[Arm, Workflow]:
        try:
            made = [arm for name, each in workflows.items() if each.sweep for arm in variants(name, each)]
        except InputError as error:
            raise ValueError(str(error)) from None
        for name, times in Counter([*workflows, *made]).items():
            check_name(name)
            if times > 1:
                raise ValueError(f'a sweep makes an arm called "{name}", and that name is taken')
        return workflows

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        """Paths in the file are relative to it."""
        path = Path(path)
        config = validated(cls, read_toml(path), path)
        return config.changed(
            scenarios=[_scenarios_beside(path.parent, each) for each in config.scenarios],
            workflows={name: _beside(path.parent, each) for name, each in config.workflows.items()},
        )

    def changed(self, **changes: object) -> Self:
        """A copy with the changes that are not None."""
        given = {name: value for name, value in changes.items() if value is not None}
        return validated(type(self), dict(self) | given, "settings")

    def selected(self) -> list[Scenario]:
        check_samples(self.scenarios, self.levels, self.samples)
        levels = dict.fromkeys(self.levels)
        at_each = (select(self.scenarios, level=n, samples=self.samples, seed=self.seed) for n in levels)
        return select(scenario for scenarios in at_each for scenario in scenarios)

    def spec(self, model: str | ModelSpec) -> ModelSpec:
        """A name means the model that this config gives that label or name, if there is one."""
        return find_spec(model, (*self.models, self.judge, *self.helpers)) or as_spec(model)

    def configured_judge(self, judge: str | ModelSpec) -> str | ModelSpec:
        """The judge with its settings from this config, or unchanged if it has none here."""
        return find_spec(judge, (self.judge, *self.models)) or judge

    def judge_spec(self, judge: str | ModelSpec) -> ModelSpec | None:
        return None if judge == NO_JUDGE else as_spec(self.configured_judge(judge))

    def render_options(self) -> RenderOptions:
        return RenderOptions(size=self.size, renderer=self.renderer)

    def call_policy(self) -> CallPolicy:
        return CallPolicy(concurrency=self.concurrency, retries=self.retries, timeout=self.timeout)

    def own_workflows(self) -> dict[Arm, Workflow]:
        """`workflows`, with the arms of each sweep in its place."""
        return {arm: each.workflow for arm, each in self._variants().items()}

    def arms_named(self, names: Sequence[Arm]) -> list[Arm]:
        """The name of a sweep stands for all of its arms."""
        own = self.workflows
        return [arm for name in names for arm in (variants(name, own[name]) if name in own else [name])]

    def arm(self, name: Arm) -> ArmSpec:
        if (arms := self.arms_named([name])) != [name]:
            raise InputError(f'"{name}" is a sweep; name one of its arms, such as {arms[0]}')
        found = self._variants()
        described = describe(name, {arm: each.workflow for arm, each in found.items()}, self.spec)
        return described.model_copy(update={"swept": found[name].swept}) if name in found else described

    def _variants(self) -> dict[Arm, Variant]:
        return {arm: each for table in self.workflows.items() for arm, each in variants(*table).items()}

    def helper_specs(self, arms: Sequence[Arm]) -> list[ModelSpec]:
        """Only the user's own code can ask for one."""
        has_code = any(each.code for arm, each in self.own_workflows().items() if arm in arms)
        return [self.spec(model) for model in self.helpers] if has_code else []

    def settings(self) -> Settings:
        models = [self.spec(model) for model in self.models or [EMBEDDED]]
        if self.margin is not None and not self.until_decided:
            raise InputError("--margin needs --until-decided; `agentloop compare` takes one for any run")
        arms = self.arms_named(self.arms)
        resolved = {
            "until_decided": None,  # what it adds depends on the scenarios
            "models": models,
            "arms": arms,
            "judge": models[0] if self.judge is None else self.judge_spec(self.judge),
            "workflows": {name: self.arm(name) for name in arms},
            "helpers": self.helper_specs(arms),
            "render": self.render_options(),
            "calls": self.call_policy(),
        }
        as_given = {name: value for name, value in self if name in Settings.model_fields}
        return validated(Settings, as_given | resolved, "settings")

    def reconnected(self, stored: ModelSpec, *, judging: bool = False) -> ModelSpec:
        """A stored model with this config's way of reaching it. What can change its answers is kept."""
        critics = (each.critic for each in self.own_workflows().values())
        others = (*self.models, *self.helpers, *critics)
        fresh = find_spec(stored.title, (self.judge, *others) if judging else others)
        reach = ("base_url", "api_key_env", "headers_env", "price", "concurrency", "stream", "idle_timeout")
        return stored.model_copy(update={name: getattr(fresh, name) for name in reach}) if fresh else stored


def _beside(folder: Path, workflow: Workflow) -> Workflow:
    paths = {name: getattr(workflow, name) for name in ("inspect", "revise")}
    if isinstance(workflow.code, str) and ".py:" in workflow.code:
        paths["code"] = workflow.code
    found = {name: str(folder / path) for name, path in paths.items() if path}
    command = workflow.command and located(workflow.command, folder)
    files = tuple(str(folder / file) for file in workflow.files)
    sweep = {
        name: [getattr(_beside(folder, Workflow.model_construct(**{name: each})), name) for each in values]
        for name, values in workflow.sweep.items()
        if name in ("inspect", "revise", "code", "command", "files")
    }
    return workflow.model_copy(
        update={**found, "command": command, "files": files, "sweep": workflow.sweep | sweep}
    )


def _scenarios_beside(folder: Path, selector: Selector) -> Selector:
    file = folder / str(selector)
    if OWN_FAMILY.fullmatch(str(selector)):
        return str(folder / Path(str(selector)).expanduser())
    return file if _is_scenario_file(file) else selector


def _is_scenario_file(path: Path) -> bool:
    return path.is_file() or (path.is_dir() and any(path.rglob("*.toml")))
