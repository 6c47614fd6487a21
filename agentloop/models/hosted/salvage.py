"""Replies that litellm raises an error for, although the model did answer."""

import re
from copy import deepcopy
from typing import Any

import litellm

from agentloop.models.hosted.tap import Tap

_BAD_CALL = re.compile(r"malformed_(function_call|response)|unexpected_tool_call|too_many_tool_calls", re.I)
_ENDINGS = ("finishReason", "finish_reason", "native_finish_reason")


def salvaged(tap: Tap) -> Any:
    """The response that litellm should have given, or None."""
    try:
        return _only_its_usage(tap.events) if bad_call_in(tap) else _with_parts_joined(*deepcopy(tap.events))
    except (LookupError, TypeError, AttributeError, ValueError):
        return None


def bad_call_in(tap: Tap) -> str | None:
    """Gemini's reason, if it withheld a tool call that the model had botched. Gateways pass that on."""
    for event in reversed(tap.events):
        match event.get("candidates") or event.get("choices"):
            case [dict(choice), *_] if found := _BAD_CALL.search(
                str([choice.get(name) for name in _ENDINGS])
            ):
                return str(choice.get("finishMessage") or found[0])
    return None


def _only_its_usage(events: list[dict[str, Any]]) -> Any:
    usage = next((event["usage"] for event in reversed(events) if event.get("usage")), None)
    if counts := events[-1].get("usageMetadata"):
        usage = {
            "prompt_tokens": counts.get("promptTokenCount"),
            "completion_tokens": counts.get("candidatesTokenCount", 0) + counts.get("thoughtsTokenCount", 0),
            "total_tokens": counts.get("totalTokenCount"),
            "prompt_tokens_details": {"cached_tokens": counts.get("cachedContentTokenCount")},
        }
    return litellm.ModelResponse(model=events[-1].get("modelVersion") or events[-1].get("model"), usage=usage)


def _with_parts_joined(body: dict[str, Any]) -> Any:
    """litellm refuses content that is a list of parts."""
    message = body["choices"][0]["message"]
    parts = message["content"]
    thinking = [part["thinking"] for part in parts if part.get("type") == "thinking"]
    message["content"] = _joined(parts)
    message["reasoning_content"] = "".join(map(_joined, thinking)) or message.get("reasoning_content")
    return litellm.ModelResponse(**body) if isinstance(parts, list) else None


def _joined(parts: Any) -> str:
    if isinstance(parts, str):
        return parts
    return "".join(part.get("text") or "" for part in parts if part.get("type") in ("text", "output_text"))
