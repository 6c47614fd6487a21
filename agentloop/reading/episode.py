"""One episode as each arm's row of turns. It reads that episode's files and no others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.reading.calls import Call, calls_of
from agentloop.reading.candidates import Candidate, candidates_of
from agentloop.reading.notes import Note, note_of
from agentloop.scenario.schema import Scenario
from agentloop.trace.events import (
    Arm,
    CritiqueEvent,
    DrawingEvent,
    Ending,
    EndingEvent,
    Event,
    FailureEvent,
    RestartEvent,
    usage_of,
)
from agentloop.trace.files import inside, read_bytes
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.run import Run
from agentloop.trace.scorecard import Scorecard
from agentloop.trace.scores import ScoreStore

if TYPE_CHECKING:
    from agentloop.boards.scored_run import ScoredRun

E = TypeVar("E", bound=Event)
ENDINGS: dict[Ending, str] = {
    "turn-limit": "The model made every revision that it was allowed.",
    "done": "The model called its drawing done.",
    "call-limit": "The workflow made every call that it was allowed.",
    "unchanged": "The model handed back the drawing that it was asked to revise.",
    "context-too-long": "The next request no longer fitted the model.",
    "preview-limit": "The workflow asked for more previews than it was allowed.",
    "picked": "The workflow picked one of its drawings.",
    "no-pick": "The model's choice was unusable, so chance picked a drawing.",
    "nothing-to-pick": "Fewer than two draws rendered, so there was nothing to pick from.",
    "crashed": "The agent exited with an error.",
    "timed-out": "The agent was stopped at its time limit.",
    "imported": "The last imported drawing that rendered is final.",
}
_RESTARTED = "On a resume the workflow did not repeat what it had logged, so its earlier steps do not count."


@dataclass(frozen=True)
class Turn:
    """A drawing with the calls that made it and those that looked at it."""

    folder: Path
    number: int
    events: tuple[Event, ...]
    ending: EndingEvent | None = None
    """The arm's ending, if this is its final drawing."""
    card: Scorecard | None = None
    card_problem: str | None = None
    candidates: tuple[Candidate, ...] = ()
    calls: tuple[Call, ...] = ()

    def find(self, kind: type[E]) -> E | None:
        return next((event for event in reversed(self.events) if isinstance(event, kind)), None)

    @property
    def drawing(self) -> DrawingEvent | None:
        return self.find(DrawingEvent)

    @property
    def usage(self) -> Usage:
        return usage_of(self.events)

    @property
    def title(self) -> str:
        name = f"turn {self.number}" if self.number else "first shot"
        return f"{name}, final" if self.ending else name

    @property
    def troubles(self) -> dict[str, str]:
        """What interrupted the arm here, by heading."""
        found = {"Started again": _RESTARTED} if self.find(RestartEvent) else {}
        if self.events and isinstance(last := self.events[-1], FailureEvent):
            heading = "The workflow raised" if last.traceback else f"No reply to {last.step}: {last.kind}"
            found[heading] = last.traceback or last.message
        return found

    def source(self) -> str:
        """Raises `InputError` if there is none."""
        if self.drawing is None or self.drawing.source is None:
            raise InputError("This turn has no source.")
        return read_bytes(inside(self.folder, self.drawing.source.path)).decode(errors="replace")


class EpisodeReader:
    def __init__(self, run: Run, key: EpisodeKey, scores: ScoreStore | None, events: Sequence[Event]) -> None:
        self.run, self.key, self.scores = run, key, scores
        self.folder = run.episode_folder(key)
        self._events = events
        self._turns: dict[Arm | None, list[Turn]] = {}

    @classmethod
    def as_scored(cls, source: "ScoredRun", key: EpisodeKey) -> Self:
        """Only what its result covers, so that a run which is still going agrees with its boards."""
        result = source.results.get(key)
        log = source.run.episode(key).up_to(result.log_lines if result else 0)
        return cls(source.run, key, source.scores, log.events)

    @property
    def rubric(self) -> Scenario | None:
        return self.scores.scorer.rubrics.get(self.key.scenario) if self.scores else None

    def turns(self, arm: Arm | None) -> list[Turn]:
        """Never empty: an episode that has not begun has a first shot with no events."""
        if arm not in self._turns:
            events = self._events_of(arm)
            calls, candidates = list(calls_of(events)), candidates_of(events)
            self._turns[arm] = []
            for number in sorted({0, *(event.turn for event in events)}):
                turn = Turn(
                    self.folder,
                    number,
                    tuple(event for event in events if event.turn == number),
                    candidates=tuple(candidates.get(number, ())),
                    calls=tuple(call for call in calls if call.event.turn == number),
                )
                self._turns[arm].append(self._scored(arm, replace(turn, ending=turn.find(EndingEvent))))
        return self._turns[arm]

    def turn(self, arm: Arm | None, number: int) -> Turn | None:
        return next((turn for turn in self.turns(arm) if turn.number == number), None)

    def final(self, arm: Arm | None) -> Turn:
        """While the arm is unfinished, its latest drawing."""
        turns = self.turns(arm)
        drawn = [turn for turn in turns if turn.drawing] or turns
        return next((turn for turn in turns if turn.ending), drawn[-1])

    def notes(self, turn: Turn) -> list[Note]:
        arm_named = self.run.manifest.settings.arm
        critiques = (each for each in turn.events if isinstance(each, CritiqueEvent))
        return [
            note_of(each, arm_named(each.arm), self._events_of(each.arm)) for each in critiques if each.arm
        ]

    def spent_by_drawing(self, arm: Arm | None) -> dict[int, Usage]:
        """On the calls since the drawing before. So a critique counts towards the next turn."""
        events, start, spent = self._events_of(arm), 0, {}
        for place, event in enumerate(events):
            if isinstance(event, DrawingEvent):
                spent[event.turn], start = usage_of(events[start:place]), place
        return spent

    def _events_of(self, arm: Arm | None) -> list[Event]:
        return [event for event in self._events if event.arm in (None, arm)]

    def _scored(self, arm: Arm | None, turn: Turn) -> Turn:
        return replace(turn, card=self.scores.card(self.key, arm, turn.number)) if self.scores else turn
