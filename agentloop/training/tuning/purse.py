"""One cap and one count of progress, over all the runs and calls of a tuning."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from agentloop.models.protocol import Usage
from agentloop.models.spec import ModelSpec
from agentloop.runner.budget import spent_in, spent_on
from agentloop.runner.progress import Progress, RunOutcome
from agentloop.runner.resources import Hooks
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.run import MANIFEST_NAME, Run

TRAINING, TRIALS, TUNER, HELD_OUT = "training", "trials", "tuner", "held-out"
"""The folders of a tuning."""
_TO_SPARE = 1.5


class Purse:
    """What has been spent is read from the files, so the cap outlives a process."""

    def __init__(
        self, folder: Path, cap: float | None, specs: list[ModelSpec], hooks: Hooks, held_out: int
    ) -> None:
        """`specs` starts with the tuner. `held_out` is the number of episodes to keep money for."""
        self.folder, self.cap, self._hooks, self._held_out = folder, cap, hooks, held_out
        self._tuner, self._specs = specs[0].title, {spec.title: spec for spec in reversed(specs)}
        self.usage = Usage()
        """Of this invocation."""
        self._finished = 0
        self._spent: dict[Path, float] = {}
        self._an_episode: dict[Path, float] = {}
        for each in (folder / TRAINING, folder / TUNER, folder / HELD_OUT, *folder.glob(f"{TRIALS}/*")):
            self.recount(each)

    def recount(self, place: Path) -> None:
        if self.cap is None:  # a price may then be unknown
            return
        if place.name == TUNER:
            self._spent[place] = spent_in(EpisodeLog(place), self._specs, self._tuner)
        elif (place / MANIFEST_NAME).exists():
            run = Run.open(place)
            drawing = spent_on(run, self._specs, None)
            self._spent[place] = drawing + run.unanswered_cost()
            self._an_episode[place] = drawing / len(run.manifest.episodes)

    @property
    def spent(self) -> float:
        return math.fsum(self._spent.values())

    @property
    def for_the_search(self) -> float | None:
        """The cap, less the held-out run's first shots, untuned arm, and an arm as dear as any so far."""
        untuned = self._an_episode.get(self.folder / TRAINING, 0.0)
        kept = _TO_SPARE * self._held_out * (untuned + max(self._an_episode.values(), default=0.0))
        return None if self.cap is None else max(0.0, self.cap - kept)

    def pay_for(self, place: Path, work: Callable[[float | None, Hooks], RunOutcome]) -> RunOutcome:
        """`work` makes or finishes the run in `place`, under the cap and with the hooks that it is given."""
        cap = self.cap if place.name == HELD_OUT else self.for_the_search
        elsewhere, done = self.spent - self._spent.get(place, 0.0), 0

        def watch(now: Progress) -> None:
            nonlocal done
            done = now.finished
            self._report(now.finished, now.total, now.incomplete, now.usage)

        outcome = work(
            None if cap is None else max(0.0, cap - elsewhere), replace(self._hooks, watcher=watch)
        )
        self._finished += done
        self.add(outcome.usage, place)
        return outcome

    def add(self, usage: Usage, place: Path) -> None:
        self.usage = Usage.total([self.usage, usage])
        self.recount(place)

    def _report(self, finished: int, total: int, incomplete: int, usage: Usage) -> None:
        if self._hooks.watcher:
            whole, before = Usage.total([self.usage, usage]), self._finished
            self._hooks.watcher(
                Progress(self.folder, before + total, before + finished, incomplete, whole, None)
            )
