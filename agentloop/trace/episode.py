"""One episode's folder: its append-only log, and the drawings that the log names."""

from collections.abc import Awaitable, Callable
from copy import copy
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter

from agentloop.languages.language import Compiled, Form
from agentloop.languages.svg import SVG
from agentloop.models.protocol import Reply, Step, Usage
from agentloop.models.secrets import without_keys
from agentloop.records import sha256
from agentloop.render.rendering import Rendering
from agentloop.trace.events import (
    Arm,
    DrawingEvent,
    EndingEvent,
    Event,
    PreviewEvent,
    RenderEvent,
    ReplyEvent,
    RestartEvent,
    StoredFile,
    usage_of,
)
from agentloop.trace.files import append_line, inside, parse_lines, read_bytes, whole_lines, write_file
from agentloop.trace.messages import Messages
from agentloop.trace.settled import settled

E = TypeVar("E", bound=Event)
LOG_NAME = "events.jsonl"
_FORMS: dict[str, Form] = {".html": "html", ".png": "png"}
_KEPT_IN_THE_EVENT = ("pixels", "blank", "error", "mends", "warnings", "seconds", "frame_times")


def turn_stem(arm: Arm | None, turn: int) -> str:
    """Where a turn's files go, without their suffix."""
    return f"{arm}/turn-{turn:02d}" if turn else "turn-00"


@cache
def event_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


class EpisodeLog:
    def __init__(self, folder: Path, name: str = LOG_NAME, *, damaged: list[int] | None = None) -> None:
        self.folder = folder
        self.path = folder / name
        lines, self.torn = whole_lines(self.path)
        self._messages = Messages()
        self.logged = list(map(self._messages.whole, parse_lines(event_adapter(), lines, self.path, damaged)))
        """Every line's event, as it was appended."""
        self.events = settled(self.logged)
        """Those that count, with each call under its right turn."""
        self.on_drawing: Callable[[DrawingEvent], None] = lambda drawing: None
        self.before_restart: Callable[[Arm], Awaitable[None]] | None = None

    def append(self, event: Event) -> None:
        line = self._messages.brief(without_keys(event))
        append_line(self.path, line)
        self.logged.append(self._messages.whole(line))  # as it will be read back
        self.events.append(self.logged[-1])
        if isinstance(event, RenderEvent | RestartEvent | EndingEvent):
            self.events = settled(self.logged)

    def up_to(self, lines: int) -> Self:
        """As it was when it had this many lines."""
        then = copy(self)
        then.logged = self.logged[:lines]
        then.events = settled(then.logged)
        return then

    async def restart(self, arm: Arm) -> None:
        """From here on, nothing that the arm has done counts."""
        if self.before_restart:
            await self.before_restart(arm)
        self.append(RestartEvent(arm=arm, turn=0))
        self.set_aside(arm)

    def set_aside(self, arm: Arm) -> None:
        """Keeps the files of an interrupted attempt where nothing scores them."""
        names = (self.folder / f"{arm}-interrupted-{number}" for number in count(1))
        if (self.folder / arm).exists():
            (self.folder / arm).rename(next(name for name in names if not name.exists()))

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
        """Of every call that was paid for."""
        return usage_of(self.logged)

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
        **about: Any,
    ) -> DrawingEvent:
        """`about` is more fields of its event."""
        stored = self._stored(turn_stem(arm, turn), rendering)
        about |= {"call": call, "composed": composed, "imported_from": imported_from}
        event = DrawingEvent(arm=arm if turn else None, turn=turn, **stored, **about)
        self.append(event)
        self.on_drawing(event)
        return event

    def save_preview(
        self, arm: Arm, turn: int, number: int, rendering: Rendering, **about: Any
    ) -> PreviewEvent:
        stored = self._stored(f"{arm}/preview-{number:02d}", rendering)
        event = PreviewEvent(arm=arm, turn=turn, number=number, **stored, **about)
        self.append(event)
        return event

    def _stored(self, stem: str, rendering: Rendering) -> dict[str, Any]:
        """The files are in place before the event that names them."""
        source = None if rendering.source is None else without_keys(rendering.source).encode(errors="replace")
        written, compiled = self._save(stem + rendering.suffix, source), None
        if made := rendering.compiled:
            is_the_source = (made.data, f".{made.form}") == (source, rendering.suffix)
            compiled = written if is_the_source else self._save(f"{stem}.compiled.{made.form}", made.data)
        return {
            "svg" if rendering.suffix == SVG.suffix else "code": written,
            "compiled": compiled,
            "png": self._save(f"{stem}.png", rendering.png),
            "frames": self._save(f"{stem}.webp", rendering.frames),
            **{name: getattr(rendering, name) for name in _KEPT_IN_THE_EVENT},
        }

    def load_drawing(self, event: RenderEvent) -> Rendering:
        source = self.file(event.source) if event.source else None
        return Rendering(
            source=read_bytes(source).decode(errors="replace") if source else None,
            suffix="".join(source.suffixes) if source else SVG.suffix,
            compiled=self._compiled(event.compiled) if event.compiled else None,
            png=read_bytes(self.file(event.png)) if event.png else None,
            frames=read_bytes(self.file(event.frames)) if event.frames else None,
            **{name: getattr(event, name) for name in _KEPT_IN_THE_EVENT},
        )

    def _compiled(self, stored: StoredFile) -> Compiled:
        path = self.file(stored)
        return Compiled(_FORMS.get(path.suffix, "svg"), read_bytes(path))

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
