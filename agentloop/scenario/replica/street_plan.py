"""A town on a river, with its blocks, houses, parks and squares. It calls for fine, straight detail."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from agentloop.scenario.dice import Dice
from agentloop.scenario.replica.canvas import (
    MIDDLE,
    Canvas,
    Points,
    bundled,
    circle,
    heading,
    ribbon,
    rounded,
    stencil,
    turned,
)
from agentloop.scenario.replica.fields import Colour, mix, palette, randoms, steps

COLOURS = (  # streets, yards, ink, water, parks, then the roofs
    "faf3e2 e6d5b5 4a3228 6fb0c4 9dbb6e c8623f de8f5c a8473a",
    "e8c878 1b2a45 070d1c 2f7f9f 2f6a58 35507f 5a7ab0 8a5f8f",
    "ffffff dfe2e4 28323c 2f6fb0 8cc08a 5a6a7c 93a3b3 e0a23c",
    "f2e8d0 d8c8a0 3a3a30 3f8f8a 7a9a50 d9a0a0 b8687a e8c890",
    "22242a 45474f 0c0c10 4fb5c0 5f9a5f e8dcc4 e09a4a c85a48",
    "f6efe0 c9d4cf 1c3040 1f4068 b5c478 3f8a94 e8b84a 7fb8b5",
)
SHADOW = 1.6 + 1.6j
Block = list[complex]
"""The corners of a convex plot, clockwise on the page."""


class Town(NamedTuple):
    parks: list[Points]
    yards: list[Points]
    houses: tuple[list[Points], ...]
    """A list for each colour of roof."""
    trees: list[complex]


def paint(dice: Dice, level: int) -> Image.Image:
    street, yard, ink, water, park, *roofs = palette(dice, COLOURS)
    hub, count = MIDDLE + dice.point(150, 150), dice.whole(5, 7)
    avenues = heading(dice.between(0, 1) + (np.arange(count) + randoms(dice, count, high=0.5)) / count)
    town = _town(dice, level, hub, avenues.tolist())

    canvas = Canvas(street)
    canvas.fill(bundled(town.parks), park)
    canvas.fill(bundled(town.yards), yard)
    canvas.fill(bundled([house for houses in town.houses for house in houses]) + SHADOW, ink, 0.55)
    for houses, roof in zip(town.houses, roofs, strict=True):
        canvas.fill(bundled(houses), roof)
    _plant(canvas, np.array(town.trees), park, ink)

    river, breadth = _river(dice, hub), dice.between(34, 58)
    for wider, colour in ((30, street), (16, park), (2.5, ink), (0, mix(water, street, 0.25)), (-9, water)):
        canvas.fill(ribbon(river, breadth + wider), colour)
    lines = hub + avenues[:, None] * np.array([0, 700])
    canvas.fill(ribbon(lines + SHADOW, 13), ink, 0.5 * stencil(ribbon(river, breadth)))
    canvas.fill(ribbon(lines, 11), street)
    dashes = hub + avenues[:, None, None] * (np.arange(40)[:, None] * 16 + [0, 8])
    canvas.fill(ribbon(dashes, 1.3), roofs[0], 0.8)
    radius = dice.between(36, 52)
    for share, colour in ((1, street), (0.72, park), (0.34, street), (0.25, water)):
        canvas.fill(hub + circle(64) * radius * share, colour)
    _plant(canvas, hub + circle(dice.whole(7, 11)) * radius * 0.54, park, ink)
    return canvas.picture()


def _river(dice: Dice, hub: complex) -> Points:
    """It passes the middle of the plan on the side away from the hub."""
    way = complex(heading(dice.between(0, 1)))
    side = -1j if turned(hub - MIDDLE, way.conjugate()).imag > 0 else 1j
    bends = (steps(7) - 0.5) * 840 + side * (dice.between(40, 120) + randoms(dice, 7, low=-85, high=85))
    return rounded(MIDDLE + turned(bends, way), 4)


def _town(dice: Dice, level: int, hub: complex, avenues: list[complex]) -> Town:
    """The avenues fan out from the hub. Each wedge between two has its own grid, and its usual roof."""
    town = Town(parks=[], yards=[], houses=([], [], []), trees=[])
    sheet = [MIDDLE + corner * 270 for corner in (-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j)]
    for first, second in pairwise([*avenues, avenues[0]]):
        wedge = _cut(_cut(sheet, hub, first, 6), hub, -second, 6)
        grid, usual = dice.pick((first, second)), dice.pick(town.houses)
        for block in _divided(dice, wedge, grid, 175 - 28 * level, 3):
            if dice.between(0, 1) < 0.16:
                town.parks.append(np.array(block))
                town.trees.extend(_middle(bed) for bed in _divided(dice, block, grid, 30, 2))
                continue
            town.yards.append(np.array(block))
            for lot in _divided(dice, block, grid, 62 - 10 * level, 0.8):
                if dice.between(0, 1) < 0.84:
                    dice.pick((usual, usual, usual, *town.houses)).append(np.array(lot))
                else:
                    town.trees.append(_middle(lot))
    return town


def _cut(block: Block, point: complex, way: complex, margin: float) -> Block:
    """The part that is more than the margin to the right of a line."""
    clear = [(at - point).imag * way.real - (at - point).real * way.imag - margin for at in block]
    kept = []
    for index, (at, gap) in enumerate(zip(block, clear, strict=True)):
        before, gap_before = block[index - 1], clear[index - 1]
        if (gap > 0) != (gap_before > 0):
            kept.append(before + (at - before) * (gap_before / (gap_before - gap)))
        if gap > 0:
            kept.append(at)
    return kept


def _divided(dice: Dice, block: Block, way: complex, size: float, margin: float) -> list[Block]:
    """Cut across its longer side until every piece is within the size. Slivers are left out."""
    if not block:
        return []
    spans = []
    for axis in (way, way * 1j):
        places = [at.real * axis.real + at.imag * axis.imag for at in block]
        spans.append((max(places) - min(places), min(places), axis))
    (narrow, _, _), (wide, start, axis) = sorted(spans, key=lambda span: span[0])
    if wide < size:
        return [block] if narrow > 6 else []
    point = axis * (start + wide * dice.between(0.38, 0.62))
    halves = (_cut(block, point, axis * side, margin) for side in (1j, -1j))
    return [piece for half in halves for piece in _divided(dice, half, way, size, margin)]


def _middle(block: Block) -> complex:
    return (block[0] + block[len(block) // 2]) * 0.5


def _plant(canvas: Canvas, trees: Points, park: Colour, ink: Colour) -> None:
    crowns = trees.reshape(-1, 1)
    canvas.fill(crowns + SHADOW + circle(14) * 5, ink, 0.4)
    canvas.fill(crowns + circle(14) * 5, park * 0.66)
    canvas.fill(crowns - 1.2 - 1.2j + circle(14) * 2.6, park * 0.88)
