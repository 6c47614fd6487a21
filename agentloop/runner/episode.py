"""Takes one episode as far as it will go: every arm, then every scorecard."""

import asyncio
import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from agentloop.models.protocol import CallError, Model
from agentloop.records import fingerprint
from agentloop.render.needs import options_for
from agentloop.render.rendering import RenderOptions
from agentloop.render.workers import Workers
from agentloop.scoring.judge import Judge
from agentloop.scoring.scorer import score_drawing
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import DrawingEvent
from agentloop.trace.files import read_record
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import Run
from agentloop.trace.scorecard import Scorecard
from agentloop.trace.scores import ScoreStore
from agentloop.trace.summarise import summarise


@dataclass(frozen=True)
class EpisodeRunner:
    run: Run
    scores: ScoreStore
    workers: Workers
    drawers: Mapping[str, Model]
    """By title. Empty when stored drawings are only being scored."""
    judge: Judge | None
    every_turn: bool

    async def finish(self, key: EpisodeKey) -> EpisodeResult:
        log = self.run.episode(key)
        if self.drawers:
            await self._draw(key, log)
        drawings = [event for event in log.events if isinstance(event, DrawingEvent)]
        async with asyncio.TaskGroup() as group:
            for drawing in drawings:
                group.create_task(self._score(key, log, drawing))
        return summarise(key, log, self.scores, self.run.manifest.settings.arms)

    def _options(self, key: EpisodeKey) -> RenderOptions:
        return options_for(self.scores.scorer.rubrics[key.scenario], self.run.manifest.settings.render)

    async def _draw(self, key: EpisodeKey, log: EpisodeLog) -> None:
        from agentloop.loop.arms import play  # langgraph takes a second to load, and scoring needs none of it
        from agentloop.loop.easel import Easel

        settings = self.run.manifest.settings
        easel = Easel(
            task=self.scores.scorer.rubrics[key.scenario].prompt,
            arm=settings.arms[0],
            turns=settings.turns,
            model=self.drawers[key.model],
            workers=self.workers,
            options=self._options(key),
            log=log,
            seed=fingerprint(key),
        )
        for arm in settings.arms:
            with contextlib.suppress(CallError):  # it is in the log, and leaves this arm missing
                await play(replace(easel, arm=arm))
            if log.drawing(None, 0) is None:
                return

    async def _score(self, key: EpisodeKey, log: EpisodeLog, drawing: DrawingEvent) -> None:
        ending = log.ending(drawing.arm) if drawing.arm else None
        is_final = ending is not None and ending.turn == drawing.turn
        judge = self.judge if self.every_turn or drawing.turn == 0 or is_final else None
        path = self.scores.card_path(key, drawing.arm, drawing.turn, judged=judge is not None)
        if path.exists() and not read_record(Scorecard, path).unscored:
            return
        scenario = self.scores.scorer.rubrics[key.scenario]
        scored = await score_drawing(
            log.load_drawing(drawing), scenario, self._options(key), self.workers, judge
        )
        self.scores.save_card(path, key, scored.card, scored.evidence)
