"""The arithmetic of a scorecard."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from statistics import fmean

from agentloop.scenario.schema import DIMENSIONS, Dimension, Scenario
from agentloop.trace.scorecard import Status, Verdict

_BLOCKING: tuple[Status, ...] = ("fail", "unclear", "unlabelled", "blocked")


@dataclass(frozen=True)
class Tally:
    task: float | None
    dimensions: dict[Dimension, float]


def blockers(scenario: Scenario, statuses: Mapping[str, Status]) -> dict[str, str]:
    """The items that would earn credit but for one that they require, each with that item's id.

    An item that fails by itself keeps its own status, which says more than `blocked`.
    """
    blocked: dict[str, str] = {}
    for item in scenario.items_in_order():
        unmet = [name for name in item.requires if name in blocked or statuses[name] in _BLOCKING]
        if unmet and statuses[item.id] in ("pass", "unclear"):
            blocked[item.id] = unmet[0]
    return blocked


def apply_requirements(scenario: Scenario, verdicts: Mapping[str, Verdict]) -> tuple[Verdict, ...]:
    verdicts = _scaled(scenario, verdicts)
    blocked = blockers(scenario, {name: _earning(each, each.status) for name, each in verdicts.items()})
    unmeasured = blockers(scenario, {name: _earning(each, each.measured) for name, each in verdicts.items()})
    settled = []
    for item in scenario.items:
        verdict = verdicts[item.id]
        if item.id in blocked:
            reason = f'it requires "{blocked[item.id]}", which did not pass. Otherwise: {verdict.reason}'
            verdict = verdict.model_copy(update={"status": "blocked", "reason": reason})
        if item.id in unmeasured:
            verdict = verdict.model_copy(update={"measured": "blocked"})
        settled.append(verdict)
    return tuple(settled)


def _scaled(scenario: Scenario, verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """An item that requires a partly earned one earns that part of its own credit."""
    scaled = dict(verdicts)
    for item in scenario.items_in_order():
        own = scaled[item.id]
        share, name = min(((scaled[name].credit or 1.0, name) for name in item.requires), default=(1.0, ""))
        if share < 1 and (own.credit or "pass" in (own.status, own.measured)):
            reason = f'{own.reason}; it requires "{name}", which earned {share:.0%}'
            scaled[item.id] = own.model_copy(update={"credit": share * (own.credit or 1), "reason": reason})
    return scaled


def _earning(verdict: Verdict, status: Status | None) -> Status:
    """To what requires it, an item with some credit is as good as passed."""
    return "pass" if status == "fail" and _earned(verdict, status) else status or "skipped"


def _earned(verdict: Verdict, status: Status) -> float:
    if verdict.credit is None:
        return float(status == "pass")
    # A judge can fail an item that passed its measurement, and that is no partial credit.
    return verdict.credit if status == "pass" or status == verdict.measured == "fail" else 0.0


def tally(verdicts: tuple[Verdict, ...], *, measured_only: bool = False) -> Tally:
    """The mean over dimensions of the mean over their items, so that adding an item moves no weight."""
    statuses = [(each, (each.measured or "skipped") if measured_only else each.status) for each in verdicts]
    if any(status == "error" for _, status in statuses):
        return Tally(None, {})
    kept = prod(_earned(each, status) for each, status in statuses if each.method == "rule")
    credit: dict[Dimension, list[float]] = {dimension: [] for dimension in DIMENSIONS}
    for each, status in statuses:
        if each.method != "rule" and status != "skipped":
            credit[each.dimension].append(kept * _earned(each, status))
    dimensions = {dimension: fmean(earned) for dimension, earned in credit.items() if earned}
    if not dimensions:
        return Tally(None if kept else 0.0, {})
    return Tally(fmean(dimensions.values()), dimensions)
