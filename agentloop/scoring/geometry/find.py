"""From a still drawing to the scene of its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from agentloop.render.rendering import Renderer
from agentloop.render.requirements import additions_of
from agentloop.render.tree import Element
from agentloop.scenario.diagrams import Lettered, Points
from agentloop.scenario.parts import PartSpec, matches
from agentloop.scenario.schema import Scenario
from agentloop.scoring.geometry.all_text import read_drawing
from agentloop.scoring.geometry.browser_layers import take_apart
from agentloop.scoring.geometry.colours import by_colour
from agentloop.scoring.geometry.labels import Labelled
from agentloop.scoring.geometry.layers import Layers
from agentloop.scoring.geometry.lettering import read_lettering
from agentloop.scoring.geometry.masks import Pixels
from agentloop.scoring.geometry.scene import Part, Ruler, Run, Scene
from agentloop.scoring.geometry.stretches import is_lettering
from agentloop.scoring.geometry.visibility import Layer, Setting, see

_SHRINK = 2
"""Parts are measured at full size. What lies around them is needed only roughly, and costs the most."""


@dataclass(frozen=True)
class Found:
    scene: Scene
    picture: Pixels
    """The whole drawing as RGBA, perhaps smaller than the scene."""
    drawing: Labelled
    layers: Layers | None = None


def find_parts(
    root: Element, scenario: Scenario, only: Sequence[str] | None = None, renderer: Renderer = "resvg"
) -> Found:
    """Takes a cleaned tree, and changes it. With `only`, other parts are treated as unnamed shapes."""
    added = additions_of(scenario)
    patterns = [name for name in scenario.part_names if not scenario.part(name).colour]
    drawing, layers = take_apart(root, patterns, added, renderer)
    wanted = scenario.part_names if only is None else only
    coloured = {name: scenario.part(name) for name in wanted if scenario.part(name).colour}
    names = [name for name in drawing.parts if any(matches(pattern, name) for pattern in wanted)]
    read = {name for name in names if any(matches(each, name) for each in _read_parts(scenario))}
    shrink = 1 if coloured else _SHRINK
    picture = layers.picture(drawing.shapes, shrink)
    parts = []
    if coloured:  # what lies under the drawing is no part of it, whatever its colour
        parts = by_colour(coloured, layers.without_page().picture(drawing.shapes) if added else picture)
    claims = {name: _measured_shapes(name, drawing, scenario) for name in names}
    specs = {
        name: spec_of(name, scenario, is_text=all(map(is_lettering, shapes)))
        for name, shapes in claims.items()
    }
    parts += see_parts(claims, specs, drawing, layers, picture, shrink)
    runs: tuple[Run, ...] = ()
    if read or reads_all_text(scenario):
        sharp = picture if shrink == 1 else layers.picture(drawing.shapes)
        lettering = {name: read_lettering(drawing.parts[name], layers, sharp) for name in read}
        parts = [replace(part, lettering=lettering.get(part.name, ())) for part in parts]
        if reads_all_text(scenario):
            runs = read_drawing(drawing, layers, sharp).runs
    ruler = Ruler(layers.width, layers.height, scenario.span)
    return Found(Scene(ruler, {part.name: part for part in parts}, runs), picture, drawing, layers)


def spec_of(name: str, scenario: Scenario, is_text: bool) -> PartSpec:
    """Text is always in separate pieces, and an arrow may be dashed."""
    spec = scenario.part(name)
    return spec.model_copy(update={"scattered": True}) if is_text or _is_arrow(name, scenario) else spec


def reads_all_text(scenario: Scenario) -> bool:
    return any(isinstance(item.check, Lettered) and not item.check.parts for item in scenario.items)


def _is_arrow(name: str, scenario: Scenario) -> bool:
    return any(isinstance(item.check, Points) and matches(item.check.part, name) for item in scenario.items)


def _measured_shapes(name: str, drawing: Labelled, scenario: Scenario) -> list[Element]:
    """A label in an arrow's group can be read, but is no part of its line."""
    shapes = drawing.parts[name]
    line = [shape for shape in shapes if not is_lettering(shape)] if _is_arrow(name, scenario) else None
    return line or shapes


def _read_parts(scenario: Scenario) -> list[str]:
    return [name for item in scenario.items if isinstance(item.check, Lettered) for name in item.check.parts]


def see_parts(
    claims: Mapping[str, list[Element]],
    specs: Mapping[str, PartSpec],
    drawing: Labelled,
    layers: Layers,
    picture: Pixels,
    shrink: int = 1,
) -> list[Part]:
    """How much of the shapes that each part claims can be seen in `picture`, the whole drawing."""
    order = {shape: index for index, shape in enumerate(drawing.shapes)}
    painted, empty = [], []
    for name, shapes in claims.items():
        spec = specs[name]
        if (cutout := layers.cutout(shapes)) is None:
            empty.append(Part(name, None, spec, in_view=0))
            continue
        painted.append(Layer(name, spec, *cutout, order=(order[shapes[0]], order[shapes[-1]])))
    if not painted:
        return empty
    claimed = {shape for shapes in claims.values() for shape in shapes}
    unnamed = [shape for shape in drawing.shapes if shape not in claimed]
    first = min(layer.order[0] for layer in painted)
    later = [shape for shape in unnamed if order[shape] > first]
    foreground = layers.picture(later, shrink, transparent=True)[..., 3] >= 128 if later else None
    setting = Setting(picture, layers.picture(unnamed, shrink), foreground, shrink)
    return [*see(painted, setting, layers.zoom), *empty]
