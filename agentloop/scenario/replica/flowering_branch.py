"""A bough in leaf, flower and fruit. It calls for following branches, and for counting."""

import numpy as np
from PIL import Image

from agentloop.scenario.generated.dice import Dice
from agentloop.scenario.replica.canvas import (
    MIDDLE,
    Canvas,
    Points,
    circle,
    heading,
    length,
    ribbon,
    rounded,
    tapering,
    turned,
    wandering,
)
from agentloop.scenario.replica.fields import Colour, X, Y, clouds, mix, palette, ramp, steps, wave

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


def paint(dice: Dice, level: int) -> Image.Image:
    pale, deep, disc, bark, green, fresh, petal, heart, berry = palette(dice, COLOURS)
    way = complex(heading(dice.between(0, 1)))
    across = ((X - 256) * way.real + (Y - 256) * way.imag) / 600
    canvas = Canvas(ramp([pale, deep], 0.5 + across + 0.25 * clouds(dice, 3, 3, 3)))
    canvas.fill(MIDDLE + dice.point(150, 150) + circle(128) * dice.between(70, 135), disc, 0.9)

    side = dice.between(0, 1)
    distant = _grown(dice, side + dice.between(0.3, 0.7), 1)
    ghosts = [turned(_leaf(0.2, 0.1)[0] * 44, way) + at for at, way in _buds(dice, distant, 36, 22)]
    canvas.fill(
        np.concatenate([tapering(line, width, width * 0.3) for line, width in distant]).reshape(
            len(distant), -1
        ),
        green,
        0.2,
    )
    canvas.fill(np.array(ghosts), green, 0.2)

    limbs = _grown(dice, side, level)
    for line, width in limbs:
        canvas.fill(tapering(line, width, width * 0.3), bark)
    for line, width in limbs:
        canvas.fill(tapering(line - width * (0.1 + 0.1j), width * 0.22, 0.1), mix(bark, disc, 0.35))
    slimness, size = dice.between(0.15, 0.28), 70 - 8 * level
    for at, way in _buds(dice, limbs, 18 + 18 * level, 24 - 3 * level):
        scale = way * size * dice.between(0.65, 1.15)
        blade, half, veins = (at + turned(part, scale) for part in _leaf(slimness, dice.between(-0.2, 0.2)))
        colour = mix(green, fresh, dice.between(0, 1))
        canvas.fill(blade, colour)
        canvas.fill(half, mix(colour, bark * 0.4, 0.28))
        canvas.fill(tapering(veins, 1.1, 0.4), mix(fresh, disc, 0.4), 0.75)
    for at, way in _buds(dice, limbs, 2 + 2 * level, 60):
        fruit = at + turned(heading(steps(dice.whole(3, 5)) * 0.3 - 0.15), way)[:, None] * dice.between(
            20, 28
        )
        canvas.fill(ribbon(at + (fruit - at) * steps(2), 1.2), bark)
        canvas.fill(fruit + circle() * 5.8, berry)
        canvas.fill(fruit - 1.8 - 1.8j + circle(10) * 1.5, mix(berry, 1, 0.75))
    petals = dice.whole(5, 7)
    for at, way in _buds(dice, limbs, 5 + 6 * level, 44 - 5 * level):
        _flower(canvas, dice, at + way * 6, dice.between(18, 33) - 2 * level, petals, petal, heart)
    return canvas.picture()


def _grown(dice: Dice, turns: float, level: int) -> list[tuple[Points, float]]:
    """Each limb's line, and its width where it starts. The first comes in from beyond the edge."""
    start = MIDDLE - heading(turns + dice.between(-0.06, 0.06)) * 345
    growing = [(complex(start), turns, 560.0, dice.between(17, 24), 0)]
    limbs = []
    while growing:
        start, turns, reach, width, depth = growing.pop()
        line = rounded(wandering(dice, start, turns, reach, 0.055 + 0.01 * depth, 7), 2)
        limbs.append((line, width))
        forks, side = (5 + level // 2, 2 + level // 3, 0)[depth], dice.pick((-1, 1))
        for fork in range(forks):
            along = 0.22 + 0.62 * (fork + dice.between(0, 0.8)) / forks
            side = -side
            course = turns + side * dice.between(0.09, 0.18)
            shorter = reach * dice.between(0.45, 0.65) * (1.1 - 0.7 * along)
            growing.append(
                (line[int(along * len(line))], course, shorter, width * 0.65 * (1 - 0.7 * along), depth + 1)
            )
    return limbs


def _buds(
    dice: Dice, limbs: list[tuple[Points, float]], count: int, gap: float
) -> list[tuple[complex, complex]]:
    """Places on the limbs, at least this far apart, each with the way that a leaf there would point."""
    buds: list[tuple[complex, complex]] = []
    for _ in range(count * 6):
        line, _ = dice.pick(limbs[1:])
        index = min(dice.whole(8, len(line) + 4), len(line) - 1)
        at, step = complex(line[index]), complex(line[index] - line[index - 1])
        crowded = buds and length(np.array(buds)[:, 0] - at).min() < gap
        if len(buds) < count and not crowded and max(abs(at.real - 256), abs(at.imag - 256)) < 262:
            buds.append((at, turned(step * (1 / length(step)), heading(dice.either_way(0.04, 0.17)))))
    return buds


def _leaf(slimness: float, curl: float) -> tuple[Points, Points, Points]:
    """Its blade, the shaded half and the veins, for a leaf from 0 to 1."""
    along = steps(15)
    rib = along + 1j * curl * along * along
    blade = ribbon(rib, 0.02 + 9 * slimness * along * (1 - along) * (1.25 - 0.75 * along))
    roots = rib[[2, 5, 8, 2, 5, 8], None]
    veins = roots + (blade[[5, 8, 11, 24, 21, 18], None] - roots) * steps(3) * 0.85
    return blade, np.concatenate([blade[:15], rib[::-1]]), np.vstack([veins, rib[[0, 7, 13]]])


def _flower(
    canvas: Canvas, dice: Dice, at: complex, radius: float, petals: int, petal: Colour, heart: Colour
) -> None:
    ways = heading(np.arange(petals)[:, None] / petals + dice.between(0, 1))
    round_ = np.arange(24) / 24
    outline = (
        0.52 + 0.48 * wave(round_ + 0.25) + 1j * wave(round_) * (1.6 + 0.6 * wave(round_ + 0.25)) / petals
    )
    tilt, squash = complex(heading(dice.between(0, 1))) * radius, dice.between(0.7, 1)

    def placed(shape: Points) -> Points:
        points: Points = at + turned(shape.real + 1j * squash * shape.imag, tilt)
        return points

    whorl = turned(outline, ways)
    colour = mix(petal, heart, dice.between(0, 0.25))
    canvas.fill(placed(whorl * 1.05), mix(petal, heart, 0.75))
    canvas.fill(placed(turned(outline.real + 0.88j * outline.imag, ways)), colour)
    for scale in (0.62, 0.42):
        canvas.fill(placed(whorl * scale), heart, 0.33)
    tips = heading(np.arange(9)[:, None] / 9) * 0.4
    canvas.fill(np.vstack([placed(tips + circle(8) * 0.05), placed(circle(8) * 0.16)]), mix(heart, 0, 0.35))
