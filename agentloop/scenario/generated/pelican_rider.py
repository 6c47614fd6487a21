"""Seat a pelican on a bicycle, from pieces of unknown origin and scale.

Level 2 also turns the pieces. At level 3 each turns about a pivot that shows only once it has been turned.
"""

import cmath
from typing import NamedTuple

from agentloop.scenario.checks import Plain
from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import DASHED, INK, band, disc, el, line, marker, number, placed
from agentloop.scenario.generated.task import Design, lands


class Piece(NamedTuple):
    outline: str
    fill: str
    ink: str
    """Of its dashed outline on the page."""
    marks: tuple[complex, complex]
    detail: str = ""


_FACE = (
    '<path d="M24-70Q50-36 92-62Z" fill="#fcd34d"/><path d="M22-80L98-64L24-68Z" fill="#f97316"/>'
    f'<circle cx="13" cy="-77" r="2.6" fill="{INK}"/>'
)
_HEAD = "M-14 8Q4-22-6-52Q-12-90 12-90Q20-90 24-80L98-64L92-62Q52-36 20-62Q10-54 16-34Q22-10 14 10Z"
_BODY = "M-72-52L-44-50Q-10-74 28-58Q52-40 36-14Q20 4-10 0Q-46-4-58-30Z"
_LEG = "M-6-4L4-8L48-22L56-20L98-6L98-24L108-24L106 6L50-10L4 8Z"
_WING = "M-8 0Q-4-18 24-15Q60-10 102-3L100 5L72 6L76 12L50 11L52 18Q4 22-8 0Z"
_PIECES = {
    "far-leg": Piece(_LEG, "#c2410c", "#7c2d12", (26 - 8j, 102 - 2j)),
    "body": Piece(_BODY, "#ffffff", INK, (-52 - 40j, 24 - 34j)),
    "head": Piece(_HEAD, "#ffffff", INK, (4 - 12j, 70 - 63j), _FACE),
    "near-leg": Piece(_LEG, "#fb923c", "#ea7a0c", (50 - 16j, 102 - 2j)),
    "wing": Piece(_WING, "#cbd5e1", "#3b5b92", (6 + 0j, 86 + 0j)),
}
_REAR, _FRONT, _CRANK, _SADDLE, _STEM, _GRIP = -85 + 0j, 85 + 0j, -12 + 0j, -38 - 88j, 60 - 80j, 52 - 106j
_FRAMES = ("#5eb8a5", "#7fb2ee", "#b79aea", "#ee9ab8")
_UNWRAPPED = "Do not nest or copy a <use>, or give it x or y"
_AT_FIRST = (
    "Untransformed, each lies somewhere on the canvas, at the right angle but the wrong size.",
    "Untransformed, each lies somewhere on the canvas, at the wrong angle and size.",
    "Untransformed, each lies somewhere on the canvas, at the wrong angle and size. The page's style sheet "
    "gives each piece's <use> a transform-origin of its own, which you cannot override, and switches off the "
    f"transforms of groups. {_UNWRAPPED}.",
)
_QUOTE = "so that it fills its dashed outline"


def design(dice: Dice, level: int) -> Design:
    size, pedal = dice.between(0.98, 1.15), cmath.rect(22, dice.between(-0.6, 0.6))
    hub = complex(dice.between(185, 325), 356 - 54 * size)
    hip, shoulder = _SADDLE + 6 - 10j, _SADDLE - 2 - 40j
    poses = {  # each is a scale and an origin, on the bicycle
        "far-leg": ((_CRANK - pedal - hip) / 110, hip),
        "body": (cmath.rect(1, dice.between(-0.1, 0.1)), _SADDLE),
        "head": (cmath.rect(1, dice.between(-0.15, 0.2)), _SADDLE + 24 - 52j),
        "near-leg": ((_CRANK + pedal - hip) / 110, hip),
        "wing": ((_GRIP - shoulder) / 100, shoulder),
    }
    spots = dice.shuffled(complex(x, y) for x in (110, 256, 402) for y in (100, 280))
    assets, outlines, solution, pivots, checks = [], [], [], [], {}
    for (name, piece), spot in zip(_PIECES.items(), spots, strict=False):
        scale, origin = size * poses[name][0], size * poses[name][1] + hub
        wrong = (1.0 + dice.either_way(0.15, 0.35)) * (1 if level == 1 else dice.turn())
        pivot = spot + dice.turn() * dice.between(50, 90) if level == 3 else 0j
        stored = spot + dice.point(20, 15) - wrong * scale * sum(piece.marks) / 2
        marks = {f"{name}-{number}": at for number, at in enumerate(piece.marks, start=1)}
        shapes = (
            el("path", d=piece.outline, fill=piece.fill),
            piece.detail,
            *map(marker, marks, marks.values()),
        )
        style = {"stroke": INK, "stroke_width": 1.5, "stroke_linejoin": "round"}
        assets.append(el("g", *shapes, id=name, transform=placed(wrong * scale, stored), **style))
        ghost = DASHED | {"stroke": piece.ink, "fill": piece.fill, "fill_opacity": 0.35}
        outlines.append(el("path", d=piece.outline, transform=placed(scale, origin), **ghost))
        shift = origin - pivot + (pivot - stored) / wrong
        solution.append(el("use", href=f"#{name}", transform=placed(1 / wrong, shift)))
        pivots.append(
            f'use[href="#{name}"] {{ transform-origin: {number(pivot.real)}px {number(pivot.imag)}px }}\n'
        )
        checks[name] = lands({mark: scale * at + origin for mark, at in marks.items()})
    bicycle = el("g", *_bicycle(pedal, dice.pick(_FRAMES)), transform=placed(size, hub))
    scenery = band(0, "#dff1fb"), disc(complex(dice.pick((50, 462)), 50), 26, "#fde68a"), band(356, "#a7d49b")
    return Design(
        prompt="Seat a pelican on the bicycle that is on the page, with its feet on the pedals. Its pieces "
        "are already defined: #body, #head, #wing, #near-leg (light orange) and #far-leg (dark orange). "
        f'Place each once, as in <use href="#body" transform="..."/>, {_QUOTE}. The near leg reaches the '
        f"front pedal. {_AT_FIRST[level - 1]}",
        quote=_QUOTE,
        checks=checks,
        solution=solution,
        under=[*scenery, bicycle, *outlines],
        assets=assets,
        css="".join([*pivots, ":not(use) { transform: none; rotate: none; scale: none }\n"])
        if level == 3
        else "",
        plain=(_UNWRAPPED, Plain(type="plain", element="use", without=("x", "y"))) if level == 3 else None,
    )


def _bicycle(pedal: complex, colour: str) -> list[str]:
    seat = _SADDLE + 4 + 14j
    return [
        *(disc(hub, 52, "none", stroke="#64748b", stroke_width=5) for hub in (_REAR, _FRONT)),
        line(_CRANK, _REAR, seat, _CRANK, _STEM + 3 + 10j, colour=colour, width=6),
        line(_SADDLE + 4j, seat, _STEM, colour=colour, width=6),
        line(_FRONT, _STEM, _GRIP + 4, colour=colour, width=6),
        line(_SADDLE - 14 + 4j, _SADDLE + 14 + 4j, colour="#64748b", width=8),
        line(_GRIP - 8, _GRIP + 10, colour="#64748b", width=6),
        line(_CRANK - pedal, _CRANK + pedal, colour="#64748b", width=4),
        *(line(at - 6, at + 14, colour="#64748b", width=5) for at in (_CRANK - pedal, _CRANK + pedal)),
        disc(_CRANK, 7, "#64748b"),
    ]
