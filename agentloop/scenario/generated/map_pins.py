"""Pin towns on a map whose grid is unknown.

At level 2 the grid is turned and bent. At level 3 each pin has a grid of its own, so no pin explains another.
"""

from typing import NamedTuple

from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import (
    COLOURS,
    HEIGHT,
    INK,
    WIDTH,
    band,
    caption,
    disc,
    el,
    marker,
    number,
    points,
)
from agentloop.scenario.generated.task import Design, lands, unmoved

_CENTRE = complex(WIDTH / 2, HEIGHT / 2 + 6)
_TOWNS = ("Alder", "Brook", "Cove", "Dunmore", "Elm Bay", "Fern", "Gull Point", "Haven", "Ivy", "Juniper")
_GRIDS = (
    "All pins share one square grid with north at the top, whose origin and scale are unknown.",
    "All pins share one grid, which is turned by an unknown angle and gently curved.",
    "Each pin comes from another survey, with a grid of its own that is turned by an unknown angle and "
    "curved.",
)
_QUOTE, _STILL = (
    "so that its point is on the ring of its colour",
    "Do not move or transform them in any other way",
)


class Grid(NamedTuple):
    """Takes w, from -1 to 1 each way, to origin + scale * w + curve * w * w."""

    origin: complex
    scale: complex
    curve: complex

    def at(self, east: float, north: float) -> complex:
        w = complex(east - 50, 50 - north) / 50
        return self.origin + self.scale * w + self.curve * w * w

    def css(self) -> str:
        u, v = "var(--u)", "var(--v)"
        terms = {"1": self.origin, u: self.scale, v: self.scale * 1j}
        terms |= {f"({u} * {u} - {v} * {v})": self.curve, f"{u} * {v}": self.curve * 2j}
        x = " + ".join(f"{number(factor.real)}px * {term}" for term, factor in terms.items())
        y = " + ".join(f"{number(factor.imag)}px * {term}" for term, factor in terms.items())
        return (
            "--u:calc((var(--east,50) - 50) / 50);--v:calc((50 - var(--north,50)) / 50);"
            f"transform:translate(clamp(6px,{x},{WIDTH - 6}px),clamp(6px,{y},{HEIGHT - 6}px))"
        )


def design(dice: Dice, level: int) -> Design:
    shared = _grid(dice, level)
    towns: list[complex] = []
    assets, rings, solution, checks = [], [], [], {}
    for (name, colour), town in zip(COLOURS.items(), dice.shuffled(_TOWNS), strict=False):
        while True:
            grid, east, north = (
                _grid(dice, level) if level == 3 else shared,
                dice.whole(4, 96),
                dice.whole(4, 96),
            )
            at = grid.at(east, north)
            inland = abs(complex((at - _CENTRE).real / 180, (at - _CENTRE).imag / 122)) < 1
            if inland and all(abs(at - other) > 62 for other in (grid.origin, *towns)):
                break
        towns.append(at)
        assets.append(el("g", *_pin(colour), marker(f"{name}-point", 0), id=f"{name}-pin", style=grid.css()))
        rings += [disc(at, 8, "#fff", stroke=colour, stroke_width=3.5), caption(town, at + 24j, 12)]
        solution.append(el("use", href=f"#{name}-pin", style=f"--east:{east}; --north:{north}"))
        checks[name] = lands({f"{name}-point": at})
    return Design(
        prompt=f"Pin five towns on the map that is on the page. Set each pin {_QUOTE}. The pins are already "
        f"defined: {', '.join(f'#{name}-pin' for name in COLOURS)}. Each is placed by two grid coordinates "
        'from 0 to 100, as in <use href="#red-pin" style="--east:50; --north:50"/>, and stops at the edge of '
        f"the map. {_STILL}. {_GRIDS[level - 1]}",
        quote=_QUOTE,
        checks=checks,
        solution=solution,
        under=[*_island(dice, towns), *rings],
        assets=assets,
        plain=unmoved(_STILL),
    )


def _grid(dice: Dice, level: int) -> Grid:
    scale = dice.between(130, 190) * (1 if level == 1 else dice.turn())
    curve = scale * dice.turn() * (0, 0.1, 0.2)[level - 1]
    return Grid(_CENTRE + (dice.point(110, 70) if level == 3 else dice.point(60, 40)), scale, curve)


def _pin(colour: str) -> list[str]:
    drop = el("path", d="M0 0C-4-9-11-14-11-23A11 11 0 0 1 11-23C11-14 4-9 0 0Z", fill=colour, stroke=INK)
    return [drop, disc(-23j, 4, "#fff", stroke="none"), disc(0, 3.5, INK, stroke="none")]


def _island(dice: Dice, towns: list[complex]) -> list[str]:
    headings = [1j ** (step / 4) * dice.between(0.9, 1.12) for step in range(16)]
    shore = [_CENTRE + complex(225 * each.real, 164 * each.imag) for each in headings]
    bends = zip(shore, [*shore[1:], shore[0]], strict=True)
    coast = f"M{points((shore[-1] + shore[0]) / 2)}" + "".join(f"Q{points(a, (a + b) / 2)}" for a, b in bends)
    spots = [_CENTRE + dice.point(150, 100) for _ in range(16)]
    hills = [
        el("polygon", points=points(at - 11, at - 15j, at + 11), fill="#b9d3a0")
        for at in spots
        if all(abs(at - town - 14j) > 44 for town in towns)
    ]
    land = el("path", d=f"{coast}Z", fill="#e3efcf", stroke="#f6e7b8", stroke_width=9)
    return [band(0, "#b5ddf0"), land, *hills]
