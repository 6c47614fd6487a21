"""Pose a robot through CSS variables whose zero is unknown.

At level 2 their direction and gearing are unknown too. At level 3 an upper dial also turns the lower limb.
"""

import cmath
import math

from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import (
    COLOURS,
    DASHED,
    INK,
    band,
    disc,
    el,
    line,
    marker,
    number,
    placed,
    rect,
)
from agentloop.scenario.generated.task import Design, lands, unmoved

_LIMBS = {  # the joint on the body, and the range of the upper limb's direction in degrees
    "red": (-44 - 36j, (140, 230)),
    "blue": (44 - 36j, (-50, 40)),
    "green": (-24 + 46j, (100, 150)),
    "orange": (24 + 46j, (30, 80)),
}
_UPPER, _LOWER = 64, 60
_DIALS = (
    "Each turns its joint clockwise by that many degrees, from an unknown rest position.",
    "Each turns its joint at a steady rate, but the direction, the gearing and the rest position are "
    "unknown.",
    "Each turns its joint at a steady rate, but the direction, the gearing and the rest position are "
    "unknown, and an upper dial also drives its limb's lower joint.",
)
_QUOTE, _STILL = "so that each limb lies in the dashed outline of its colour", "Do not move or transform it"


def design(dice: Dice, level: int) -> Design:
    centre = complex(dice.between(215, 297), dice.between(168, 184))
    limbs, outlines, settings, checks = [], [], [], {}
    for name, (joint, sector) in _LIMBS.items():
        upper, lower = dice.between(*sector), dice.either_way(15, 65)
        gears = [1.0 if level == 1 else round(dice.either_way(0.6, 1.7), 2) for _ in range(2)]
        drive = round(dice.either_way(0.5, 1.1), 2) if level == 3 else 0.0
        first, second = (round(dice.either_way(35, 150) / max(1, abs(gear))) for gear in gears)
        up, low = f"var(--{name}-upper,0)", f"var(--{name}-lower,0)"
        shoulder = f"{number(upper - gears[0] * first)} + {gears[0]} * {up}"
        elbow = f"{number(lower - gears[1] * second - drive * first)} + {gears[1]} * {low} + {drive} * {up}"
        forearm = _turning(elbow, _UPPER, *_bone(name, _LOWER, 11), marker(f"{name}-tip", _LOWER))
        arm = _bone(name, _UPPER, 8)
        limbs.append(_turning(shoulder, centre + joint, *arm, forearm, marker(f"{name}-joint", _UPPER)))
        bend = centre + joint + cmath.rect(_UPPER, math.radians(upper))
        tip = bend + cmath.rect(_LOWER, math.radians(upper + lower))
        outlines += _outline(centre + joint, bend, tip, COLOURS[name])
        settings += [f"--{name}-upper:{first}", f"--{name}-lower:{second}"]
        checks[f"{name}-joint"] = lands({f"{name}-joint": bend}, zero=16)
        checks[f"{name}-tip"] = lands({f"{name}-tip": tip})
    return Design(
        prompt=f"Pose a dancing robot {_QUOTE} on the page. The robot is already defined: draw it with "
        f'<use href="#robot" style="--red-upper:0; --red-lower:0; ..."/>. {_STILL}. Its limbs are red, blue, '
        "green and orange, and each has two dials, named like those, which take plain numbers from -150 to "
        "150. " + _DIALS[level - 1],
        quote=_QUOTE,
        checks=checks,
        solution=[el("use", href="#robot", style="; ".join(settings))],
        under=[band(0, "#f4f1fb"), disc(centre + 10j, 185, "#fffdf5"), band(362, "#d9d2ee"), *outlines],
        assets=[el("g", el("g", *_body(), transform=placed(1, centre)), *limbs, id="robot", stroke="none")],
        plain=unmoved(_STILL),
    )


def _turning(degrees: str, pivot: complex, *shapes: str) -> str:
    turned = el("g", *shapes, style=f"transform:rotate(calc(({degrees}) * 1deg))")
    return el("g", turned, transform=placed(1, pivot))


def _bone(name: str, length: float, knob: float) -> list[str]:
    colour = COLOURS[name]
    return [line(0, length, colour=colour, width=13), disc(length, knob, colour), disc(0, 5, INK)]


def _outline(start: complex, bend: complex, tip: complex, colour: str) -> list[str]:
    dashed = DASHED | {"stroke": colour, "stroke_width": 2}
    bones = [
        rect(
            0,
            -10,
            abs(end - at),
            20,
            f"{colour}22",
            transform=placed((end - at) / abs(end - at), at),
            **dashed,
        )
        for at, end in ((start, bend), (bend, tip))
    ]
    return [*bones, *(disc(at, radius, "#fff", **dashed) for at, radius in ((bend, 12), (tip, 15)))]


def _body() -> list[str]:
    return [
        line(-50j, -122j, colour="#64748b", width=5),
        disc(-124j, 7, COLOURS["red"]),
        rect(-32, -106, 64, 48, "#94a3b8", rx=14),
        rect(-24, -97, 48, 30, INK, rx=9),
        *(disc(x - 85j, 5, "#7dd3fc") for x in (-11, 11)),
        line(-7 - 75j, -73j, 7 - 75j, colour="#7dd3fc", width=2),
        rect(-44, -50, 88, 100, "#94a3b8", rx=18),
        rect(-24, -24, 48, 38, "#e2e8f0", rx=7),
        line(-18 - 4j, -8 - 4j, -3 - 16j, 4 + 7j, 9 - 4j, 18 - 4j, colour=COLOURS["red"], width=3),
    ]
