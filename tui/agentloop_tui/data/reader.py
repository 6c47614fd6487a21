"""Reads a run's results as they come, and hands the screens a fresh view whenever there is news."""

import gc
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from agentloop.errors import InputError
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import MANIFEST_NAME, Run
from agentloop.trace.scores import ScoreStore
from agentloop_tui.data.tail import Tail, stamp

if TYPE_CHECKING:
    from agentloop_tui.data.leaderboards import Leaderboards
    from agentloop_tui.data.lines import Line

_BATCH = 500


@dataclass(frozen=True)
class RunView:
    """A run at one moment, as one scorer saw it."""

    run: Run
    scores: ScoreStore | None = None
    reading: bool = True
    """There are results on disk that are not in this view yet."""
    reported: int = 0
    growing: bool = False
    """Results have arrived since the run was opened, and more are planned."""
    lines: tuple["Line", ...] = ()
    boards: "Leaderboards | None" = None
    """None until every result has been read: a board of some of them would mislead."""
    problems: tuple[str, ...] = ()

    @property
    def arms(self) -> tuple[Arm, ...]:
        manifest = self.run.manifest
        return manifest.settings.arms if manifest.protocol.loop else ()


class RunReader:
    """`advance` does the slow work, and is meant for a thread. Views are never changed once made."""

    def __init__(self, run: Run, scores: ScoreStore | None = None) -> None:
        self.view = RunView(run, scores)
        self._manifest_stamp = stamp(run.folder / MANIFEST_NAME)
        self._tail: Tail[EpisodeResult] | None = None
        self._results: dict[EpisodeKey, EpisodeResult] = {}
        self._lines: dict[tuple[EpisodeKey, Arm | None], Line] = {}

    def advance(self) -> RunView:
        """The same view as before if nothing is new."""
        try:
            self.view = self._next()
        except InputError as error:
            if self.view.problems != (str(error),):
                self.view = replace(self.view, reading=False, problems=(str(error),))
        return self.view

    def _next(self) -> RunView:
        from agentloop_tui.data.leaderboards import leaderboards_of
        from agentloop_tui.data.lines import Line  # these two load after the first screen is up

        if (tail := self._open_tail()) is None:
            if not self.view.lines:
                self.view = replace(self.view, lines=tuple(self._lines.values()))
            raise InputError("This run has no scores; `agentloop score` makes them.")
        view, news = self.view, tail.read(_BATCH)
        if not news and not view.reading:
            return view if view.problems == tail.problems else replace(view, problems=tail.problems)
        for result in news:
            if (result.key, None) in self._lines:
                self._lines |= {(result.key, arm): Line.of(result, arm) for arm in (None, *view.arms)}
                self._results[result.key] = _ends_only(result)
        if tail.behind:
            gc.freeze()  # or each full collection would walk a large run, and stall a key for its size
        assert view.scores is not None
        return replace(
            view,
            reading=tail.behind,
            reported=len(self._results),
            growing=view.boards is not None and len(self._results) < len(view.run.manifest.episodes),
            lines=tuple(self._lines.values()),
            boards=view.boards if tail.behind else leaderboards_of(view.run, view.scores, self._results),
            problems=tail.problems,
        )

    def _open_tail(self) -> Tail[EpisodeResult] | None:
        """Starts afresh if the plan has changed, as it does when a run is extended."""
        from agentloop_tui.data.lines import Line

        run, scores = self.view.run, self.view.scores
        if (current := stamp(run.folder / MANIFEST_NAME)) != self._manifest_stamp:
            before, run = run, Run.open(run.folder)
            same_scorer = scores and run.manifest.scorer == before.manifest.scorer
            scores, self._manifest_stamp, self._tail = scores if same_scorer else None, current, None
        if self._tail is None or self._tail.rewritten:
            scores = scores or next(reversed(run.scorers()), None)
            if scores is None and self.view.lines and self.view.run is run:
                return None
            self.view = RunView(run, scores)
            arms = (None, *self.view.arms)
            self._lines = {(key, arm): Line(key, arm) for key in run.manifest.episodes for arm in arms}
            self._results = {}
            self._tail = Tail(scores.results_path, TypeAdapter(EpisodeResult)) if scores else None
        return self._tail


def _ends_only(result: EpisodeResult) -> EpisodeResult:
    """Without the scores between first shot and final, which take much room and are on no board."""
    arms = {}
    for name, arm in result.arms.items():
        turns = (
            each if each.turn == arm.final else each.model_copy(update={"score": None})
            for each in arm.revisions
        )
        arms[name] = arm.model_copy(update={"revisions": tuple(turns)})
    return result.model_copy(update={"arms": arms})
