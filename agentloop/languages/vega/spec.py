"""Walks a specification."""

from collections.abc import Iterator
from typing import Any

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""
ROWS = ("values", "datasets")
"""What they hold is data, whose keys mean nothing to Vega."""


def children_of(value: Any) -> list[tuple[Any, Any]]:
    if isinstance(value, dict):
        return [(key, child) for key, child in value.items() if key not in ROWS]
    return list(enumerate(value)) if isinstance(value, list) else []


def objects_in(value: Any, place: Place = ()) -> Iterator[tuple[Place, dict[str, Any]]]:
    if isinstance(value, dict):
        yield place, value
    for key, child in children_of(value):
        yield from objects_in(child, (*place, key))
