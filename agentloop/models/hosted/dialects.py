"""A model's own turn in each wire format: how to read it from a reply, and how it goes back in a history."""

import json
from abc import ABC, abstractmethod
from typing import Any

from agentloop.models.hosted.deltas import add_delta, is_object

Json = dict[str, Any]
Turn = list[Json]
"""The entries of a request's history that one reply makes."""


class Dialect(ABC):
    name: str
    history = "messages"
    """The key of a request that holds the conversation."""

    @abstractmethod
    def turn(self, events: list[Json]) -> Turn:
        """From a whole reply, or from the events of a stream."""

    @abstractmethod
    def calls(self, turn: Turn) -> list[Json]: ...

    @abstractmethod
    def plain(self, text: str) -> Turn:
        """A turn that is only this text."""

    def is_models(self, entry: Json) -> bool:
        return entry.get("role") == "assistant"

    def fitted(self, turn: Turn, rebuilt: Turn, results: Turn) -> Turn:
        """The turn as it can go back, in the place of litellm's version and before its tools' results."""
        return turn


class ChatCompletions(Dialect):
    name = "openai"

    def turn(self, events: list[Json]) -> Turn:
        message: Json = {"role": "assistant"}
        for choice in (choice for event in events for choice in (event.get("choices") or ())[:1]):
            if "delta" in choice:
                add_delta(message, choice["delta"] or {})
            else:
                message |= choice.get("message") or {}
        return [_filled(message)]

    def calls(self, turn: Turn) -> list[Json]:
        return list(turn[0].get("tool_calls", ()))

    def plain(self, text: str) -> Turn:
        return [{"role": "assistant", "content": text}]

    def fitted(self, turn: Turn, rebuilt: Turn, results: Turn) -> Turn:
        """Servers refuse a call that lacks an id, or whose arguments are no object, even their own."""
        calls = [
            ours
            | {name: value for name, value in _filled(own).items() if name not in ("index", "id")}
            | {"function": _with_readable_arguments(own.get("function") or {}, ours["function"])}
            for own, ours in zip(self.calls(turn), self.calls(rebuilt), strict=True)
        ]
        return [rebuilt[0] | turn[0] | _filled({"tool_calls": calls})]


class Responses(Dialect):
    name, history = "responses", "input"

    def turn(self, events: list[Json]) -> Turn:
        streamed = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
        return list(map(_filled, events[-1].get("response", events[-1]).get("output") or streamed))

    def calls(self, turn: Turn) -> list[Json]:
        return [item for item in turn if item.get("type") == "function_call"]

    def plain(self, text: str) -> Turn:
        return [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}]

    def is_models(self, entry: Json) -> bool:
        return super().is_models(entry) or entry.get("type") in ("reasoning", "function_call")

    def fitted(self, turn: Turn, rebuilt: Turn, results: Turn) -> Turn:
        ours = iter(self.calls(rebuilt))
        return [_with_readable_arguments(item, next(ours)) if self.calls([item]) else item for item in turn]


class Anthropic(Dialect):
    name = "anthropic"

    def turn(self, events: list[Json]) -> Turn:
        blocks: dict[int, Json] = dict(enumerate(events[0].get("content") or ()))
        for event in events:
            if piece := event.get("content_block") or ("index" in event and event.get("delta")):
                add_delta(blocks.setdefault(event["index"], {}), piece)
        for block in blocks.values():
            if is_object(arguments := block.pop("partial_json", None)):
                block["input"] = json.loads(arguments)
        # It sends blocks of blank text, and refuses them.
        content = [_filled(block) for block in blocks.values() if block.get("text", "x").strip()]
        return [{"role": "assistant", "content": content}]

    def calls(self, turn: Turn) -> list[Json]:
        return [block for block in turn[0]["content"] if block.get("type") == "tool_use"]

    def plain(self, text: str) -> Turn:
        return [{"role": "assistant", "content": [{"type": "text", "text": text}]}]


class Gemini(Dialect):
    name, history = "gemini", "contents"

    def turn(self, events: list[Json]) -> Turn:
        parts: list[Json] = []
        for candidate in (each for event in events for each in (event.get("candidates") or ())[:1]):
            for part in (candidate.get("content") or {}).get("parts") or ():
                if parts and parts[-1].keys() == part.keys() and part.keys() - {"thought"} == {"text"}:
                    parts[-1]["text"] += part["text"]
                elif part != {"text": ""}:
                    parts.append(dict(part))
        return [{"role": "model", "parts": parts}]

    def calls(self, turn: Turn) -> list[Json]:
        return _of_parts(turn, "functionCall", "function_call")

    def plain(self, text: str) -> Turn:
        return [{"role": "model", "parts": [{"text": text}]}]

    def is_models(self, entry: Json) -> bool:
        return entry.get("role") == "model"

    def fitted(self, turn: Turn, rebuilt: Turn, results: Turn) -> Turn:
        """litellm makes up an id for a call that had none, and its result must not name that."""
        own = {call.get("id") for call in self.calls(turn)}
        for result in _of_parts(results, "functionResponse", "function_response"):
            if result.get("id") not in own:
                result.pop("id", None)
        return turn


CHAT_COMPLETIONS = ChatCompletions()


def dialect_of(path: str, request: Json) -> Dialect | None:
    if path.endswith("/chat/completions"):
        return CHAT_COMPLETIONS
    if path.endswith("/responses"):
        return Responses()
    if path.endswith("/messages") or "anthropic_version" in request:
        return Anthropic()
    return Gemini() if "contents" in request else None


def _filled(entry: Json) -> Json:
    """A reply names the fields that it does not use, which a request may not. A summary is required."""
    return {name: value for name, value in entry.items() if value not in (None, []) or name == "summary"}


def _with_readable_arguments(own: Json, ours: Json) -> Json:
    return own if is_object(own.get("arguments")) else own | {"arguments": ours["arguments"]}


def _of_parts(entries: Turn, *names: str) -> list[Json]:
    return [part[name] for entry in entries for part in entry["parts"] for name in names if name in part]
