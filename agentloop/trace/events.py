"""The lines of an episode's events.jsonl."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field, JsonValue, StringConstraints

from agentloop.models.protocol import (
    CallSettings,
    FailureKind,
    Reply,
    Role,
    Schema,
    Step,
    Tool,
    ToolCall,
    Usage,
)
from agentloop.records import Record, spelt
from agentloop.render.rendering import Notice

Arm = Annotated[
    str,
    StringConstraints(
        pattern=spelt(r"^[a-z][a-z0-9_]*$", "use lower-case letters, digits and _, and start with a letter"),
        max_length=40,
    ),
]
ARMS: tuple[Arm, ...] = ("look", "blind", "resample")
"""The default workflow and its two controls."""
FIRST = "first"
"""What names call the first shot, which is in no arm. No workflow can have this name."""

Ending = Literal[
    "turn-limit",  # it made every revision that it was allowed
    "done",  # it inspected its drawing and was satisfied
    "call-limit",  # it made every call that it was allowed
    "preview-limit",  # it asked for more previews than it was allowed
    "unchanged",  # it handed back the drawing that it was asked to revise
    "context-too-long",  # the request no longer fitted the model
    "picked",  # it chose among its drawings
    "no-pick",  # resample: its choice was unusable, so chance chose
    "nothing-to-pick",  # resample: fewer than two drawings rendered
    "crashed",  # an outside agent exited with an error
    "timed-out",  # an outside agent was stopped at its time limit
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


class _CallEvent(_Event):
    step: Step
    call: str | None = None
    """Joins a request to its outcome. It is None in format 1, where a turn had one call for each step."""
    model: str | None = None
    """The title of whoever was asked, if it was not the drawer."""


class LoggedMessage(Record):
    """A `Message`, with the paths of its pictures."""

    role: Role
    text: str
    pictures: tuple[str, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    answers: str | None = None
    opaque: dict[str, JsonValue] = {}
    places: tuple[tuple[str, int], ...] = ()


class RequestEvent(_CallEvent):
    """`text` and `pictures` are those of the last message."""

    type: Literal["request"] = "request"
    text: str
    pictures: tuple[str, ...] = ()
    gist: str = ""
    """The short form that the embedded model is given in place of `text`."""
    messages: tuple[LoggedMessage, ...] = ()
    """The whole conversation, unless it is one user message. On disk, only what the log does not yet hold."""
    message_hashes: tuple[str, ...] = ()
    """On disk, the whole conversation. `trace.messages` reads it back into `messages`."""
    tools: tuple[Tool, ...] = ()
    tool_choice: str | None = None
    reply_schema: Schema | None = None
    settings: CallSettings | None = None
    """Those that the workflow gave for this call."""
    files: tuple[StoredFile, ...] = ()
    """The pictures that are no drawing's own."""

    @property
    def conversation(self) -> tuple[LoggedMessage, ...]:
        return self.messages or (LoggedMessage(role="user", text=self.text, pictures=self.pictures),)


class ReplyEvent(_CallEvent):
    type: Literal["reply"] = "reply"
    reply: Reply
    imported_from: str | None = None
    """The file that held it, if no call was made."""


class FailureEvent(_CallEvent):
    """A call got no reply, even after retries, or a workflow raised. The arm is missing until a resume."""

    type: Literal["failure"] = "failure"
    kind: FailureKind
    message: str
    traceback: str | None = None


class RenderEvent(_Event):
    """What a drawing and a preview have in common."""

    svg: StoredFile | None = None
    code: StoredFile | None = None
    """In place of `svg`, an answer in another language."""
    compiled: StoredFile | None = None
    """What that became: an .svg, .html or .png file. For a page it is the same file."""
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
    call: str | None = None
    """Tells a resumed workflow that it has drawn this before."""
    composed: bool = False
    """The workflow made this source, by edits or from a tool call, so it is in no reply's text."""
    made_by: str | None = None
    """The `call` of the reply that it came from."""

    @property
    def source(self) -> StoredFile | None:
        """What the model wrote, in any language."""
        return self.svg or self.code

    @property
    def files(self) -> list[StoredFile]:
        return [*dict.fromkeys(filter(None, (self.source, self.compiled, self.png, self.frames)))]


class DrawingEvent(RenderEvent):
    type: Literal["drawing"] = "drawing"
    imported_from: str | None = None
    """The file that it was read from, if it was made elsewhere."""
    from_preview: int | None = None
    """The number of the preview that was kept as this turn."""
    from_turn: int | None = None
    """The earlier turn that this one goes back to."""


class PreviewEvent(RenderEvent):
    """A candidate for `turn`. It is rendered, but is no turn, and is never scored."""

    type: Literal["preview"] = "preview"
    number: int
    """From 1, through the whole arm."""


class RestartEvent(_Event):
    """On a resume the arm did not repeat what it had logged, so its events before this one do not count."""

    type: Literal["restart"] = "restart"


class CritiqueEvent(_Event):
    type: Literal["critique"] = "critique"
    text: str
    done: bool
    model: str | None = None
    """Its author's title, if that is not the drawer."""


class EndingEvent(_Event):
    """`turn` is the arm's final drawing: the last that rendered, or the one that was picked."""

    type: Literal["ending"] = "ending"
    reason: Ending
    usage: Usage | None = None
    """An outside agent's, for the whole arm. Its tokens and cost are its own word, or None."""
    refused: bool = False
    """The workflow asked for a turn, a call or a preview that it did not have."""


Event = Annotated[
    RequestEvent
    | ReplyEvent
    | FailureEvent
    | DrawingEvent
    | PreviewEvent
    | RestartEvent
    | CritiqueEvent
    | EndingEvent,
    Field(discriminator="type"),
]


def usage_of(events: Iterable[Event]) -> Usage:
    return Usage.total(event.reply.usage for event in events if isinstance(event, ReplyEvent))
