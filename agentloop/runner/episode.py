"""Takes one episode as far as it will go: every arm, then every scorecard."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from agentloop.loop.recorder import Recorder
from agentloop.models.protocol import CallError, Model
from agentloop.models.spec import ModelSpec
from agentloop.records import fingerprint
from agentloop.render.rendering import RenderOptions
from agentloop.render.requirements import options_for
from agentloop.runner.episode_scorer import EpisodeScorer
from agentloop.runner.workflows import Loaded
from agentloop.scoring.judge.client import Judge
from agentloop.trace.arms import DEFAULT_ARM, ArmSpec
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.order import Order
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import Run
from agentloop.trace.scores import ScoreStore
from agentloop.trace.summarise import summarise
from agentloop.workers.local import Workers


@dataclass(frozen=True)
class EpisodeRunner:
    run: Run
    scores: ScoreStore
    workers: Workers
    drawers: Mapping[str, Model]
    """By title. Empty when stored drawings are only being scored."""
    judge: Judge | None
    every_turn: bool
    workflows: Loaded = field(default_factory=Loaded)
    find_model: Callable[[str | ModelSpec], tuple[str, Model]] | None = None

    async def draw(self, key: EpisodeKey, log: EpisodeLog | None = None) -> None:
        """The first shot, and then the arms side by side."""
        if not self.drawers:
            return
        settings, shared = self.run.manifest.settings, self.recorder(key, log or self.run.episode(key))

        async def run(arm: ArmSpec) -> None:
            with suppress(CallError):  # it is in the log, and leaves this arm missing
                await self.workflows.run(for_arm(shared, arm))

        with suppress(CallError):
            await shared.first_shot()
            async with asyncio.TaskGroup() as group:
                for arm in self._order.arms(key):
                    group.create_task(run(settings.arm(arm)))

    def recorder(self, key: EpisodeKey, log: EpisodeLog) -> Recorder:
        """For the first shot."""
        settings, scenario = self.run.manifest.settings, self.run.scenario(key.scenario)
        return Recorder(
            task=scenario.request_text,
            task_pictures=scenario.pictures_at(settings.render.size),
            arm=DEFAULT_ARM,
            turns=settings.turns,
            model=self.drawers[key.model],
            workers=self.workers,
            options=self._options(key),
            log=log,
            seed=fingerprint(key),
            find_model=self.find_model,
        )

    def scorer(self, key: EpisodeKey) -> EpisodeScorer:
        return EpisodeScorer(key, self.scores, self._options(key), self.workers, self.judge, self.every_turn)

    async def score(self, key: EpisodeKey, scorer: EpisodeScorer | None = None) -> EpisodeResult:
        """`scorer` is the one that scored its turns as they landed, if any did."""
        log = self.run.episode(key)
        await (scorer or self.scorer(key)).finish(log)
        return summarise(key, log, self.scores, self._order.arms(key))

    @cached_property
    def _order(self) -> Order:
        return Order(self.run.manifest)

    def _options(self, key: EpisodeKey) -> RenderOptions:
        return options_for(self.scores.scorer.rubrics[key.scenario], self.run.manifest.settings.render)


def for_arm(shared: Recorder, arm: ArmSpec) -> Recorder:
    return replace(shared, arm=arm.name, described=arm, turns=arm.turns(shared.turns))
