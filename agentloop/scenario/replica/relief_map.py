"""Land tinted by height and lit from one side, with contours, rivers and roads. It calls for tone."""

from itertools import combinations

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
    tapering,
)
from agentloop.scenario.replica.fields import (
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
    sample,
    slopes,
    steepness,
    steps,
)

TINTS = (  # ink, roads, shallow and deep water, then the land from low to high
    "27384a b8322a bfe3e6 3d7fae 7fae78 c9d18d ebd394 c48d5c f7f3ec",
    "3a2a22 8c1f28 8fd3c7 14606e f0dfb0 e6b877 cf7f4b 964a38 f2d9c4",
    "16233a d9482b 5f9bc0 142c55 50806a 8fa888 c3c6b4 dfe3e6 ffffff",
    "4a3b2c a33b24 e6e6cf 94b5ad d9c58f c7a86b a8824f 7d5c3f e9dcc0",
    "14302b f2e2b8 7fdad2 1a8fb0 2f7d4f 6aa84f c2c85f b98a4a 6f4a3a",
    "2c2440 c22f4f d5dcf0 7d8cc4 b5bd8f e3cfa3 d99c8a 96688f f6eaf0",
    "1a1418 f5efe0 35606b 0e2230 a8994f c9853f a84a2f 5f3438 d8ccc4",
)


def paint(dice: Dice, level: int) -> Image.Image:
    ink, road, shallow, deep, *tints = palette(dice, TINTS)
    lie, height = _terrain(dice, level)
    steep = steepness(height)
    inland = height / steep
    land = ease(inland, -0.7, 0.7)

    canvas = Canvas(ramp(tints, height))
    across, down = slopes(height)
    sun = complex(heading(dice.between(0.5, 1)))
    light = -(across * sun.real + down * sun.imag) * 55 / np.sqrt(1 + steep * steep * 3000)
    canvas.wash(mix(ink, deep, 0.25), np.clip(-light * 0.8, 0, 1))
    canvas.wash(mix(tints[2], 1, 0.8), np.clip(light * 0.65, 0, 1))
    lines = 3 + 2 * level
    contour = abs(height * lines - np.floor(height * lines + 0.5)) / (steep * lines)
    canvas.wash(ink, 0.33 * ease(contour, 1.1, 0))
    for source in scattered(dice, 6 + 6 * level)[:, 0] + MIDDLE:
        river = _downhill(lie, height, source)
        if len(river) > 6:
            canvas.fill(tapering(rounded(river, 2), 0.8, 3.6), deep)

    depth = -height * 9 - 0.5
    terraces = np.floor(depth) + np.clip((depth - np.floor(depth)) / (steep * 11), 0, 1)
    canvas.wash(ramp([shallow, deep], (terraces + 0.5) / 4.5), 1 - land)
    canvas.wash(ink, 0.85 * ease(abs(inland), 1.4, 0.2))
    _grid(canvas, dice, ink)
    _settle(canvas, dice, height, 4 * level + 6, road, ink)
    return canvas.picture()


def _terrain(dice: Dice, level: int) -> tuple[Field, Field]:
    """The broad lie of the land, and its height: 0 at the coast, and about 1 on the peaks."""
    lie = clouds(dice, dice.whole(4, 5), dice.whole(4, 5), 3)
    ranked = np.sort(lie[::8, ::8], axis=None)
    coast = ranked[int(len(ranked) * dice.between(0.22, 0.5))]
    lie = (lie - coast) / (ranked[-40] - coast)
    ridges = np.zeros_like(lie)
    for cells in (6, 12, 22, 38, 64)[: level + 2]:
        fold = noise(dice, cells)
        ridges += (0.3 - np.sqrt(fold * fold + 0.0001)) * (5.2 / (cells + 1))
    ridges = sample(ridges, X * 0.86 + 36 + 50 * noise(dice, 7), Y * 0.86 + 36 + 50 * noise(dice, 7))
    return lie, lie * 0.72 + ridges * (0.4 + 0.75 * ease(lie, -0.1, 0.7)) + 0.03 * noise(dice, 16 * level + 8)


def _downhill(lie: Field, height: Field, source: complex) -> Points:
    """A river's course to the sea or off the sheet. Empty if it ends in a hollow."""
    course, way = [complex(source)], 0j
    while len(course) < 50:
        x, y = int(course[-1].real), int(course[-1].imag)
        if not (4 <= x < 508 and 4 <= y < 508) or height[y, x] < -0.02:
            return np.array(course)
        for field, pull in ((lie, 0.8), (height, 0.7)):
            fall = complex(field[y, x - 4] - field[y, x + 4], field[y - 4, x] - field[y + 4, x])
            way += fall * (pull / float(length(fall) + 1e-9))
        way *= 1 / float(length(way) + 1e-9)
        if len(course) > 5 and length(course[-1] - course[-6]) < 18:
            break
        course.append(course[-1] + way * 6)
    return np.array([])


def _grid(canvas: Canvas, dice: Dice, ink: Colour) -> None:
    way = complex(heading(dice.between(-0.06, 0.06)))
    offsets = (np.arange(-4, 5)[:, None] + dice.between(0, 1)) * dice.between(110, 170)
    lines = [MIDDLE + each * 1j * offsets + each * np.array([-400, 400]) for each in (way, way * 1j)]
    canvas.fill(ribbon(np.stack(lines), 0.8), ink, 0.3)


def _settle(canvas: Canvas, dice: Dice, height: Field, count: int, road: Colour, ink: Colour) -> None:
    """Towns in the lowlands, and the short roads that join them by land."""
    sites = scattered(dice, 200, 240)[:, 0] + MIDDLE
    heights = sample(height, sites.real, sites.imag)
    sites = sites[(heights > 0.04) & (heights < 0.45)]
    towns: list[complex] = []
    while len(sites) and len(towns) < count:
        towns.append(complex(sites[0]))
        sites = sites[length(sites - sites[0]) > 55]
    for start, end in combinations(towns, 2):
        reach = float(length(end - start))
        detours = np.maximum(length(np.array(towns) - start), length(np.array(towns) - end))
        if reach < 230 and detours.min() >= reach:
            bends = start + (end - start) * steps(7)
            bends[1:-1] += scattered(dice, 5, reach / 10)[:, 0]
            route = rounded(bends, 2)
            if sample(height, route.real, route.imag).min() > 0:
                canvas.fill(ribbon(route, 2.2), road)
    for town in towns:
        radius = dice.between(4, 7)
        for inset, colour in ((0, ink), (1.3, mix(ink, 1, 0.95)), (3.2, road)):
            canvas.fill(town + circle() * (radius - inset), colour)
