"""Puts a streamed message together, whatever fields it has."""

import json
from typing import Any

_GROWING = ("content", "text", "refusal", "arguments", "partial_json", "summary", "thinking", "signature")


def add_delta(whole: dict[str, Any], delta: dict[str, Any]) -> None:
    for name, new in delta.items():
        old = whole.get(name)
        if name == "tool_calls":
            for piece in new or ():
                add_delta(_call_of(piece, whole.setdefault(name, [])), piece)
        elif isinstance(new, list) or (isinstance(old, list) and new):
            whole[name] = parts = _as_parts(old)
            for part in _as_parts(new):
                if not (parts and _continues(parts[-1], part)):
                    parts.append({} if isinstance(part, dict) else part)
                if isinstance(part, dict):
                    add_delta(parts[-1], part)
        elif isinstance(new, dict):
            whole[name] = old if isinstance(old, dict) else {}
            add_delta(whole[name], new)
        elif isinstance(old, str) and isinstance(new, str) and (name in _GROWING or "reasoning" in name):
            whole[name] = old + new
        elif not old and new is not None:
            whole[name] = new


def is_object(arguments: object) -> bool:
    """Whether this is the text of one JSON object."""
    try:
        return isinstance(arguments, str) and isinstance(json.loads(arguments), dict)
    except (ValueError, RecursionError):
        return False


def _call_of(piece: dict[str, Any], calls: list[dict[str, Any]]) -> dict[str, Any]:
    """The call that a piece belongs to. Some servers give all calls one index, or one id, or none."""
    function, given_id = piece.get("function") or {}, piece.get("id")
    at_index = [call for call in calls if piece.get("index") in (None, call.get("index"))]
    with_id = [call for call in at_index if given_id and call.get("id") == given_id]
    if at_index:
        call = (with_id or at_index)[-1]
        so_far = call.get("function", {})
        another = (
            (given_id and not with_id)
            or function.get("name") != so_far.get("name")
            or (function.get("arguments") and is_object(so_far.get("arguments")))
        )
        if not (function.get("name") and so_far.get("name") and another):
            return call
    calls.append({})
    return calls[-1]


def _as_parts(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [{"type": "text", "text": value}] if value else []


def _continues(last: Any, part: Any) -> bool:
    """A signature closes a part."""
    return (
        isinstance(last, dict)
        and isinstance(part, dict)
        and all(part.get(name) in (None, last.get(name)) for name in ("type", "index", "id"))
        and any(name in part for name in _GROWING)
        and not last.get("signature")
    )
