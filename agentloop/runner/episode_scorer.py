"""Scores the drawings of one episode: by measurement as each lands, and by the judge at the end."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from agentloop.languages.language import Compiled
from agentloop.render.rendering import RenderOptions
from agentloop.scoring.judge.client import Judge
from agentloop.scoring.measurements import Measurements
from agentloop.scoring.scorer import measure_source, score_drawing
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import DrawingEvent
from agentloop.trace.files import read_record
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.scorecard import Scorecard
from agentloop.trace.scores import ScoreStore
from agentloop.workers.local import Workers


@dataclass(frozen=True)
class EpisodeScorer:
    """A drawing that comes back unchanged, in any arm, is measured once."""

    key: EpisodeKey
    scores: ScoreStore
    options: RenderOptions
    workers: Workers
    judge: Judge | None
    every_turn: bool
    _measuring: dict[tuple[str, Compiled | None], asyncio.Task[Measurements]] = field(default_factory=dict)

    async def score_early(self, log: EpisodeLog, drawing: DrawingEvent) -> None:
        """Without the judge. Any turn may end up final, so what a judge would be shown is prepared too."""
        place = self.key, drawing.arm, drawing.turn
        if self.scores.latest_card_path(*place) is None:
            path = self.scores.early_card_path(*place)
            await self._score(log, drawing, [path], None, for_judge=self.judge is not None)

    async def finish(self, log: EpisodeLog) -> None:
        """Gives every drawing its lasting scorecard, and leaves no early one."""
        drawings = [event for event in log.events if isinstance(event, DrawingEvent)]
        alike: defaultdict[object, list[DrawingEvent]] = defaultdict(list)
        # Judged drawings come first, because their measurements also serve an unjudged copy.
        for each in sorted(drawings, key=lambda each: self._judge_of(log, each) is None):
            alike[
                tuple(file.sha256 for file in each.files), each.pixels, each.error, self._judge_of(log, each)
            ].append(each)
        async with asyncio.TaskGroup() as group:
            for copies in alike.values():
                group.create_task(self._finish(log, copies))

    async def _finish(self, log: EpisodeLog, copies: list[DrawingEvent]) -> None:
        judge, scores = self._judge_of(log, copies[0]), self.scores
        early = [scores.early_card_path(self.key, each.arm, each.turn) for each in copies]
        lasting = [scores.card_path(self.key, each.arm, each.turn, judged=bool(judge)) for each in copies]
        for old, new in zip(early, lasting, strict=True):
            if judge is None and old.exists():
                old.replace(new)
        if wanted := [path for path in lasting if not path.exists() or read_record(Scorecard, path).unscored]:
            await self._score(log, copies[0], wanted, judge, for_judge=judge is not None)
        for path in early:
            path.unlink(missing_ok=True)

    async def _score(
        self, log: EpisodeLog, drawing: DrawingEvent, paths: list[Path], judge: Judge | None, for_judge: bool
    ) -> None:
        scenario, measuring = self.scores.scorer.rubrics[self.key.scenario], partial(self._measure, for_judge)
        scored = await score_drawing(
            log.load_drawing(drawing), scenario, self.options, self.workers, judge, measuring
        )
        for path in paths:
            self.scores.save_card(path, self.key, scored.card, scored.evidence)
        scored.evidence.clear()  # it is on disk, and the measurements that hold it may wait long for a judge

    def _measure(self, for_judge: bool, source: str, compiled: Compiled | None) -> asyncio.Task[Measurements]:
        if (answer := (source, compiled)) not in self._measuring:
            self._measuring[answer] = asyncio.create_task(self._own_measurements(*answer, for_judge))
        return self._measuring[answer]

    async def _own_measurements(
        self, source: str, compiled: Compiled | None, for_judge: bool
    ) -> Measurements:
        """A copy, since its evidence is emptied once saved, and the workers may keep what they return."""
        scenario = self.scores.scorer.rubrics[self.key.scenario]
        found = await measure_source(self.workers, source, scenario, self.options, for_judge, compiled)
        return replace(found, evidence=dict(found.evidence))

    def _judge_of(self, log: EpisodeLog, drawing: DrawingEvent) -> Judge | None:
        ending = log.ending(drawing.arm) if drawing.arm else None
        is_final = ending is not None and ending.turn == drawing.turn
        return self.judge if self.every_turn or drawing.turn == 0 or is_final else None
