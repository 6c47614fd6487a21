"""An episode that may be under way or damaged, and where the user is in it."""

from dataclasses import dataclass, replace

from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.reading.episode import EpisodeReader, Turn
from agentloop.trace.episode import LOG_NAME, EpisodeLog
from agentloop.trace.events import Arm, DrawingEvent
from agentloop.trace.files import read_record
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.run import Run
from agentloop.trace.scorecard import Scorecard
from agentloop.trace.scores import ScoreStore
from agentloop_tui.data.tail import damage_to, stamp


class Episode(EpisodeReader):
    problems: tuple[str, ...] = ()
    usage = Usage()

    def __init__(self, run: Run, key: EpisodeKey, scores: ScoreStore | None) -> None:
        super().__init__(run, key, scores, ())
        self._stamp = stamp(None)
        self._seen: object = None
        self.refresh()

    def refresh(self) -> bool:
        """Takes in new events and scorecards, and says whether there were any."""
        if (now := stamp(self.folder / LOG_NAME)) != self._stamp:
            self._stamp = now
            self._read_log()
        drawings = (event for event in self._events if isinstance(event, DrawingEvent))
        cards = (
            [self.scores.latest_card_path(self.key, each.arm, each.turn) for each in drawings]
            if self.scores
            else []
        )
        seen = (self._stamp, self.scores, cards, [stamp(path) for path in cards])
        changed, self._seen = seen != self._seen, seen
        if changed:
            self._turns = {}
        return changed

    def _read_log(self) -> None:
        damaged: list[int] = []
        try:
            log = EpisodeLog(self.folder, damaged=damaged)
        except InputError as error:
            self.problems = (str(error),)
            return
        self._events, self.usage = log.events, log.usage()
        self.problems = damage_to(LOG_NAME, len(damaged), torn=log.torn)

    def _scored(self, arm: Arm | None, turn: Turn) -> Turn:
        try:
            path = self.scores.latest_card_path(self.key, arm, turn.number) if self.scores else None
            return replace(turn, card=read_record(Scorecard, path) if path else None)
        except InputError as error:
            return replace(turn, card_problem=str(error))


@dataclass
class Playhead:
    """Where the user is in an episode. The replay, the scorecard and the comparison share one."""

    episode: Episode
    arm: Arm | None
    index: int = 0
    whole_calls: bool = False
    """Calls are shown exactly as they were, and not just what was new in them."""

    @property
    def turns(self) -> list[Turn]:
        return self.episode.turns(self.arm)

    @property
    def turn(self) -> Turn:
        return self.turns[min(self.index, len(self.turns) - 1)]

    def before(self, turn: Turn) -> Turn | None:
        """The last earlier turn that has a picture."""
        earlier = [each for each in self.turns if each.number < turn.number]
        return next((each for each in reversed(earlier) if each.drawing and each.drawing.png), None)

    def seek(self, index: int) -> None:
        self.index = max(0, min(index, len(self.turns) - 1))

    def seek_turn(self, number: int) -> None:
        """Or the last before it."""
        self.seek(sum(turn.number <= number for turn in self.turns) - 1)

    def seek_final(self) -> None:
        self.index = self.turns.index(self.episode.final(self.arm))
