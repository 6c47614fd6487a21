"""The acceptance table: what a scenario asks for, and how each thing is settled."""

from typing import Self

from agentloop.records import Record
from agentloop.scenario.checks import Ask, Check, Method, Read, Recognise, SelfContained, ViewBox
from agentloop.scenario.parts import PartSpec
from agentloop.scenario.schema import LEAVES_OUT, Dimension, Item, Kind, Scenario


class Criterion(Record):
    id: str
    quote: str | None
    implied: str | None
    dimension: Dimension
    method: Method
    check: str
    """The question, or what is measured."""
    tolerance: str
    requires: tuple[str, ...]
    leaves_out: str | None

    @classmethod
    def of(cls, item: Item) -> Self:
        check, tolerance = _in_words(item.check)
        return cls(**dict(item) | {"method": item.check.method, "check": check, "tolerance": tolerance})


class Acceptance(Record):
    id: str
    family: str
    kind: Kind
    suites: tuple[str, ...]
    fingerprint: str
    """Of the prompt."""
    prompt: str
    items: tuple[Criterion, ...]
    parts: dict[str, PartSpec]
    dimensions: dict[Dimension, str]
    """What each of the scenario's dimensions leaves out."""

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        used = {item.dimension for item in scenario.items}
        return cls(
            id=scenario.id,
            family=scenario.family,
            kind=scenario.kind,
            suites=scenario.suites,
            fingerprint=scenario.task_fingerprint,
            prompt=scenario.prompt,
            items=tuple(map(Criterion.of, scenario.items)),
            parts={name: scenario.part(name) for name in scenario.part_names},
            dimensions={name: text for name, text in LEAVES_OUT.items() if name in used},
        )


def _in_words(check: Check) -> tuple[str, str]:
    match check:
        case SelfContained():
            return check.type, f"a gate: no {', no '.join(check.forbids)} content"
        case ViewBox():
            return check.type, f"a gate: exactly {' '.join(f'{number:g}' for number in check.box)}"
        case Ask():
            return check.question, "yes"
        case Recognise() | Read():
            return check.question, f"says {' or '.join(check.accept)}"
    return f"{check.type}: {', '.join(check.names)}".removesuffix(": "), check.full_tolerance
