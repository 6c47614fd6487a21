"""LangChain's messages as ours, and our replies as LangChain's."""

import base64
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ChatMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.messages.tool import invalid_tool_call, tool_call

from agentloop.models.protocol import Message, Reply, Role, ToolCall

_KINDS: dict[type[BaseMessage], Role] = {
    SystemMessage: "system",
    HumanMessage: "user",
    AIMessage: "assistant",
    ToolMessage: "tool",
}
_NAMED_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
}
_NOT_CONTENT = ("reasoning", "tool_call", "tool_call_chunk", "invalid_tool_call")
_FINISH_REASONS = {"cut-off": "length", "context-too-long": "length", "filtered": "content_filter"}


def from_langchain(messages: Sequence[BaseMessage]) -> list[Message]:
    answered = {each.tool_call_id for each in messages if isinstance(each, ToolMessage)}
    return [
        Message.of(
            _role(each),
            [_part(block) for block in each.content_blocks if block["type"] not in _NOT_CONTENT],
            tool_calls=_calls(each, answered) if isinstance(each, AIMessage) else (),
            answers=each.tool_call_id if isinstance(each, ToolMessage) else None,
            opaque=each.additional_kwargs.get("opaque", {}),
        )
        for each in messages
    ]


def _role(message: BaseMessage) -> Role:
    name = message.role if isinstance(message, ChatMessage) else message.type
    role = next((role for kind, role in _KINDS.items() if isinstance(message, kind)), _NAMED_ROLES.get(name))
    if role is None:
        raise ValueError(f'a message\'s role is system, user, assistant or tool, and not "{name}"')
    return role


def _part(block: Any) -> str | bytes:
    if block["type"] == "text":
        return str(block["text"])
    if block["type"] != "image":
        kind = block.get("value", block).get("type")
        raise ValueError(f'a message holds text and pictures, so a block of type "{kind}" cannot be sent')
    data = block.get("base64") or block.get("url", "").partition(";base64,")[2]
    if not data:
        raise ValueError(
            "a picture must be sent as its bytes, so that the trace can hold it, and not as a link"
        )
    return base64.b64decode(data)


def _calls(message: AIMessage, answered: Collection[str]) -> tuple[ToolCall, ...]:
    """Providers refuse a result without its call, and a call without its result."""
    calls = [ToolCall(id=c["id"] or "", name=c["name"], arguments=c["args"]) for c in message.tool_calls]
    calls += [
        ToolCall(id=c["id"] or "", name=c["name"] or "", unreadable=c["args"])
        for c in message.invalid_tool_calls
        if c["id"] in answered
    ]
    return tuple(calls)


def message_for_langchain(message: Message) -> BaseMessage:
    content: Any = message.content
    if message.role == "tool":
        return ToolMessage(content, tool_call_id=message.answers)
    if message.role != "assistant":
        return ChatMessage(content=content, role=message.role)
    return AIMessage(content, **_besides_content(message))


def reply_for_langchain(reply: Reply) -> AIMessage:
    usage, usual = reply.usage, "tool_calls" if reply.tool_calls else "stop"
    counts = {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "total_tokens": usage.tokens,
    }
    return AIMessage(
        reply.text,
        response_metadata={"finish_reason": _FINISH_REASONS.get(reply.outcome, usual)},
        usage_metadata=None if usage.tokens is None else counts,
        **_besides_content(reply.message),
    )


def _besides_content(message: Message) -> dict[str, Any]:
    calls = message.tool_calls
    return {
        "tool_calls": [
            tool_call(name=c.name, args=c.arguments, id=c.id) for c in calls if c.unreadable is None
        ],
        "invalid_tool_calls": [
            invalid_tool_call(name=c.name, args=c.unreadable, id=c.id) for c in calls if c.unreadable
        ],
        "additional_kwargs": {"opaque": message.opaque} if message.opaque else {},
    }
