"""Means, the t test and Holm's correction.

For a claim about tasks like these, the family is the unit of evidence. Repeats of a prompt, and the prompts
of a family, are alike, and counting them as independent would make the interval too narrow. Only a claim
about these very tasks may rest on samples and repeats.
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
    """A plain t interval over family means, for any numbers. Scores go to `paired_test`."""
    count = len(means)
    if count == 0:
        return None
    centre = settled(fmean(means))
    if count == 1:
        return Estimate(centre, count)
    deviation = settled(math.sqrt(math.fsum((each - centre) ** 2 for each in means) / (count - 1)))
    if count < FEWEST_FAMILIES:
        return Estimate(centre, count, deviation=deviation)

    error = deviation / math.sqrt(count)
    margin, p = t_quantile(count - 1) * error, t_p_value(centre, error, count - 1)
    return Estimate(centre, count, centre - margin, centre + margin, p, deviation)


def t_quantile(freedom: float, looks: int = 1) -> float:
    """How many errors wide each half of an interval is. Several looks share the 5% between them."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - (1 - CONFIDENCE) / 2 / looks))


def t_p_value(distance: float, error: float, freedom: float) -> float:
    from scipy.special import stdtr

    if settled(distance) == 0:
        return 1.0
    return 2 * float(stdtr(freedom, -abs(distance) / error)) if error else 0.0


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


def holm_where_tested(p_values: Sequence[float | None]) -> list[float | None]:
    adjusted = iter(holm([p for p in p_values if p is not None]))
    return [None if p is None else next(adjusted) for p in p_values]


def is_clear(p: float | None) -> bool:
    return p is not None and p < 1 - CONFIDENCE
