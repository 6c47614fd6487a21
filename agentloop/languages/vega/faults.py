"""Finds the line of a fault. Vega's errors name no place, and often no cause."""

import copy
from collections.abc import Callable
from itertools import count
from typing import Any

from json_source_map import calculate

from agentloop.languages.vega.spec import Place, children_of, objects_in

_MARKS = (
    "arc area bar boxplot circle errorband errorbar geoshape image line point rect rule square text tick "
    "trail"
)
_VIEWS = ("layer", "spec", "concat", "hconcat", "vconcat")
"""A chart cannot do without these, so they are searched even though it does not draw without them."""
_MOST_TRIALS = 30


def unknown_mark(spec: dict[str, Any]) -> tuple[str, Place] | None:
    for place, view in objects_in(spec):
        mark = view.get("mark")
        kind = mark.get("type") if isinstance(mark, dict) else mark
        if isinstance(kind, str) and kind not in _MARKS.split():
            return f'"{kind}" is not a mark. The marks are: {_MARKS.replace(" ", ", ")}.', (*place, "mark")
    return None


def place_of_fault(spec: dict[str, Any], draws: Callable[[dict[str, Any]], bool]) -> Place:
    """The innermost object or list without which the chart draws. Empty if there is none."""
    trials = count()

    def within(value: Any, place: Place) -> Place:
        for key, child in children_of(value):
            inner = (*place, key)
            if key == "data" or not isinstance(child, dict | list):  # with no data, much that is wrong draws
                continue
            if next(trials) < _MOST_TRIALS and draws(_without(spec, inner)):
                return within(child, inner)
            if key in _VIEWS and (found := within(child, inner)) != inner:
                return found
        return place

    return within(spec, ())


def _without(spec: dict[str, Any], place: Place) -> dict[str, Any]:
    holder: Any = (variant := copy.deepcopy(spec))
    for key in place[:-1]:
        holder = holder[key]
    del holder[place[-1]]
    return variant


def line_at(place: Place, source: str) -> int | None:
    entry = calculate(source).get("".join(f"/{key}" for key in place)) if place else None
    return int(entry.value_start.line) + 1 if entry else None
