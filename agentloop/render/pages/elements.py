"""Photographs an element of a page by itself, and the page without it, to tell what it adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from agentloop.render.browser.page import script
from agentloop.render.pages.tab import Box, PageTab
from agentloop.workers.process import restart_clock

_IDS = "() => [...document.querySelectorAll('body[id], body [id]')].map((each) => each.id.trim())"
_ROUNDING = 2
"""Of 255. A change in colour this small is none."""
_SHADOW = 12
"""How far round an element its shadow is looked for, in pixels."""

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Photographed:
    """Its arrays cover as much of it as lies in the picture."""

    left: int
    top: int
    paint: Pixels
    """RGBA, with all that it holds, on a transparent ground."""
    shown: Pixels
    """The page there, as RGB."""
    without: Pixels
    """The same, when the element is hidden."""
    change: Pixels
    """How much the two differ."""
    casts_a_shadow: bool
    """It makes a plain difference just outside, which can be all that sets a white card off."""
    beyond: tuple[int, int, int, int]
    """How far it reaches past the picture's left, top, right and bottom."""
    kind: Literal["picture", "box", "bare"]
    """A box has a background or a border all round. A bare element shows only what it holds."""

    @property
    def showing_box(self) -> Box | None:
        if (edges := Image.fromarray(self.change > _ROUNDING).getbbox()) is None:
            return None
        left, top, right, bottom = edges
        return self.left + left, self.top + top, right - left, bottom - top


def ids_in(tab: PageTab) -> list[str]:
    """In the order written, and as often."""
    return list(filter(None, tab.run(_IDS)))


def photograph(tab: PageTab, ids: Sequence[str], whole: Image.Image) -> Photographed | None:
    """The elements with these ids, as one. None if they have no area in `whole`, the page's picture."""

    def show(what: str) -> Any:
        return tab.run(script(__package__, "elements.js"), {"ids": list(ids), "show": what})

    restart_clock(1)
    if (found := show("all")) is None:
        return None
    edges, limits = np.array(found["edges"]), (tab.width, tab.height) * 2
    left, top, right, bottom = inner = tuple(edges.clip(0, limits).tolist())
    if left >= right or top >= bottom:
        return None
    x0, y0, x1, y1 = outer = tuple((edges + np.repeat([-_SHADOW, _SHADOW], 2)).clip(0, limits).tolist())
    try:
        show("only")
        paint = np.asarray(tab.screenshot((left, top, right - left, bottom - top), mode="RGBA"))
        show("without")
        without = np.asarray(tab.screenshot((x0, y0, x1 - x0, y1 - y0)))
    finally:
        show("all")
    shown = np.asarray(whole.crop(outer))
    change = np.abs(shown.astype(np.int16) - without).max(axis=2).astype(np.uint8)
    own = np.s_[top - y0 : bottom - y0, left - x0 : right - x0]
    around = change.copy()
    around[own] = 0
    beyond = tuple(np.abs(edges - inner).tolist())
    shadow = bool(around.max() > 4 * _ROUNDING)
    return Photographed(
        left, top, paint, shown[own], without[own], change[own], shadow, beyond, found["kind"]
    )
