"""The acceptance table: what a scenario asks for, and how each thing is settled."""

from typing import Self

from agentloop.records import Record
from agentloop.scenario.checks import (
    Ask,
    Check,
    Length,
    Method,
    Plain,
    Read,
    Recognise,
    SeeThrough,
    SelfContained,
    ViewBox,
)
from agentloop.scenario.files import BY_NAME
from agentloop.scenario.parts import PartSpec
from agentloop.scenario.schema import LEAVES_OUT, Dimension, Item, Kind, Scenario, Viewport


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
    viewport: Viewport | None = None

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
    """Of the prompt and the inputs."""
    prompt: str
    items: tuple[Criterion, ...]
    parts: dict[str, PartSpec]
    dimensions: dict[Dimension, str]
    """What each of the scenario's dimensions leaves out."""
    inputs: dict[str, tuple[str, ...]] = {}
    """The names of the files that are sent with the prompt or added by the renderer, by their keys."""
    language: str = "svg"
    viewports: tuple[Viewport, ...] = ()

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
            inputs=_inputs(scenario),
            language=scenario.language,
            viewports=scenario.viewports,
        )


def _inputs(scenario: Scenario) -> dict[str, tuple[str, ...]]:
    named = scenario.model_dump(
        include={"pictures", "start", "files", "unseen"}, exclude_defaults=True, context=BY_NAME
    )
    named |= {f"unseen.{key}": names for key, names in named.pop("unseen", {}).items()}
    return {key: (names,) if isinstance(names, str) else tuple(names) for key, names in named.items()}


def _in_words(check: Check) -> tuple[str, str]:
    match check:
        case SelfContained():
            return check.type, f"a gate: no {', no '.join(check.forbids)} content"
        case ViewBox():
            return check.type, f"a gate: exactly {' '.join(f'{number:g}' for number in check.box)}"
        case SeeThrough():
            return check.type, f"a gate: paints at most {check.covers:.0%} of the canvas"
        case Plain():
            return check.type, f"a gate: no {', '.join(check.without)} on or around a <{check.element}>"
        case Length():
            return check.type, f"{check.characters:,} characters; each 1% more loses 1% of the score"
        case Ask():
            return check.question, "yes"
        case Recognise() | Read():
            return check.question, f"says {' or '.join(check.accept)}"
    return f"{check.type}: {', '.join(check.names)}".removesuffix(": "), check.full_tolerance
