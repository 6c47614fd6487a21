"""Stick labels on a parcel, whose faces the host's style sheet maps by unknown transforms.

At level 2 a face's axes may run any way. At level 3 a label shows only where it is on its face.
"""

from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.markup import COLOURS, DASHED, band, el, matrix, pair, points, rect
from agentloop.scenario.generated.task import Design
from agentloop.scenario.graded import Fills
from agentloop.scenario.parts import Colour

_FACES: dict[str, tuple[str, Colour]] = {
    "top": ("#ecc994", "red"),
    "left": ("#d9ab6b", "blue"),
    "right": ("#bf8f50", "green"),
}
_AXES = (
    "A face is very roughly 0 to 100 each way, with x running right and y down.",
    "A face is very roughly 0 to 100 each way, and its axes may be swapped or reversed.",
    "A face is about 100 across, lies somewhere between 0 and 400 each way, and may have its axes swapped or "
    "reversed. Whatever misses its face is cut off.",
)
_QUOTE = "exactly fills the dashed frame on its face"


def design(dice: Dice, level: int) -> Design:
    near = complex(dice.between(236, 276), dice.between(142, 156))  # the top corner nearest to the eye
    left, right = (complex(side * dice.between(165, 205), -dice.between(56, 66)) for side in (-1, 1))
    down = dice.between(185, 210) * 1j
    sides = {
        "top": (near + left, right, -left),
        "left": (near + left, -left, down),
        "right": (near, right, down),
    }
    shadow = points(near + down + 8j, near + right + down + 34, near + down - 90j, near + left + down - 8)
    under = [band(0, "#eef2f7"), band(230, "#dbe2ec"), el("polygon", points=shadow, fill="#c3ccd9")]
    rules, clips, solution, checks = [], [], [], {}
    for face, (corner, across, along) in sides.items():
        (card, colour), name = _FACES[face], f"{face}-label"
        under.append(
            el("polygon", points=points(*_corners(corner, across, along)), fill=card, stroke="#8a6534")
        )
        if level > 1:
            corner, across, along = _reoriented(dice, corner, across, along)
        # The face in its own coordinates, and the frame as shares of the face.
        width, height = dice.between(70, 140), dice.between(70, 140)
        x, y = (dice.between(10, 250) if level == 3 else dice.between(-25, 25) for _ in range(2))
        wide, high = dice.between(0.3, 0.5), dice.between(0.3, 0.5)
        s, t = dice.between(0.14, 0.86 - wide), dice.between(0.14, 0.86 - high)
        origin = corner - across * x / width - along * y / height
        cut = f"; clip-path: url(#{face}-face)" if level == 3 else ""
        rules.append(f"#{name} {{ transform: {matrix(across / width, along / height, origin)}{cut} }}\n")
        clips.append(el("clipPath", rect(x, y, width, height, "black"), id=f"{face}-face"))
        frame = _corners(corner + s * across + t * along, wide * across, high * along)
        under.append(el("polygon", points=points(*frame), fill="#ffffff55", **DASHED))
        solution.append(
            rect(x + s * width, y + t * height, wide * width, high * height, COLOURS[colour], id=name)
        )
        checks[face] = Fills(type="fills", part=name, corners=tuple(map(pair, frame)), colour=colour, zero=22)
    return Design(
        prompt="Stick three labels on the parcel that is on the page: a red one with the id top-label, a "
        "blue one with the id left-label and a green one with the id right-label. Each is a <rect> or a "
        f"group that {_QUOTE}. The page's style sheet maps each of those ids onto its face, so draw them "
        f"flat, in the face's own coordinates. {_AXES[level - 1]}",
        quote=_QUOTE,
        checks=checks,
        solution=solution,
        under=under,
        assets=clips if level == 3 else (),
        css="".join(rules),
    )


def _corners(corner: complex, across: complex, along: complex) -> list[complex]:
    return [corner, corner + across, corner + across + along, corner + along]


def _reoriented(
    dice: Dice, corner: complex, across: complex, along: complex
) -> tuple[complex, complex, complex]:
    """The same face, from any of its corners and with either side first."""
    corners, first, way = _corners(corner, across, along), dice.whole(0, 3), dice.pick((-1, 1))
    start = corners[first]
    return start, corners[(first + way) % 4] - start, corners[(first - way) % 4] - start
