"""Conversations and tool calls in litellm's format, which it translates for each provider."""

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic import JsonValue

from agentloop.models.protocol import Message, Request, ToolCall

_OPAQUE = ("thinking_blocks", "reasoning_items")


def wire_messages(messages: Sequence[Message]) -> Iterator[dict[str, Any]]:
    """OpenAI takes no picture in a tool's result, so they follow in a user message, for every provider."""
    for is_result, group in groupby(messages, lambda message: message.role == "tool"):
        batch = list(group)
        yield from map(_message, batch)
        if is_result and (pictures := tuple(png for each in batch for png in each.pictures)):
            yield _message(Message("user", "These pictures came with the tool results above.", pictures))


def wire_tools(request: Request) -> dict[str, Any]:
    if not request.tools:
        return {}
    tools = {"tools": [{"type": "function", "function": tool.model_dump()} for tool in request.tools]}
    choice: Any = request.tool_choice
    if choice not in (None, "auto", "required", "none"):
        choice = {"type": "function", "function": {"name": choice}}
    return tools | ({"tool_choice": choice} if choice else {})


def tool_calls_of(message: Any, storable: Callable[[str], str]) -> Iterator[ToolCall]:
    for number, call in enumerate(getattr(message, "tool_calls", None) or ()):
        named = {"id": call.id or f"call-{number}", "name": storable(call.function.name or "")}
        text = storable(call.function.arguments or "{}")
        try:
            readable = ToolCall(**named, arguments=json.loads(text, strict=False))
            readable.model_dump_json()  # an escape may be half of a surrogate pair
        except (ValueError, RecursionError):
            yield ToolCall(**named, unreadable=text)
        else:
            yield readable


def opaque_of(message: Any) -> dict[str, JsonValue]:
    """A provider refuses a tool's result unless the reasoning that led to its call comes back too."""
    if not getattr(message, "tool_calls", None):
        return {}
    return {
        name: value for name, value in message.model_dump(mode="json").items() if name in _OPAQUE and value
    }


def _message(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.answers, "content": message.text}
    if not message.tool_calls:
        # Providers refuse an empty message, and a model's empty reply must not end its conversation.
        if message.role == "assistant" and not message.text.strip():
            message = replace(message, text="(no reply)")
        content = list(map(_part, message.parts)) if message.pictures else message.text
        return {"role": message.role, "content": content}
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for call in message.tool_calls
    ]
    return {"role": message.role, "content": message.text or None, "tool_calls": calls, **message.opaque}


def _part(part: str | bytes) -> dict[str, JsonValue]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:image/png;base64,{base64.b64encode(part).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
