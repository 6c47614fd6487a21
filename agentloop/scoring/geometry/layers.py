"""Renders chosen shapes of a drawing by themselves, under their own transforms, clips, masks and opacity."""

import copy
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Self

import numpy as np
from lxml import etree
from PIL import Image

from agentloop.render.composite import composite
from agentloop.render.matrices import Matrix, to_root
from agentloop.render.rendering import Additions
from agentloop.render.still import canvas_of
from agentloop.render.tree import LOCAL_URL, Element, by_id, definitions_for, name_of, named, serialise, tag
from agentloop.scoring.geometry.labels import Labelled
from agentloop.scoring.geometry.masks import Pixels
from agentloop.scoring.geometry.scene import SIZE
from agentloop.scoring.geometry.stretches import Stretch, font_size_of
from agentloop.scoring.geometry.tiles import Box, draw_box, draw_tiles

Cutout = tuple[Pixels, int, int]
"""RGBA on a transparent ground, with its left and top."""

BEYOND = 24
"""How far past the canvas's edge a part is followed."""
_COARSE = 8
_EVERYWHERE = {"maskUnits": "userSpaceOnUse", "x": "-1e4", "y": "-1e4", "width": "2e4", "height": "2e4"}


def without_filters(tree: Element) -> None:
    """A shadow or a glow is not the part."""
    etree.strip_attributes(tree, "filter")


class Layers:
    def __init__(self, drawing: Labelled, added: Additions | None = None, size: int = SIZE) -> None:
        """What `added` puts under the drawing is its ground. What it puts over is the scenario's own secret,
        and hides nothing from a check."""
        self._root = drawing.root
        self._page = replace(added, over=None) if added and added.under else None
        self._cutouts: dict[str, Cutout | None] = {}
        self.zoom = size / SIZE
        self._ids = by_id(drawing.root)
        self._canvas = canvas_of(drawing.root)
        self.width, self.height = self._canvas.pixels(size)

    def picture(self, shapes: Collection[Element], shrink: int = 1, transparent: bool = False) -> Pixels:
        """The whole canvas, with `shrink` times fewer pixels on a side."""
        box = (0, 0, -(-self.width // shrink) * shrink, -(-self.height // shrink) * shrink)
        if transparent or self._page is None:
            return self._draw(self._only(shapes), box, shrink, None if transparent else "white")
        if not shapes:
            return _bare(self._page, box[2] // shrink, box[3] // shrink)
        return self.on_page(Image.fromarray(self._draw(self._only(shapes), box, shrink, None)))

    def on_page(self, layer: Image.Image) -> Pixels:
        """A transparent picture of the whole canvas, laid on its ground."""
        return np.asarray(composite(layer, self._page).convert("RGBA"))

    def cutout(
        self, shapes: Collection[Element], restyle: Callable[[Element], None] = without_filters
    ) -> Cutout | None:
        """The shapes alone, once a copy of their tree is restyled. None if they paint nothing."""
        restyle(tree := self._only(shapes))
        _free_from_group_boxes(tree)
        if (key := serialise(tree)) not in self._cutouts:
            box = self._bounds([tree])[0] if shapes else None
            self._cutouts[key] = (self._draw(tree, box, 1, None), box[0], box[1]) if box else None
        return self._cutouts[key]

    def without_page(self) -> Self:
        """The same layers on plain white."""
        bare = copy.copy(self)
        bare._page = None
        return bare

    def inks(self, stretches: Sequence[Stretch]) -> list[Cutout | None]:
        """Where the words of each lie, whatever clips or fades them: as `cutout`, but only the alpha."""
        drawable = [each for each in stretches if name_of(each.text) == "text"]  # resvg draws no HTML
        trees = {each: self._plainly(each) for each in drawable}
        bounds = self._bounds(list(trees.values()))
        boxes = {each: box for each, box in zip(trees, bounds, strict=True) if box}
        drawn = draw_tiles([(self._placed(trees[each]), box) for each, box in boxes.items()])
        found = {each: (alpha, *box[:2]) for (each, box), alpha in zip(boxes.items(), drawn, strict=True)}
        return [found.get(each) for each in stretches]

    def font_size(self, span: Element) -> float:
        return font_size_of(span)

    def to_pixels(self, element: Element) -> Matrix:
        """From the coordinates inside an element to the picture's pixels, without the shift."""
        return to_root(element, self._canvas)[:2, :2] * self.width / self._canvas.width

    def pixel_at(self, element: Element, x: float, y: float) -> tuple[float, float]:
        """Where a point of the coordinates inside an element lies in the picture."""
        across, down, _ = (to_root(element, self._canvas) @ (x, y, 1)).tolist()
        scale = self.width / self._canvas.width
        return (across - self._canvas.x) * scale, (down - self._canvas.y) * scale

    def _plainly(self, stretch: Stretch) -> Element:
        tree = self._only([stretch.text])
        etree.strip_attributes(tree, "filter", "mask", "clip-path", "opacity")
        for frame in named(tree, "svg"):
            frame.set("overflow", "visible")
        stretch.show_alone(next(named(tree, "text")))
        return tree

    def _bounds(self, trees: Sequence[Element]) -> list[Box | None]:
        """From a coarse look, since pixels are what rendering costs."""
        width, height = (-(-side // _COARSE) * _COARSE + 2 * BEYOND for side in (self.width, self.height))
        probes = [(self._placed(_outlined(tree)), (-BEYOND, -BEYOND, width, height)) for tree in trees]
        return [_box_around(ink) for ink in draw_tiles(probes, _COARSE)]

    def _only(self, shapes: Collection[Element]) -> Element:
        """A tree of these shapes, the groups that they lie in, and what any of those refer to."""
        copies = {self._root: etree.Element(tag("svg"), _attributes(self._root))}

        def place(group: Element) -> Element:
            if group not in copies:
                parent = group.getparent()
                assert parent is not None
                copies[group] = etree.SubElement(place(parent), group.tag, _attributes(group))
            return copies[group]

        for shape in shapes:
            if (parent := shape.getparent()) is not None:
                place(parent).append(copy.deepcopy(shape))
        tree = copies[self._root]
        tree.append(definitions_for(tree, self._ids))
        return tree

    def _placed(self, tree: Element) -> Element:
        """Makes it an inner viewport, which keeps percentages meaning what they did in any outer one."""
        tree.attrib.update({"x": "0", "y": "0", "width": str(self.width), "height": str(self.height)})
        tree.attrib.update({"viewBox": self._canvas.view_box, "preserveAspectRatio": "none"})
        tree.set("overflow", "visible")
        return tree

    def _draw(self, tree: Element, box: Box, shrink: int, background: str | None) -> Pixels:
        return draw_box([self._placed(tree)], box, shrink, background)


def _outlined(tree: Element) -> Element:
    probe = copy.deepcopy(tree)
    etree.strip_attributes(probe, "opacity", "stroke", "stroke-opacity", "stroke-dasharray", "mask")
    etree.strip_attributes(probe, "shape-rendering")  # crisp edges would drop whatever misses a sample
    probe.set("stroke", "black")  # a thin fill can fall between coarse samples; a stroke cannot
    return probe


def _box_around(coarse: Pixels) -> Box | None:
    if (found := Image.fromarray(coarse).getbbox()) is None:
        return None
    left, top, right, bottom = (edge * _COARSE - BEYOND for edge in found)
    return left - 4, top - 4, right - left + 8, bottom - top + 8


@lru_cache(maxsize=4)
def _bare(page: Additions, width: int, height: int) -> Pixels:
    return np.asarray(composite(Image.new("RGBA", (width, height)), page).convert("RGBA"))


def _free_from_group_boxes(tree: Element) -> None:
    """A group's box shrinks when its other shapes go, so clips and masks that follow it would cut the part.

    What they really remove is missing from the finished picture, where `visibility` notices it.
    """
    ids = by_id(tree)
    for group in named(tree, "g"):
        for key, units in (("clip-path", "clipPathUnits"), ("mask", "maskContentUnits")):
            for name in ids.keys() & LOCAL_URL.findall(group.get(key, "")):
                if ids[name].get(units) == "objectBoundingBox":
                    group.attrib.pop(key, "")
                elif key == "mask" and ids[name].get("maskUnits") != "userSpaceOnUse":
                    ids[name].attrib.update(list(_EVERYWHERE.items()))


def _attributes(element: Element) -> dict[str, str]:
    return {str(name): str(value) for name, value in element.items()}
