"""Route wires between pads, round parts that show only in the picture.

Level 2 has more parts. Level 3 has walls of keep-out zones with gaps for the wires. A zone shows only by
hiding a wire that crosses it.
"""

from collections.abc import Sequence
from itertools import pairwise

from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import HEIGHT, WIDTH, band, caption, disc, el, pair, points, rect
from agentloop.scenario.generated.task import Design
from agentloop.scenario.graded import Joins

_WIRES = {"yellow": "#fde047", "pink": "#f9a8d4", "cyan": "#67e8f9", "orange": "#fb923c"}
_WIRES |= {"white": "#ffffff", "red": "#f43f3f", "purple": "#a875ff", "lime": "#84f03c"}
_BOARD, _ROOM, _RAIL = "#17694a", 11, 12
"""A wire has `_ROOM` on each side of the solution's route."""
_HIDDEN = (
    " The board is also crossed by walls of keep-out zones, with narrow gaps. They cannot be seen, but a "
    "line vanishes where it crosses one. Stay out of those too."
)
_QUOTE = "Join each pair of round pads of one colour"
_Box = tuple[int, int, int, int]
_Route = Sequence[complex]


def design(dice: Dice, level: int) -> Design:
    side = dice.pick((-1, 1))
    swings = [side * swing * dice.between(30, 42) for swing in (1, 1, -1, -1)]
    waves = [dice.between(-42, 42), *swings, dice.between(-42, 42)]
    routes: dict[str, _Route] = {}
    for lane, name in enumerate(dice.shuffled(_WIRES)[:4]):
        xs = dice.whole(20, 76), 130, 215, 297, 382, dice.whole(436, 492)
        ys = [round(84 + 72 * lane + wave + dice.between(-5, 5)) for wave in waves]
        routes[name] = list(map(complex, xs, ys))
    hidden = _walls(dice, routes) if level == 3 else []
    pads = {name: [_around(route[end], 20, 20) for end in (0, -1)] for name, route in routes.items()}
    taken = [pad for both in pads.values() for pad in both] + hidden

    def put(near: _Route | None) -> list[_Box]:
        """A free box, if one is found. With `near`, it blocks the straight way between that route's pads."""
        for _ in range(40):
            centre = complex(WIDTH / 2, HEIGHT / 2) + dice.point(200, 160)
            if near:
                centre = near[0] + (near[-1] - near[0]) * dice.between(0.12, 0.88) + dice.point(0, 6)
            box = _around(centre, dice.whole(30, 56), dice.whole(20, 32))
            if not any(_overlap(box, each) for each in taken) and all(
                _clears(box, r) for r in routes.values()
            ):
                taken.append(box)
                return [box]
        return []

    in_the_way = [box for route in [*routes.values()] * 2 for box in put(route)]
    others = [box for _ in range((6, 16, 6)[level - 1]) for box in put(None)]
    rails = [(0, 0, WIDTH, _RAIL), (0, HEIGHT - _RAIL, WIDTH, _RAIL)]
    checks = {
        name: Joins(
            type="joins",
            part=f"{name}-wire",
            ends=(pair(route[0]), pair(route[-1])),
            avoids=tuple(box for box in taken + rails if box not in pads[name]),
            clear_of=tuple(f"{other}-wire" for other in routes if other != name),
            colour=_WIRES[name],
            width=4,
            within=6,
            zero=26,
        )
        for name, route in routes.items()
    }
    rings = [
        disc(route[end], 7, "#0b3b29", stroke=_WIRES[name], stroke_width=6)
        for name, route in routes.items()
        for end in (0, -1)
    ]
    pen = {"fill": "none", "stroke_width": 4, "stroke_linejoin": "round"}
    return Design(
        prompt=f"Wire up the circuit board on the page. {_QUOTE} with a line of that colour, 4 units wide, "
        "from centre to centre. Give the lines the ids "
        f"{', '.join(f'{name}-wire' for name in sorted(routes))}. No wire may touch a chip, a rail, another "
        f"pad or another wire.{_HIDDEN if level == 3 else ''}",
        quote=_QUOTE,
        checks=checks,
        solution=[
            el("polyline", id=f"{name}-wire", points=points(*route), stroke=_WIRES[name], **pen)
            for name, route in routes.items()
        ],
        under=[
            band(0, _BOARD),
            *(rect(*rail, "#c9a24d") for rail in rails),
            *_chips(in_the_way + others),
            *rings,
        ],
        # With crisp edges in the board's own colour, no size of picture shows a trace of them.
        over=[rect(*box, _BOARD, shape_rendering="crispEdges") for box in hidden],
    )


def _walls(dice: Dice, routes: dict[str, _Route]) -> list[_Box]:
    """Bends the routes to run level through three walls, and gives what is left of the walls between them."""
    xs = [x + dice.whole(-12, 12) for x in (146, 256, 366)]
    lifts = [dice.between(-40, 40) for _ in xs]
    gaps = [
        [round(84 + 72 * lane + lift + dice.between(-10, 10)) for lane in range(len(routes))]
        for lift in lifts
    ]
    for lane, (name, route) in enumerate(routes.items()):
        through = (complex(x + side, ys[lane]) for x, ys in zip(xs, gaps, strict=True) for side in (-26, 26))
        routes[name] = [route[0], *through, route[-1]]
    return [
        (x - 14, top + _ROOM, 28, bottom - top - 2 * _ROOM)
        for x, ys in zip(xs, gaps, strict=True)
        for top, bottom in pairwise([_RAIL - _ROOM, *ys, HEIGHT - _RAIL + _ROOM])
    ]


def _around(centre: complex, width: int, height: int) -> _Box:
    return round(centre.real - width / 2), round(centre.imag - height / 2), width, height


def _overlap(one: _Box, other: _Box) -> bool:
    return all(one[i] < other[i] + other[i + 2] + 6 and other[i] < one[i] + one[i + 2] + 6 for i in (0, 1))


def _clears(box: _Box, route: _Route) -> bool:
    x, y, width, height = box
    for a, b in pairwise(route):
        left, right = max(a.real, x - _ROOM), min(b.real, x + width + _ROOM)
        ys = [a.imag + (b - a).imag * (at - a.real) / (b - a).real for at in (left, right)]
        if left <= right and min(ys) < y + height + _ROOM and max(ys) > y - _ROOM:
            return False
    return True


def _chips(boxes: Sequence[_Box]) -> list[str]:
    legs = {"stroke": "#cbd5e1", "stroke_dasharray": "3 3"}
    return [
        el("path", d=f"M{x + 3} {y + height / 2:g}h{width - 6}", stroke_width=height, **legs)
        + rect(x, y + 3, width, height - 6, "#111827", rx=2)
        + caption(f"U{count}", complex(x + width / 2, y + height / 2 + 4), 10, "#94a3b8")
        for count, (x, y, width, height) in enumerate(boxes, start=1)
    ]
