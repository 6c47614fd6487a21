"""Every critique of a run, for searching. Nothing is read until someone searches."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from agentloop.plaintext import one_line
from agentloop.reading.text import prose_of
from agentloop.trace.episode import LOG_NAME, event_adapter
from agentloop.trace.events import Arm, CritiqueEvent, ReplyEvent
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.run import Run
from agentloop_tui.data.tail import stamp

_LEAD = 12
"""Characters of an excerpt before the word that was found."""


class Critique(NamedTuple):
    arm: Arm | None
    turn: int
    text: str

    def excerpt(self, words: list[str]) -> str:
        folded = self.text.casefold()
        found = min((folded.index(word) for word in words if word in folded), default=0)
        start = self.text.rfind(" ", 0, max(0, found - _LEAD)) + 1
        return ("…" if start else "") + self.text[start : start + 200]


class Critiques:
    """In a workflow that is code, whatever the model says beside its SVG counts as one."""

    def __init__(self) -> None:
        self._read: dict[EpisodeKey, tuple[tuple[int, int], list[Critique]]] = {}

    def read(self, run: Run, keys: Iterable[EpisodeKey]) -> None:
        """Slow, and meant for a thread. A log that has not changed is not read again."""
        coded = {arm.name for arm in run.manifest.settings.arm_specs if arm.kind == "code"}
        for key in keys:
            path = run.episode_folder(key) / LOG_NAME
            if (now := stamp(path)) != self._read.get(key, (None,))[0]:
                with suppress(OSError):
                    self._read[key] = now, _critiques(path.read_bytes(), coded)

    def of(self, key: EpisodeKey, arm: Arm | None) -> list[Critique]:
        """With no arm, every arm's critique of the first shot."""
        _, every = self._read.get(key, (None, []))
        return [each for each in every if (each.arm == arm if arm else each.turn == 0)]

    def best(self, key: EpisodeKey, arm: Arm | None, words: list[str]) -> Critique | None:
        """The first that holds the most of the words, if any holds one."""
        held = {each: sum(word in each.text.casefold() for word in words) for each in self.of(key, arm)}
        return max((each for each in held if held[each]), key=held.__getitem__, default=None)


def _critiques(log: bytes, coded: set[Arm]) -> list[Critique]:
    marks, found = (b'"critique"', b'"reply"') if coded else (b'"critique"',), []
    for line in log.split(b"\n"):
        with suppress(ValidationError):
            match event_adapter().validate_json(line) if any(mark in line for mark in marks) else None:
                case CritiqueEvent() as said:
                    found.append(Critique(said.arm, said.turn, one_line(said.text)))
                case ReplyEvent() as call if call.arm in coded:
                    found.append(Critique(call.arm, call.turn, one_line(prose_of(call.reply.text))))
    return found
