"""A log holds each message once. A request that sends one again names it by its hash."""

import json
from collections.abc import Iterator

from agentloop.records import fingerprint
from agentloop.trace.events import Event, LoggedMessage, ReplyEvent, RequestEvent

LOST = LoggedMessage(role="system", text="(The line of the log that held this message is damaged or gone.)")


class Messages:
    """Those of one log so far. Every line passes through `whole`, in order."""

    def __init__(self) -> None:
        self._by_hash: dict[str, LoggedMessage] = {}
        self._unhashed: list[LoggedMessage] = []
        """Most logs hold no conversation, and never need the hashes."""

    def brief(self, event: Event) -> Event:
        """As the next line should store it."""
        if not (isinstance(event, RequestEvent) and event.messages):
            return event
        known, last, hashes = self._known(), _as_user(event), tuple(map(_hash, event.messages))
        distinct = dict(zip(hashes, event.messages, strict=True))
        new = tuple(message for name, message in distinct.items() if name not in known and message != last)
        return event.model_copy(update={"messages": new, "message_hashes": hashes})

    def whole(self, line: Event) -> Event:
        """As it happened."""
        self._unhashed += _messages_in(line)
        if not (isinstance(line, RequestEvent) and line.message_hashes):
            return line
        known = self._known()
        messages = tuple(known.get(name, LOST) for name in line.message_hashes)
        return line.model_copy(update={"messages": messages, "message_hashes": ()})

    def _known(self) -> dict[str, LoggedMessage]:
        self._by_hash |= {_hash(message): message for message in self._unhashed}
        self._unhashed.clear()
        return self._by_hash


def _messages_in(line: Event) -> Iterator[LoggedMessage]:
    if isinstance(line, RequestEvent):
        yield from (*line.messages, _as_user(line))
    elif isinstance(line, ReplyEvent):
        said = line.reply
        yield LoggedMessage(role="assistant", text=said.text, tool_calls=said.tool_calls, opaque=said.opaque)


def _as_user(request: RequestEvent) -> LoggedMessage:
    return LoggedMessage(role="user", text=request.text, pictures=request.pictures)


def _hash(message: LoggedMessage) -> str:
    """Of the values as a file gives them back. A field that is added later changes no hash."""
    return fingerprint(json.loads(message.model_dump_json(exclude_defaults=True)))
