"""Reads a run's results as they come, and hands the screens a fresh view whenever there is news."""

import gc
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult, Score, TurnResult
from agentloop.trace.run import MANIFEST_NAME, Run
from agentloop.trace.scores import ScoreStore
from agentloop_tui.data.tail import Tail, stamp

if TYPE_CHECKING:
    from agentloop.boards.scored_run import ScoredRun
    from agentloop_tui.data.activity import Activity, NewTurn
    from agentloop_tui.data.leaderboards import Findings, Leaderboards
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
    """It has changed since it was opened, or is being watched, and is not finished."""
    lines: tuple["Line", ...] = ()
    boards: "Leaderboards | None" = None
    """None until every result has been read: a board of some of them would mislead."""
    findings: "Findings" = field(default_factory=dict)
    problems: tuple[str, ...] = ()
    newest: tuple["NewTurn", ...] = ()
    """The latest turns, newest first."""
    spent: Usage | None = None
    ending: str = ""
    """How a watched job ended."""

    @property
    def arms(self) -> tuple[Arm, ...]:
        manifest = self.run.manifest
        return manifest.settings.arms if manifest.protocol.loop else ()


class RunReader:
    """`advance` does the slow work, and is meant for a thread. Views are never changed once made."""

    def __init__(self, run: Run, scores: ScoreStore | None = None, job: Path | None = None) -> None:
        self.view = RunView(run, scores)
        self._job, self._ending = job, ""
        self._activity: Activity | None = None
        self._caught_up = False
        self._manifest_stamp = stamp(run.folder / MANIFEST_NAME)
        self._tail: Tail[EpisodeResult] | None = None
        self._results: dict[EpisodeKey, EpisodeResult] = {}
        self._lines: dict[EpisodeKey, list[Line]] = {}
        self._unexplained: ScoredRun | None = None

    @property
    def busy(self) -> bool:
        """There is more to do without waiting for news."""
        return self.view.reading or self._unexplained is not None

    def advance(self) -> RunView:
        """The same view as before if nothing is new."""
        try:
            # Before the results, so that a view which says that the job has ended holds all that it wrote.
            if self._job and not self._unexplained and self._job.exists():
                self._ending = self._job.read_text(encoding="utf-8")
            self.view = self._next()
            if self._activity and not self.busy:
                self.view = self._with_activity(self._activity)
        except InputError as error:
            if self.view.reading or self.view.problems != (str(error),):
                self.view = replace(self.view, reading=False, problems=(str(error),))
        return self.view

    def _next(self) -> RunView:
        """Lines come first, then boards, then findings, so that each is shown as soon as it is known."""
        from agentloop.boards.scored_run import ScoredRun  # these load after the first screen is up
        from agentloop_tui.data.leaderboards import findings_of, leaderboards_of

        if source := self._unexplained:
            self._unexplained = None
            return replace(self.view, findings=findings_of(source))
        tail, view = self._open_tail(), self.view
        if tail is None or view.scores is None:
            raise InputError("This run has no scores; `agentloop score` makes them.")
        news = tail.read(_BATCH)
        if not news and not view.reading:
            return view if view.problems == tail.problems else replace(view, problems=tail.problems)
        self._take(news)
        if tail.behind:
            gc.freeze()  # or each full collection would walk a large run, and stall a key for its size
        source = None if tail.behind else ScoredRun(view.run, view.scores, self._results)
        boards = leaderboards_of(source) if source else view.boards
        self._unexplained = source
        return replace(
            view,
            reading=tail.behind,
            reported=len(self._results),
            lines=tuple(chain.from_iterable(self._lines.values())),
            boards=boards,
            problems=tail.problems,
        )

    def _with_activity(self, activity: "Activity") -> RunView:
        view, changed, spent = self.view, activity.read(), activity.spent()
        moving = bool(self._job or view.growing or (changed and self._caught_up))
        growing, self._caught_up = moving and not activity.finished and not self._ending, True
        if not changed and (spent, growing, self._ending) == (view.spent, view.growing, view.ending):
            return view
        for episode in (each for each in changed if each.key not in self._results):
            self._lines[episode.key] = [line.so_far(episode) for line in self._lines[episode.key]]
        lines = tuple(chain.from_iterable(self._lines.values()))
        return replace(
            view, lines=lines, newest=activity.newest, spent=spent, growing=growing, ending=self._ending
        )

    def _take(self, news: list[EpisodeResult]) -> None:
        from agentloop_tui.data.lines import Line

        for result in news:
            if planned := self._lines.get(result.key):
                slim = _slimmed(result, planned[0].key)
                self._results[slim.key] = slim
                planned[:] = [Line.of(slim, line.arm) for line in planned]
                if self._activity:
                    self._activity.take(slim)

    def _open_tail(self) -> Tail[EpisodeResult] | None:
        """Starts afresh if the plan has changed, as it does when a run is extended."""
        from agentloop_tui.data.activity import Activity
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
            view = RunView(run, scores)
            self._lines = {
                key: [Line(key, arm) for arm in (None, *view.arms)] for key in run.manifest.episodes
            }
            self._results, self._caught_up = {}, False
            self._activity = Activity(run, scores) if scores else None
            self._tail = Tail(scores.results_path, TypeAdapter(EpisodeResult)) if scores else None
            self.view = replace(view, lines=tuple(chain.from_iterable(self._lines.values())))
        return self._tail


def _slimmed(result: EpisodeResult, key: EpisodeKey) -> EpisodeResult:
    """The scores between first shot and final take much room, so only what `pace` reads of them is kept.

    It gets the manifest's own `key`, which dictionaries then match by identity.
    """
    arms = {}
    for name, arm in result.arms.items():
        turns = (
            each
            if each.turn == arm.final
            else _bare(each.turn, each.rendered, each.score and each.score.measured)
            for each in arm.revisions
        )
        arms[name] = arm.model_copy(update={"revisions": tuple(turns)})
    return result.model_copy(update={"key": key, "arms": arms})


@lru_cache(maxsize=4096)
def _bare(turn: int, rendered: bool, measured: float | None) -> TurnResult:
    score = None if measured is None else _NO_SCORE.model_copy(update={"measured": measured})
    return TurnResult(turn=turn, rendered=rendered, score=score)


_NO_SCORE = Score(
    task=None,
    measured=None,
    dimensions={},
    qualities=None,
    items={},
    judged=False,
    asked=0,
    unclear=0,
    sha256="",
)
