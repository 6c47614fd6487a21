"""Boughs in leaf, flower and fruit. It calls for following branches, and for counting."""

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
    length,
    ribbon,
    rounded,
    sideways,
    tapering,
    turned,
    wandering,
)
from agentloop.scenario.replica.fields import Colour, X, Y, clouds, mix, palette, ramp, randoms, steps

COLOURS = (  # two for the ground, then the disc, bark, two for leaves, petals, their heart, and berries
    "f3e8d0 e3cfa6 d9663f 3b2a24 35603f 8aa650 fff8f0 d94f6b a3202e",
    "10233f 27507a f0e2b0 8a6a4f 2f7f6f 8fc49a fdeef0 e8799a f0a63c",
    "5fa8b0 a5d2c8 f6f0d8 3a3028 2a5c48 9ab858 fffaf0 e8b040 c8402f",
    "c9973c ebcb7c f8edc8 2a1c18 1f4a3c 5f8a4a fbe9e4 c22f45 7a1f3a",
    "4a1526 8a2f3a e8b45a 1f1214 4f7a4f b0c070 fce8d8 f08a5a f5d070",
    "f6dcd6 e9b4b0 fff6e8 4a3038 3f6a68 8fb59a c8304f 6e1430 3a3f78",
    "122a24 2c4f3c d8c890 a08058 5a9450 c4d070 f8c85a d9582a f0e8d8",
    "dfe6ee aebfd8 fdfaf0 33303f 9a4a24 e09a3a 5a54b0 282560 c8382f",
)
Limb = tuple[Points, float]
"""Its line, and its width where it starts."""


def paint(dice: Dice, level: int) -> Image.Image:
    pale, deep, disc, bark, green, fresh, petal, heart, berry = palette(dice, COLOURS)
    way = complex(heading(dice.between(0, 1)))
    across = ((X - 256) * way.real + (Y - 256) * way.imag) / 600
    canvas = Canvas(ramp([pale, deep], 0.5 + across + 0.25 * clouds(dice, 3, 3, 3)))
    canvas.fill(MIDDLE + dice.point(150, 150) + circle(128) * dice.between(70, 135), disc, 0.9)

    side = dice.between(0, 1)
    distant = _grown(dice, side + dice.between(0.3, 0.7), 1)
    at, ways = _buds(dice, distant, 36, 22)
    ghosts = [*_wood(distant, 1), *(at + turned(_leaves(dice, len(at), 0.2)[0] * 44, ways))]
    canvas.fill(bundled(ghosts), green, 0.2)

    boughs = 2 + level // 2
    limbs = [
        limb for n in range(boughs) for limb in _grown(dice, side + n / boughs + dice.between(0, 0.1), level)
    ]
    canvas.fill(_wood(limbs, 1), bark)
    canvas.fill(_wood(limbs, 0.25) - 0.7 - 0.7j, mix(bark, disc, 0.35))
    slimness = dice.between(0.15, 0.28)
    at, ways = _buds(dice, limbs, 70 + 45 * level, 22 - 3 * level)
    ways *= (62 - 6 * level) * randoms(dice, len(at), 1, low=0.65, high=1.15)
    blades, halves, veins = (at + turned(part, ways) for part in _leaves(dice, len(at), slimness))
    for layer in range(4):
        colour = mix(green, fresh, layer / 3)
        canvas.fill(blades[layer::4], colour)
        canvas.fill(halves[layer::4], bark * 0.4, 0.28)
        canvas.fill(tapering(veins[:, layer::4], 1.1, 0.4), mix(fresh, disc, 0.4), 0.75)

    at, ways = _buds(dice, limbs, 5 + 4 * level, 56)
    fan = heading(steps(dice.whole(3, 5)) * 0.3 - 0.15)[:, None, None]
    fruit = at + turned(fan, ways) * randoms(dice, len(fan), len(at), 1, low=20, high=34)
    canvas.fill(ribbon(at + (fruit - at) * steps(2), 1.2), bark)
    canvas.fill(fruit + circle() * 5.8, berry)
    canvas.fill(fruit - 1.8 - 1.8j + circle(10) * 1.5, mix(berry, 1, 0.75))
    at, ways = _buds(dice, limbs, 16 + 14 * level, 46 - 5 * level)
    _flowers(canvas, dice, at + ways * 6, 29 - 3 * level, petal, heart)
    return canvas.picture()


def _grown(dice: Dice, turns: float, level: int) -> list[Limb]:
    """The first limb comes in from beyond the edge."""
    way = complex(heading(turns + dice.between(-0.03, 0.03)))
    start = MIDDLE - way * (280 / max(abs(way.real), abs(way.imag)))
    growing = [(start, turns, 1.8 * float(length(start - MIDDLE)), dice.between(17, 24), 0)]
    limbs = []
    while growing:
        start, turns, reach, width, depth = growing.pop()
        line = rounded(wandering(dice, start, turns, reach, 0.04 + 0.015 * depth, 7), 2)
        limbs.append((line, width))
        forks, side = (6 + level // 2, 2 + level // 3, 0)[depth], dice.pick((-1, 1))
        for fork in range(forks):
            along = 0.15 + 0.7 * (fork + dice.between(0, 0.8)) / forks
            side = -side
            course = turns + side * dice.between(0.09, 0.18)
            shorter = reach * dice.between(0.5, 0.72) * (1.1 - 0.7 * along)
            growing.append(
                (line[int(along * len(line))], course, shorter, width * 0.65 * (1 - 0.7 * along), depth + 1)
            )
    return limbs


def _wood(limbs: list[Limb], share: float) -> Points:
    widths = np.array([[width * share] for _, width in limbs])
    lines = np.array([line for line, _ in limbs])
    return ribbon(lines, widths * (1 - 0.85 * steps(lines.shape[1])) + share * 0.6)


def _buds(dice: Dice, limbs: list[Limb], count: int, gap: float) -> tuple[Points, Points]:
    """Places on the limbs, at least this far apart, and the way that a leaf at each would point."""
    lines = np.array([line for line, _ in limbs])
    places, ways = lines[:, 8:].ravel(), sideways(lines)[:, 8:].ravel() * -1j
    free = np.maximum(abs(places.real - 256), abs(places.imag - 256)) < 262
    chosen: list[int] = []
    while len(chosen) < count and free.any():
        choices = free.nonzero()[0]
        chosen.append(choices[dice.whole(0, len(choices) - 1)])
        free &= length(places - places[chosen[-1]]) > gap
    aside = heading(np.array([dice.either_way(0.04, 0.17) for _ in chosen]))
    return places[chosen, None], turned(ways[chosen], aside)[:, None]


def _leaves(dice: Dice, count: int, slimness: float) -> tuple[Points, Points, Points]:
    """Their blades, their shaded halves and their veins. Each reaches from 0 to about 1."""
    along = steps(15)
    ribs = along + 1j * randoms(dice, count, 1, low=-0.2, high=0.2) * along * along
    blades = ribbon(ribs, 0.02 + 9 * slimness * along * (1 - along) * (1.25 - 0.75 * along))
    roots, tips = ribs.T[[2, 5, 8, 2, 5, 8], :, None], blades.T[[5, 8, 11, 24, 21, 18], :, None]
    veins = np.vstack([roots + (tips - roots) * steps(3) * 0.85, ribs[None, :, [0, 7, 13]]])
    return blades, np.hstack([blades[:, :15], ribs[:, ::-1]]), veins


def _flowers(canvas: Canvas, dice: Dice, at: Points, radius: float, petal: Colour, heart: Colour) -> None:
    petals, rim = dice.whole(5, 7), circle()
    outline = 0.52 + 0.48 * rim.real + 1j * rim.imag * (1.6 + 0.6 * rim.real) / petals
    whorl = turned(outline, circle(petals)[:, None])
    tilts = heading(randoms(dice, len(at), 1, 1)) * radius * randoms(dice, len(at), 1, 1, low=0.6, high=1)
    squash = randoms(dice, len(at), 1, 1, low=0.75)
    for shape, colour, opacity in (
        (whorl * 1.05, mix(petal, heart, 0.75), 1),
        (turned(outline.real + 0.88j * outline.imag, circle(petals)[:, None]), petal, 1),
        (whorl * 0.62, heart, 0.33),
        (whorl * 0.42, heart, 0.33),
        (np.vstack([circle(9)[:, None] * 0.4 + circle(8) * 0.05, circle(8) * 0.16]), heart * 0.65, 1),
    ):
        canvas.fill(at[:, None] + turned(shape.real + 1j * squash * shape.imag, tilts), colour, opacity)
