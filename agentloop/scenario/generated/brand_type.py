"""Set a poster's words in a brand typeface of unknown proportions.

At level 2 each line has its own face and needs letter spacing. At level 3 the letters sit far off their
baselines, and show only inside their panels, so they must be found first.
"""

from agentloop.scenario.checks import Plain
from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import (
    COLOURS,
    DASHED,
    HEIGHT,
    INK,
    WIDTH,
    band,
    disc,
    el,
    pair,
    rect,
)
from agentloop.scenario.generated.task import Design
from agentloop.scenario.generated.typeface import Typeface
from agentloop.scenario.graded import Fills

_LINES = {  # the family, the words to choose from, the range of the ink's height, and of its top
    "headline": (
        "Brand Display",
        ("BIG SALE", "OPEN DAY", "FUN FAIR", "ART WEEK", "FILM CLUB"),
        (44, 66),
        (36, 84),
    ),
    "subhead": (
        "Brand Text",
        ("THIS FRIDAY", "ALL WELCOME", "FREE ENTRY", "BY THE RIVER"),
        (24, 34),
        (182, 216),
    ),
    "button": ("Brand Button", ("BOOK NOW", "SIGN UP", "TICKETS", "COME IN"), (22, 30), (284, 326)),
}
_MEANS = (
    "Use x, y and font-size.",
    "Use x, y, font-size and letter-spacing.",
    "Use x, y, font-size and letter-spacing. Each face sits one to two ems above or below its baseline, and "
    "the page hides whatever falls outside the white panels.",
)
_QUOTE, _UNSTRETCHED = (
    "its letters touch all four sides of its dashed box",
    "Do not use textLength or transforms",
)
_MARGIN = 9


def design(dice: Dice, level: int) -> Design:
    shared, colour = _typeface(dice, "Brand Display", level), dice.pick(list(COLOURS.values()))
    faces, asked, boxes, solution, checks = [], [], [], [], {}
    for name, (family, choices, heights, tops) in _LINES.items():
        face, words = shared if level == 1 else _typeface(dice, family, level), dice.pick(choices)
        spacing = 0.0 if level == 1 else dice.between(0.04, 0.3)
        start, end = face.ink(words, spacing)
        size = min(dice.between(*heights) / (end - start).imag, dice.between(370, 440) / (end - start).real)
        extent = size * (end - start)
        corner = complex(dice.between(26, WIDTH - 26 - extent.real), dice.between(*tops))
        at = corner - size * start
        setting = {"font_family": face.family, "font_size": size, "letter_spacing": size * spacing}
        solution.append(el("text", words, id=name, x=at.real, y=at.imag, fill=INK, **setting))
        corners = corner, corner + extent.real, corner + extent, corner + extent.imag * 1j
        outline = tuple(map(pair, corners))
        checks[name] = Fills(
            type="fills", part=name, corners=outline, says=words, font=face.family, colour="dark", zero=18
        )
        faces.append(face)
        boxes.append((corner.real, corner.imag, extent.real, extent.imag))
        asked.append(f'"{words}" with the id {name}, in the font "{face.family}"')
    dots = [
        disc(complex(WIDTH, HEIGHT) / 2 + dice.point(250, 190), dice.between(20, 90), "#ffffff30")
        for _ in range(7)
    ]
    poster = [band(0, colour), *dots]
    panels = [
        (x - _MARGIN, y - _MARGIN, wide + 2 * _MARGIN, high + 2 * _MARGIN) for x, y, wide, high in boxes
    ]
    holes = el("mask", band(0, "#fff"), *(rect(*panel, "#000", rx=6) for panel in panels), id="panels")
    return Design(
        prompt=f"Letter the poster that is on the page. From the top, set {'; '.join(asked)}. The fonts are "
        f"installed. Make each line one dark <text>, sized and placed so that {_QUOTE}. {_MEANS[level - 1]} "
        f"{_UNSTRETCHED}.",
        quote=_QUOTE,
        checks=checks,
        solution=solution,
        under=[
            *poster,
            *(rect(*each, "#fff", rx=6) for each in panels),
            *(rect(x, y, wide, high, "none", **DASHED) for x, y, wide, high in boxes),
        ],
        over=[holes, el("g", *poster, mask="url(#panels)")] if level == 3 else (),
        fonts=[face.file() for face in dict.fromkeys(faces)],
        plain=(_UNSTRETCHED, Plain(type="plain", element="text", without=("textLength", "transform"))),
        dimension="presentation",
    )


def _typeface(dice: Dice, family: str, level: int) -> Typeface:
    tall = dice.between(0.7, 1.35)
    shift = complex(dice.either_way(0.2, 0.7), dice.either_way(1.1, 1.9)) if level == 3 else 0
    return Typeface(family, tall * dice.between(0.55, 1.0), tall, dice.pick((0, 0, 0.18)), shift)
