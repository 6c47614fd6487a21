"""calc() and its relatives."""

import math
from itertools import pairwise
from typing import NamedTuple

from agentloop.render.css.tokens import Token
from agentloop.render.lengths import DEGREES, length

FUNCTIONS = frozenset({"calc", "min", "max", "clamp", "abs", "sqrt", "sin", "cos", "tan"})


class Quantity(NamedTuple):
    value: float
    unit: str

    def __str__(self) -> str:
        return f"{self.value:.8g}{self.unit}"


def evaluate(token: Token, whole: float | None) -> Quantity:
    """A percentage is of `whole` if that is known. Raises ValueError if the sum makes no sense."""
    try:
        result = _operand(token, whole)
    except ArithmeticError as error:
        raise ValueError from error
    if not math.isfinite(result.value):
        raise ValueError
    return result


def _operand(token: Token, whole: float | None) -> Quantity:
    match token.type:
        case "number":
            return Quantity(token.value, "")
        case "percentage":
            return Quantity(token.value, "%") if whole is None else Quantity(token.value * whole / 100, "px")
        case "dimension" if token.lower_unit in DEGREES:
            return Quantity(token.value * DEGREES[token.lower_unit], "deg")
        case "dimension" if (pixels := length(token.serialize())) is not None:
            return Quantity(pixels, "px")
        case "ident" if token.lower_value == "pi":
            return Quantity(math.pi, "")
        case "() block":
            return _sum(token.content, whole)
        case "function" if token.lower_name in FUNCTIONS:
            commas = [-1, *(i for i, t in enumerate(token.arguments) if t == ","), len(token.arguments)]
            parts = (token.arguments[start + 1 : end] for start, end in pairwise(commas))
            return _apply(token.lower_name, [_sum(part, whole) for part in parts])
    raise ValueError


def _apply(name: str, arguments: list[Quantity]) -> Quantity:
    unit = _common_unit(arguments)
    match name, [argument.value for argument in arguments]:
        case "calc", [value]:
            return Quantity(value, unit)
        case "abs", [value]:
            return Quantity(abs(value), unit)
        case (("min" | "max"), values):
            return Quantity(min(values) if name == "min" else max(values), unit)
        case "clamp", [low, value, high]:
            return Quantity(max(low, min(value, high)), unit)
        case (("sqrt" | "sin" | "cos" | "tan"), [value]):
            return Quantity(getattr(math, name)(math.radians(value) if unit == "deg" else value), "")
    raise ValueError


def _sum(tokens: list[Token], whole: float | None) -> Quantity:
    tokens = [token for token in tokens if token.type != "whitespace"]
    if len(tokens) % 2 == 0:
        raise ValueError
    terms = [_operand(tokens[0], whole)]
    for operator, token in zip(tokens[1::2], tokens[2::2], strict=True):
        left, right = terms[-1], _operand(token, whole)
        if operator == "+":
            terms.append(right)
        elif operator == "-":
            terms.append(Quantity(-right.value, right.unit))
        elif operator == "*" and not (left.unit and right.unit):
            terms[-1] = Quantity(left.value * right.value, left.unit or right.unit)
        elif operator == "/" and right.unit in ("", left.unit):
            terms[-1] = Quantity(left.value / right.value, "" if right.unit else left.unit)
        else:
            raise ValueError
    return Quantity(sum(term.value for term in terms), _common_unit(terms))


def _common_unit(quantities: list[Quantity]) -> str:
    units = {quantity.unit for quantity in quantities}
    if units == {"", "px"}:  # in SVG a bare number is a length
        return "px"
    (unit,) = units
    return unit
