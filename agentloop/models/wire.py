"""Conversations and tool calls in litellm's format, which it translates for each provider."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic import JsonValue

from agentloop.models.protocol import Message, Request, Tool, ToolCall

REASONING_FIELDS = ("thinking_blocks", "reasoning_items", "reasoning_content")
"""Of litellm's message. A provider refuses a tool's result unless the call's reasoning comes back."""


def arranged(messages: Sequence[Message], *, alternating: bool) -> list[Message]:
    """OpenAI takes no picture in a tool's result, so they follow in a user message, for every provider.

    `alternating` is for a server that, as Mistral's does, takes no user message straight after a result.
    """
    listed: list[Message] = []
    for is_result, group in groupby(messages, lambda message: message.role == "tool"):
        batch = list(group)
        if is_result and (pictures := tuple(png for each in batch for png in each.pictures)):
            batch.append(Message("user", "These pictures came with the tool results above.", pictures))
        for message in batch:
            if alternating and message.role == "user" and listed and listed[-1].role == "tool":
                listed.append(Message("assistant", "I have the results."))
            listed.append(message)
    return listed


def wire_messages(messages: Sequence[Message], *, cached: bool) -> list[dict[str, Any]]:
    """`cached` asks the provider to keep all of this for the next call."""
    listed = list(map(wire_message, messages))
    if cached:
        content = listed[-1]["content"]
        (content[-1] if isinstance(content, list) else listed[-1])["cache_control"] = {"type": "ephemeral"}
    return listed


def wire_tools(request: Request) -> dict[str, Any]:
    if not request.tools:
        return {}
    tools = {"tools": list(map(wire_tool, request.tools))}
    choice: Any = request.tool_choice
    if choice not in (None, "auto", "required", "none"):
        choice = {"type": "function", "function": {"name": choice}}
    return tools | ({"tool_choice": choice} if choice else {})


def wire_tool(tool: Tool) -> dict[str, Any]:
    return {"type": "function", "function": tool.model_dump()}


def tool_calls_of(calls: Iterable[dict[str, Any]], storable: Callable[[str], str]) -> Iterator[ToolCall]:
    for number, call in enumerate(calls):
        function = call.get("function") or {}
        named = {"id": call.get("id") or f"call-{number}", "name": storable(function.get("name") or "")}
        given = function.get("arguments") or {}
        text = storable(given if isinstance(given, str) else json.dumps(given))
        try:
            readable = ToolCall(**named, arguments=_decoded(text))
            readable.model_dump_json()  # an escape may be half of a surrogate pair
        except (ValueError, RecursionError):
            yield ToolCall(**named, unreadable=text)
        else:
            yield readable


def _decoded(arguments: Any) -> Any:
    """Some servers encode them twice."""
    while isinstance(arguments, str):
        arguments = json.loads(arguments.strip() or "{}", strict=False)
    return {} if arguments is None else arguments


def wire_message(message: Message) -> dict[str, Any]:
    reasoning = {name: value for name, value in message.opaque.items() if name in REASONING_FIELDS}
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.answers, "content": message.text}
    if not message.tool_calls:
        # Providers refuse an empty message, and a model's empty reply must not end its conversation.
        if message.role == "assistant" and not message.text.strip():
            message = replace(message, text="(no reply)")
        content = list(map(_part, message.parts)) if message.pictures else message.text
        return {"role": message.role, "content": content, **reasoning}
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for call in message.tool_calls
    ]
    return {"role": message.role, "content": message.text or None, "tool_calls": calls, **reasoning}


def _part(part: str | bytes) -> dict[str, JsonValue]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:image/png;base64,{base64.b64encode(part).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
