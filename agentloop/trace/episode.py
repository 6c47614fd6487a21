"""One episode's folder: its append-only log, and the drawings that the log names."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from agentloop.models.protocol import Reply, Step, Usage
from agentloop.models.secrets import without_keys
from agentloop.records import sha256
from agentloop.render.rendering import Rendering
from agentloop.trace.events import Arm, DrawingEvent, EndingEvent, Event, ReplyEvent, StoredFile
from agentloop.trace.files import append_line, inside, parse_lines, read_bytes, whole_lines, write_file

E = TypeVar("E", bound=Event)
LOG_NAME = "events.jsonl"
_KEPT_IN_THE_EVENT = ("pixels", "blank", "error", "mends", "warnings", "seconds", "frame_times")


def turn_stem(arm: Arm | None, turn: int) -> str:
    """Where a turn's files go, without their suffix."""
    return f"{arm}/turn-{turn:02d}" if turn else "turn-00"


@cache
def event_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


class EpisodeLog:
    def __init__(self, folder: Path, name: str = LOG_NAME) -> None:
        self.folder = folder
        self.path = folder / name
        lines, self.torn = whole_lines(self.path)
        self.events = list(parse_lines(event_adapter(), lines, self.path))
        self.on_drawing: Callable[[DrawingEvent], None] = lambda drawing: None

    def append(self, event: Event) -> None:
        append_line(self.path, event)
        self.events.append(without_keys(event))  # as it will be read back

    def of(self, kind: type[E], arm: Arm | None) -> list[E]:
        return [event for event in self.events if isinstance(event, kind) and event.arm == arm]

    def reply(self, arm: Arm | None, turn: int, step: Step) -> Reply | None:
        found = (each.reply for each in self.of(ReplyEvent, arm) if (each.turn, each.step) == (turn, step))
        return next(found, None)

    def drawing(self, arm: Arm | None, turn: int) -> DrawingEvent | None:
        """An arm's drawing at a turn. Turn 0 of any arm is the first shot."""
        drawings = self.of(DrawingEvent, arm if turn else None)
        return next((drawing for drawing in drawings if drawing.turn == turn), None)

    def ending(self, arm: Arm) -> EndingEvent | None:
        return next(iter(self.of(EndingEvent, arm)), None)

    def usage(self) -> Usage:
        return Usage.total(event.reply.usage for event in self.events if isinstance(event, ReplyEvent))

    def file(self, stored: StoredFile) -> Path:
        return inside(self.folder, stored.path)

    def save_drawing(
        self,
        arm: Arm | None,
        turn: int,
        rendering: Rendering,
        *,
        call: str | None = None,
        composed: bool = False,
        imported_from: str | None = None,
    ) -> DrawingEvent:
        """The files are in place before the event that names them."""
        stem = turn_stem(arm, turn)
        source = None if rendering.source is None else without_keys(rendering.source).encode(errors="replace")
        event = DrawingEvent(
            arm=arm if turn else None,
            turn=turn,
            call=call,
            composed=composed,
            imported_from=imported_from,
            svg=self._save(f"{stem}.svg", source),
            png=self._save(f"{stem}.png", rendering.png),
            frames=self._save(f"{stem}.webp", rendering.frames),
            **{name: getattr(rendering, name) for name in _KEPT_IN_THE_EVENT},
        )
        self.append(event)
        self.on_drawing(event)
        return event

    def load_drawing(self, event: DrawingEvent) -> Rendering:
        return Rendering(
            source=read_bytes(self.file(event.svg)).decode(errors="replace") if event.svg else None,
            png=read_bytes(self.file(event.png)) if event.png else None,
            frames=read_bytes(self.file(event.frames)) if event.frames else None,
            **{name: getattr(event, name) for name in _KEPT_IN_THE_EVENT},
        )

    def save_shown(self, png: bytes) -> StoredFile:
        """A picture that a model is sent. It is named by its content, and so stored once."""
        stored = StoredFile(path=f"shown/{sha256(png)[:16]}.png", sha256=sha256(png))
        if not self.file(stored).exists():
            write_file(self.file(stored), png)
        return stored

    def _save(self, name: str, data: bytes | None) -> StoredFile | None:
        if data is None:
            return None
        write_file(self.folder / name, data)
        return StoredFile(path=name, sha256=sha256(data))
