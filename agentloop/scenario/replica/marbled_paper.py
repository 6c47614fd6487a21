"""Drops of ink that push each other aside, and are then stirred and combed. It calls for curved outlines."""

import numpy as np
from PIL import Image

from agentloop.scenario.dice import Dice
from agentloop.scenario.replica.canvas import MIDDLE, Canvas, Points, circle, heading, length, turned
from agentloop.scenario.replica.fields import Colour, mix, palette, wave

INKS = (
    "14284b f3e9d2 c8452d e0a63c 3f7f93 9cc3c0",
    "3b1626 f6e7d7 a82c48 e88d72 2f5d50 d9b44a",
    "0f3b3a f1ecd9 2a8c82 a7d3b8 e3b23c d9643a",
    "231f3d f4ecf0 5b4b9e b79ad1 e9a23b d95d7a",
    "2b2118 f0e3c4 9a3b1f d38b3a 6b7a3a 35566b",
    "0b1f3a eef4f5 1f5fa0 6fb1d9 bfdde8 e58e4b",
    "26301c f5f0dc 5d7d34 b5c267 c7502f f0bf8f",
    "1b1b22 ece6da b3202c 7d8791 d6a756 44506b",
)


def paint(dice: Dice, level: int) -> Image.Image:
    inks = palette(dice, INKS)
    ground = inks.pop(dice.whole(0, 1))
    rings, fills = _dropped(dice, level, inks)
    way = complex(heading(dice.between(0, 1)))
    rings = _combed(dice, rings, way, dice.between(170, 240), dice.between(90, 130) + 10 * level)
    if level > 1:
        gap = dice.between(190, 230) - 40 * level
        rings = _combed(dice, rings, way * 1j, gap, gap * dice.either_way(0.45, 0.6))
    for corner in dice.shuffled((1, 1j, -1, -1j))[: dice.whole(2, 3)]:
        eye = turned(way, corner) * 150 + dice.point(70, 70)
        rings = _stirred(rings, eye, dice.between(75, 120), dice.either_way(0.45, 0.8))
    canvas = Canvas(ground)
    for ring, ink in zip(rings, fills, strict=True):
        canvas.fill(ring + MIDDLE, ink)
    return canvas.picture()


def _dropped(dice: Dice, level: int, inks: list[Colour]) -> tuple[Points, list[Colour]]:
    """The outline and colour of each drop. Some fall into the last, and the late ones are small."""
    drops: list[tuple[complex, float, Colour]] = []
    across = 4
    for cell in dice.shuffled(range(across * across)):
        centre = (complex(*divmod(cell, across)) - (across - 1) * (0.5 + 0.5j)) * (380 / across)
        centre, radius = centre + dice.point(45, 45), dice.between(150, 240) / across
        for ink in dice.shuffled(inks)[: dice.whole(2, 2 + level)]:
            drops.append((centre, radius, mix(ink, inks[0], dice.between(0, 0.15))))
            radius *= dice.between(0.65, 1)
    drops += [(dice.point(250, 250), dice.between(5, 17), dice.pick(inks)) for _ in range(12 + 8 * level)]

    edge = circle(640)
    x, y = np.empty((2, len(drops), len(edge)), np.float32)
    for count, (centre, radius, _) in enumerate(drops):
        dx, dy = x[:count] - centre.real, y[:count] - centre.imag
        spread = np.sqrt(1 + radius * radius / (dx * dx + dy * dy + 1e-3))
        x[:count], y[:count] = centre.real + dx * spread, centre.imag + dy * spread
        x[count], y[count] = centre.real + edge.real * radius, centre.imag + edge.imag * radius
    return x + 1j * y, [ink for _, _, ink in drops]


def _stirred(rings: Points, centre: complex, reach: float, turns: float) -> Points:
    distance = length(rings - centre) / reach
    fading = 1 + distance * distance
    stirred: Points = centre + turned(rings - centre, heading(turns / (fading * fading)))
    return stirred


def _combed(dice: Dice, rings: Points, way: complex, gap: float, pull: float) -> Points:
    """Each tooth of the comb drags the ink to a point, and leaves a scallop between it and the next."""
    across = rings.imag * way.real - rings.real * way.imag
    scallop = wave(across / (2 * gap) + dice.between(0, 1))
    combed: Points = rings + way * (pull * (0.6 - np.sqrt(scallop * scallop + 0.002)))
    return combed
