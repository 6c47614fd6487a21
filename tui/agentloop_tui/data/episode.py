"""One episode as a row of turns. It reads that episode's files and no others."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.scenario.schema import Scenario
from agentloop.trace.candidates import Candidate, candidates_of
from agentloop.trace.episode import LOG_NAME, event_adapter
from agentloop.trace.events import Arm, DrawingEvent, EndingEvent, Event, ReplyEvent
from agentloop.trace.files import inside, read_bytes, read_record
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.messages import Messages
from agentloop.trace.run import Run
from agentloop.trace.scorecard import Scorecard
from agentloop.trace.scores import ScoreStore
from agentloop.trace.settled import settled
from agentloop_tui.data.tail import Tail, stamp

E = TypeVar("E", bound=Event)


@dataclass(frozen=True)
class Turn:
    """A drawing with the call that made it and the critique that it got."""

    folder: Path
    number: int
    events: tuple[Event, ...]
    ending: EndingEvent | None = None
    """The arm's ending, if this is its final drawing."""
    card: Scorecard | None = None
    card_problem: str | None = None
    candidates: tuple[Candidate, ...] = ()

    def find(self, kind: type[E]) -> E | None:
        return next((event for event in reversed(self.events) if isinstance(event, kind)), None)

    @property
    def drawing(self) -> DrawingEvent | None:
        return self.find(DrawingEvent)

    @property
    def usage(self) -> Usage:
        return Usage.total(event.reply.usage for event in self.events if isinstance(event, ReplyEvent))

    @property
    def title(self) -> str:
        name = f"turn {self.number}" if self.number else "first shot"
        return f"{name}, final" if self.ending else name

    def source(self) -> str:
        """Raises `InputError` if there is none."""
        if self.drawing is None or self.drawing.source is None:
            raise InputError("This turn has no source.")
        return read_bytes(inside(self.folder, self.drawing.source.path)).decode(errors="replace")


class Episode:
    def __init__(self, run: Run, key: EpisodeKey, scores: ScoreStore | None) -> None:
        self.run = run
        self.key = key
        self.scores = scores
        self.folder = run.episode_folder(key)
        self._tail = Tail(self.folder / LOG_NAME, event_adapter())
        self._events: list[Event] = []
        self._messages = Messages()
        self._turns: dict[Arm | None, list[Turn]] = {}
        self._seen: object = None
        self.refresh()

    @property
    def problems(self) -> tuple[str, ...]:
        return self._tail.problems

    @property
    def rubric(self) -> Scenario | None:
        return self.scores.scorer.rubrics.get(self.key.scenario) if self.scores else None

    @property
    def usage(self) -> Usage:
        return Usage.total(event.reply.usage for event in self._events if isinstance(event, ReplyEvent))

    def refresh(self) -> bool:
        """Takes in new events and scorecards, and says whether there were any."""
        if self._tail.rewritten:
            self._tail, self._events = Tail(self._tail.path, event_adapter()), []
        self._events += map(self._messages.whole, self._tail.read())
        drawings = (event for event in settled(self._events) if isinstance(event, DrawingEvent))
        cards = (
            [self.scores.latest_card_path(self.key, each.arm, each.turn) for each in drawings]
            if self.scores
            else []
        )
        seen = (self._tail.offset, self.problems, self.scores, cards, [stamp(path) for path in cards])
        changed, self._seen = seen != self._seen, seen
        if changed:
            self._turns = {}
        return changed

    def turns(self, arm: Arm | None) -> list[Turn]:
        """Never empty: an episode that has not begun has a first shot with no events."""
        if arm not in self._turns:
            events = [event for event in settled(self._events) if event.arm in (None, arm)]
            numbers = sorted({0, *(event.turn for event in events)})
            self._turns[arm] = [self._turn(arm, number, events) for number in numbers]
        return self._turns[arm]

    def final(self, arm: Arm | None) -> Turn:
        """While the arm is unfinished, its latest drawing."""
        turns = self.turns(arm)
        drawn = [turn for turn in turns if turn.drawing] or turns
        return next((turn for turn in turns if turn.ending), drawn[-1])

    def _turn(self, arm: Arm | None, number: int, events: list[Event]) -> Turn:
        own = tuple(event for event in events if event.turn == number)
        ending = next((event for event in own if isinstance(event, EndingEvent)), None)
        turn = Turn(self.folder, number, own, ending, candidates=tuple(candidates_of(events).get(number, ())))
        try:
            path = self.scores.latest_card_path(self.key, arm, number) if self.scores else None
            card = read_record(Scorecard, path) if path else None
        except InputError as error:
            return replace(turn, card_problem=str(error))
        return replace(turn, card=card)


@dataclass
class Playhead:
    """Where the user is in an episode. The replay, the scorecard and the comparison share one."""

    episode: Episode
    arm: Arm | None
    index: int = 0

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
