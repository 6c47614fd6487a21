"""One property's value, rewritten for resvg."""

import re
from functools import lru_cache

from agentloop.render.canvas import Canvas
from agentloop.render.css import arithmetic, colours
from agentloop.render.css.colours import plain_colour
from agentloop.render.css.tokens import Token, call, tokenise, words
from agentloop.render.lengths import NUMBER, PIXELS, length
from agentloop.render.tree import LOCAL_URL
from agentloop.render.typefaces import bundled_family

PAINTS = frozenset({"fill", "stroke"})
COLOURS = PAINTS | {"color", "stop-color", "flood-color", "lighting-color"}
ACROSS = frozenset({"x", "cx", "rx", "width", "x1", "x2"})
DOWN = frozenset({"y", "cy", "ry", "height", "y1", "y2"})
_NUMERIC = {"opacity", "fill-opacity", "stroke-opacity", "stop-opacity", "stroke-width", "stroke-dashoffset"}
MODERN = re.compile(r"\(|\d(?:rem|q|(?:[dsl]?v|cq)(?:[whib]|min|max)|(?-i:[A-Z][a-zA-Z]|[a-z][A-Z]))\b", re.I)
"""A function, or a unit that resvg does not read. It reads none in capitals."""
HARD_EDGED = ("pixelated", "crisp-edges")
_SAMPLING = (*HARD_EDGED, "auto", "optimizespeed", "optimizequality", "-webkit-optimize-contrast")
_RESETS = ("initial", "unset", "revert")
_INITIAL = {"stroke": "none", "stroke-width": "1", "stroke-dasharray": "none", "visibility": "visible"}
_INITIAL |= {"fill": "black", "color": "black", "fill-opacity": "1", "stroke-opacity": "1"}


def plain_value(name: str, value: str, viewport: Canvas) -> str | None:
    """None if a browser would ignore the declaration; empty if it resets the property."""
    if name == "font-family" and value.strip().lower() not in ("inherit", *_RESETS):
        return f"'{bundled_family(value)}'"  # not cached, because it depends on the fonts added
    return _plain_value(name, value, viewport)


@lru_cache(maxsize=8192)
def _plain_value(name: str, value: str, viewport: Canvas) -> str | None:
    keyword = value.strip().lower()
    if keyword == "inherit":
        return keyword
    if keyword in _RESETS:
        return _INITIAL.get(name, "") if keyword == "initial" else ""
    if name == "image-rendering":
        return keyword if keyword in _SAMPLING else None
    try:
        value = simplify(value, viewport, _whole(name, viewport)).strip()
    except ValueError:
        return None
    if name in COLOURS:
        return _paint(value) if name in PAINTS else plain_colour(value)
    if name in _NUMERIC:
        return value if re.fullmatch(rf"{NUMBER}[a-z%]*", value) else None
    if name == "font-weight" and (weight := length(value)) is not None:
        return str(max(100, min(900, int(weight / 100 + 0.5) * 100)))  # resvg knows only the hundreds
    if name == "d" and value.lower().startswith("path("):
        return call(value)[1][-1].strip("\"'")
    return value or None


def _whole(name: str, viewport: Canvas) -> float | None:
    if name in ("r", "stroke-width", "stroke-dasharray", "stroke-dashoffset"):
        return float(((viewport.width**2 + viewport.height**2) / 2) ** 0.5)
    return viewport.width if name in ACROSS else viewport.height if name in DOWN else None


def _paint(value: str) -> str | None:
    if value.lower() in ("none", "context-fill", "context-stroke"):
        return value.lower()
    if server := LOCAL_URL.match(value):
        return f"{server[0]} {plain_colour(value[server.end() :]) or ''}".strip()
    return plain_colour(value)


def simplify(css: str, viewport: Canvas, whole: float | None = None, strict: bool = True) -> str:
    """Work out sums, colour functions and new units. A sum with no answer raises ValueError if `strict`."""

    def rewrite(token: Token) -> str:
        if token.type == "dimension" and token.lower_unit in units:
            return f"{token.value * units[token.lower_unit]:.8g}px"
        if token.type == "dimension":
            return f"{token.representation}{token.lower_unit}"
        if token.type == "() block":
            return f"({''.join(map(rewrite, token.content))})"
        if token.type != "function":
            return str(token.serialize())
        text = f"{token.name}({''.join(map(rewrite, token.arguments))})"
        if token.lower_name in arithmetic.FUNCTIONS:
            try:
                return str(arithmetic.evaluate(tokenise(text)[0], whole))
            except ValueError:
                if strict:
                    raise
        elif token.lower_name in colours.FUNCTIONS:
            return plain_colour(text) or text
        return LOCAL_URL.sub(r"url(#\1)", text)

    if not MODERN.search(css):
        return css
    units = _modern_units(viewport)
    return "".join(map(rewrite, tokenise(css)))


@lru_cache(maxsize=32)
def _modern_units(viewport: Canvas) -> dict[str, float]:
    """In pixels. A picture has one window and no containers, so all of their units agree."""
    width, height = viewport.width / 100, viewport.height / 100
    sides = {"w": width, "i": width, "h": height, "b": height}
    sides |= {"min": min(width, height), "max": max(width, height)}
    of_window = {kind + side: size for kind in ("v", "dv", "sv", "lv", "cq") for side, size in sides.items()}
    return of_window | {name: PIXELS[name] for name in ("rem", "q")}


def longhands(name: str, value: str) -> dict[str, str]:
    """What a declaration sets. The background's two parts each get the whole value, to pick from later."""
    match name:
        case "marker":
            return dict.fromkeys(("marker-start", "marker-mid", "marker-end"), value)
        case "background":
            return dict.fromkeys(("background-color", "background-image"), value)
        case "font":
            return _font(words(value))
    return {name: value}


def _font(parts: list[str]) -> dict[str, str]:
    font = {"font-style": "normal", "font-weight": "normal", "font-variant": "normal"}
    for index, part in enumerate(parts):
        if part in ("italic", "oblique"):
            font["font-style"] = part
        elif part in ("bold", "bolder", "lighter") or part.isdigit():
            font["font-weight"] = part
        elif part == "small-caps":
            font["font-variant"] = part
        elif re.match(r"[\d.]|\w+\(|(?:x+-)?(?:small|medium|large)", part):
            family = parts[index + 3 :] if parts[index + 1 : index + 2] == ["/"] else parts[index + 1 :]
            return font | {"font-size": part, "font-family": " ".join(family)} if family else {}
    return {}
