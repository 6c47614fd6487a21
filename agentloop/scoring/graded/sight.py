"""Geometry's account of the parts that graded checks name, laid out on the whole canvas."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from agentloop.render.additions import HOSTED, assets_of
from agentloop.render.assets import ASSET_ID
from agentloop.render.tree import Element
from agentloop.scenario.graded import Box, Coloured, Fills, Joins, OfParts, Point
from agentloop.scenario.parts import PartSpec
from agentloop.scoring.geometry.browser_layers import take_apart
from agentloop.scoring.geometry.find import see_parts
from agentloop.scoring.geometry.layers import without_filters
from agentloop.scoring.geometry.masks import Mask, Pixels, window
from agentloop.scoring.geometry.scene import Part
from agentloop.scoring.geometry.shape import Points, Shape
from agentloop.scoring.graded.drawn import SIZE, SOLID, Drawn

_NOTHING = np.zeros((1, 1, 4), np.uint8), 0, 0
_ALL_OF_IT = PartSpec(scattered=True)
"""A stray piece is not dropped, because it adds to the error."""


class Unmeasurable(Exception):
    """The part is not what was asked for, so its item earns nothing. The message says why."""


class Sight:
    def __init__(self, drawn: Drawn, checks: Sequence[OfParts]) -> None:
        """A part is found in the assets if they have its id."""
        self.drawn, self._checks = drawn, checks
        names = list(dict.fromkeys(name for check in checks for name in _named_by(check)))
        assets = assets_of(drawn.additions)
        self.intact: dict[tuple[Element, object], bool] = {}
        """What is known of each copy of an asset, which many checks may share."""
        self.markers = assets.markers if assets else frozenset[str]()
        self.of_assets = frozenset(assets.elements if assets else ())
        """Every id that the assets have."""
        self.drawing, self.layers = take_apart(
            copy.deepcopy(drawn.tree), names, drawn.additions, drawn.renderer, self.of_assets, SIZE
        )

    @cached_property
    def picture(self) -> Pixels:
        """The drawing on its page, without what lies over it."""
        if self.drawn.additions and self.drawn.additions.over:
            return self.layers.on_page(self.drawn.layer)
        return np.asarray(self.drawn.picture.convert("RGBA"))

    @cached_property
    def page(self) -> Pixels:
        return self.layers.picture(())

    def shapes(self, name: str) -> list[Element]:
        if shapes := self.drawing.parts.get(name):
            return shapes
        raise Unmeasurable(
            f"{name} cannot be seen" if name in self.of_assets else f"nothing has the id {name}"
        )

    def copies(self, name: str) -> dict[Element, list[Element]]:
        """The shapes of each copy of a part, in painting order. For a marker, of the asset that holds it."""
        if name not in self.markers:
            found: dict[Element, list[Element]] = {}
            for shape in self.shapes(name):
                found.setdefault(self.drawing.copies[shape], []).append(shape)
            return found
        return {
            asset: self._assets[asset] for asset in map(asset_around, self.shapes(name)) if asset is not None
        }

    def seen(self, name: str) -> Part:
        """For a marker, the asset that holds it."""
        part = self.parts.get(self._holder(name))
        if part is None or part.uncovered is None:
            raise Unmeasurable(f"{name} cannot be seen")
        if self.alphas[part.name].max() < SOLID:
            raise Unmeasurable(f"{name} is too faint")
        return part

    def in_view(self, name: str) -> Mask:
        """Where nothing covers the part, and no filter has thinned it out."""
        part = self.seen(name)
        own = self.alphas[part.name]
        kept: Mask = self._finished_alpha >= own - (own >> 2)
        return self.mask(part.uncovered) & kept

    @cached_property
    def parts(self) -> dict[str, Part]:
        specs = dict.fromkeys(self._claims, _ALL_OF_IT)
        return {
            part.name: part
            for part in see_parts(self._claims, specs, self.drawing, self.layers, self.picture)
        }

    @cached_property
    def alphas(self) -> dict[str, Pixels]:
        """Of each part by itself."""
        return {name: self.alpha(shapes) for name, shapes in self._claims.items()}

    def alpha(self, shapes: list[Element], restyle: Callable[[Element], None] = without_filters) -> Pixels:
        pixels, left, top = self.layers.cutout(shapes, restyle) or _NOTHING
        return window(pixels[..., 3], -left, -top, self.layers.width, self.layers.height)

    def paint(self, shapes: list[Element], restyle: Callable[[Element], None] = without_filters) -> Pixels:
        """The shapes alone, as RGBA."""
        pixels, left, top = self.layers.cutout(shapes, restyle) or _NOTHING
        return window(pixels, -left, -top, self.layers.width, self.layers.height)

    def mask(self, shape: Shape | None) -> Mask:
        whole = Shape(np.zeros((self.layers.height, self.layers.width), bool), 0, 0)
        return shape.over(whole) if shape else whole.mask

    def inside(self, corners: Sequence[Point]) -> Mask:
        """The pixels of a polygon that is given in the drawing's units."""
        sheet = Image.new("1", (self.layers.width, self.layers.height))
        pixels = (self.drawn.pixel(*corner) for corner in corners)
        ImageDraw.Draw(sheet).polygon([(x - 0.5, y - 0.5) for x, y in pixels], fill=1)
        return np.asarray(sheet).view(np.uint8) > 0

    def points(self, mask: Mask) -> Points:
        """The centres of a mask's pixels, as rows of x and y in the drawing's units."""
        rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
        centres: NDArray[np.float64] = (np.column_stack((columns, rows)) + 0.5) / self.drawn.scale
        return centres + self.drawn.unit(0, 0)

    @cached_property
    def _finished_alpha(self) -> Pixels:
        return np.asarray(self.drawn.layer.getchannel("A"))

    def _holder(self, name: str) -> str:
        return next(iter(self.copies(name))).get(ASSET_ID, "") if name in self.markers else name

    @cached_property
    def _assets(self) -> dict[Element | None, list[Element]]:
        """The shapes of each copy of an asset."""
        found: dict[Element | None, list[Element]] = {}
        for shape in self.drawing.shapes:
            found.setdefault(asset_around(shape), []).append(shape)
        return found

    @cached_property
    def _claims(self) -> dict[str, list[Element]]:
        """Words are read letter by letter instead, and paint may be meant to match its ground."""
        claims = {}
        for check in self._checks:
            if not isinstance(check, Coloured) and not (isinstance(check, Fills) and check.says):
                for name in filter(self.drawing.parts.get, _named_by(check)):
                    shapes = [shape for each in self.copies(name).values() for shape in each]
                    claims[self._holder(name)] = shapes
        return claims


def _named_by(check: OfParts) -> tuple[str, ...]:
    return (*check.names, *(check.clear_of if isinstance(check, Joins) else ()))


def asset_around(element: Element) -> Element | None:
    """The whole asset that it is a piece of."""
    holders = [each for each in (element, *element.iterancestors()) if ASSET_ID in each.attrib]
    return holders[-1] if holders else None


def from_host(element: Element, name: str) -> bool:
    return name in element.get(HOSTED, "").split()


def corners_of(box: Box) -> tuple[Point, ...]:
    x, y, width, height = box
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)
