"""From a page in one window to the scene of its parts."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from agentloop.render.compiled import bitmap_element, svg_around
from agentloop.render.pages.elements import Photographed, ids_in, photograph
from agentloop.render.pages.tab import PageTab
from agentloop.render.rendering import Notice
from agentloop.scenario.parts import PartSpec
from agentloop.scenario.schema import Scenario
from agentloop.scoring.geometry import paint
from agentloop.scoring.geometry.colours import by_colour
from agentloop.scoring.geometry.labels import MOST_PARTS, part_names
from agentloop.scoring.geometry.masks import Mask, difference, fill
from agentloop.scoring.geometry.measure_still import repeated_ids, respelt_ids
from agentloop.scoring.geometry.scene import Part, Ruler, Run, Scene

_MOST_OVERHANG = 400
"""How far past the picture's edge a part is followed, in pixels."""


@dataclass(frozen=True)
class PageParts:
    """What a page's ids stand for, as one window shows it."""

    picture: Image.Image
    ids: dict[str, list[str]]
    """For each part, the ids that were taken for it."""
    elements: dict[str, Photographed | None]
    """In the order written. None is one that takes up no room in the picture."""
    warnings: tuple[Notice, ...]

    def scene(self, scenario: Scenario, runs: tuple[Run, ...]) -> Scene:
        """Its units are CSS pixels."""
        parts = [_part(name, each, scenario.part(name)) for name, each in self.elements.items()]
        parts = [replace(part, lettering=self._within(part.name, runs)) for part in parts]
        if coloured := {name: spec for name in scenario.part_names if (spec := scenario.part(name)).colour}:
            parts += by_colour(coloured, np.asarray(self.picture.convert("RGBA")))
        ruler = Ruler(*self.picture.size, span=max(self.picture.size))
        return Scene(ruler, {part.name: part for part in parts}, runs)

    def _within(self, name: str, runs: tuple[Run, ...]) -> tuple[Run, ...]:
        return tuple(run for run in runs if not set(self.ids[name]).isdisjoint(run.ids))

    def as_svg(self, wanted: set[str]) -> str:
        """The same picture, with what shows of each wanted part lifted onto a layer that has its id."""
        back, layers = self.picture.copy(), list[str]()
        for name, each in reversed(self.elements.items()):
            if each and name in wanted:
                stencil, corner = Image.fromarray(_in_view(each)), (each.left, each.top)
                layer = Image.fromarray(each.shown).convert("RGBA")
                layer.putalpha(stencil)
                back.paste(Image.fromarray(each.without), corner, stencil)
                layers.insert(0, f'<g id="{name}">{bitmap_element(layer, *corner)}</g>')
        return svg_around(bitmap_element(back) + "".join(layers), back.size)


def find_page_parts(tab: PageTab, patterns: list[str]) -> PageParts:
    picture, written = tab.screenshot(), Counter(ids_in(tab))
    names, ids = part_names(written, patterns), dict[str, list[str]]()
    for each in (each for each in written if each in names):
        if names[each] in ids or len(ids) < MOST_PARTS:
            ids.setdefault(names[each], []).append(each)
    repeated = tuple(name for name, own in ids.items() if sum(written[each] for each in own) > 1)
    respelt = tuple((each, name) for name, own in ids.items() for each in own if each != name)
    elements = {name: photograph(tab, own, picture) for name, own in ids.items()}
    return PageParts(picture, ids, elements, (*repeated_ids(repeated), *respelt_ids(respelt)))


def _part(name: str, element: Photographed | None, spec: PartSpec) -> Part:
    """A box is its own area. An element with no ground is the rectangle around what it shows."""
    if element is None or not _is_made_out(element):
        return Part(name, None, spec, in_view=0)
    painted = paint.painted(element.paint[..., 3])
    mask = (
        painted if element.kind == "picture" else fill(painted) if element.kind == "box" else _around(painted)
    )
    seen = mask & ~(painted & ~_in_view(element))
    left, top, right, bottom = (min(each, _MOST_OVERHANG) for each in element.beyond)
    # What reaches the picture's edge runs on for as far as the element does.
    whole, seen = (
        np.pad(mask, ((top, bottom), (left, right)), "edge"),
        np.pad(seen, ((top, bottom), (left, right))),
    )
    pieces = spec.model_copy(update={"scattered": True})
    part = paint.assemble(name, pieces, whole, seen, element.left - left, element.top - top)
    # The gaps between letters must not count as being in view.
    uncovered = np.count_nonzero(painted & _in_view(element)) / np.count_nonzero(painted)
    in_view = min(part.in_view, float(uncovered))
    return Part(name, part.shape, spec, part.pieces, in_view, part.uncovered, lambda: part.shape)


def _is_made_out(element: Photographed) -> bool:
    """A faint tint can be seen if it is broad, as a white card's is on a pale grey page."""
    changed = element.change >= paint.LEAST_CONTRAST
    plain = (element.change >= paint.PLAIN_CONTRAST).any() or changed.mean() > 0.5 or element.casts_a_shadow
    return bool(plain and element.paint[..., 3].any())


def _in_view(element: Photographed) -> Mask:
    """Where the page shows the element's paint, and not something that lies over it."""
    ground = np.asarray(Image.fromarray(element.without).convert("RGBA"))
    expected = paint.laid_on(element.paint, ground)[..., :3]
    as_painted = difference(element.shown, expected) < paint.PLAIN_CONTRAST
    # Under a light veil it is still the nearer thing to what shows.
    veiled = difference(element.shown, expected) < difference(element.shown, element.without)
    visible: Mask = (element.paint[..., 3] > 0) & (as_painted | veiled)
    return visible


def _around(painted: Mask) -> Mask:
    rows, columns = np.flatnonzero(painted.any(axis=1)), np.flatnonzero(painted.any(axis=0))
    box = np.zeros_like(painted)
    box[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] = True
    return box
