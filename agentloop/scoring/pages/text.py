"""All the text of a page in one window, line by line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from agentloop.render.browser.page import script
from agentloop.render.pages.tab import PageTab
from agentloop.render.typefaces import bundled_family
from agentloop.scoring.geometry.all_text import MOST_PIECES, AllText, Unseen, read_all
from agentloop.scoring.geometry.lettering import AT_THE_EDGE, MIRRORED, Ink
from agentloop.scoring.geometry.masks import window
from agentloop.scoring.geometry.tiles import Box, apart
from agentloop.workers.process import restart_clock

_FAULTS = {None: None, "cut": "is cut off by its box", "edge": AT_THE_EDGE, "mirrored": MIRRORED}
_SHOW = "(numbers) => window.agentloopShowLines(numbers)"
_OVERHANG = 0.2
"""How far a letter may lean out of its line's box, in font sizes."""


@dataclass(frozen=True)
class _Line:
    """As text.js reports it."""

    words: str
    edges: tuple[float, float, float, float]
    family: str
    generated: bool
    """By a style sheet. Its edges are then only where to look for it."""
    disabled: bool
    size: float
    ids: list[str]
    fate: str | None

    def box_in(self, picture: Image.Image) -> Box | None:
        """With room around it for some of its ground."""
        margin = math.ceil(_OVERHANG * self.size) + 2
        edges = np.add(self.edges, (-margin, -margin, margin, margin)).clip(0, picture.size * 2)
        left, top, right, bottom = map(round, edges.tolist())
        return (left, top, right - left, bottom - top) if left < right and top < bottom else None

    def follows_on(self, before: "_Line") -> bool:
        """With no space between, as where a word is partly in bold."""
        level = self.edges[1] < before.edges[3] and before.edges[1] < self.edges[3]
        return level and abs(self.edges[0] - before.edges[2]) < 0.1 * self.size


def read_page(tab: PageTab, picture: Image.Image) -> AllText:
    """`picture` is the tab's screenshot."""
    asked = {"width": tab.width, "height": tab.height, "most": MOST_PIECES}
    lines = [_Line(**each) for each in tab.run(script(__package__, "text.js"), asked)]
    pixels = np.asarray(picture.convert("RGBA"))
    if len(lines) > MOST_PIECES:
        return AllText(pixels, too_much=True)
    inks = dict(_inks(tab, lines, picture))
    pieces = (
        inks.get(number) or Unseen(line.words, None)
        for number, line in enumerate(lines)
        if not line.generated or (number in inks and inks[number].alpha.any())
    )
    return read_all(pieces, pixels, sideways=tab.sideways)


def _inks(tab: PageTab, lines: Sequence[_Line], picture: Image.Image) -> Iterator[tuple[int, Ink]]:
    boxes = {number: box for number, line in enumerate(lines) if (box := line.box_in(picture))}
    for numbers in apart(boxes):
        restart_clock(1)
        tab.run(_SHOW, numbers)
        alpha = np.asarray(tab.screenshot(mode="RGBA").getchannel("A"))
        for number in numbers:
            line, box = lines[number], boxes[number]
            space = "" if number and line.follows_on(lines[number - 1]) else " "
            words, family = space + " ".join(line.words.split()), bundled_family(line.family)
            ink = Ink(words, window(alpha, *box), *box[:2], line.size, family, _FAULTS[line.fate])
            yield number, replace(ink, ids=tuple(line.ids), disabled=line.disabled, snaps=True)
    tab.run(_SHOW, None)
