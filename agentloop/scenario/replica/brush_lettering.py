"""Invented characters, written with a brush over washes of colour. It calls for strokes that swell."""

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
    scattered,
    sideways,
    turned,
    wandering,
)
from agentloop.scenario.replica.fields import Colour, Field, clouds, ease, mix, palette, randoms, steps

PAPERS = (  # paper, ink, two washes and the seal
    "f4ecd8 17151a e0703f 9fb8b0 b8251f",
    "14213d f0d48a 2f6a9a 6a3a78 d9482f",
    "b02a22 1a1012 e8a53c d9603a f6e6c4",
    "e4ece6 14304f 6fb5b8 e8c460 c8352a",
    "1c1b1e f4efe4 a8322a 4a6a6a d9a53c",
    "e3bf72 241812 f8efd6 8a9a58 a02420",
    "f6e2dc 33183a e0788a a8a0d0 1f6a66",
    "1d443a f6eed2 5f9a6a b8892f d9502f",
)
SWEEP, FALL, PRESS, DOT = (
    (0.9, 1.1, 0.6, 0.75, 1.05),
    (1.1, 1.05, 0.85, 0.5, 0.06),
    (0.3, 0.5, 0.9, 1.55, 0.1),
    (0.3, 0.9, 1.3, 1.3, 0.9),
)
"""How hard the brush presses, from the start of a stroke to its end."""
PARTS = (  # Each stroke is its pressure, then its corners as digits across and down a square of 0 to 9.
    ((SWEEP, "04 43 93"), (FALL, "50 55 38 09"), (PRESS, "44 68 99")),
    ((SWEEP, "03 52 92"), (SWEEP, "50 45 59"), (FALL, "43 36 08"), (PRESS, "53 76 98")),
    ((SWEEP, "12 15 28"), (FALL, "12 81 81 91 88 79 57"), (SWEEP, "25 45 65")),
    ((DOT, "40 51 62"), (FALL, "04 83 83 57 19"), (PRESS, "25 58 99")),
    ((DOT, "15 06 08"), (SWEEP, "23 38 89 76"), (DOT, "41 52 63"), (DOT, "82 93 95")),
    ((FALL, "50 56 59 59 27"), (FALL, "23 25 07"), (DOT, "73 85 97")),
    ((SWEEP, "21 51 80"), (SWEEP, "25 54 74"), (SWEEP, "51 45 58"), (SWEEP, "09 48 98")),
    ((FALL, "40 23 05"), (FALL, "32 92 86 69 48"), (DOT, "34 45 56")),
    ((FALL, "21 81 35 35 94 98 49 27 57"),),
    ((SWEEP, "03 42 82"), (FALL, "40 36 19"), (FALL, "63 58 69 99 96")),
)


def paint(dice: Dice, level: int) -> Image.Image:
    paper, ink, bold, soft, seal = palette(dice, PAPERS)
    canvas = Canvas(paper)
    damp = clouds(dice, 3, 3, 5)
    for tide in (0.1, 0.34):
        canvas.wash(soft, ease(damp, tide, tide + 0.015) * (0.2 + 0.2 * ease(damp, tide + 0.12, tide)))
    arc = heading(dice.between(0, 1) + steps(80) * dice.between(0.7, 0.92))
    ring = MIDDLE + dice.point(110, 110) + arc * (dice.between(120, 190) + 18 * steps(80))
    swathe = rounded(wandering(dice, complex(-20, dice.between(90, 420)), 0, 560, 0.09), 4)
    _stroke(
        canvas, dice, dice.pick((ring, ring, swathe)), dice.between(45, 70), (0.8, 1.1, 1, 0.8, 0.5), bold, 30
    )

    # Columns of large characters and of small ones, in any order.
    sizes = dice.shuffled(((200, 125, 62, 50), (160, 120, 70, 52, 44), (135, 105, 72, 54, 44, 40))[level - 1])
    left, seals = dice.between(14, 40), []
    for size in sizes:
        top, bottom = dice.between(12, 90), dice.between(430, 520)
        while top + size < bottom:
            centre = complex(left + size / 2, top + size / 2) + dice.point(size * 0.05, 0)
            _character(canvas, dice, centre, size * dice.between(0.8, 0.98), ink)
            top += size * 1.04
        seals.append(complex(left + size / 2, top + 24))
        left += size + 3
    for at in sorted(seals, key=lambda at: at.imag)[:2]:
        square = np.array([-1 - 1j, -1j, 1 - 1j, 1 - 1j, 1 + 1j, 1 + 1j, -1 + 1j, -1 + 1j, -1 - 1j, -1 - 1j])
        canvas.fill(at + 21 * dice.pick((rounded(square), circle(40))), seal)
        _character(canvas, dice, at, 29, paper)
    for _ in range(level + 1):
        spray = MIDDLE + dice.point(230, 230) + scattered(dice, 9, 38)
        weight = randoms(dice, 9, 1)
        canvas.fill(
            spray + circle(14) * (0.9 + 4 * weight * weight * weight), dice.pick((ink, bold, seal)), 0.9
        )
    return canvas.picture()


def _character(canvas: Canvas, dice: Dice, centre: complex, size: float, ink: Colour) -> None:
    """One to three parts, each in a box given by its left, top, width and height."""
    split = dice.between(0.36, 0.5)
    beside, above = (
        [(0, 0.05, split, 0.9), (split, 0, 1 - split, 1)],
        [(0.1, 0, 0.8, split), (0, split, 1, 1 - split)],
    )
    three = [beside[0], (split, 0, 1 - split, 0.45), (split, 0.5, 1 - split, 0.5)]
    boxes = dice.pick((beside, above, three) if size > 90 else ([(0, 0, 1, 1)], beside, above))
    slant = complex(heading(dice.between(-0.025, 0.005))) * size
    for left, top, width, height in boxes:
        for pressure, path in dice.pick(PARTS):
            x, y = np.array([[int(digit) for digit in corner] for corner in path.split()]).T / 10 + 0.05
            corners = (
                (left + x * width - 0.5)
                + 1j * (top + y * height - 0.5)
                + scattered(dice, len(x), 0.018)[:, 0]
            )
            weight = (size * 0.062 + 1) * dice.between(0.8, 1.25)
            _stroke(
                canvas, dice, centre + rounded(turned(corners, slant)), weight, pressure, ink, 6 * (size > 90)
            )


def _stroke(
    canvas: Canvas,
    dice: Dice,
    line: Points,
    weight: float,
    pressure: tuple[float, ...],
    ink: Colour,
    bristles: int,
) -> None:
    """A loaded brush. With bristles, it parts into streaks as it runs dry."""
    travelled = np.cumsum(np.append(0, length(np.diff(line))))
    along = travelled / travelled[-1]
    place = np.minimum(along * 4, 3.999)
    leg, stops = place.astype(np.intp), np.array(pressure)
    width: Field = weight * mix(stops[leg], stops[leg + 1], ease(place - leg, 0, 1))
    canvas.fill(
        line[[0, -1], None] + circle(14) * (width[[0, -1], None] * [[0.5], [0.5 * (not bristles)]]), ink
    )
    if not bristles:
        canvas.fill(ribbon(line, width), ink)
        return
    hairs = line + sideways(line) * width * (steps(bristles)[:, None] - 0.5) * (1 - 1.5 / bristles)
    dry = ease(along + randoms(dice, bristles, 1, low=-0.4, high=0.3), 1.35, 0.4)
    canvas.fill(ribbon(hairs, width * 1.7 / bristles * dry), ink)
