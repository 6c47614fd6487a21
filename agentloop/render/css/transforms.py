"""CSS transforms as SVG transform lists."""

import math
from collections.abc import Callable
from functools import lru_cache

from agentloop.render.canvas import Canvas
from agentloop.render.css.tokens import call, words
from agentloop.render.css.values import simplify
from agentloop.render.lengths import angle, length

PROPERTIES = ("translate", "rotate", "scale", "transform")
"""In the order in which they apply."""
_KEYWORDS = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def is_valid_transform(css: str, viewport: Canvas) -> bool:
    try:
        svg_transform("transform", css, viewport, viewport)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=256)  # scoring lowers a drawing more than once, and a sum is slow to read
def svg_transform(name: str, css: str, box: Canvas, viewport: Canvas) -> str:
    """One of `PROPERTIES`, with percentages of `box`. Raises ValueError if a browser would ignore it."""
    parts = words(css.lower())
    if parts in (["none"], ["initial"], ["unset"]):
        return ""
    if name == "transform":
        calls = [call(part) for part in parts]
    elif name == "rotate" and len(parts) == 2:
        calls = [(f"rotate{parts[0]}", parts[1:])]
    else:
        calls = [(f"{name}3d" if len(parts) > 2 else name, parts)]
    return " ".join(_function(function, arguments, box, viewport) for function, arguments in calls)


def _function(name: str, arguments: list[str], box: Canvas, viewport: Canvas) -> str:
    def measure(text: str, read: Callable[[str], float | None], whole: float | None = None) -> float:
        text = simplify(text, viewport, whole)
        value = read(text)
        if value is None or (value and text[-1].isdigit()):  # CSS, unlike the attribute, needs its units
            raise ValueError
        return value

    def along(text: str, whole: float) -> float:
        return measure(text, lambda text: length(text, whole), whole)

    def degrees(text: str) -> float:
        return measure(text, angle)

    def factor(text: str) -> float:
        text = simplify(text, viewport)
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)

    match name, arguments:
        case (("translate" | "translatex"), [x]):
            return f"translate({along(x, box.width)})"
        case "translatey", [y]:
            return f"translate(0 {along(y, box.height)})"
        case ("translate", [x, y]) | ("translate3d", [x, y, _]):
            return f"translate({along(x, box.width)} {along(y, box.height)})"
        case "scale", [both]:
            return f"scale({factor(both)})"
        case ("scale", [x, y]) | ("scale3d", [x, y, _]):
            return f"scale({factor(x)} {factor(y)})"
        case "scalex", [x]:
            return f"scale({factor(x)} 1)"
        case "scaley", [y]:
            return f"scale(1 {factor(y)})"
        case (("rotate" | "rotatez"), [turn]) | ("rotate3d", ["0", "0", "1", turn]):
            return f"rotate({degrees(turn)})"
        case "rotatex", [turn]:  # with no perspective, turning out of the plane only foreshortens
            return f"scale(1 {math.cos(math.radians(degrees(turn)))})"
        case "rotatey", [turn]:
            return f"scale({math.cos(math.radians(degrees(turn)))} 1)"
        case (("skew" | "skewx"), [x]):
            return f"skewX({degrees(x)})"
        case "skewy", [y]:
            return f"skewY({degrees(y)})"
        case "skew", [x, y]:
            return (
                f"matrix(1 {math.tan(math.radians(degrees(y)))} {math.tan(math.radians(degrees(x)))} 1 0 0)"
            )
        case "matrix", [_, _, _, _, _, _]:
            return f"matrix({' '.join(str(factor(argument)) for argument in arguments)})"
        case "matrix3d", _ if len(arguments) == 16:
            return f"matrix({' '.join(str(factor(arguments[i])) for i in (0, 1, 4, 5, 12, 13))})"
        case (("translatez" | "scalez" | "perspective"), [_]):
            return ""
    raise ValueError


def position(css: str, box: Canvas, viewport: Canvas) -> tuple[float, float]:
    """The point in `box` at a CSS position such as `top left` or `50% 10px`; its corner if invalid."""
    first, second = (*words(css.lower()), "center", "center")[:2]
    if first in ("top", "bottom") or second in ("left", "right"):
        first, second = second, first
    x = length(simplify(_KEYWORDS.get(first, first), viewport, box.width, strict=False), box.width)
    y = length(simplify(_KEYWORDS.get(second, second), viewport, box.height, strict=False), box.height)
    return (box.x, box.y) if x is None or y is None else (box.x + x, box.y + y)
