"""Draws and scores all that a run lacks: its plan, and then any further rounds."""

from dataclasses import replace

from agentloop.runner.progress import Progress, RunOutcome, Watcher
from agentloop.runner.resources import ConnectedModels
from agentloop.runner.rounds import next_round, plan_round, stop_at_the_gap
from agentloop.runner.workflows import Loaded
from agentloop.trace.results import is_of_the_cap
from agentloop.trace.run import Run
from agentloop.workers.local import Workers

_MOST_FAILED = 0.1
"""With a larger share of its episodes incomplete, something is wrong that another round would not mend."""


async def finish(
    run: Run, models: ConnectedModels, workers: Workers, workflows: Loaded, watcher: Watcher | None
) -> RunOutcome:
    """The caller holds the run's lock."""
    settings, counter = run.manifest.settings, watcher and _AcrossRounds(watcher)
    while True:
        with workflows.running(run):
            scores = run.scores(run.manifest.scorer)
            outcome = await models.work(
                run, scores, workers, every_turn=settings.every_turn, workflows=workflows, watcher=counter
            )
        if not settings.until_decided:
            return outcome
        if outcome.capped:
            return _at_the_cap(run, outcome)
        if outcome.incomplete > _MOST_FAILED * len(run.manifest.episodes) or not (lengths := next_round(run)):
            return outcome
        plan_round(run, lengths)
        if counter:
            counter.begin_round()


def _at_the_cap(run: Run, outcome: RunOutcome) -> RunOutcome:
    """If what the money did buy decides everything, the rest of the round is not missed."""
    if not stop_at_the_gap(run) or next_round(run):
        return outcome
    failed = {why: episodes for why, episodes in outcome.problems.items() if not is_of_the_cap(why)}
    return replace(outcome, incomplete=max(failed.values(), default=0), problems=failed)


class _AcrossRounds:
    """Counts on from one round to the next."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._earlier = self._complete = 0

    def __call__(self, now: Progress) -> None:
        self._complete = now.finished - now.incomplete
        self._watcher(replace(now, total=self._earlier + now.total, finished=self._earlier + now.finished))

    def begin_round(self) -> None:
        self._earlier += self._complete
