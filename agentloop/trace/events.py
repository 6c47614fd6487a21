"""The lines of an episode's events.jsonl."""

from datetime import UTC, datetime
from typing import Annotated, Literal, get_args

from pydantic import Field

from agentloop.models.protocol import FailureKind, Reply, Step
from agentloop.records import Record
from agentloop.render.rendering import Notice

Arm = Literal["look", "blind", "resample"]
ARMS: tuple[Arm, ...] = get_args(Arm)
Ending = Literal[
    "turn-limit",  # it made every revision that it was allowed
    "done",  # it inspected its drawing and was satisfied
    "unchanged",  # it handed back the drawing that it was asked to revise
    "context-too-long",  # the request no longer fitted the model
    "picked",  # resample: it chose a drawing
    "no-pick",  # resample: its choice was unusable, so chance chose
    "nothing-to-pick",  # resample: fewer than two drawings rendered
    "imported",  # another agent made the drawings
]


def now() -> datetime:
    return datetime.now(UTC)


class StoredFile(Record):
    path: str
    """Relative to the folder of the file that holds this reference."""
    sha256: str


class _Event(Record):
    type: str
    at: datetime = Field(default_factory=now)
    arm: Arm | None
    """None for the first shot, which all arms share."""
    turn: int
    """The drawing that the event makes or is about. The first shot is turn 0."""


class RequestEvent(_Event):
    type: Literal["request"] = "request"
    step: Step
    text: str
    pictures: tuple[str, ...] = ()
    gist: str = ""
    """The short form that the embedded model is given in place of `text`."""


class ReplyEvent(_Event):
    type: Literal["reply"] = "reply"
    step: Step
    reply: Reply
    imported_from: str | None = None
    """The file that held it, if no call was made."""


class FailureEvent(_Event):
    """A call got no reply, even after retries. The arm is missing until the run is resumed."""

    type: Literal["failure"] = "failure"
    step: Step
    kind: FailureKind
    message: str


class DrawingEvent(_Event):
    type: Literal["drawing"] = "drawing"
    svg: StoredFile | None = None
    png: StoredFile | None = None
    pixels: str | None = None
    blank: bool = False
    error: Notice | None = None
    mends: tuple[Notice, ...] = ()
    warnings: tuple[Notice, ...] = ()
    seconds: float = 0.0
    frames: StoredFile | None = None
    """Of an animated scenario: a WebP for `render.film.read_frames`. `png` is then its filmstrip."""
    frame_times: tuple[float, ...] = ()

    @property
    def files(self) -> list[StoredFile]:
        return [file for file in (self.svg, self.png, self.frames) if file]


class CritiqueEvent(_Event):
    type: Literal["critique"] = "critique"
    text: str
    done: bool


class EndingEvent(_Event):
    """`turn` is the arm's final drawing: the last that rendered, or the one that was picked."""

    type: Literal["ending"] = "ending"
    reason: Ending


Event = Annotated[
    RequestEvent | ReplyEvent | FailureEvent | DrawingEvent | CritiqueEvent | EndingEvent,
    Field(discriminator="type"),
]
