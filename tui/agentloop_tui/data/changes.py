"""What changed between two scorecards. A judged card and an unjudged one meet only on what was measured."""

from typing import Literal

from agentloop.boards.stats import settled
from agentloop.trace.scorecard import Scorecard, Status

Move = Literal["fixed", "broken"]


def moves(before: Scorecard | None, after: Scorecard | None) -> dict[str, Move]:
    """The items that began or ceased to pass."""
    if before is None or after is None:
        return {}
    alike = before.judged == after.judged
    was, now = _settled(before, alike), _settled(after, alike)
    return {
        item: "fixed" if status == "pass" else "broken"
        for item, status in now.items()
        if item in was and (was[item] == "pass") != (status == "pass")
    }


def gain(before: Scorecard | None, after: Scorecard | None) -> float | None:
    if before is None or after is None:
        return None
    was, now = (
        (before.task, after.task) if before.judged == after.judged else (before.measured, after.measured)
    )
    return None if was is None or now is None else settled(now - was)


def _settled(card: Scorecard, with_judge: bool) -> dict[str, Status]:
    statuses = {each.id: each.status if with_judge else each.measured for each in card.items}
    return {
        item: status for item, status in statuses.items() if status and status not in ("skipped", "error")
    }
