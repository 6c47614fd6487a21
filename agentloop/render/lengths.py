"""CSS lengths and angles as numbers."""

import math
import re

NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
PIXELS = {
    "": 1.0,
    "px": 1.0,
    "in": 96.0,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
    "q": 96 / 101.6,
    "pt": 96 / 72,
    "pc": 16.0,
    "rem": 16.0,
}
DEGREES = {"": 1.0, "deg": 1.0, "rad": 180 / math.pi, "grad": 0.9, "turn": 360.0}
_QUANTITY = re.compile(rf"\s*({NUMBER})([a-z%]*)\s*", re.I)


def _quantity(text: str, units: dict[str, float]) -> float | None:
    match = _QUANTITY.fullmatch(text)
    if match is None or (unit := match[2].lower()) not in units:
        return None
    value = float(match[1]) * units[unit]
    return value if math.isfinite(value) else None


def length(text: str, whole: float | None = None) -> float | None:
    """In user units. A percentage is of `whole`, and has no value without it."""
    return _quantity(text, PIXELS | {"em": 16.0} | ({} if whole is None else {"%": whole / 100}))


def angle(text: str) -> float | None:
    """In degrees."""
    return _quantity(text, DEGREES)


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text)]
