"""A message as prose, code and pictures, where code and pictures know which drawing they are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from agentloop.reading.text import pieces
from agentloop.records import sha256
from agentloop.trace.events import Event, LoggedMessage, PreviewEvent, RenderEvent, RequestEvent, StoredFile


@dataclass(frozen=True)
class Code:
    text: str
    """As it was written, with any fences."""
    label: str
    drawn: RenderEvent | None
    """The drawing or preview whose source it is."""


@dataclass(frozen=True)
class Attachment:
    file: StoredFile
    label: str
    is_view: bool = False
    """It is neither a drawing nor the task's, but such as a zoom or a grid."""


Part = str | Code | Attachment


def name_of(drawn: RenderEvent) -> str:
    if isinstance(drawn, PreviewEvent):
        return f"preview {drawn.number}"
    return f"turn {drawn.turn}" if drawn.turn else "the first shot"


@dataclass(frozen=True)
class Names:
    """Knows the sources and pictures of the first shot and of one arm."""

    files: Mapping[str, StoredFile]
    """By path."""
    given: set[str]
    """The hashes of the task's pictures."""
    drawn: Sequence[RenderEvent]

    @classmethod
    def of(cls, events: Sequence[Event]) -> Self:
        drawn = [each for each in events if isinstance(each, RenderEvent)]
        requests = [each for each in events if isinstance(each, RequestEvent)]
        files = [*(file for each in requests for file in each.files), *(each.png for each in drawn)]
        given = {file.sha256 for each in requests if each.arm is None for file in each.files}
        return cls({file.path: file for file in files if file}, given, drawn)

    def parts(self, message: LoggedMessage) -> list[Part]:
        """In the order sent. A picture that has no place within the text comes before it."""
        pictures = [self.files[path] for path in message.pictures if path in self.files]
        within: list[Part] = []
        start = 0
        for digest, place in message.places:
            if found := [number for number, file in enumerate(pictures) if file.sha256 == digest]:
                within += [*self._text(message.text[start:place]), self._picture(pictures.pop(found[-1]))]
                start = place
        called = (part for call in message.tool_calls for part in self._text(f"→ {call.signature}"))
        return [*map(self._picture, pictures), *within, *self._text(message.text[start:]), *called]

    def _text(self, text: str) -> Iterator[Part]:
        for piece in pieces(text):
            if piece.code is None:
                yield piece.text
                continue
            drawn = self._owner(sha256(piece.code.encode(errors="replace")))
            what = f"the source of {name_of(drawn)}" if drawn else "code"
            yield Code(piece.text, f"{what}, {len(piece.code):,} characters", drawn)

    def _owner(self, digest: str) -> RenderEvent | None:
        """Of equal drawings, the earliest turn, or else the earliest preview."""
        equal = (
            each for each in self.drawn for file in (each.source, each.png) if file and file.sha256 == digest
        )
        return min(equal, key=lambda each: isinstance(each, PreviewEvent), default=None)

    def _picture(self, file: StoredFile) -> Attachment:
        if file.sha256 in self.given:
            return Attachment(file, "the task's picture")
        drawn = self._owner(file.sha256)
        return Attachment(file, name_of(drawn)) if drawn else Attachment(file, "a view", is_view=True)
