"""Builds strict JSON schemas, and finds the JSON in a reply that may not be only JSON."""

import json
import re
from collections.abc import Collection
from itertools import islice

from pydantic import JsonValue

from agentloop.models.thinking import without_thinking

Schema = dict[str, JsonValue]
ANY_OBJECT: Schema = {"type": "object"}
"""Asks for JSON of no particular shape."""

_LENIENT_TRIES = 5


def object_schema(properties: Schema, description: str | None = None) -> Schema:
    """Every property is required, in the order given, which is the order in which a model writes them."""
    described: Schema = {"description": description} if description else {}
    shape: Schema = {"properties": properties, "required": [*properties], "additionalProperties": False}
    return {"type": "object", **described, **shape}


def find_object(reply: str, keys: Collection[str]) -> dict[str, JsonValue] | None:
    """The last JSON object that has all of `keys`, whatever prose or fences surround it.

    It may have trailing commas, single quotes or comments, but nothing that is missing is made up.
    """
    text, decoder, found = without_thinking(reply), json.JSONDecoder(strict=False), None
    end, lenient = 0, _LENIENT_TRIES
    for opening in islice(re.finditer(r"""\{\s*(?:["']|\w+:)""", text), 1000):
        if opening.start() < end:  # it is inside the one that was found
            continue
        try:
            candidate, stop = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            if not lenient or not all(key in text[opening.start() :] for key in keys):
                continue
            lenient -= 1  # it is hundreds of times slower
            candidate, stop = _leniently(text, opening.start())
        if isinstance(candidate, dict) and all(key in candidate for key in keys):
            found, end = candidate, stop
    return found


def _leniently(text: str, start: int) -> tuple[object, int]:
    import json5

    try:
        value, _, length = json5.parse(text[start : start + 50_000], strict=False, consume_trailing=False)
    except (ValueError, RecursionError):
        return None, start
    return value, start + (length or 0)
