"""An arm's previews as candidates of their turns."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentloop.reading.parts import name_of
from agentloop.trace.events import DrawingEvent, Event, PreviewEvent


@dataclass(frozen=True)
class Candidate:
    preview: PreviewEvent
    kept_as: int | None
    """The turn that it became. That may be later than the one that it was made for."""

    @property
    def name(self) -> str:
        return name_of(self.preview)

    @property
    def stem(self) -> str:
        """The path of its pictures, without their suffix. It is empty if it has none."""
        return self.preview.png.path.removesuffix(".png") if self.preview.png else ""

    @property
    def fate(self) -> str | None:
        if self.kept_as is None:
            return None
        return "kept" if self.kept_as == self.preview.turn else f"kept as turn {self.kept_as}"


def candidates_of(events: Sequence[Event]) -> dict[int, list[Candidate]]:
    """By turn, from one arm's events. The last of those turns may never have been drawn."""
    kept = {each.from_preview: each.turn for each in reversed(events) if isinstance(each, DrawingEvent)}
    found: dict[int, list[Candidate]] = {}
    for each in events:
        if isinstance(each, PreviewEvent):
            found.setdefault(each.turn, []).append(Candidate(each, kept.get(each.number)))
    return found


def origin_of(drawing: DrawingEvent) -> str | None:
    """How a turn that is a copy came about."""
    if drawing.from_preview is not None:
        return f"kept preview {drawing.from_preview}"
    if drawing.from_turn is None:
        return None
    return "rolled back to " + (f"turn {drawing.from_turn}" if drawing.from_turn else "the first shot")
