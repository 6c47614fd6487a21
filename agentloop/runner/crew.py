"""The models of a run, connected under one ledger, and the work that they are put to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agentloop.models.connect import Switchboard
from agentloop.models.protocol import Model
from agentloop.models.reliable import CallPolicy
from agentloop.models.spec import ModelSpec
from agentloop.render.workers import Workers
from agentloop.runner.episode import EpisodeRunner
from agentloop.runner.ledger import Ledger
from agentloop.runner.preflight import Candidate, Exchange, preflight
from agentloop.runner.progress import RunOutcome, Watcher
from agentloop.runner.schedule import Schedule
from agentloop.scoring.judge import Judge
from agentloop.trace.events import Arm
from agentloop.trace.exam_store import copy_exams_into
from agentloop.trace.run import Run
from agentloop.trace.scores import ScoreStore


@dataclass(frozen=True)
class Hooks:
    """Ways for a Python caller to take part in a run."""

    watcher: Watcher | None = None
    """Called a few times a second."""
    backends: Mapping[str, Model] = field(default_factory=dict)
    """Models to use in place of the built-in back ends, by spec name."""
    workers: Workers | None = None
    """Where to render and measure, if not in processes on this machine."""


class Crew:
    def __init__(
        self,
        drawers: Sequence[ModelSpec],
        judge: ModelSpec | None,
        policy: CallPolicy,
        ledger: Ledger,
        hooks: Hooks,
    ) -> None:
        self._switchboard = Switchboard(policy, hooks.backends)
        self._ledger = ledger
        self._hooks = hooks
        self._drawers = [(spec, ledger.connect(self._switchboard, spec)) for spec in drawers]
        self._judge = (judge, ledger.connect(self._switchboard, judge)) if judge else None

    async def preflight(self, arms: Sequence[Arm]) -> list[Exchange]:
        sighted = set(arms) != {"blind"}
        candidates = [Candidate(spec, model, sighted) for spec, model in self._drawers]
        return await preflight([*candidates, *([Candidate(*self._judge, True)] if self._judge else [])])

    async def work(self, run: Run, scores: ScoreStore, workers: Workers, *, every_turn: bool) -> RunOutcome:
        """Finishes whatever is unfinished. The caller holds the run's lock."""
        judge = None
        if self._judge and scores.scorer.judge_fingerprint:
            judge = Judge(self._judge[1], scores.scorer.judge_fingerprint, scores.calls)
            copy_exams_into(run, scores.scorer)
        drawers = {spec.title: model for spec, model in self._drawers}
        runner = EpisodeRunner(run, scores, workers, drawers, judge, every_turn)
        judging = self._width(self._judge[0] if self._judge else None)
        lanes = {spec.title: judging for spec in run.manifest.settings.models}
        lanes |= {spec.title: self._width(spec) for spec, _ in self._drawers}
        return await Schedule(runner, self._ledger, self._hooks.watcher).carry_out(lanes, judging)

    def _width(self, spec: ModelSpec | None) -> int:
        """Twice the calls allowed, so that episodes that are waiting for a worker leave no slot idle."""
        if spec is None:
            return 2 * self._switchboard.policy.concurrency
        return 1 if spec.origin == "embedded" else 2 * self._switchboard.concurrency(spec)
