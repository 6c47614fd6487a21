"""Fits many small things into few pictures, since a render costs far more than a label's pixels."""

import io
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from lxml import etree
from PIL import Image

from agentloop.render.still import draw
from agentloop.render.tree import Element, tag
from agentloop.scoring.geometry.masks import Pixels

Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""
_SIDE = 1500
"""A sheet is about this many pixels across and down, at most."""
_MOST_GROUPS = 24


def draw_box(trees: Sequence[Element], box: Box, shrink: int, background: str | None) -> Pixels:
    """As RGBA, with `shrink` times fewer pixels on a side."""
    frame = etree.Element(tag("svg"), viewBox=" ".join(map(str, box)))
    frame.extend(trees)
    with Image.open(io.BytesIO(draw(frame, max(box[2:]) // shrink, background))) as picture:
        return np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA"))


def draw_tiles(tiles: Sequence[tuple[Element, Box]], shrink: int = 1) -> Iterator[Pixels]:
    """The alpha of each tree within its box, whose sides are multiples of `shrink`."""
    trees = (tree for tree, _ in tiles)
    views = (" ".join(map(str, box)) for _, box in tiles)
    for places in _sheets([(box[2] // shrink, box[3] // shrink) for _, box in tiles]):
        frames = []
        for place in places:
            sides = dict(zip(("x", "y", "width", "height"), map(str, place), strict=True))
            frames.append(etree.Element(tag("svg"), sides, viewBox=next(views)))
            frames[-1].append(next(trees))
        right, bottom = (max(place[axis] + place[axis + 2] for place in places) for axis in (0, 1))
        alpha = draw_box(frames, (0, 0, right, bottom), 1, None)[..., 3]
        yield from (alpha[y : y + height, x : x + width].copy() for x, y, width, height in places)


def apart(boxes: Mapping[int, Box]) -> list[list[int]]:
    """Groups in which no two boxes meet, for things that must be drawn where they are.

    The last group takes whatever is left of a deep pile.
    """
    edges = np.array([(x, y, x + width, y + height) for x, y, width, height in boxes.values()])
    groups = np.zeros(len(boxes), int)
    for index, own in enumerate(edges):
        meets = ((edges[:index, :2] < own[2:]) & (edges[:index, 2:] > own[:2])).all(axis=1)
        groups[index] = min(set(range(_MOST_GROUPS)) - set(groups[:index][meets]), default=_MOST_GROUPS)
    return [np.array(list(boxes))[groups == group].tolist() for group in np.unique(groups)]


def _sheets(sizes: Sequence[tuple[int, int]]) -> Iterator[list[Box]]:
    """A place for each in turn, in rows."""
    places: list[Box] = []
    x = y = bottom = 0
    for width, height in sizes:
        if x + width > _SIDE:
            x, y = 0, bottom
        if y > _SIDE:
            yield places
            places, y, bottom = [], 0, 0
        places.append((x, y, width, height))
        x, bottom = x + width, max(bottom, y + height)
    if places:
        yield places
