"""Breaks a labelled drawing on purpose, to see a check fail or to examine a judge."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np
from lxml import etree

from agentloop.render.canvas import Canvas
from agentloop.render.clean import clean
from agentloop.render.matrices import Matrix, about_point, matrix, to_root
from agentloop.render.still import canvas_of
from agentloop.render.tree import Element, serialise, tag
from agentloop.scoring.geometry.labels import find_labels
from agentloop.scoring.geometry.layers import Layers
from agentloop.scoring.geometry.shape import Point, Shape


class Editor:
    """Edits parts by id, in the root's viewBox units, whatever transforms they lie under.

    `names` are all the ids that count as parts, so that one nested in the edited part stays where it is.
    Edits chain and accumulate: `Editor(svg, names).move("foot", 0, -30).source`. It renders in this process.
    """

    def __init__(self, source: str, names: Sequence[str]) -> None:
        self._drawing = find_labels(clean(source).root, names)
        self.canvas = canvas_of(self._drawing.root)
        for written, name in self._drawing.respelt:
            for element in self._drawing.root.iterfind(f".//*[@id='{written}']"):
                element.set("id", name)
        for name, shapes in self._drawing.parts.items():
            for shape in shapes:
                if all(each.get("id") != name for each in (shape, *shape.iterancestors())):
                    _wrap(shape).set("id", name)  # its id was on a template in <defs>

    @property
    def source(self) -> str:
        return serialise(self._drawing.root)

    def box(self, name: str) -> Canvas:
        """Around what the part paints. Raises `ValueError` if that is nothing."""
        layers = Layers(self._drawing)
        cutout = layers.cutout(self._drawing.parts.get(name, []))
        if cutout is None or (ink := Shape.of(cutout[0][..., 3] > 0, *cutout[1:])) is None:
            raise ValueError(f"{name} paints nothing")
        x, y, unit = self.canvas.x, self.canvas.y, self.canvas.width / layers.width
        return Canvas(x + ink.left * unit, y + ink.top * unit, ink.width * unit, ink.height * unit)

    def centre(self, name: str) -> Point:
        box = self.box(name)
        return box.x + box.width / 2, box.y + box.height / 2

    def move(self, name: str, dx: float, dy: float) -> Self:
        return self._transform(name, matrix("translate", [dx, dy]))

    def scale(self, name: str, x: float, y: float | None = None, about: Point | None = None) -> Self:
        """About the middle of its box unless told otherwise. A negative factor flips it."""
        stretch = matrix("scale", [x, x if y is None else y])
        return self._transform(name, about_point(stretch, about or self.centre(name)))

    def rotate(self, name: str, degrees: float, about: Point | None = None) -> Self:
        """Anticlockwise, as the `angle` check counts."""
        return self._transform(name, about_point(matrix("rotate", [-degrees]), about or self.centre(name)))

    def remove(self, name: str) -> Self:
        """The id stays, so the part is missing from the picture and not merely unlabelled."""
        for shape in self._drawing.parts[name]:
            shape.set("display", "none")
        return self

    def duplicate(self, name: str, dx: float, dy: float, new_name: str | None = None) -> Self:
        """Adds a shifted copy, to the same part or as a new one."""
        for shape in list(self._drawing.parts[name]):
            twin = copy.deepcopy(shape)
            shape.addnext(twin)
            twin.set("id", new_name or name)
            _apply(twin, matrix("translate", [dx, dy]))
            self._drawing.parts.setdefault(new_name or name, []).append(twin)
        return self

    def _transform(self, name: str, change: Matrix) -> Self:
        for shape in self._drawing.parts[name]:
            _apply(shape, change)
        return self


def _apply(shape: Element, change: Matrix) -> None:
    outward = to_root(group := _wrap(shape), canvas_of(shape.getroottree().getroot()))
    local = np.linalg.pinv(outward) @ change @ outward
    group.set("transform", f"matrix({' '.join(f'{value:.9g}' for value in local[:2].T.ravel())})")


def _wrap(shape: Element) -> Element:
    group = etree.Element(tag("g"))
    shape.addprevious(group)
    group.append(shape)
    return group
