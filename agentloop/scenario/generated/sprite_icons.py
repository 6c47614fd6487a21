"""Crop a toolbar's icons out of a sprite sheet whose layout is unknown.

The page shows the sheet in its own coordinates at level 1, and at another scale at level 2. At level 3 it
does not show it at all.
"""

from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import (
    COLOURS,
    DASHED,
    band,
    caption,
    disc,
    el,
    marker,
    number,
    pair,
    placed,
    rect,
)
from agentloop.scenario.generated.task import Design, lands
from agentloop.scenario.graded import Lands

_ICONS = {  # strokes, on a badge of radius 24
    "home": "M-13 0L0-12L13 0M-9-3V12H9V-3M-2 12V5H2V12",
    "search": "M5-3A8 8 0 1 1-11-3A8 8 0 1 1 5-3M3 3L12 12",
    "heart": "M0 12C-22-2-7-18 0-6C7-18 22-2 0 12Z",
    "star": "M0-13L4-4L13-4L6 3L8 12L0 7L-8 12L-6 3L-13-4L-4-4Z",
    "bell": "M-12 7H12L8 2V-4A8 8 0 0 0-8-4V2ZM-3 12H3",
    "mail": "M-13-9H13V9H-13ZM-13-9L0 2L13-9",
    "lock": "M-10-2H10V12H-10ZM-6-2V-7A6 6 0 0 1 6-7V-2",
    "clock": "M13 0A13 13 0 1 1-13 0A13 13 0 1 1 13 0M0-7V0L6 3",
    "flag": "M-8 13V-12H11L6-5L11 2H-8",
    "music": "M-4 8V-9L10-12V5A3 3 0 1 1 9 3M-4 8A3 3 0 1 1-5 6",
    "plus": "M-11 0H11M0-11V11",
    "play": "M-7-12L12 0L-7 12Z",
}
_BUTTON, _TOP, _LEFTS = 88, 266, (32, 152, 272, 392)
_SQUARES = tuple((left, _TOP, _BUTTON, _BUTTON) for left in _LEFTS)
_MARKS = (-13 - 13j, 13 + 13j)
_SHEET = (
    "The page shows the whole sheet above the toolbar, at its own coordinates.",
    "The page shows the whole sheet above the toolbar, shifted and at an unknown scale.",
    "The sheet lies somewhere between 0 and 1000 each way, and the page does not show it.",
)
_QUOTE = "so that its round badge exactly fills the dashed circle of its button"


def design(dice: Dice, level: int) -> Design:
    columns = 4 if level == 3 else 6
    zoom = (1, dice.pick((dice.between(0.55, 0.8), dice.between(1.25, 1.7))), dice.between(1.5, 2.2))[
        level - 1
    ]
    shift = (0, 50 + 50j + dice.point(50, 50), 130 + 220j + dice.point(120, 200))[level - 1]
    wanted = dice.shuffled(_ICONS)[: len(_LEFTS)]
    badges, markers, buttons, solution, checks = [], [], [], [], {}
    for place, name in enumerate(dice.shuffled(_ICONS)):
        row, column = divmod(place, columns)
        centre, radius = complex(56 + 80 * column, 72 + 104 * row) + dice.point(5, 18), dice.between(24, 33)
        badges.append(el("g", *_badge(name, dice), transform=placed(radius / 24, centre)))
        if name not in wanted:
            continue
        left = _LEFTS[wanted.index(name)]
        middle = complex(left, _TOP) + _BUTTON * (0.5 + 0.5j)
        marks = {f"{name}-{count}": at for count, at in enumerate(_MARKS, start=1)}
        markers += [marker(mark, centre + at * radius / 24) for mark, at in marks.items()]
        buttons += [disc(middle, _BUTTON / 2, "#f1f5f9", **DASHED), caption(name.title(), middle + 63j)]
        corner, side = zoom * (centre - radius * (1 + 1j)) + shift, 2 * radius * zoom
        crop = " ".join(map(number, (corner.real, corner.imag, side, side)))
        button = {"x": left, "y": _TOP, "width": _BUTTON, "height": _BUTTON}
        solution.append(el("svg", el("use", href="#sprites"), **button, viewBox=crop))
        in_place = lands({mark: middle + at * _BUTTON / 48 for mark, at in marks.items()})
        cropped = {"circle": (*pair(middle), _BUTTON / 2), "only_in": _SQUARES}
        checks[name] = Lands(**dict(in_place) | cropped)
    panel = band(0, "#e8edf4"), rect(10, 10, 492, 232, "#f8fafc", rx=12), band(254, "#fff")
    return Design(
        prompt="Fill the toolbar on the page from a sprite sheet of 12 icons, already defined as #sprites. "
        f"Its buttons are {', '.join(wanted)}, in that order: squares of {_BUTTON} units at y = {_TOP} and x "
        f"= {', '.join(map(str, _LEFTS))}. Crop each icon out of the sheet, as in "
        f'<svg x="32" y="{_TOP}" width="{_BUTTON}" height="{_BUTTON}" viewBox="..."><use '
        'href="#sprites"/></svg>, '
        f"{_QUOTE}. In the finished drawing nothing else of the sheet may show. {_SHEET[level - 1]}",
        quote=_QUOTE,
        checks=checks,
        solution=solution,
        under=[*panel, *(badges if level < 3 else ()), *buttons],
        assets=[el("g", *badges, *markers, id="sprites", transform=placed(zoom, shift))],
    )


def _badge(name: str, dice: Dice) -> list[str]:
    pen = {"stroke": "#fff", "stroke_width": 2.6, "stroke_linecap": "round", "stroke_linejoin": "round"}
    colour = dice.pick(list(COLOURS.values()))
    return [disc(0, 24, colour, stroke="none"), el("path", d=_ICONS[name], fill="none", **pen)]
