"""Means, intervals and tests that treat the scenario family as the unit of evidence.

Repeats of a prompt, and the prompts of a family, are alike. Counting them as independent would make every
interval too narrow.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

FEWEST_FAMILIES = 5
CONFIDENCE = 0.95


class Observation(NamedTuple):
    family: str
    scenario: str
    value: float


@dataclass(frozen=True)
class Estimate:
    mean: float
    families: int
    low: float | None = None
    high: float | None = None
    p: float | None = None
    """Two-sided, against a true mean of 0. It is None, as is the interval, with too few families."""
    deviation: float | None = None
    """The standard deviation between families."""


def family_means(observations: Iterable[Observation]) -> dict[str, float]:
    """Repeats are averaged within their scenario, and scenarios within their family."""
    grouped: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for family, scenario, value in observations:
        grouped[family][scenario].append(value)
    return {family: fmean([fmean(each) for each in grouped[family].values()]) for family in sorted(grouped)}


def mean(observations: Iterable[Observation]) -> float | None:
    means = family_means(observations)
    return fmean(means.values()) if means else None


def estimate(means: Sequence[float]) -> Estimate | None:
    """A t interval over family means. For a paired comparison, pass the means of the differences."""
    count = len(means)
    if count == 0:
        return None
    centre = fmean(means)
    if count == 1:
        return Estimate(centre, count)
    deviation = math.sqrt(math.fsum((each - centre) ** 2 for each in means) / (count - 1))
    if count < FEWEST_FAMILIES:
        return Estimate(centre, count, deviation=deviation)

    from scipy.special import stdtr, stdtrit

    error = deviation / math.sqrt(count)
    margin = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * error
    # Rounding noise must not pass for a difference that every family agrees on.
    p = 1.0 if abs(centre) < 1e-12 else 2 * float(stdtr(count - 1, -abs(centre) / error)) if error else 0.0
    return Estimate(centre, count, centre - margin, centre + margin, p, deviation)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them all stays at the chosen level."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - place) * p_values[index]))
        adjusted[index] = highest
    return adjusted
