"""What checks work on: the parts that can be seen, wherever their masks came from."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from agentloop.scenario.parts import Length, PartSpec, matches, span_in_words
from agentloop.scoring.geometry.shape import Shape

SIZE = 800
"""The longer side, in pixels, at which stills are measured and for which thresholds are stated."""


@dataclass(frozen=True)
class Ruler:
    """The canvas in pixels, and how they turn into a scenario's lengths."""

    width: int
    height: int
    span: float | None
    """The longer side of the prescribed viewBox. Without one, lengths are shares of the longer side."""

    @property
    def longer(self) -> int:
        return max(self.width, self.height)

    def pixels(self, length: Length) -> float:
        if isinstance(length, str):
            return float(length.removesuffix("%")) * self.longer / 100
        return length * self.longer / (self.span or 1)

    def units(self, pixels: float) -> float:
        return pixels * (self.span or 1) / self.longer

    def say(self, pixels: float) -> str:
        units = self.units(pixels)
        return f"{float(f'{units:.3g}'):g} units" if self.span else f"{units:.1%} of the canvas"


@dataclass(frozen=True)
class Run:
    """A stretch of text in one style, of which something can be seen."""

    text: str
    shape: Shape
    size: float
    """The font size in pixels, across the direction in which it is squashed most."""
    contrast: float
    """Against what lies around it, as a WCAG ratio from 1 to 21."""
    fault: str | None = None
    """Why it cannot be read."""
    family: str = ""
    ids: tuple[str, ...] = ()
    """On a page, those of the elements that it lies in."""
    disabled: bool = False
    """It labels a control that is switched off, which WCAG allows to be faint."""


@dataclass(frozen=True)
class Part:
    name: str
    shape: Shape | None
    """What counts as the part, with whatever of it is behind something else. None if nothing can be seen."""
    spec: PartSpec = field(default_factory=PartSpec)
    pieces: tuple[Shape, ...] = ()
    """Its separate shapes, including any that lie too far off to belong to `shape`."""
    in_view: float = 1.0
    """The share of `shape` that nothing covers."""
    uncovered: Shape | None = None
    """Those pixels."""
    bold: Callable[[], Shape | None] = lambda: None
    """Finds `shape` without its paler paint, such as a shadow that was drawn in its group."""
    lettering: tuple[Run, ...] = ()
    """Its text in the order written, if a check reads it."""


@dataclass(frozen=True)
class Scene:
    ruler: Ruler
    parts: Mapping[str, Part]
    """A part whose id is missing is not here. One that is labelled but cannot be seen is."""
    lettering: tuple[Run, ...] = ()
    """All the picture's text in the order written, if a check reads it."""

    def named(self, patterns: Iterable[str]) -> list[Part]:
        """In the order asked for, with numbered ids in the order of their numbers."""
        found: list[str] = []
        for pattern in patterns:
            if pattern in self.parts:
                found.append(pattern)
            else:
                numbered = (name for name in self.parts if matches(pattern, name))
                found += sorted(numbered, key=lambda name: (len(name), name))
        return [self.parts[name] for name in dict.fromkeys(found)]

    def shape(self, name: str) -> Shape:
        """Of a part that is known to have no fault."""
        shape = self.parts[name].shape
        assert shape is not None
        return shape

    def shapes(self, patterns: Iterable[str]) -> dict[str, Shape]:
        return {part.name: self.shape(part.name) for part in self.named(patterns)}

    def fits(self, shape: Shape, spec: PartSpec) -> bool:
        if spec.size is None:
            return True
        return self.ruler.pixels(spec.size[0]) <= shape.length <= self.ruler.pixels(spec.size[1])

    def fitting_pieces(self, part: Part) -> list[Shape]:
        return [piece for piece in part.pieces if self.fits(piece, part.spec)]

    def fault(self, part: Part) -> str | None:
        """Why nothing may be concluded from this part."""
        if part.shape is None:
            return (
                f"nothing {part.spec.colour} can be seen"
                if part.spec.colour
                else f"{part.name} cannot be seen"
            )
        if part.spec.size and not self.fits(part.shape, part.spec):
            length = self.ruler.say(part.shape.length)
            return f"{part.name} is {length} long, not {span_in_words(part.spec.size)}"
        return None
