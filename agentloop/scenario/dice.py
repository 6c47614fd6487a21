"""Random choices that are the same on every machine."""

import cmath
import math
import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Built on `random()` alone, which is the only method whose stream Python promises to keep."""

    def __init__(self, name: str) -> None:
        self._next = random.Random(name).random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def whole(self, low: int, high: int) -> int:
        """Both ends can come up."""
        return low + int((high - low + 1) * self._next())

    def either_way(self, low: float, high: float) -> float:
        """This far from 0, on one side or the other."""
        return self.pick((-1, 1)) * self.between(low, high)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.whole(0, len(choices) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())

    def point(self, across: float, down: float) -> complex:
        """Up to this far from the origin. Points are complex numbers, so a product turns and scales them."""
        return complex(self.between(-across, across), self.between(-down, down))

    def turn(self) -> complex:
        return cmath.rect(1, self.between(-math.pi, math.pi))
