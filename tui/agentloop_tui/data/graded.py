"""The errors that graded items measure, as text."""

from collections.abc import Sequence
from statistics import fmean

from agentloop.boards.figures import UNKNOWN
from agentloop.scenario.graded import Graded
from agentloop.scenario.schema import Scenario
from agentloop.trace.scorecard import Scorecard


def units_of(rubric: Scenario | None) -> dict[str, str]:
    """Of each item that measures an error. A share has none."""
    items = rubric.items if rubric else ()
    return {item.id: item.check.unit.strip() for item in items if isinstance(item.check, Graded)}


def figure(error: float | None) -> str:
    if error is None:
        return UNKNOWN
    return f"{error:.{0 if error >= 100 or not error else 1 if error >= 1 else 2}f}"


def mean_error(card: Scorecard | None, rubric: Scenario | None) -> str | None:
    """Over the items that share the first one's unit. A + says that some had nothing to measure."""
    units = units_of(rubric)
    if card is None or not units or card.broken:
        return None
    first = next(iter(units.values()))
    errors = [each.measurement for each in card.items if units.get(each.id) == first]
    known = [error for error in errors if error is not None]
    return f"{figure(fmean(known))}{'+' if len(known) < len(errors) else ''}" if known else "?"


def errors_by_turn(item: str, cards: Sequence[Scorecard | None]) -> list[str]:
    verdicts = (
        next((each for each in card.items if each.id == item), None) if card else None for card in cards
    )
    return [figure(verdict.measurement if verdict else None) for verdict in verdicts]
