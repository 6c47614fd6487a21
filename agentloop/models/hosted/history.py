"""A model gets its own messages back as it sent them: whole, in order, with reasoning and signatures.

litellm rebuilds a message from a few fields. So a reply keeps its turn in `opaque`, which the log stores, and
that takes the place of litellm's version on the way out.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from agentloop.models.hosted.dialects import Dialect, Json
from agentloop.models.hosted.tap import Tap
from agentloop.models.protocol import Message
from agentloop.models.secrets import without_keys
from agentloop.models.wire import REASONING_FIELDS, wire_message
from agentloop.records import fingerprint


@dataclass(frozen=True)
class History:
    author: str
    """Tells this model from any other, which could not read its signatures."""

    def to_keep(self, said: Message, parsed: Json, tap: Tap, tokens: int | None) -> dict[str, Any]:
        """`parsed` is litellm's message. Nothing is kept of one that can be rebuilt exactly."""
        if not (said.text.strip() or said.tool_calls):
            return {}
        kept = _turn_of(said, tap)
        if kept is None or said.tool_calls:  # for when the turn cannot be used
            kept = {name: parsed[name] for name in REASONING_FIELDS if parsed.get(name)} | (kept or {})
        if not kept:
            return {}
        text = json.dumps(kept | {"author": self.author, "tokens": tokens}, ensure_ascii=False)
        return dict(without_keys(json.loads(text.encode(errors="replace"))))

    def to_send(self, messages: Sequence[Message]) -> list[Message]:
        """With only what this model may be given. A workflow's change to a message holds."""
        listed, foreign = [], False
        for message in messages:
            kept = message.opaque
            if message.role != "tool":  # a result goes the way of its call
                foreign = kept.get("author", self.author) != self.author
            names = ("dialect", "turn") if kept.get("of") == _digest(message) else REASONING_FIELDS
            own = replace(message, opaque={name: kept[name] for name in names if name in kept})
            listed.append(without_reasoning(message) if foreign else own)
        return listed


def without_reasoning(message: Message) -> Message:
    """litellm also keeps Gemini's signature in the id of its call."""

    def bare(call_id: str) -> str:
        return call_id.partition("__thought__")[0]

    calls = tuple(call.model_copy(update={"id": bare(call.id)}) for call in message.tool_calls)
    return replace(message, opaque={}, tool_calls=calls, answers=message.answers and bare(message.answers))


def restore_turns(messages: Sequence[Message], dialect: Dialect, request: Json) -> bool:
    """Changes the body that litellm made of these messages, and says whether it did."""
    ours = [
        list(run) for is_models, run in groupby(messages, lambda each: each.role == "assistant") if is_models
    ]
    if not any("turn" in message.opaque for run in ours for message in run):
        return False
    runs = [list(run) for _, run in groupby(request[dialect.history], dialect.is_models)] + [[]]
    places = [place for place, run in enumerate(runs) if run and dialect.is_models(run[0])]
    if len(places) != len(ours):
        return False
    for place, (message, *adjoining) in zip(places, ours, strict=True):
        kept: Json = message.opaque
        alone = kept.get("dialect") == dialect.name and not adjoining
        if alone and len(dialect.calls(runs[place])) == len(message.tool_calls):
            runs[place] = dialect.fitted(kept["turn"], runs[place], runs[place + 1])
    request[dialect.history] = [entry for run in runs for entry in run]
    return True


def _turn_of(said: Message, tap: Tap) -> Json | None:
    """None if there is no turn that could stand for the message."""
    if not (dialect := tap.dialect):
        return None
    try:
        turn = dialect.turn(tap.events)
        calls = dialect.calls(turn)
    except (LookupError, TypeError, AttributeError):  # a shape that only litellm knows
        return None
    if len(calls) != len(said.tool_calls) or not turn:  # as when an answer came as a tool call
        return None
    rebuilt = {name: value for name, value in wire_message(said).items() if value is not None}
    if turn in (dialect.plain(said.text), [rebuilt]):
        return {}
    return {"dialect": dialect.name, "turn": turn, "of": _digest(said)}


def _digest(message: Message) -> str:
    return fingerprint(message.text, message.tool_calls)
