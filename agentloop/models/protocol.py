"""What every back end takes and gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol, Self

from pydantic import JsonValue

from agentloop.errors import AgentloopError
from agentloop.records import Record

Step = Literal["generate", "inspect", "revise", "pick", "judge", "preflight"]
Outcome = Literal["ok", "empty", "null", "filtered", "cut-off", "context-too-long"]
FailureKind = Literal[
    "rate-limit", "server", "timeout", "connection", "garbled", "bad-key", "bad-request", "budget"
]
Schema = dict[str, JsonValue]


@dataclass(frozen=True)
class Request:
    """One user message. No request carries history, so cost grows linearly with turns."""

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


class Usage(Record):
    """What calls consumed. An unknown count or price is None, and makes any total that holds it None."""

    calls: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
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


class CallError(AgentloopError):
    """No reply arrived. This is the machinery's fault, so it is missing data and never a score."""

    def __init__(self, kind: FailureKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after

    @property
    def transient(self) -> bool:
        return self.kind not in ("bad-key", "bad-request", "budget")


class Model(Protocol):
    async def complete(self, request: Request) -> Reply:
        """Answer one request, or raise `CallError`."""
