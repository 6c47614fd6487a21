"""Brings the rubric of a stored generated task up to date. Its id fixes the task, and not the checks."""

from agentloop.scenario.checks import Plain
from agentloop.scenario.generated.suite import FAMILIES, LEVELS, SEEDS, generate
from agentloop.scenario.schema import Item, Scenario


def up_to_date(stored: Scenario) -> Scenario:
    """Any other scenario comes back as it is, and so does a generated one whose rubric was edited."""
    if (
        stored.family not in FAMILIES
        or stored.level not in LEVELS
        or stored.seed is None
        or stored.seed >= SEEDS
    ):
        return stored
    assert stored.level
    today = generate(stored.family, stored.level, stored.seed).scenario
    same_task = (today.id, today.task_fingerprint) == (stored.id, stored.task_fingerprint)
    same_items = len(today.items) == len(stored.items) and all(map(_grew_into, stored.items, today.items))
    return stored.model_copy(update={"items": today.items}) if same_task and same_items else stored


def _grew_into(then: Item, now: Item) -> bool:
    """Checks gain keys between releases, and a `plain` gate may forbid less."""
    if then.model_copy(update={"check": now.check}) != now:
        return False
    if isinstance(then.check, Plain) and isinstance(now.check, Plain):
        return set(now.check.without) <= set(then.check.without)
    stated = then.check.model_dump(exclude_defaults=True)
    return stated == now.check.model_dump(include=set(stated))
