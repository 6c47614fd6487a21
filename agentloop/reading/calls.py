"""A call as a reader wants it: what was new in it, the whole request, the reply, and what that drew."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from agentloop.boards.figures import dollars
from agentloop.models.protocol import Reply, Role
from agentloop.plaintext import counted
from agentloop.reading.parts import Code, Names, Part
from agentloop.trace.calls_made import calls_made
from agentloop.trace.events import (
    DrawingEvent,
    Event,
    FailureEvent,
    LoggedMessage,
    RenderEvent,
    ReplyEvent,
    RequestEvent,
)

LEFT_OUT = "[…]"
_ROLES: dict[Role, str] = {
    "system": "System prompt",
    "user": "Sent",
    "assistant": "The model's earlier reply",
    "tool": "A tool's result",
}


class Passage(NamedTuple):
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Call:
    event: RequestEvent | ReplyEvent
    """Its request. An import has only replies."""
    outcome: ReplyEvent | FailureEvent | None
    made: RenderEvent | None
    """The drawing or preview that came of its reply."""
    previous: RequestEvent | None
    names: Names
    """Of what had been drawn when it was made."""

    @property
    def reply(self) -> Reply | None:
        return self.outcome.reply if isinstance(self.outcome, ReplyEvent) else None

    @property
    def messages(self) -> tuple[LoggedMessage, ...]:
        return self.event.conversation if isinstance(self.event, RequestEvent) else ()

    @property
    def earlier(self) -> int:
        """How many messages the request has up to the model's last reply."""
        replies = (place for place, each in enumerate(self.messages, start=1) if each.role == "assistant")
        return max(replies, default=0)

    def news(self) -> list[Passage]:
        """A conversation's latest messages. A request that starts afresh loses what the call before held."""
        latest = [self._passage(each) for each in self.messages[self.earlier :]]
        if self.earlier or self.previous is None:
            return latest
        known = "\n".join(each.text for each in self.previous.conversation)
        return [Passage(each.title, _without(each.parts, known)) for each in latest]

    def request(self) -> list[Passage]:
        """All of it, in the order sent."""
        if not isinstance(request := self.event, RequestEvent):
            return []
        settings = {
            "Tools": [tool.model_dump() for tool in request.tools],
            "Tool choice": request.tool_choice,
            "The reply's schema": request.reply_schema,
            "Settings for this call": request.settings and request.settings.given,
        }
        rest = {title: json.dumps(each, ensure_ascii=False) for title, each in settings.items() if each}
        rest |= {"Its short form, for the embedded model": request.gist} if request.gist else {}
        return [*map(self._passage, self.messages), *(Passage(title, [rest[title]]) for title in rest)]

    def answer(self) -> list[Part]:
        """The reply's text, and its calls of tools."""
        reply = self.reply or Reply(text="")
        names = replace(self.names, drawn=[self.made]) if self.made else self.names
        return names.parts(LoggedMessage(role="assistant", text=reply.text, tool_calls=reply.tool_calls))

    @property
    def facts(self) -> list[str]:
        """What it cost and how it went."""
        if not isinstance(self.outcome, ReplyEvent):
            return [
                f"no reply ({self.outcome.kind}): {self.outcome.message}" if self.outcome else "no reply yet"
            ]
        reply, usage = self.outcome.reply, self.outcome.reply.usage
        cost = "cost unknown" if usage.cost is None else dollars(usage.cost)
        if file := self.outcome.imported_from:
            return [f"imported from {file}", cost if usage.cost is None else f"{cost}, self-reported"]
        facts = [
            cost,
            None
            if usage.tokens is None
            else f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out",
            f"{usage.cached_tokens:,} cached" if usage.cached_tokens else None,
            f"{usage.seconds:.1f}s",
            None if reply.outcome == "ok" else reply.outcome,
            reply.served_by,
            reply.note,
            *(f"{name}={value}" for name, value in reply.sent.items()),
        ]
        return list(filter(None, facts))

    @property
    def size(self) -> str:
        pictures = sum(len(each.pictures) for each in self.messages)
        return f"{counted(len(self.messages), 'message')}, {counted(pictures, 'picture')}"

    def _passage(self, message: LoggedMessage) -> Passage:
        title = _ROLES[message.role] + (", with its provider's own fields" if message.opaque else "")
        return Passage(title, self.names.parts(message))


def calls_of(events: Sequence[Event]) -> Iterator[Call]:
    """From the events of the first shot and of one arm."""
    names, previous = Names.of(events), None
    for each in calls_made(events):
        then = replace(names, drawn=[drawn for drawn in names.drawn if drawn.at <= each.request.at])
        yield Call(each.request, each.outcome, _made_by(each.request, names.drawn), previous, then)
        previous = each.request
    for event in events:
        if isinstance(event, ReplyEvent) and event.imported_from:
            yield Call(event, event, _made_by(event, names.drawn), None, names)


def _made_by(call: RequestEvent | ReplyEvent, drawn: Sequence[RenderEvent]) -> RenderEvent | None:
    """First shots, imports and the older formats do not name a drawing's call, but then a turn has one.

    In format 2, code's calls have the number of the turn before.
    """
    later = [each for each in drawn if each.arm == call.arm and each.turn >= call.turn and each.at >= call.at]
    own = [each for each in later if each.turn == min(other.turn for other in later)]
    if any(each.made_by for each in own) or call.step not in ("generate", "revise"):
        return next((each for each in own if call.call and each.made_by == call.call), None)
    fresh = (each for each in own if isinstance(each, DrawingEvent))
    return next((each for each in fresh if each.from_preview is None and each.from_turn is None), None)


def _without(parts: Sequence[Part], known: str) -> list[Part]:
    """Pictures always stay. Each stretch of known lines and code leaves one mark."""
    lines = set(known.split("\n")) - {""}
    kept: list[Part] = []
    for part in parts:
        for each in part.strip("\n").split("\n") if isinstance(part, str) else [part]:
            if each in lines or (isinstance(each, Code) and each.text in known):
                each = LEFT_OUT
            if kept[-1:] != [LEFT_OUT] or each not in (LEFT_OUT, ""):
                kept.append(each)
    runs = groupby(kept, key=lambda each: isinstance(each, str))
    return [each for is_text, run in runs for each in (["\n".join(map(str, run))] if is_text else run)]
