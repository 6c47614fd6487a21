"""Any CSS colour as one that resvg reads."""

import re
from functools import lru_cache

from tinycss2 import color3, color4

from agentloop.render.css.tokens import call, words
from agentloop.render.lengths import length

FUNCTIONS = frozenset(
    {"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix", "light-dark"}
)
_HEX = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")


@lru_cache(maxsize=4096)
def plain_colour(css: str) -> str | None:
    """A hex colour, an old colour name or `currentColor`. None if a browser would reject it."""
    css = css.strip().lower()
    if css == "currentcolor":
        return "currentColor"
    if _HEX.fullmatch(css) or (css.isalpha() and color3.parse_color(css)):
        return css
    name, arguments = call(css)
    if name == "light-dark":
        return plain_colour(arguments[0])
    if name == "color-mix":
        return _mix(arguments)
    colour = color4.parse_color(css)
    if colour is None or isinstance(colour, str):
        return None
    if colour.space in ("srgb", "hsl", "hwb"):
        return _hex(*colour.to("srgb").coordinates, colour.alpha)
    from coloraide import Color  # slow to import, and seldom needed

    try:
        return _hex(*Color(css).convert("srgb").normalize(nans=False)[:])
    except (ValueError, ArithmeticError):
        return None


def _hex(*channels: float | None) -> str:
    """Browsers clip what sRGB cannot show, channel by channel."""
    digits = "".join(f"{int(max(0.0, min(1.0, channel or 0.0)) * 255 + 0.5):02x}" for channel in channels)
    return "#" + (digits[:6] if digits.endswith("ff") else digits)


def _mix(arguments: list[str]) -> str | None:
    from coloraide import Color

    method = arguments[0].split() if arguments[0].startswith("in ") else ["in", "oklab"]
    try:
        (first, p), (second, q) = map(_share, arguments[-2:])
        p = p if p is not None else 0.5 if q is None else 1 - q
        q = q if q is not None else 1 - p
        mixed = Color(first).mix(
            second,
            q / (p + q),
            space="xyz-d65" if method[1] == "xyz" else method[1],
            hue=method[2] if len(method) > 2 else "shorter",
            premultiplied=True,
        )
        red, green, blue, alpha = mixed.convert("srgb").normalize(nans=False)[:]
    except (ValueError, KeyError, ArithmeticError):
        return None
    return _hex(red, green, blue, alpha * min(1.0, p + q))


def _share(argument: str) -> tuple[str, float | None]:
    parts = words(argument)
    (colour,) = (part for part in parts if not part.endswith("%"))
    return plain_colour(colour) or "", next((length(part, 1.0) for part in parts if part.endswith("%")), None)
