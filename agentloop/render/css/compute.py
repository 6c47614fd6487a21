"""Walks down the tree substituting variables, and leaves every attribute in a form that resvg reads."""

import re
from collections.abc import Mapping

from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.css.blending import MODERN_COLOUR, blend_in_oklab
from agentloop.render.css.cascade import PRESENTATION
from agentloop.render.css.tokens import Token, set_style, style_of, text_of, tokenise
from agentloop.render.css.values import ACROSS, DOWN, MODERN, PAINTS, plain_value
from agentloop.render.lengths import length
from agentloop.render.tree import Element, name_of

_GEOMETRY = ACROSS | DOWN | {"r", "dx", "dy"}
_LENGTHS = _GEOMETRY | {"font-size", "letter-spacing", "word-spacing", "stroke-width", "stroke-dasharray"}
_FONT_UNIT = re.compile(r"\d(?:r?(?:ch|lh|cap|ic)|rex)\b", re.I)
"""These need a font's measurements, and resvg reads none of them."""
_FILTER_COLOURS = ("flood-color", "lighting-color")
"""resvg takes `currentColor` in these for black."""
_MAX_VALUE = 100_000
_CURRENT_COLOUR = re.compile("currentcolor", re.I)


class _Undefined(Exception):
    """A variable has no value and no fallback, so the property is unset."""


def compute(root: Element, viewport: Canvas) -> list[str]:
    """Returns the declarations with functions or units that could not be worked out."""
    unread: list[str] = []
    modern_stops: list[Element] = []

    def visit(
        element: Element,
        viewport: Canvas,
        variables: Mapping[str, str],
        colour: str,
        mixed: Mapping[str, str],
    ) -> None:
        """`mixed` holds the inherited paints that are worked out from `currentColor`."""
        if style := style_of(element):
            variables = define_variables({k: v for k, v in style.items() if k.startswith("--")}, variables)
            values = {k: _resolve(v, variables) for k, v in style.items() if not k.startswith("--")}
            set_style(element, {name: value for name, value in values.items() if value})
        if mixed and "color" in element.attrib:
            element.attrib.update({name: each for name, each in mixed.items() if name not in element.attrib})
        for name in sorted(map(str, element.keys()), key=lambda name: name != "color"):
            written = element.get(name, "")
            if name in _LENGTHS and _FONT_UNIT.search(written):
                unread.append(f"{name}: {written}")
            if name in PRESENTATION or (element is not root and _is_modern_geometry(name, written)):
                value = _resolve(written, variables)
                needs_colour = ("(" in value and "url(" not in value) or name in _FILTER_COLOURS
                if name in PAINTS:
                    mixed = {other: each for other, each in mixed.items() if other != name}
                    mixed |= {name: value} if needs_colour and _CURRENT_COLOUR.search(value) else {}
                if needs_colour:
                    value = _CURRENT_COLOUR.sub(colour, value)
                if name == "stop-color" and MODERN_COLOUR.match(value):
                    modern_stops.append(element)
                plain = plain_value(name, value, viewport)
                if plain is None and "(" in value:
                    unread.append(f"{name}: {value}")
                if not plain or (name == "color" and plain in ("inherit", "currentColor")):
                    del element.attrib[name]
                elif plain != written:
                    element.set(name, plain)
                if name == "color":
                    colour = element.get(name, colour)
        for child in element.iterchildren("*"):
            visit(child, viewport_inside(element, viewport), variables, colour, mixed)

    visit(root, viewport, {}, "black", {})
    for gradient in {stop.getparent() for stop in modern_stops}:
        if gradient is not None:
            blend_in_oklab(gradient)
    return unread


def _is_modern_geometry(name: str, value: str) -> bool:
    return "(" in value if name == "d" else name in _GEOMETRY and bool(MODERN.search(value))


def viewport_inside(element: Element, outside: Canvas) -> Canvas:
    """What percentages refer to among an element's children."""
    if name_of(element) not in ("svg", "symbol") or element.getparent() is None:
        return outside
    width = length(element.get("width", ""), outside.width) or outside.width
    height = length(element.get("height", ""), outside.height) or outside.height
    return view_box_of(element) or Canvas(0.0, 0.0, width, height)


def define_variables(own: dict[str, str], inherited: Mapping[str, str]) -> Mapping[str, str]:
    """Variables may use one another in any order. Those in a cycle have no value."""
    if not own:
        return inherited
    variables = {name: value for name, value in inherited.items() if name not in own}
    waiting = dict(own)

    def settle(name: str) -> None:
        value = waiting.pop(name)
        for other in re.findall(r"var\(\s*(--[^\s,)]+)", value):
            if other in waiting:
                settle(other)
        if resolved := _resolve(value, variables):
            variables[name] = resolved

    while waiting:
        settle(next(iter(waiting)))
    return variables


def _resolve(css: str, variables: Mapping[str, str]) -> str:
    if "var(" not in css:
        return css
    try:
        return _substitute(tokenise(css), variables)
    except _Undefined:
        return ""


def _substitute(tokens: list[Token], variables: Mapping[str, str]) -> str:
    pieces = []
    for token in tokens:
        if token.type == "function" and token.lower_name == "var":
            comma = next((i for i, t in enumerate(token.arguments) if t == ","), len(token.arguments))
            name = text_of(token.arguments[:comma])
            if name not in variables and comma == len(token.arguments):
                raise _Undefined
            pieces.append(variables.get(name) or _substitute(token.arguments[comma + 1 :], variables))
        elif token.type == "function":
            pieces.append(f"{token.name}({_substitute(token.arguments, variables)})")
        elif token.type == "() block":
            pieces.append(f"({_substitute(token.content, variables)})")
        else:
            pieces.append(token.serialize())
    if sum(map(len, pieces)) > _MAX_VALUE:  # variables that double at each step
        raise _Undefined
    return "".join(pieces).strip()
