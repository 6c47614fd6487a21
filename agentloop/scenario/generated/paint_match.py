"""Touch up beach huts with paint that dries to another colour.

Level 1 adds one tint. Level 2 also shifts every hue alike. At level 3 each patch has its own shift and
its own tint, which no one coat can tell apart.
"""

import colorsys
import math
from collections.abc import Sequence
from itertools import count

from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import band, caption, disc, el, number, points, rect
from agentloop.scenario.generated.task import Design
from agentloop.scenario.graded import Coloured

_HUTS, _TINT = 6, 0.22
_PATCH = "M14 8L56 4L54 20L58 24L55 42L57 58L15 62L17 44L12 40L16 24Z"
_CHART = ("#cc4444", "#dd9944", "#cccc55", "#55aa55", "#44aaaa", "#4477cc", "#8855bb", "#cc66aa")
_DRYING = (
    "The paint takes on an unknown tint as it dries, the same on every hut.",
    "The paint takes on an unknown tint and shifts in hue as it dries, in the same way on every hut.",
    "The paint shifts in hue as it dries, and mixes with an unknown undercoat. The shift, the undercoat and "
    "how much of it shows are different on each hut.",
)
_QUOTE = "so that each patch dries to the colour of the wall around it"
_Rows = list[list[float]]


def design(dice: Dice, level: int) -> Design:
    tint = _tint(dice)
    shared = 0 if level == 1 else dice.either_way(35, 70)
    huts, assets, solution, checks = [], [], [], {}
    for hut, sector in enumerate(dice.shuffled(range(_HUTS)), start=1):
        rows = _drying(shared, tint, _TINT)
        if level == 3:
            rows = _drying(dice.either_way(45, 140), _tint(dice), dice.between(0.25, 0.5))
        for tries in count():  # a strong undercoat can turn every paint of one hue grey
            hue = (sector + tries // 20 + dice.between(0, 1)) / _HUTS % 1
            paint = colorsys.hsv_to_rgb(hue, dice.between(0.4, 0.9), dice.between(0.4, 1))
            wall = [sum(a * b for a, b in zip(row, (*paint, 0, 1), strict=True)) for row in rows]
            if min(wall) > 0.04 and max(wall) < 0.96 and max(wall) - min(wall) > 0.25:
                break
        name, left = f"patch-{hut}", 83 * hut - 69
        corner, bare = f"translate({left} 140)", (left + 19, 150, 34, 46)
        values = " ".join(number(value, 4) for row in (*rows, (0, 0, 0, 1, 0)) for value in row)
        drying = el("feColorMatrix", values=values)
        patch = el("path", d=_PATCH, filter=f"url(#drying-{hut})", stroke="none")
        dries = el("filter", drying, id=f"drying-{hut}", color_interpolation_filters="sRGB")
        assets.append(el("g", dries, patch, id=name, transform=corner))
        huts.append(el("g", *_hut(_hex(wall), hut), transform=corner))
        solution.append(el("use", href=f"#{name}", fill=_hex(paint)))
        checks[name] = Coloured(type="coloured", part=name, colour=_hex(wall), covers=bare, zero=12)
    chart = [
        rect(12 + 62 * place, 330, 54, 28, colour, rx=4) + caption(colour, complex(39 + 62 * place, 373), 12)
        for place, colour in enumerate(_CHART)
    ]
    beach = band(0, "#e6f3fa"), disc(complex(dice.between(50, 460), 44), 22, "#fde68a"), band(190, "#a5d3e8")
    return Design(
        prompt="Touch up the six beach huts on the page. Each has a bare patch, already defined and in place "
        'as #patch-1 to #patch-6 from the left. Paint them, as in <use href="#patch-1" fill="#336699"/>, '
        f"{_QUOTE} and cannot be seen. {_DRYING[level - 1]} The chart on the page shows true colours.",
        quote=_QUOTE,
        checks=checks,
        solution=solution,
        under=[*beach, band(236, "#f3e5c3"), *huts, band(318, "#fff"), *chart],
        assets=assets,
        dimension="presentation",
    )


def _tint(dice: Dice) -> Sequence[float]:
    return colorsys.hsv_to_rgb(dice.between(0, 1), 0.7, dice.between(0.5, 1))


def _drying(degrees: float, tint: Sequence[float], share: float) -> _Rows:
    """The first three rows of a colour matrix that turns hues about the grey axis, and mixes in the tint."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)) / math.sqrt(3)
    turn = [(1 - cos) / 3 + each for each in (cos, -sin, sin)]
    return [
        [*((1 - share) * turn[(column - row) % 3] for column in range(3)), 0, share * tint[row]]
        for row in range(3)
    ]


def _hex(colour: Sequence[float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour).hex()


def _hut(wall: str, hut: int) -> list[str]:
    return [
        el("polygon", points=points(-6j, 35 - 42j, 70 - 6j, 70 + 140j, 140j), fill=wall),
        el("polyline", points=points(-4 - 3j, 35 - 43j, 74 - 3j), fill="none", stroke="#fff", stroke_width=6),
        # Smaller than the patch, so that no bare edge shows round the right paint.
        el("path", d=_PATCH, fill="#d6d3d1", transform="translate(5 5) scale(0.85)"),
        rect(19, 80, 32, 60, "#fff", rx=3),
        caption(str(hut), 35 + 106j, 16),
        rect(-3, 140, 76, 7, "#a98b62"),
    ]
