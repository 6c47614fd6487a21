"""Places a chart's labels, so that none overlaps another or lies nearer to a dot that it does not name."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, product
from string import ascii_uppercase
from typing import TYPE_CHECKING, NamedTuple

from agentloop.font_names import FOLDER

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FONT_SIZE, LINE_HEIGHT = 13, 16
_HIDDEN = 5
"""Dots that are nearer than this cannot be told apart, so they share a label."""
_GAP = 8
_MARGIN, _NAME_MARGIN = 2, 12
"""How much farther from a label every other dot must be than its own. A name is long, so it needs more."""


class Dot(NamedTuple):
    x: float
    y: float
    name: str = ""
    """A dot with none gets no label, and is only kept clear of."""
    detail: str = ""
    """What the key says of it."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def distance(self, dot: Dot) -> float:
        return math.hypot(
            max(self.left - dot.x, 0, dot.x - self.right), max(self.top - dot.y, 0, dot.y - self.bottom)
        )

    def touches(self, other: "Box") -> bool:
        beside = self.right + 4 < other.left or other.right + 4 < self.left
        return not (beside or self.bottom <= other.top or other.bottom <= self.top)

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


@dataclass(frozen=True)
class Label:
    text: str
    box: Box
    dots: tuple[Dot, ...]
    keyed: bool = True
    """Its names did not fit, so it is a letter, which a key must explain."""


@dataclass(frozen=True)
class LabelPlacer:
    dots: Sequence[Dot]
    lines: Sequence[Dot]
    """Places along the chart's lines, which a label avoids if it can."""
    bounds: Box

    def labels(self) -> list[Label]:
        """Every named dot is in one. All get a letter first, so that no long name takes the last room."""
        labels = self._lettered()
        for place, label in enumerate(labels):
            name = "; ".join(dot.name for dot in label.dots)
            others = [each.box for each in labels if each is not label]
            if box := self._room(text_width(name), label.dots, others, _NAME_MARGIN):
                labels[place] = Label(name, box, label.dots, keyed=False)
        letters = _letters()
        return [replace(each, text=next(letters)) if each.keyed else each for each in labels]

    def _lettered(self) -> list[Label]:
        """From the top down. Dots with no room for a letter join their nearest neighbours."""
        groups: list[tuple[Dot, ...]] = []
        for dot in sorted((dot for dot in self.dots if dot.name), key=lambda dot: (dot.y, dot.x)):
            near = next((at for at, group in enumerate(groups) if _apart(group[:1], (dot,)) < _HIDDEN), None)
            if near is None:
                groups.append((dot,))
            else:
                groups[near] += (dot,)
        while True:
            width = text_width("W" if len(groups) <= len(ascii_uppercase) else "AW")
            labels: list[Label] = []
            for group in groups:
                box = self._room(width, group, [each.box for each in labels], _MARGIN)
                if box is None and len(groups) > 1:
                    break
                labels.append(Label("", box or next(_around(group[0], width)), group))
            else:
                return labels
            crowded = groups.pop(len(labels))
            nearest = min(range(len(groups)), key=lambda at: _apart(groups[at], crowded))
            groups[nearest] = tuple(sorted(groups[nearest] + crowded, key=lambda dot: (dot.y, dot.x)))

    def _room(self, width: float, own: Sequence[Dot], taken: Sequence[Box], margin: float) -> Box | None:
        others = [dot for dot in self.dots if dot not in own]

        def is_clear(box: Box) -> bool:
            if not self.bounds.holds(box) or any(map(box.touches, taken)):
                return False
            nearest = min(map(box.distance, own))
            beside = box.top < own[0].y < box.bottom  # then dots in one column read as a list
            return nearest > _GAP - 1 and all(
                box.distance(dot) >= nearest + (_MARGIN if beside and dot.x == own[0].x else margin)
                for dot in others
            )

        clear = (box for dot in own for box in _around(dot, width) if is_clear(box))
        return min(clear, key=lambda box: any(box.distance(at) < 1 for at in self.lines), default=None)


def text_width(text: str) -> float:
    return _font().getlength(text) * FONT_SIZE / 100


@cache
def _font() -> "FreeTypeFont":
    """It has the same widths as Arial and Helvetica, so they hold in any browser."""
    from PIL import ImageFont

    return ImageFont.truetype(FOLDER / "LiberationSans-Regular.ttf", 100)


def _around(dot: Dot, width: float) -> Iterator[Box]:
    """Right, left, above and below. Then its corners, where a long label would be misread."""
    side, corner = _GAP + 2, _GAP / math.sqrt(2)
    offsets = [(side, -LINE_HEIGHT / 2), (-side - width, -LINE_HEIGHT / 2)]
    offsets += [(-width / 2, -_GAP - LINE_HEIGHT), (-width / 2, _GAP)]
    if width < 5 * LINE_HEIGHT:
        offsets += product((corner, -corner - width), (-corner - LINE_HEIGHT, corner))
    for x, y in offsets:
        yield Box(dot.x + x, dot.y + y, dot.x + x + width, dot.y + y + LINE_HEIGHT)


def _apart(some: Sequence[Dot], others: Sequence[Dot]) -> float:
    return min(math.hypot(one.x - other.x, one.y - other.y) for one in some for other in others)


def _letters() -> Iterator[str]:
    return ("".join(each) for length in count(1) for each in product(ascii_uppercase, repeat=length))
