"""From a config to the models, workers and budget that a command works with."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from agentloop.blocking import wait_for
from agentloop.models.connect import ModelFactory
from agentloop.models.protocol import Model
from agentloop.models.retry import CallPolicy
from agentloop.models.spec import ModelSpec, as_spec, find_spec
from agentloop.render.browser.find import using_browser
from agentloop.render.requirements import machine_identity
from agentloop.runner.budget import Ledger
from agentloop.runner.config import RunConfig
from agentloop.runner.episode import EpisodeRunner
from agentloop.runner.estimate import forecast, most_pictures, warnings_about
from agentloop.runner.preflight import Candidate, Exchange, preflight
from agentloop.runner.progress import RunOutcome, Watcher
from agentloop.runner.schedule import Schedule
from agentloop.runner.workflows import Loaded
from agentloop.scenario.schema import Scenario
from agentloop.scoring.judge.client import Judge
from agentloop.trace.arms import STANDARD, ArmSpec
from agentloop.trace.events import Arm
from agentloop.trace.exam_store import copy_exams_into
from agentloop.trace.manifest import Settings
from agentloop.trace.run import Run
from agentloop.trace.scores import ScoreStore
from agentloop.workers.local import Workers
from agentloop.workers.select import select_workers

T = TypeVar("T")


@dataclass(frozen=True)
class Hooks:
    """Ways for a Python caller to take part in a run."""

    watcher: Watcher | None = None
    """Called a few times a second."""
    backends: Mapping[str, Model] = field(default_factory=dict)
    """Models to use in place of the built-in back ends, by spec name."""
    workers: Workers | None = None
    """Where to render and measure, if not in processes on this machine."""
    warn: Callable[[str], None] | None = None
    """Hears each warning as it arises, such as that a model is retired."""


class ConnectedModels:
    """A command's drawers and judge, under one call policy and one cap."""

    def __init__(
        self,
        drawers: Sequence[ModelSpec],
        judge: ModelSpec | None,
        policy: CallPolicy,
        ledger: Ledger,
        hooks: Hooks,
    ) -> None:
        self._factory = ModelFactory(policy, hooks.backends)
        self.ledger = ledger
        self._hooks = hooks
        self._warn = ledger.warn = hooks.warn or ledger.warn
        self._connected: dict[str, Model] = {}
        self._drawers = [(spec, self.connect(spec)) for spec in drawers]
        self.judge = (judge, self.connect(judge)) if judge else None

    def connect(self, spec: ModelSpec) -> Model:
        if (key := repr(dict(spec))) not in self._connected:
            self._connected[key] = self.ledger.connect(self._factory, spec)
            for warning in (
                warnings_about([spec], self.ledger.cap) if spec.name not in self._hooks.backends else ()
            ):
                self._warn(warning)
        return self._connected[key]

    async def preflight(
        self, arms: Sequence[Arm | ArmSpec], turns: int = 1, scenarios: Sequence[Scenario] = ()
    ) -> list[Exchange]:
        given = max((len(scenario.pictures) for scenario in scenarios), default=0)
        specs = [STANDARD[arm] if isinstance(arm, str) else arm for arm in arms]
        specs = [arm for arm in specs if arm.kind != "command"]  # an outside agent asks none of these models

        def candidate(spec: ModelSpec, among: Sequence[ArmSpec]) -> Candidate:
            sees = bool(given) or any(arm.sees for arm in among)
            most = given + max((most_pictures(arm, turns) for arm in among), default=0)
            uses_tools = any(arm.settings.uses_tools for arm in among)
            return Candidate(spec, self.connect(spec), sees, max(1, most), uses_tools)

        candidates = [candidate(spec, specs) for spec, _ in self._drawers]
        candidates += [candidate(arm.critic, [arm]) for arm in specs if arm.critic]
        return await preflight(
            [*candidates, *([Candidate(*self.judge, True)] if self.judge else [])], self._warn
        )

    async def work(
        self,
        run: Run,
        scores: ScoreStore,
        workers: Workers,
        *,
        every_turn: bool,
        workflows: Loaded | None = None,
        watcher: Watcher | None = None,
    ) -> RunOutcome:
        """Finishes whatever is unfinished. The caller holds the run's lock."""
        settings, judge = run.manifest.settings, self.judge[0] if self.judge else None
        drawers = {spec.title: model for spec, model in self._drawers}

        def find_model(model: str | ModelSpec) -> tuple[str, Model]:
            spec = find_spec(model, settings.askable) or as_spec(model)
            return spec.title, self.connect(spec)

        runner = EpisodeRunner(
            run,
            scores,
            workers,
            drawers,
            self._judge_of(run, scores),
            every_turn,
            workflows or Loaded(),
            find_model,
        )
        lanes = {spec.title: self.lanes(spec if drawers else judge) for spec in settings.models}
        rubrics = list(scores.scorer.rubrics.values())
        forecasts = {
            spec.title: forecast(settings, rubrics, spec if drawers else None, judge)
            for spec in settings.models
            if self.ledger.cap is not None
        }
        schedule = Schedule(runner, self.ledger, watcher or self._hooks.watcher, forecasts)
        return await schedule.carry_out(lanes, self.lanes(judge))

    def _judge_of(self, run: Run, scores: ScoreStore) -> Judge | None:
        if not (self.judge and scores.scorer.judge_fingerprint):
            return None
        copy_exams_into(run, scores.scorer)
        return Judge(self.judge[1], scores.scorer.judge_fingerprint, scores.calls)

    def lanes(self, spec: ModelSpec | None) -> int:
        """Twice the calls allowed, so that episodes that are waiting for a worker leave no slot idle."""
        if spec is None:
            return 2 * self._factory.policy.concurrency
        return 1 if spec.origin == "embedded" else 2 * self._factory.concurrency(spec)


class Resources:
    """Every command starts here, so that each obeys the whole of its config."""

    def __init__(self, config: RunConfig | None = None, hooks: Hooks | None = None) -> None:
        self.config, self.hooks = config or RunConfig(), hooks or Hooks()

    def models(
        self, drawers: Sequence[ModelSpec], judge: ModelSpec | None, spent: float = 0.0
    ) -> ConnectedModels:
        """`spent` is how much of the cap is already gone."""
        ledger = Ledger(self.config.max_cost, spent)
        return ConnectedModels(drawers, judge, self.config.call_policy(), ledger, self.hooks)

    def models_of(self, settings: Settings, spent: float = 0.0) -> ConnectedModels:
        """With its critics and helpers too, so that a wrong name is found before anything is spent."""
        models = self.models(settings.models, settings.judge, spent)
        for spec in settings.askable:
            models.connect(spec)
        return models

    def run(self, work: Callable[[Workers], Awaitable[T]], *, browser: bool = False) -> T:
        """Do `work` with the workers, and wait for it. `browser` says that they will need one."""

        async def with_workers() -> T:
            identify = partial(machine_identity, browser)
            async with select_workers(self.hooks.workers, self.config.cluster, identify) as workers:
                return await work(workers)

        with using_browser(self.config.browser):
            return wait_for(with_workers())
