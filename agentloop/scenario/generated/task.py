"""What a family's generator hands back, and how that becomes a scenario."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agentloop.scenario.checks import Check, Plain, SeeThrough, SelfContained, ViewBox
from agentloop.scenario.files import InputFile
from agentloop.scenario.generated.markup import HEIGHT, WIDTH, pair, svg
from agentloop.scenario.graded import Lands
from agentloop.scenario.schema import Dimension, Item, Scenario, Unseen

SUITE = "unseen"
_VIEW_BOX = f'viewBox="0 0 {WIDTH} {HEIGHT}"'
_FORMAT = (
    f"Reply with one self-contained SVG with {_VIEW_BOX}. The page shows behind it when it is rendered, so "
    "leave its background transparent. Make your best guess at what you cannot see, and be exact where you "
    "can."
)


@dataclass(frozen=True)
class Design:
    """Drawings are lists of elements."""

    prompt: str
    quote: str
    """The words of the prompt that `checks` measure."""
    checks: Mapping[str, Check]
    """By item id."""
    solution: Sequence[str]
    under: Sequence[str]
    over: Sequence[str] = ()
    assets: Sequence[str] = ()
    css: str = ""
    fonts: Sequence[InputFile] = ()
    plain: tuple[str, Plain] | None = None
    """A gate against a short cut, after the words of the prompt that forbid it."""
    dimension: Dimension = "relation"


@dataclass(frozen=True)
class Generated:
    scenario: Scenario
    solution: str | None
    """None if no drawing can earn full credit."""


def lands(places: Mapping[str, complex], zero: float = 24) -> Lands:
    points = {name: pair(at) for name, at in places.items()}
    return Lands(type="lands", points=points, intact=True, zero=zero)


def unmoved(quote: str) -> tuple[str, Plain]:
    return quote, Plain(type="plain", element="use", without=("x", "y", "transform"))


def generated(design: Design, family: str, level: int, seed: int) -> Generated:
    gates: dict[str, tuple[str, Check]] = {
        "self-contained": ("self-contained SVG", SelfContained(type="self-contained")),
        "view-box": (_VIEW_BOX, ViewBox(type="view-box", box=(0, 0, WIDTH, HEIGHT))),
        "see-through": ("leave its background transparent", SeeThrough(type="see-through", covers=0.6)),
        **({"plain": design.plain} if design.plain else {}),
    }
    items = [
        Item(id=name, dimension="presentation", quote=q, check=rule) for name, (q, rule) in gates.items()
    ]
    items += [
        Item(id=name, dimension=design.dimension, quote=design.quote, check=check)
        for name, check in design.checks.items()
    ]
    drawings = {"under": design.under, "over": design.over, "assets": design.assets}
    unseen = Unseen(
        **{key: InputFile.of(f"{key}.svg", svg(*elements)) for key, elements in drawings.items() if elements},
        css=InputFile.of("host.css", design.css) if design.css else None,
        fonts=tuple(design.fonts),
    )
    scenario = Scenario(
        family=family,
        kind="unseen",
        level=level,
        seed=seed,
        suites=(SUITE,),
        prompt=f"{design.prompt}\n\n{_FORMAT}",
        unseen=unseen,
        items=tuple(items),
    )
    return Generated(scenario, svg(*design.solution))
