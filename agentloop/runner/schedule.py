"""Keeps every model busy until each episode has had its turn."""

import asyncio
import errno
import time
from collections import Counter
from collections.abc import Mapping

from agentloop.errors import AgentloopError
from agentloop.runner.admission import Admission, Forecast
from agentloop.runner.budget import TAB, Ledger, Tab
from agentloop.runner.episode import EpisodeRunner
from agentloop.runner.episode_scorer import EpisodeScorer
from agentloop.runner.progress import Progress, RunOutcome, Watcher, seconds_left
from agentloop.trace.events import Arm, DrawingEvent
from agentloop.trace.manifest import EpisodeKey, Manifest
from agentloop.trace.order import Order
from agentloop.trace.results import EpisodeResult
from agentloop.trace.scores import ScoreStore

_SECONDS_BETWEEN_REPORTS = 0.25
_LONGEST_QUEUE = 200
"""Episodes that may wait for the judge with measurements in memory. Others are measured in their turn."""
_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EIO, errno.EFBIG)


def unfinished(manifest: Manifest, scores: ScoreStore, *, every_turn: bool) -> list[EpisodeKey]:
    """In the order in which they are to be taken."""
    order = Order(manifest)

    def is_finished(result: EpisodeResult) -> bool:
        turns = [turn for arm in result.arms.values() for turn in arm.revisions]
        unjudged = every_turn and scores.scorer.judge and not all(t.score and t.score.judged for t in turns)
        return not result.problems and not unjudged and set(order.arms(result.key)) <= result.arms.keys()

    finished = {result.key: is_finished(result) for result in scores.each_result()}
    return sorted(
        (key for key in manifest.episodes if order.arms(key) and not finished.get(key)), key=order.place
    )


class Schedule:
    """Each model has its own queue and lanes, so a slow one holds up no other, even as their judge."""

    def __init__(
        self,
        runner: EpisodeRunner,
        ledger: Ledger,
        watcher: Watcher | None,
        forecasts: Mapping[str, Forecast] | None = None,
    ) -> None:
        self._runner = runner
        self._ledger = ledger
        self._watcher = watcher
        self._pending = unfinished(runner.run.manifest, runner.scores, every_turn=runner.every_turn)
        self._admission = Admission(ledger, self._pending, forecasts or {})
        self._drawn = 0
        self._finished = 0
        self._incomplete = 0
        self._problems: Counter[str] = Counter()
        self._started = time.monotonic()

    async def carry_out(self, lanes: Mapping[str, int], scoring_lanes: int) -> RunOutcome:
        """How many episodes each model may be drawing at once, and how many may be being scored."""
        scoring = asyncio.Semaphore(scoring_lanes)
        reporter = asyncio.create_task(self._keep_reporting())
        try:
            async with asyncio.TaskGroup() as group:
                for model, width in lanes.items():
                    for _ in range(min(width, len(self._pending))):
                        group.create_task(self._lane(model, group, scoring))
        except ExceptionGroup as failures:
            raise self._explained(failures) from None
        finally:
            reporter.cancel()
        self._report()
        if left := self._admission.not_started:
            room = f"${max(0.0, self._ledger.left):.2f} left under the cap of ${self._ledger.cap:g}"
            self._problems[f"budget: not started, because the {room} could not finish it"] = left
            self._incomplete += left
        problems = dict(self._problems.most_common())
        return RunOutcome(
            self._runner.run.given, self._runner.scores.id, self._incomplete, problems, self._ledger.usage
        )

    async def _lane(self, model: str, group: asyncio.TaskGroup, scoring: asyncio.Semaphore) -> None:
        while admitted := await self._admission.next(model):
            key, tab = admitted
            TAB.set(tab)  # every task that this one starts now has it too
            scorer = self._runner.scorer(key)
            early = await self._draw(scorer, group)
            group.create_task(self._score(scorer, early, tab, scoring))

    async def _draw(self, scorer: EpisodeScorer, group: asyncio.TaskGroup) -> list[asyncio.Task[None]]:
        """Returns the tasks that are scoring its turns, so that the lane need not wait for them."""
        early: list[asyncio.Task[None]] = []
        if not self._runner.drawers:
            return early
        log = self._runner.run.episode(scorer.key)

        def score_early(drawing: DrawingEvent) -> None:
            if self._drawn - self._finished < _LONGEST_QUEUE:
                early.append(group.create_task(scorer.score_early(log, drawing)))

        async def drop_cards(arm: Arm) -> None:
            await asyncio.gather(*early)  # or one might still be written
            for scores in self._runner.run.scorers():
                scores.drop_cards(scorer.key, arm)
            self._runner.workflows.warn(
                f"{arm} did not repeat what it had logged for {scorer.key.folder}, so it starts again "
                "from the first shot. Keep the time out of prompts, and seed random numbers with ctx.seed."
            )

        log.on_drawing, log.before_restart = score_early, drop_cards
        for event in log.events:  # an interruption may have left some unmeasured
            if isinstance(event, DrawingEvent):
                score_early(event)
        await self._runner.draw(scorer.key, log)
        self._drawn += 1
        return early

    async def _score(
        self, scorer: EpisodeScorer, early: list[asyncio.Task[None]], tab: Tab, scoring: asyncio.Semaphore
    ) -> None:
        key = scorer.key
        await asyncio.gather(*early)
        async with scoring:
            result = await self._runner.score(key, scorer)
        self._admission.finished(key, tab, whole=not result.problems, ran_dry=result.ran_dry)
        self._runner.scores.append_result(result)
        self._finished += 1
        self._incomplete += bool(result.problems)
        self._problems.update(result.problems)

    async def _keep_reporting(self) -> None:
        while self._watcher:
            self._report()
            await asyncio.sleep(_SECONDS_BETWEEN_REPORTS)

    def _report(self) -> None:
        if self._watcher:
            total = len(self._pending)
            left = seconds_left(self._started, self._finished, total)
            folder, usage = self._runner.run.given, self._ledger.usage
            self._watcher(Progress(folder, total, self._finished, self._incomplete, usage, left))

    def _explained(self, error: BaseException) -> BaseException:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if not isinstance(error, OSError) or error.errno not in _OF_THE_DISK:
            return error
        folder = self._runner.run.given
        return AgentloopError(
            f"cannot write to {folder}: {error.strerror or error}. What is on disk is intact; "
            f"once there is room, `agentloop resume {folder}` carries on"
        )
