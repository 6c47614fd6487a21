"""Ranges of mountains under an evening sky, mirrored in a lake. It calls for skylines and gradients."""

import numpy as np
from PIL import Image

from agentloop.scenario.dice import Dice
from agentloop.scenario.replica.canvas import Canvas, Points, circle, ribbon, rounded, scattered, tapering
from agentloop.scenario.replica.fields import (
    SIZE,
    Colour,
    Field,
    X,
    Y,
    clouds,
    ease,
    mix,
    noise,
    palette,
    ramp,
    randoms,
    sample,
    steps,
    wave,
)

SKIES = (  # the sky from the top down, then sunlight, rock and forest
    "1d2555 7a4a8c ee7f6b ffd08a ffe9c2 3a3468 12142b",
    "2f7f9a 8cc5c0 f4e3b0 fbc27a fff6dc 35607a 0f2c33",
    "5a1f3c c2413f f28b3c ffd36b fff0b8 5c2742 220f1f",
    "071330 16386b 2f7fa0 9fdcd0 f0fbf2 1b3560 050d1c",
    "8f9fd6 dcb5d6 fbcfc4 fff0d6 fffaf0 5d5c9e 25294a",
    "d98a4a f2b866 fbe0a0 fff4d0 fffdf0 7a5a52 2b2a22",
    "2a62b8 6fa8e0 c4e0f0 f6ead6 fff3da 3f5580 143326",
)


def paint(dice: Dice, level: int) -> Image.Image:
    *sky, sunlight, rock, forest = palette(dice, SKIES)
    shore = dice.whole(190, 410)
    sun = complex(dice.between(50, 460), shore * dice.between(0.15, 0.45))
    canvas = _sky(dice, level, sky, sunlight, sun, shore)

    ranges = 3 if level == 1 else 4
    for index in range(ranges):
        near = index / (ranges - 1)
        shade = mix(mix(rock, sky[1], 0.4 * (1 - near)), forest, near * 0.6)
        lit = mix(mix(sky[2], sunlight, 0.25), shade, 0.25 + 0.55 * near)
        rise = shore * (0.72 - 0.5 * near)
        haze = ease(Y, shore - rise * 0.7, shore + rise * 0.3) * 0.8
        for x in dice.shuffled(range(dice.whole(-60, 60), 580, dice.whole(190, 260) - 20 * level)):
            peak = complex(x + dice.between(-50, 50), shore - rise * dice.between(0.5, 1.05))
            tones = [mix(each, mix(sky[2], sky[1], near), haze) for each in (shade, lit)]
            snow = mix(lit, sunlight, 0.85) if near < 0.3 else None
            _mountain(canvas, dice, peak, shore, 1 if sun.real > peak.real else -1, tones, snow)
    grove = dice.between(0, 512) + scattered(dice, 22 * level, 190).real
    canvas.fill(_pines(dice, grove % SIZE + 1j * shore, randoms(dice, len(grove), 1, low=9, high=30)), forest)

    _mirror(canvas, dice, shore, mix(sky[0], forest, 0.3))
    glints = (
        sun.real
        + scattered(dice, 16 * level, 210).real
        + 1j * randoms(dice, 16 * level, 1, low=shore, high=SIZE)
    )
    streak = (steps(7) - 0.5) * (14 + (glints.imag - shore) * 0.3)
    canvas.fill(ribbon(glints + streak, 7 * steps(7) * (1 - steps(7))), sunlight, 0.5)
    for _ in range(level):
        boat = complex(dice.between(40, 470), dice.between(shore + 20, 470))
        size = 12 + (boat.imag - shore) * 0.09
        canvas.fill(boat + size * np.array([-0.7, 0.8, 0.5 + 0.22j, -0.55 + 0.22j]), forest)
        sails = size * np.array([[-0.1j, -1.7j, -0.7 - 0.1j], [0.1 - 0.1j, 0.1 - 1.4j, 0.7 - 0.1j]])
        canvas.fill(boat + sails, sunlight)
        canvas.fill(boat + size * 0.35j + sails.conjugate(), sunlight, 0.2)
    _bank(canvas, dice, level, forest, mix(forest, rock, 0.3))
    return canvas.picture()


def _sky(dice: Dice, level: int, sky: list[Colour], sunlight: Colour, sun: complex, shore: int) -> Canvas:
    canvas = Canvas(ramp(sky, Y / (shore * 0.8)))
    dx, dy = X - sun.real, Y - sun.imag
    canvas.wash(sunlight, 0.7 / (1 + (dx * dx + dy * dy) / 2600))
    canvas.fill(sun + circle(64) * dice.between(14, 32), sunlight)
    above = (slice(0, shore), slice(None))
    vapour = sample(clouds(dice, 4, 22, 3), X, Y[:shore] + 60 + (X - 256) * dice.between(-0.2, 0.2))
    edge = 0.3 - 0.05 * level
    canvas.wash(mix(sky[2], sunlight, 0.55), 0.7 * ease(vapour, edge, edge + 0.08), above)
    canvas.wash(sky[1], 0.55 * ease(vapour, edge + 0.12, edge + 0.4), above)
    return canvas


def _jagged(dice: Dice, start: Points | complex, end: Points | complex, rough: float) -> Points:
    """Lines of 33 points, made by pushing the middle of each straight piece aside."""
    line = start + (end - start) * steps(33)
    pushes = 1j * randoms(dice, *line.shape, low=-rough, high=rough)
    for half in (16, 8, 4, 2, 1):
        before, after, middles = (
            line[..., : -half : 2 * half],
            line[..., 2 * half :: 2 * half],
            np.s_[..., half :: 2 * half],
        )
        line[middles] = (before + after) * 0.5 + (after - before) * pushes[middles]
    return line


def _mountain(
    canvas: Canvas,
    dice: Dice,
    peak: complex,
    shore: int,
    sunward: int,
    tones: list[Colour],
    snow: Colour | None,
) -> None:
    rise = shore + 12 - peak.imag
    spread = sunward * (rise * dice.between(0.95, 1.35) + 55)
    feet = peak + 1j * rise + spread * np.array([[-1], [dice.between(-0.35, 0.2)], [1]])
    dark, spine, light = _jagged(dice, peak, feet, 0.14) + 1j * rise * 0.3 * steps(33) * (1 - steps(33))
    spine += spread * 0.05 * wave(steps(33) * dice.whole(2, 4))
    shade, lit = tones
    canvas.fill(np.concatenate([dark[::-1], light]), shade)
    canvas.fill(np.concatenate([spine[::-1], light]), lit)
    if snow is not None:
        for flank, colour in ((dark, mix(snow, shade[:, :1], 0.62)), (light, snow)):
            teeth = 1j * randoms(dice, 9, high=0.14) * rise * (np.arange(9) % 2)
            hem = flank[9] + (spine[11] - flank[9]) * steps(9) + teeth
            canvas.fill(np.concatenate([flank[:9], hem, spine[:11][::-1]]), colour)
    tops = light[[dice.whole(3, 6), dice.whole(10, 13), dice.whole(16, 20)], None]
    gullies = _jagged(dice, tops, tops + complex(0.06 * spread, 0.45 * rise), 0.16)[:, ::2]
    inner = gullies - spread * 0.3 * steps(17) * (1 - steps(17))
    canvas.fill(np.hstack([gullies, inner[:, ::-4]]), shade, 0.6)


def _pines(dice: Dice, feet: Points, heights: Field, tiers: int = 5) -> Points:
    down = np.repeat(np.arange(1, tiers + 1) / tiers, 2) * 0.9
    reach = (down + 0.08) * np.tile([0.22, 0.1], tiers)
    reach[-1] = 0.012
    left, right = (way * reach * randoms(dice, len(feet), 2 * tiers, low=0.7, high=1.2) for way in (-1, 1))
    rows = 1j * (down - 1 - np.tile([0, 0.02], tiers))
    tip, trunk = np.full((len(feet), 1), -1j), np.full((len(feet), 2), [0.012 + 0.05j, -0.012 + 0.05j])
    pines: Points = feet + heights * np.concatenate(
        [tip, right + rows, trunk, (left + rows)[:, ::-1]], axis=1
    )
    return pines


def _mirror(canvas: Canvas, dice: Dice, shore: int, water: Colour) -> None:
    depth = Y[shore:] - shore
    ripples = noise(dice, 9, 130)[shore:] * (2 + depth * 0.09)
    for channel, tint in zip(canvas.pixels, water, strict=True):
        mirrored = sample(channel[:shore], X + ripples, shore - depth)
        channel[shore:] = mix(mirrored, tint, 0.14 + depth / 800)


def _bank(canvas: Canvas, dice: Dice, level: int, forest: Colour, paler: Colour) -> None:
    """A wooded point that reaches in from one side."""
    edge, way = dice.pick(((-10, 1), (SIZE + 10, -1)))
    for colour, top in ((paler, dice.between(420, 460)), (forest, dice.between(465, 495))):
        reach = way * dice.between(150, 300)
        crest = _jagged(dice, complex(edge, top), complex(edge + reach, SIZE + 8), 0.13)
        canvas.fill(np.append(crest, complex(edge, SIZE + 8)), colour)
        feet = crest[dice.shuffled(range(1, 24))[: level + 2], None] + 4j
        canvas.fill(_pines(dice, feet, randoms(dice, len(feet), 1, low=60, high=190), 13), colour)
    birds = complex(dice.between(80, 430), dice.between(50, 130)) + scattered(dice, 2 + 2 * level, 48)
    wing = rounded(np.array([0, 2.5 - 4j, 8 - 2.5j]), 2)
    canvas.fill(tapering(np.stack([birds + wing, birds - wing.conjugate()]), 2, 0.4), forest)
