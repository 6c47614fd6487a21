"""A town on a river, with its blocks, houses, parks and squares. It calls for fine, straight detail."""

import numpy as np
from PIL import Image

from agentloop.scenario.generated.dice import Dice
from agentloop.scenario.replica.canvas import (
    MIDDLE,
    Canvas,
    Points,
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
Block = list[complex]
"""The corners of a convex plot, clockwise on the page."""


def paint(dice: Dice, level: int) -> Image.Image:
    street, yard, ink, water, park, *roofs = palette(dice, COLOURS)
    canvas = Canvas(street)
    hub, turns = MIDDLE + dice.point(150, 150), dice.between(0, 1)
    course = dice.between(0, 1)
    bank = heading(course + 0.25)
    aside = -1 if turned(hub - MIDDLE, bank.conjugate()).real > 0 else 1
    source = MIDDLE + bank * aside * dice.between(40, 120) - heading(course) * 420
    bends = source + turned(steps(7) * 840 + 1j * randoms(dice, 7, low=-85, high=85), heading(course))
    river, breadth = rounded(bends, 4), dice.between(34, 58)

    # Avenues fan out from a round square, and each wedge between two has its own grid.
    count = dice.whole(5, 7)
    avenues = [
        complex(heading(turns + (index + dice.between(-0.25, 0.25)) / count)) for index in range(count)
    ]
    houses: list[list[Points]] = [[] for _ in roofs]
    trees = []
    for first, second in zip(avenues, avenues[1:] + avenues[:1], strict=True):
        wedge = [MIDDLE + corner * 290 for corner in (-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j)]
        wedge = _cut(_cut(wedge, hub, first, 6), hub, -second, 6)
        usual = dice.whole(0, 2)
        grid = dice.pick((first, second))
        for block in _divided(dice, wedge, grid, 160 - 26 * level, 3):
            if dice.between(0, 1) < 0.16:
                canvas.fill(np.array(block), park)
                trees += [_middle(bed) for bed in _divided(dice, block, grid, 28, 2)]
                continue
            canvas.fill(np.array(block), yard)
            for lot in _divided(dice, block, grid, 46 - 6 * level, 0.8):
                if dice.between(0, 1) < 0.84:
                    houses[dice.pick((usual, usual, usual, 0, 1, 2))].append(
                        np.array((lot + lot[-1:] * 9)[:10])
                    )
                else:
                    trees.append(_middle(lot))
    for lots, roof in zip(houses, roofs, strict=True):
        if lots:
            canvas.fill(np.array(lots) + 1.6 + 1.6j, ink, 0.55)
            canvas.fill(np.array(lots), roof)
    _plant(canvas, np.array(trees), park, ink)

    canvas.fill(ribbon(river, breadth + 30), street)
    canvas.fill(ribbon(river, breadth + 16), park)
    canvas.fill(ribbon(river, breadth + 2.5), ink)
    canvas.fill(ribbon(river, breadth), mix(water, street, 0.25))
    canvas.fill(ribbon(river, breadth - 9), water)
    for avenue in avenues:
        line = hub + avenue * np.array([0, 700])
        canvas.fill(ribbon(line + 2 + 2j, 13), ink, 0.5 * stencil(ribbon(river, breadth)))
        canvas.fill(ribbon(line, 11), street)
        canvas.fill(ribbon(hub + avenue * (np.arange(40)[:, None] * 16 + [0, 8]), 1.1), ink, 0.45)
    radius = dice.between(36, 52)
    for share, colour in ((1, street), (0.72, park), (0.34, street), (0.25, water)):
        canvas.fill(hub + circle(64) * radius * share, colour)
    _plant(canvas, hub + circle(dice.whole(7, 11)) * radius * 0.54, park, ink)
    return canvas.picture()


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
    canvas.fill(crowns + 1.6 + 1.6j + circle(14) * 5, ink, 0.4)
    canvas.fill(crowns + circle(14) * 5, park * 0.66)
    canvas.fill(crowns - 1.2 - 1.2j + circle(14) * 2.6, park * 0.88)
