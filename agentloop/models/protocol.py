"""What every back end takes and gives."""

import base64
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self

from pydantic import Field, JsonValue

from agentloop.errors import AgentloopError
from agentloop.models.structured import Schema as Schema
from agentloop.models.structured import find_object
from agentloop.records import Record, sha256

Step = str
"""What a call is for: generate, inspect, revise, pick, judge, preflight, or a workflow's own word."""
Outcome = Literal["ok", "empty", "null", "filtered", "cut-off", "context-too-long", "bad-call"]
FailureKind = Literal[
    "rate-limit",
    "server",
    "timeout",
    "connection",
    "garbled",
    "bad-key",
    "bad-request",
    "budget",
    "code",
    "quota",
]


Role = Literal["system", "user", "assistant", "tool"]


class Tool(Record):
    """A function that a model may call."""

    name: str
    description: str = ""
    parameters: Schema = {"type": "object", "properties": {}}


class ToolCall(Record):
    id: str
    name: str
    arguments: dict[str, JsonValue] = {}
    unreadable: str | None = None
    """What the model sent, if it was not a JSON object."""

    @property
    def signature(self) -> str:
        """Such as zoom(x=0, y=10)."""
        arguments = ", ".join(f"{name}={value}" for name, value in self.arguments.items())
        return f"{self.name}({self.unreadable or arguments})"

    def result(self, text: str, *pictures: bytes | None) -> "Message":
        return Message("tool", text, tuple(filter(None, pictures)), answers=self.id)


@dataclass(frozen=True)
class Message(Sequence[Any]):
    """It is also a pair of `role` and `content`, which is a form of message that LangChain takes."""

    role: Role
    text: str = ""
    pictures: tuple[bytes, ...] = ()
    """PNG files."""
    tool_calls: tuple[ToolCall, ...] = ()
    answers: str | None = None
    """In a tool's result, the id of its call."""
    opaque: dict[str, JsonValue] = field(default_factory=dict)
    """What a provider wants back with its own message, such as signed reasoning."""
    places: tuple[tuple[str, int], ...] = ()
    """Of pictures that stand within the text: their hash, and the characters before. The rest come first."""

    @classmethod
    def of(cls, role: Role, parts: Sequence[str | bytes], **rest: Any) -> Self:
        """From text and pictures in the order that they are to be sent in."""
        text, pictures, places = "", [], []
        for part in parts:
            if isinstance(part, str):
                text += part
                continue
            pictures.append(part)
            if text:
                places.append((sha256(part), len(text)))
        return cls(role, text, tuple(pictures), places=tuple(places), **rest)

    @property
    def parts(self) -> list[str | bytes]:
        """Its text and pictures in order. A picture that has been taken out leaves no gap."""
        first, start = list(self.pictures), 0
        rest: list[str | bytes] = []
        for digest, place in self.places:
            if found := [number for number, png in enumerate(first) if sha256(png) == digest]:
                rest += [self.text[start:place], first.pop(found[-1])]
                start = place
        return [part for part in (*first, *rest, self.text[start:]) if part]

    @property
    def hidden_tokens(self) -> int:
        """The most that its reasoning adds to a request. A provider may be sent only an id for it."""
        written = self.opaque.get("tokens")
        return written if isinstance(written, int) else len(json.dumps(self.opaque)) * bool(self.opaque)

    @property
    def content(self) -> str | list[dict[str, str]]:
        return list(map(content_block, self.parts)) if self.pictures else self.text

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        if self.tool_calls or self.answers:
            raise TypeError("a message with a tool's call or result is more than a role and its content")
        return (self.role, self.content)[index]


def content_block(part: str | bytes) -> dict[str, str]:
    """Text or a PNG, as LangChain holds it."""
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image", "base64": base64.b64encode(part).decode(), "mime_type": "image/png"}


class CallSettings(Record):
    """For one call, in place of the model's own."""

    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    max_tokens: int | None = Field(default=None, ge=1)
    stop: tuple[str, ...] = ()
    """The reply ends before the first of these."""

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


@dataclass(frozen=True)
class Request:
    """One user message, or a conversation. `text` and `pictures` hold the whole of either."""

    step: Step
    text: str
    pictures: tuple[bytes, ...] = ()
    """PNG files."""
    schema: Schema | None = None
    """The JSON schema that the reply must follow; None asks for plain text."""
    seed: int = 0
    """For back ends that sample in process. It is not sent to providers."""
    gist: str = ""
    """The request's essence in a sentence or two, for a model too small to follow `text`."""
    messages: tuple[Message, ...] = ()
    """Empty for a lone user message whose pictures come first. Of several, `text` is a transcript."""
    tools: tuple[Tool, ...] = ()
    tool_choice: str | None = None
    """`required`, `none`, or the name of the tool that must be called."""
    settings: CallSettings = field(default_factory=CallSettings)

    @classmethod
    def of(cls, step: Step, messages: Sequence[Message], **rest: Any) -> Self:
        if len(messages) == 1 and messages[0].role == "user":
            (only,) = messages
            return cls(step, only.text, only.pictures, messages=(only,) if only.places else (), **rest)
        transcript = "\n\n".join(
            "\n".join([f"[{each.role}]", each.text, *(call.model_dump_json() for call in each.tool_calls)])
            for each in messages
        )
        pictures = tuple(png for each in messages for png in each.pictures)
        return cls(step, transcript, pictures, messages=tuple(messages), **rest)

    @property
    def conversation(self) -> tuple[Message, ...]:
        return self.messages or (Message("user", self.text, self.pictures),)


class Usage(Record):
    """What calls consumed. An unknown count or price is None, and makes any total that holds it None."""

    calls: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cached_tokens: int = 0
    """Those of the input that the provider says that it read from its cache."""
    cost: float | None = 0.0
    """US dollars."""
    seconds: float = 0.0

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> Self:
        parts = list(usages)
        inputs = [part.input_tokens for part in parts if part.input_tokens is not None]
        outputs = [part.output_tokens for part in parts if part.output_tokens is not None]
        costs = [part.cost for part in parts if part.cost is not None]
        return cls(
            calls=sum(part.calls for part in parts),
            input_tokens=sum(inputs) if len(inputs) == len(parts) else None,
            output_tokens=sum(outputs) if len(outputs) == len(parts) else None,
            cached_tokens=sum(part.cached_tokens for part in parts),
            cost=sum(costs) if len(costs) == len(parts) else None,
            seconds=sum(part.seconds for part in parts),
        )


class Reply(Record):
    """What the model said. A refusal or an empty answer is still a reply: it is the model's doing."""

    text: str
    outcome: Outcome = "ok"
    reasoning: str | None = None
    usage: Usage = Usage(calls=1)
    served_by: str | None = None
    """The model name that the provider returned."""
    sent: dict[str, JsonValue] = {}
    """The sampling settings that really went out."""
    tool_calls: tuple[ToolCall, ...] = ()
    opaque: dict[str, JsonValue] = {}
    """The message as its provider sent it, if that is more than `text` and `tool_calls`."""
    note: str | None = None
    """What was unusual about how it came, such as the provider's reason for refusing."""

    @property
    def data(self) -> dict[str, JsonValue] | None:
        """The JSON object that it holds, whatever prose or fences surround it."""
        return find_object(self.text, ())

    @property
    def message(self) -> Message:
        """For the next request of a conversation."""
        return Message("assistant", self.text, tool_calls=self.tool_calls, opaque=self.opaque)


class CallError(AgentloopError):
    """No reply arrived. This is the machinery's fault, so it is missing data and never a score."""

    def __init__(
        self, kind: FailureKind, message: str, retry_after: float | None = None, *, billed: bool = False
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.billed = billed or kind == "timeout"
        """The model had begun, so the provider may charge for the call."""

    @property
    def transient(self) -> bool:
        return self.kind not in ("bad-key", "bad-request", "budget", "code", "quota")


class Model(Protocol):
    async def complete(self, request: Request) -> Reply:
        """Answer one request, or raise `CallError`."""
