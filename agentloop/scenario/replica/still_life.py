"""Glazed pots and fruit on a polished table, in the light of a window. It calls for shading."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from agentloop.scenario.dice import Dice
from agentloop.scenario.replica.canvas import (
    Canvas,
    Points,
    bundled,
    circle,
    cover,
    heading,
    ribbon,
    rounded,
    sideways,
    stencil,
    tapering,
    turned,
    wandering,
)
from agentloop.scenario.replica.fields import (
    SIZE,
    Colour,
    Field,
    X,
    Y,
    blurred,
    colours,
    ease,
    mix,
    palette,
    steepness,
    steps,
    wave,
)

ROOMS = (  # the wall, two for the table, then the glazes
    "24403f 7a4a2a c9975a f0e8d8 2a4f9a c8562f e0b040",
    "d9c3a0 35506b e8e2d2 1f6a6a b5402a f4eee0 2a2f45",
    "5a1f26 2a2224 d8ccb4 e8dcc0 3f8a80 d9a03a 27406f",
    "8fa8b8 b5653f ecd8b8 f6f2e8 1f3a70 5f8a4a 8a2f3a",
    "22263a 4f6a5a c8c8a8 d9803a ece4d4 6fa8c0 a02f3a",
    "d99a4a 4a2a22 96603a 1f4f5f f2ead8 7a2a2f 6a8a5a",
    "c98f88 3a4a48 e4dcd0 f4f0e6 2f5f58 d9b04a 4a3a6a",
)
FRUIT = colours("f08a1c c8281f 9ab83a f2cf3a 5a2a68 e8684a")
POTS = (  # half the width at even steps from the lip to the foot, as a share of the height
    (0.13, 0.06, 0.08, 0.3, 0.33, 0.24, 0.14),
    (0.06, 0.045, 0.045, 0.17, 0.17, 0.17, 0.16),
    (0.22, 0.13, 0.22, 0.33, 0.35, 0.29, 0.18),
    (0.08, 0.05, 0.22, 0.07, 0.3, 0.31, 0.16),
    (0.2, 0.13, 0.1, 0.12, 0.24, 0.26, 0.13),
)
SQUARE = np.array([0, 1, 1 + 1j, 1j])
TILT = 0.24
"""How tall a level circle looks, as a share of its width."""


@dataclass(frozen=True)
class Thing:
    foot: complex
    height: float
    side: Points
    """From top to bottom: its half width, and its place below the foot."""
    colour: Colour
    trim: Colour | None
    """A pot's second glaze. Fruit has none."""

    def outline(self) -> Points:
        """About its foot."""
        base = self.side[-1].real * circle(32)[1:16]
        base = base.real + 1j * TILT * base.imag
        return np.concatenate([self.side, base, -self.side.conjugate()[::-1]])


def paint(dice: Dice, level: int) -> Image.Image:
    wall, table, inlay, *glazes = palette(dice, ROOMS)
    edge, light = dice.whole(150, 350), dice.either_way(0.5, 0.8)
    canvas = Canvas(wall)
    _wall(canvas, dice, level, light, wall, inlay)
    _table(canvas, dice, level, edge, table, inlay)
    canvas.wash(wall * 0.12, 0.5 * ease((256 - X) * light + abs(Y - edge - 20) * 0.3, -60, 330))
    things = _arranged(dice, level, edge, glazes)

    shadows = []
    for thing in things:
        outline = thing.outline()
        shadows.append(thing.foot + outline.real + outline.imag * complex(light * 1.2, 0.3))
        shadows.append(
            thing.foot + _level_circle(max(thing.side[-1].real * 1.25, thing.side.real.max() * 0.7))
        )
    canvas.wash(wall * 0.15, blurred(stencil(bundled(shadows)), 2) * 0.6 * ease(Y, edge - 1, edge + 1))
    for thing in things:
        fading = 0.55 * ease(Y, thing.foot.imag + thing.height * 0.8, thing.foot.imag)
        canvas.fill(thing.foot + thing.outline().conjugate(), thing.colour * 0.75, fading)
    for thing in things:
        canvas.fill(thing.foot + 1.5j + _level_circle(max(thing.side[-1].real + 1, 9)), wall * 0.1, 0.6)
        _shade(canvas, dice, thing, light, table)
        _finish(canvas, dice, thing)
    return canvas.picture()


def _level_circle(radius: float) -> Points:
    points: Points = radius * (circle(40).real + 1j * TILT * circle(40).imag)
    return points


def _wall(canvas: Canvas, dice: Dice, level: int, light: float, wall: Colour, inlay: Colour) -> None:
    """Striped paper, and the patch of sun that a window throws on it."""
    stripes = ease(wave(X / dice.between(60, 110) * level), 0.3, 0.5)
    canvas.wash(mix(wall, inlay, 0.5), stripes * dice.pick((0.2, 0.4)))
    panes = np.array([[complex(x, y)] for x in range(dice.whole(2, 4)) for y in range(3)]) + SQUARE * 0.89
    slanted = panes.real * (1 - 0.4j * light) + 1.2j * panes.imag
    patch = complex(dice.between(0, 300), dice.between(-40, 60)) + slanted * dice.between(55, 80)
    canvas.wash(mix(wall, colours("fff0c8")[0], 0.7), blurred(stencil(patch), 2) * 0.8)


def _table(canvas: Canvas, dice: Dice, level: int, edge: int, table: Colour, inlay: Colour) -> None:
    """Checks or spots, in perspective."""
    canvas.fill(SQUARE * SIZE + 1j * edge, table)
    cells = np.array([[complex(x, y)] for x in range(-16, 16) for y in range(-16, 16) if (x + y) % 2])
    tile = dice.pick((SQUARE, 0.5 + 0.5j + circle() * 0.5))
    flat = turned(cells + tile, heading(dice.between(0, 1))) * (0.3 - 0.03 * level)
    flat = flat[(flat.imag.min(axis=1) > -0.8) & (flat.imag.max(axis=1) < 2.6)]
    depth, nearness = SIZE - edge, 1 / (1.3 + flat.imag * 0.7)
    seen = complex(SIZE / 2, edge - depth * 0.8) + (flat.real * 420 + 2j * depth) * nearness
    canvas.fill(seen, inlay, 0.75 * ease(Y, edge - 0.5, edge + 0.5))


def _arranged(dice: Dice, level: int, edge: int, glazes: list[Colour]) -> list[Thing]:
    """From the back of the table to the front."""
    things = []
    pots = level + 2
    for place in range(pots):
        x = 30 + 452 * (place + dice.between(0.2, 0.8)) / pots
        foot = complex(x, edge + (SIZE - edge) * dice.between(0.15, 0.55))
        height = min(foot.imag - 25, 310 - 15 * level) * dice.between(0.55, 1)
        widths = np.array([each * dice.between(0.88, 1.12) for each in dice.pick(POTS)])
        glaze, trim = dice.shuffled(glazes)[:2]
        things.append(Thing(foot, height, rounded(widths + 1j * (steps(7) - 1), 4) * height, glaze, trim))
    kinds = dice.shuffled(FRUIT)[:3]
    for _ in range(60):
        foot = complex(dice.between(25, 487), edge + (SIZE - edge) * dice.between(0.5, 0.92))
        clear = all(
            abs(foot.real - each.foot.real) > 52 or abs(foot.imag - each.foot.imag) > 30 for each in things
        )
        if clear and len(things) < pots + 2 + 3 * level:
            radius = dice.between(17, 36)
            ball = heading(steps(48) / 2 - 0.25) - 1j
            side = (ball.real * dice.between(1, 1.12) + 1j * ball.imag) * radius
            things.append(Thing(foot, 2 * radius, side, dice.pick(kinds), None))
    return sorted(things, key=lambda thing: thing.foot.imag)


def _shade(canvas: Canvas, dice: Dice, thing: Thing, light: float, table: Colour) -> None:
    """Lights it as a solid turned on a wheel, with a little of the table's colour in its shade."""
    window, share = cover(thing.foot + thing.outline())
    x, y = X[:, window[1]] - thing.foot.real, Y[window[0]] - thing.foot.imag
    side = thing.side
    row = np.searchsorted(side.imag, y).clip(1, len(side) - 1)
    lean = np.diff(side.real) / np.diff(side.imag)
    lean = np.append(lean, lean[-1])
    along = np.clip((y - side.imag[row - 1]) / np.diff(side.imag)[row - 1], 0, 1)
    radius, flare = (mix(each[row - 1], each[row], along).astype(np.float32) for each in (side.real, lean))
    across = np.clip(x / (radius + 0.01), -1, 1)
    front = np.sqrt(1 - across * across)
    upright = 1 / np.sqrt(1 + flare * flare)

    colour = thing.colour
    if thing.trim is not None:
        colour = mix(colour, thing.trim, _pattern(dice, across, y - TILT * radius * front, thing.height))

    def towards(right: float, up: float, out: float) -> Field:
        """1 where the surface faces squarely this way."""
        size = float(np.sqrt(right * right + up * up + out * out))
        cosine: Field = (across * right + flare * up + front * out) * upright / size
        return cosine

    facing, gleam = towards(light, 0.5, 0.58), towards(light * 0.6, 0.3, 0.88)
    colour = colour * (0.27 + 0.8 * ease(facing, -0.25, 1.1)) + table * 0.3 * ease(facing, 0.1, -0.8)
    canvas.wash(mix(colour, 1, 0.7 * ease(gleam, 0.98, 0.996) + 0.16 * ease(gleam, 0.8, 1)), share, window)


def _pattern(dice: Dice, across: Field, down: Field, height: float) -> Field:
    """Where a pot has its second glaze: a figured band between rings."""
    around = across * (1 + 0.5 * across * across) * dice.between(1, 1.8)
    offset, half = down + height * dice.between(0.3, 0.45), height * dice.between(0.08, 0.16)
    figure = dice.pick(
        (
            half * 0.25 - abs(offset - wave(around) * half * 0.55),
            (1 - abs(around % 1 - 0.5) * 2) * half - abs(offset),
            np.minimum(wave(around * 2 + offset / 30) * 2.5, half - abs(offset)),
        )
    )
    rings = np.maximum(2 - abs(abs(offset) - half - 6), height * 0.02 - abs(down + height * 0.9))
    return ease(np.maximum(figure / np.maximum(steepness(figure), 1), rings), -0.9, 0.9)


def _finish(canvas: Canvas, dice: Dice, thing: Thing) -> None:
    """A fruit's stalk, or a pot's mouth and perhaps some sprigs in it."""
    top = thing.foot - 1j * thing.height
    bark, green = colours("3a2818 5f8a48")
    if thing.trim is None:
        canvas.fill(tapering(wandering(dice, top + 7j, -0.25, 13, 0.06, 3), 2, 3), bark)
        return
    canvas.fill(top + _level_circle(thing.side[0].real + 1), mix(thing.colour, 1, 0.3))
    canvas.fill(top + _level_circle(thing.side[0].real * 0.82), thing.colour * 0.22)
    stems = [
        wandering(dice, top + 1j, dice.between(-0.34, -0.16), dice.between(70, 150), 0.04)
        for _ in range(dice.pick((0, 2, 3)))
    ]
    if stems:
        lines = rounded(np.array(stems), 2)
        canvas.fill(tapering(lines, 2.2, 1), bark)
        for side, shade in ((0, 0.7), (1, 1.15)):
            nodes = np.s_[:, 9 + 2 * side :: 4, None]
            ways = turned(sideways(lines)[nodes], heading(-0.12 - 0.26 * side))
            leaves = ribbon(lines[nodes] + ways * steps(9) * 24, 36 * steps(9) * (1 - steps(9)))
            canvas.fill(leaves, green * shade)
