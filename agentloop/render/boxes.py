"""Where a drawing's own parts lie, as far as its picture shows them. This is a job for a worker."""

import math
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from agentloop.languages.language import Compiled
from agentloop.render.additions import clean_with, fonts_of, with_additions, without_hidden_facts
from agentloop.render.assets import GROUPS, SHAPES
from agentloop.render.canvas import Canvas
from agentloop.render.composite import layer_of, picture_of
from agentloop.render.pages.elements import ids_in, photograph
from agentloop.render.pages.sheet import scale_of
from agentloop.render.pages.tab import open_html
from agentloop.render.rendering import DrawingError, RenderOptions
from agentloop.render.resvg_compat import lower
from agentloop.render.still import canvas_of
from agentloop.render.subjects import PageSubject, subject_of
from agentloop.render.tree import Element, by_id, name_of
from agentloop.render.uses import inline_uses

Box = tuple[float, float, float, float]
"""x, y, width and height, in the drawing's units."""
Plane = NDArray[np.float64]

MOST_PARTS = 200
"""Each takes two renders."""
_FAINTEST_PAINT = 8 / 255
_ROUNDING = 1
"""Of 255. A step in colour this small is no edge."""
_CORNERS = [0, 0, -1, -1], [0, -1, 0, -1]


def boxes(source: str | Compiled, options: RenderOptions) -> dict[str, Box]:
    """A box holds the pixels of a part that nothing covers, and at which the picture has an edge.

    So it gives away nothing that a scenario hides, such as the width of white text on white.
    """
    subject = subject_of(source, options)
    if isinstance(subject, PageSubject):
        return _page_boxes(subject.html, options)
    outlines = _outlines(subject.still())
    drawing = clean_with(subject.svg, options.additions).root
    own_ids = by_id(drawing).keys()
    with fonts_of(options.additions):
        try:
            root = with_additions(drawing, options.additions)
            lower(root)
            inline_uses(root)
        except DrawingError as error:
            raise (without_hidden_facts(error) if options.additions else error) from None
        shapes, canvas = list(_shapes(root)), canvas_of(root) if isinstance(source, str) else subject.canvas
        parts = _parts(shapes, own_ids)
        _check_count(parts)
        uncovered, found = 1 - _over(options, outlines.shape), {}
        for name, places in parts.items():
            paint = _paint(root, shapes, places, options.size)
            above = _paint(root, shapes, range(places[-1] + 1, len(shapes)), options.size)
            showing = paint * (1 - above) * uncovered > _FAINTEST_PAINT
            evident = showing & outlines
            if evident.any() or showing[_CORNERS].all():  # no edge marks where it fills a corner
                evident[_CORNERS] = showing[_CORNERS]
            if pixels := Image.fromarray(evident).getbbox():
                found[name] = _in_units(pixels, canvas, outlines.shape)
    return found


def _page_boxes(html: str, options: RenderOptions) -> dict[str, Box]:
    """In the first window: the pixels that change when each element is hidden."""
    found, scale = {}, scale_of(options)
    with open_html(html, options.viewports[0], options) as tab:
        whole, ids = tab.screenshot(), ids_in(tab)
        _check_count(ids)
        for name in ids:
            if (element := photograph(tab, [name], whole)) and (box := element.showing_box):
                left, top, width, height = (round(each * scale, 1) for each in box)
                found[name] = left, top, width, height
    return found


def _check_count(ids: Collection[str]) -> None:
    if len(ids) > MOST_PARTS:
        raise DrawingError("too-many-parts", f"It has {len(ids)} ids, and the limit is {MOST_PARTS}.")


def _shapes(element: Element) -> Iterator[Element]:
    """In the order in which they are painted."""
    if name_of(element) in SHAPES:
        yield element
    elif name_of(element) in GROUPS:
        for child in element.iterchildren("*"):
            yield from _shapes(child)


def _parts(shapes: list[Element], ids: Collection[str]) -> dict[str, list[int]]:
    """Each id, with the places of its shapes. Where one is repeated the first counts, as in a browser."""
    owners: dict[str, Element] = {}
    parts: dict[str, list[int]] = {}
    for place, shape in enumerate(shapes):
        for element in reversed([shape, *shape.iterancestors()]):
            if (name := element.get("id", "")) in ids and owners.setdefault(name, element) is element:
                parts.setdefault(name, []).append(place)
    return parts


def _paint(root: Element, shapes: list[Element], places: Collection[int], size: int) -> Plane:
    """How opaque the shapes at these places are by themselves, from 0 to 1."""
    others = {shape: shape.get("opacity", "1") for place, shape in enumerate(shapes) if place not in places}
    for shape in others:
        shape.set("opacity", "0")  # taking it out would move the clips and masks that follow its group's box
    layer = layer_of(root, size)
    for shape, opacity in others.items():
        shape.set("opacity", opacity)
    return _opacity(layer)


def _over(options: RenderOptions, shape: tuple[int, ...]) -> Plane:
    """How opaque what the scenario lays over the drawing is."""
    if not (options.additions and options.additions.over):
        return np.zeros(shape)
    cover = picture_of(options.additions.over, "over", options.size).resize((shape[1], shape[0]))
    return _opacity(cover)


def _opacity(picture: Image.Image) -> Plane:
    levels: Plane = np.asarray(picture.getchannel("A"), np.float64)
    return levels / 255


def _outlines(picture: Image.Image) -> NDArray[np.bool_]:
    """The pixels that differ from a neighbour."""
    around = np.pad(np.asarray(picture, np.int16), ((1, 1), (1, 1), (0, 0)), mode="edge")
    neighbours = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    steps = np.max([np.abs(around[1:-1, 1:-1] - each).max(axis=2) for each in neighbours], axis=0)
    return np.asarray(steps > _ROUNDING)


def _in_units(pixels: tuple[int, int, int, int], canvas: Canvas, shape: tuple[int, ...]) -> Box:
    left, top, right, bottom = pixels
    across, down = canvas.width / shape[1], canvas.height / shape[0]
    digits = 1 - math.floor(math.log10(across))
    return (
        round(canvas.x + left * across, digits),
        round(canvas.y + top * down, digits),
        round((right - left) * across, digits),
        round((bottom - top) * down, digits),
    )
