"""What geometry can settle about a labelled drawing, as questions that a judge could answer by eye.

Nobody looking at a picture knows which foot has the id `foot-near`, so questions name kinds of part.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agentloop.scenario.checks import Ask
from agentloop.scenario.geometry import Connected, Touches
from agentloop.scenario.parts import Length
from agentloop.scenario.schema import Scenario
from agentloop.scoring.geometry.scene import Scene

TOUCHING: Length = "0.5%"
APART: Length = "3%"
"""A gap between the two is not asked about, since either answer would be fair."""
PLAINLY_IN_VIEW = 0.5


@dataclass(frozen=True)
class Fact:
    check: Ask
    truth: bool
    reason: str
    parts: tuple[str, ...]
    """Moving or removing one of these may make it false."""


def facts_of(scenario: Scenario, scene: Scene) -> list[Fact]:
    """Contacts first, and of those the ones that the rubric calls relations."""
    kinds: dict[str, list[str]] = {}
    for part in scene.named(scenario.part_names):
        if part.spec.what and not part.spec.colour:
            kinds.setdefault(part.spec.what, []).append(part.name)
    for name in scenario.part_names:
        if not scene.named([name]):  # it may be drawn without its id, where geometry cannot see it
            kinds.pop(scenario.part(name).what or "", None)
    links = _links(scenario, scene, kinds)
    contacts = (_contact(scene, kinds, pair, linked) for pair, linked in links.items())
    return list(filter(None, [*contacts, *(_presence(scene, *each) for each in kinds.items())]))


def _links(scenario: Scenario, scene: Scene, kinds: dict[str, list[str]]) -> dict[tuple[str, str], set[str]]:
    """The kinds that should touch, the more numerous first, with the parts that the rubric links."""
    kind_of = {name: what for what, names in kinds.items() for name in names}
    links: dict[tuple[str, str], set[str]] = {}
    for one, other in _pairs(scenario, scene):
        if one in kind_of and other in kind_of:
            first, second = sorted((kind_of[one], kind_of[other]), key=lambda what: -len(kinds[what]))
            pair = (second, first) if (second, first) in links else (first, second)
            links.setdefault(pair, set()).update((one, other))
    return links


def _pairs(scenario: Scenario, scene: Scene) -> Iterator[tuple[str, str]]:
    for item in sorted(scenario.items, key=lambda item: item.dimension != "relation"):
        if isinstance(item.check, Touches | Connected):
            yield from pairwise(part.name for part in scene.named(item.check.names))


def _contact(
    scene: Scene, kinds: dict[str, list[str]], pair: tuple[str, str], linked: set[str]
) -> Fact | None:
    subjects, objects = kinds[pair[0]], kinds[pair[1]]
    if any(scene.fault(scene.parts[name]) for name in (*subjects, *objects)):
        return None
    nearest = [
        min((scene.shape(one).gap(scene.shape(other))[0], one, other) for other in objects if other != one)
        for one in subjects
    ]
    every = linked >= set(subjects)
    gap, one, other = max(nearest) if every else min(nearest)
    truth = gap <= scene.ruler.pixels(TOUCHING)
    hidden = any(scene.parts[name].in_view < PLAINLY_IN_VIEW for name in (subjects if truth else [one]))
    if hidden or (not truth and gap < scene.ruler.pixels(APART)):
        return None
    which = "the" if len(subjects) == 1 else "every" if every else "any"
    target = f"another {_noun(pair[1])}" if pair[0] == pair[1] else pair[1]
    check = Ask(type="ask", skill="contact", question=f"Does {which} {_noun(pair[0])} touch {target}?")
    reason = f"{one} is {scene.ruler.say(gap)} from {other}" if gap else f"{one} touches {other}"
    return Fact(check, truth, reason, tuple(subjects))


def _presence(scene: Scene, what: str, names: list[str]) -> Fact | None:
    parts = [scene.parts[name] for name in names]
    unseen = [part.name for part in parts if part.shape is None]
    if not unseen and any(scene.fault(part) or part.in_view < PLAINLY_IN_VIEW for part in parts):
        return None
    question = f"Can you see {what}?" if len(names) == 1 else f"Can you see {len(names)} of these: {what}?"
    reason = f"{', '.join(unseen)} cannot be seen" if unseen else f"{', '.join(names)} can be seen"
    return Fact(Ask(type="ask", skill="presence", question=question), not unseen, reason, tuple(names))


def _noun(what: str) -> str:
    return re.sub(r"^(an?|the)\s+", "", what, flags=re.IGNORECASE)
