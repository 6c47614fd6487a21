"""Invented characters in a Chinese manner, brushed over washes of colour. It calls for swelling strokes."""

from functools import cache

import numpy as np
from PIL import Image

from agentloop.scenario.dice import Dice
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
COLUMNS = {
    1: (125, 95, 62, 50, 44, 38, 36),
    2: (112, 76, 50, 42, 36, 34, 32, 30, 30),
    3: (100, 60, 42, 36, 32, 30, 28, 28, 26, 26, 26),
}
"""The size of the characters in each, at each level."""
POINTS = 28
"""Along each stroke."""

# How hard the brush presses, from the start of a stroke to its end.
SWEEP = (0.9, 1.1, 0.6, 0.75, 1.05)
FALL = (1.1, 1.05, 0.85, 0.5, 0.06)
PRESS = (0.3, 0.5, 0.9, 1.55, 0.1)
DOT = (0.3, 0.9, 1.3, 1.3, 0.9)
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
        canvas.wash(soft, ease(damp, tide, tide + 0.015) * (0.13 + 0.17 * ease(damp, tide + 0.12, tide)))
    arc = heading(dice.between(0, 1) + steps(80) * dice.between(0.7, 0.92))
    ring = MIDDLE + dice.point(110, 110) + arc * (dice.between(120, 190) + 18 * steps(80))
    swathe = rounded(wandering(dice, complex(-40, dice.between(90, 420)), 0, 680, 0.07), 4)
    line, width = dice.pick((ring, ring, swathe)), dice.between(45, 70)
    canvas.fill(line[0] + circle(40) * width * 0.45, bold)
    canvas.fill(_bristles(dice, line, width * _resampled(np.array(SWEEP), len(line)), 22), bold)

    # Columns of large characters and of small ones, in any order.
    left, ends = dice.between(14, 36), []
    for size in dice.shuffled(COLUMNS[level]):
        top, bottom, column = dice.between(12, 80), dice.between(470, 512), []
        while top + size < bottom:
            centre = complex(left + size / 2, top + size / 2) + dice.point(size * 0.05, 0)
            column.append(_character(dice, centre, size * dice.between(0.82, 0.98)))
            top += size * 1.03
        _write(canvas, dice, np.hstack(column), ink, dry=size > 90)
        ends.append(complex(left + size / 2, top + 24))
        left += size + 3
    for at in sorted(ends, key=lambda at: at.imag)[:2]:
        canvas.fill(at + 21 * dice.pick((circle(40), np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]))), seal)
        _write(canvas, dice, _character(dice, at, 29), paper, dry=False)
    for _ in range(level + 1):
        spray = MIDDLE + dice.point(230, 230) + scattered(dice, 9, 38)
        weight = randoms(dice, 9, 1)
        canvas.fill(
            spray + circle(14) * (0.9 + 4 * weight * weight * weight), dice.pick((ink, bold, seal)), 0.9
        )
    return canvas.picture()


def _character(dice: Dice, centre: complex, size: float) -> Points:
    """The line of each stroke, stacked on its widths."""
    split = dice.between(0.36, 0.5)
    # Each part fills a box, given by its left, top, width and height.
    alone = [(0.0, 0.0, 1.0, 1.0)]
    beside = [(0.0, 0.05, split, 0.9), (split, 0.0, 1 - split, 1.0)]
    above = [(0.1, 0.0, 0.8, split), (0.0, split, 1.0, 1 - split)]
    three = [beside[0], (split, 0.0, 1 - split, 0.45), (split, 0.5, 1 - split, 0.5)]
    lines, pressures = [], []
    for left, top, width, height in dice.pick((beside, above, three if size > 90 else alone)):
        strokes, pressure = _strokes(dice.whole(0, len(PARTS) - 1))
        lines.append(left + strokes.real * width + 1j * (top + strokes.imag * height))
        pressures.append(pressure)
    count = sum(len(part) for part in lines)
    drift = scattered(dice, count, 0.03) * (steps(POINTS) - 0.5)
    slant = complex(heading(dice.between(-0.025, 0.005))) * size
    placed = centre + turned(np.vstack(lines) + drift - (0.5 + 0.5j), slant)
    weights = (size * 0.066 + 1) * randoms(dice, count, 1, low=0.8, high=1.25)
    return np.stack([placed, np.vstack(pressures) * weights])


@cache
def _strokes(part: int) -> tuple[Points, Field]:
    """A part's lines in a square from 0 to 1, and the pressure along each."""
    lines, pressures = [], []
    for pressure, path in PARTS[part]:
        corners = np.array([complex(int(xy[0]) + 0.5, int(xy[1]) + 0.5) for xy in path.split()]) * 0.1
        lines.append(_resampled(rounded(corners), POINTS))
        pressures.append(_resampled(np.array(pressure), POINTS))
    return np.array(lines), np.array(pressures)


def _resampled(values: Points, count: int) -> Points:
    """Evenly spaced by distance for a line, and by index for plain numbers."""
    legs = length(np.diff(values)) + 1e-9 if np.iscomplexobj(values) else np.ones(len(values) - 1)
    reached = np.cumsum(np.append(0, legs))
    wanted = steps(count) * reached[-1]
    leg = np.searchsorted(reached, wanted).clip(1, len(legs)) - 1
    return mix(values[leg], values[leg + 1], (wanted - reached[leg]) / legs[leg])


def _write(canvas: Canvas, dice: Dice, strokes: Points, ink: Colour, *, dry: bool) -> None:
    lines, widths = strokes[0], strokes[1].real
    canvas.fill(lines[:, :1] + circle(14) * (widths[:, :1] * 0.52), ink)
    if dry:
        canvas.fill(_bristles(dice, lines, widths, 5), ink)
    else:
        canvas.fill(ribbon(lines, widths), ink)
        canvas.fill(lines[:, -1:] + circle(14) * (widths[:, -1:] * 0.5), ink)


def _bristles(dice: Dice, lines: Points, widths: Field, count: int) -> Points:
    """The tracks of a brush's hairs, which part into streaks as it runs dry."""
    lines, widths = np.atleast_2d(lines, widths)
    hairs = lines + sideways(lines) * widths * (steps(count)[:, None, None] - 0.5) * (1 - 1.5 / count)
    wet = ease(steps(lines.shape[1]) + randoms(dice, count, len(lines), 1, low=-0.3, high=0.35), 1.35, 0.4)
    return ribbon(hairs, widths * 1.7 / count * wet)
