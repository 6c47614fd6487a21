"""The CSS variables through which a drawing hands numbers to a scenario's assets and style sheet.

CSS pastes a variable in as text. So `1e20 - 1e20`, a huge number or a word would wipe out the sum that it
lands in, and the hidden terms with it. Each is worked out alone first, as a registered property would be.
"""

import re
from collections.abc import Iterator, Mapping

from agentloop.render.css import arithmetic
from agentloop.render.css.compute import define_variables
from agentloop.render.css.tokens import Token, set_style, style_of, text_of, tokenise
from agentloop.render.tree import Element

Dials = Mapping[str, str | None]
"""The unit of each variable, which is that of its fallback. Without one, any unit will do."""
_LARGEST = 100_000
"""Sums are kept to eight digits, so a term of this size leaves the others their decimals."""


def dials_in(css: str) -> Dials:
    """The variables that are read in a sum, or that fall back on a number."""
    found = list(_read(tokenise(css), in_sum=False)) if "var(" in css else []
    return dict(found) | {name: unit for name, unit in found if unit is not None}


def settle_dials(element: Element, dials: Dials, inherited: Mapping[str, str] | None = None) -> list[str]:
    """Leaves each dial a plain quantity, in a tree whose cascade is applied. Returns those that it unset."""
    style, unset = style_of(element), []
    variables = define_variables({k: v for k, v in style.items() if k.startswith("--")}, inherited or {})
    for name in sorted(style.keys() & dials.keys()):
        value = _quantity(variables.get(name, ""))
        if value is not None and abs(value.value) <= _LARGEST and dials[name] in (None, value.unit):
            style[name] = str(value)
        else:
            del style[name]
            unset.append(name)
        set_style(element, style)
    for child in element.iterchildren("*"):
        unset += settle_dials(child, dials, variables)
    return unset


def _read(tokens: list[Token], in_sum: bool) -> Iterator[tuple[str, str | None]]:
    for token in tokens:
        if token.type == "function" and token.lower_name == "var":
            name, *fallback = re.split(r"\s*,", text_of(token.arguments), maxsplit=1)
            usual = _quantity("".join(fallback))
            if usual is not None or in_sum:
                yield name, None if usual is None else usual.unit
        if token.type == "function":
            yield from _read(token.arguments, in_sum or token.lower_name in arithmetic.FUNCTIONS)
        elif token.type.endswith("block"):
            yield from _read(token.content, in_sum)


def _quantity(css: str) -> arithmetic.Quantity | None:
    try:
        (token,) = tokenise(css.strip())
        return arithmetic.evaluate(token, None)
    except ValueError:
        return None
