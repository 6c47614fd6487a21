"""What results.jsonl does not say yet: the turns of the episodes that are under way."""

from collections import deque
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.reading.episode import Turn
from agentloop.trace.episode import LOG_NAME
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.order import Order
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import Run
from agentloop.trace.scores import ScoreStore
from agentloop.trace.spending import JudgeSpending, drawing_usage
from agentloop_tui.data.changes import gain
from agentloop_tui.data.episode import Episode, Playhead
from agentloop_tui.data.tail import stamp

_TURNS_KEPT, _EPISODES_KEPT, _VERDICTS_AT_ONCE = 200, 20, 1000
_NO_LOG = stamp(None)


@dataclass(frozen=True)
class NewTurn:
    at: datetime
    key: EpisodeKey
    arm: Arm | None
    """None for the first shot."""
    turn: Turn
    gain: float | None
    """Over the turn before."""

    @property
    def place(self) -> tuple[EpisodeKey, Arm | None, int]:
        return self.key, self.arm, self.turn.number


class Activity:
    """Only an episode whose log has changed since its last result is read."""

    def __init__(self, run: Run, scores: ScoreStore) -> None:
        self._run, self._scores = run, scores
        self._order = Order(run.manifest)
        self._unfinished = dict.fromkeys(filter(self._order.arms, run.manifest.episodes), _NO_LOG)
        """Each with its log's stamp at its last result."""
        self._logs: dict[EpisodeKey, Path] = {}
        self._under_way: dict[EpisodeKey, Episode] = {}
        self._just_ended: deque[EpisodeKey] = deque(maxlen=_EPISODES_KEPT)
        self._turns: dict[object, NewTurn] = {}
        self._drawing: dict[EpisodeKey, Usage] = {}
        self._judging = JudgeSpending(run)

    @property
    def finished(self) -> bool:
        return not self._unfinished

    @property
    def newest(self) -> tuple[NewTurn, ...]:
        return tuple(self._turns.values())

    def take(self, result: EpisodeResult) -> None:
        key = result.key
        self._under_way.pop(key, None)
        self._just_ended.append(key)
        self._drawing[key] = drawing_usage(result)
        if result.problems or result.arms.keys() < set(self._order.arms(key)):
            self._unfinished[key] = stamp(self._log(key))
        else:
            self._unfinished.pop(key, None)

    def read(self) -> list[Episode]:
        """The episodes that have news."""
        changed = [episode for episode in self._under_way.values() if episode.refresh()]
        for key, was in self._unfinished.items():
            if key not in self._under_way and stamp(self._log(key)) != was:
                changed.append(self._under_way.setdefault(key, Episode(self._run, key, self._scores)))
        self._drawing |= {episode.key: episode.usage for episode in changed}
        while self._just_ended:
            changed.append(Episode(self._run, self._just_ended.pop(), self._scores))
        turns = self._turns | {each.place: each for episode in changed for each in _turns_of(episode)}
        latest = sorted(turns.values(), key=lambda each: each.at, reverse=True)[:_TURNS_KEPT]
        self._turns = {each.place: each for each in latest}
        return changed

    def spent(self) -> Usage | None:
        """As the command that runs it counts: preflight, drawing and judging. None until all is read."""
        try:
            judging, preflight = self._judging.read(_VERDICTS_AT_ONCE), self._run.preflight_log().usage()
        except InputError:
            return None
        return judging and Usage.total([preflight, *self._drawing.values(), judging])

    def _log(self, key: EpisodeKey) -> Path:
        if key not in self._logs:
            self._logs[key] = self._run.episode_folder(key) / LOG_NAME
        return self._logs[key]


def _turns_of(episode: Episode) -> list[NewTurn]:
    found = []
    for arm in (None, *episode.run.manifest.settings.arms):
        playhead = Playhead(episode, arm)
        for turn in playhead.turns:
            if turn.drawing and turn.drawing.arm == arm:
                before = playhead.before(turn)
                gained = gain(before.card if before else None, turn.card)
                found.append(NewTurn(turn.drawing.at, episode.key, arm, turn, gained))
    return found
