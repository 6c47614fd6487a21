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
POWER = 0.8
ROUNDING = 1e-9
"""Scores closer than this are equal. Rounding must not pass for a difference that every family shows."""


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


def scenario_means(observations: Iterable[Observation]) -> list[Observation]:
    repeats: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for family, scenario, value in observations:
        repeats[family, scenario].append(value)
    return [Observation(*where, fmean(values)) for where, values in repeats.items()]


def family_means(observations: Iterable[Observation]) -> dict[str, float]:
    """Repeats are averaged within their scenario, and scenarios within their family."""
    grouped: defaultdict[str, list[float]] = defaultdict(list)
    for family, _, value in scenario_means(observations):
        grouped[family].append(value)
    return {family: fmean(grouped[family]) for family in sorted(grouped)}


def paired(one: Iterable[Observation], other: Iterable[Observation]) -> list[Observation]:
    """One minus the other, on the scenarios that both have. Two rows' repeats have nothing in common."""
    theirs = {each.scenario: each.value for each in scenario_means(other)}
    shared = (each for each in scenario_means(one) if each.scenario in theirs)
    return [each._replace(value=each.value - theirs[each.scenario]) for each in shared]


def mean(observations: Iterable[Observation]) -> float | None:
    means = family_means(observations)
    return fmean(means.values()) if means else None


def estimate(means: Sequence[float]) -> Estimate | None:
    """A t interval over family means. For a paired comparison, pass the means of the differences."""
    count = len(means)
    if count == 0:
        return None
    centre = settled(fmean(means))
    if count == 1:
        return Estimate(centre, count)
    deviation = settled(math.sqrt(math.fsum((each - centre) ** 2 for each in means) / (count - 1)))
    if count < FEWEST_FAMILIES:
        return Estimate(centre, count, deviation=deviation)

    from scipy.special import stdtr, stdtrit

    error = deviation / math.sqrt(count)
    margin = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * error
    p = 1.0 if centre == 0 else 2 * float(stdtr(count - 1, -abs(centre) / error)) if error else 0.0
    return Estimate(centre, count, centre - margin, centre + margin, p, deviation)


def settled(difference: float) -> float:
    return 0.0 if abs(difference) < ROUNDING else difference


def families_to_detect(effect: float, deviation: float) -> int:
    """How many families give a true `effect` an interval clear of 0 four times in five."""
    from scipy.special import ndtri, stdtrit

    quantiles = ((1 + CONFIDENCE) / 2, POWER)
    count = max(FEWEST_FAMILIES, math.floor((sum(ndtri(quantiles)) * deviation / effect) ** 2))
    while sum(stdtrit(count - 1, quantiles)) * deviation > abs(effect) * math.sqrt(count):
        count += 1
    return count


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them all stays at the chosen level."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - place) * p_values[index]))
        adjusted[index] = highest
    return adjusted
