"""The two 95% intervals of a score or of a paired difference: over families, and on these tasks.

A t interval trusts the spread that it sees. Sixteen scores of 100 have none, yet a model that fails one
time in twenty often gives just those. So each end is the further of the t interval's and a score interval's,
which asks, as Wilson's does, how large the spread would be if the mean really lay there.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from agentloop.boards.stats import FEWEST_FAMILIES, settled, t_p_value, t_quantile

NEAR_AN_END = 0.05
_SEED = re.compile(r"(@\d+)\.\d+$")


class Paired(NamedTuple):
    """Two scores of one episode or scenario. With no `other` it is a score by itself."""

    family: str
    scenario: str
    one: float
    other: float | None = None

    @property
    def value(self) -> float:
        return settled(self.one - (self.other or 0.0))

    @property
    def is_pinned(self) -> bool:
        """At an end of the scale, or tied. Such a value shows nothing of how far the next one may fall."""
        scores = (self.one,) if self.other is None else (self.one, self.other)
        return self.value == 0 or any(min(each, 1 - each) <= NEAR_AN_END for each in scores)

    @property
    def span(self) -> tuple[float, float]:
        return 0.0 if self.other is None else -1.0, 1.0


class Amounts(Paired):
    """Two costs. They have no ends to be pinned at, so they get the plain t interval."""

    is_pinned = False
    span = (-math.inf, math.inf)


@dataclass(frozen=True)
class Evidence:
    """What some independent values say of their mean."""

    centre: Paired
    error: float
    freedom: float
    count: float
    """How many values of equal weight they are worth."""
    pinned: float
    """The share of them that are pinned."""
    looks: int = 1

    @property
    def interval(self) -> tuple[float, float]:
        mean, (least, most) = self.centre.value, self.centre.span
        return max(least, mean - self._margin(-1)), min(most, mean + self._margin(+1))

    def p(self, truth: float = 0.0) -> float:
        """Two-sided. It is under 0.05 exactly if `truth` is outside the interval."""
        distance, side = abs(truth - self.centre.value), 1 if truth > self.centre.value else -1
        unseen = self._doubt * distance * max(0.0, self._room(side) - distance)
        error = min(math.sqrt(self._seen + unseen), self._most_error(side))
        once = max(t_p_value(distance, self.error, self.freedom), t_p_value(distance, error, math.inf))
        return min(1.0, once * self.looks)

    def _margin(self, side: int) -> float:
        """The distance at which `p` is 0.05."""
        weight = self._z**2 * self._doubt
        half = weight * self._room(side) / 2
        score = (half + math.sqrt(half**2 + (1 + weight) * self._z**2 * self._seen)) / (1 + weight)
        plain = t_quantile(self.freedom, self.looks) * self.error
        return max(plain, min(score, self._z * self._most_error(side)))

    @cached_property
    def _z(self) -> float:
        return t_quantile(math.inf, self.looks)

    @property
    def _seen(self) -> float:
        return self.error**2 * (1 - 1 / self.count)

    @property
    def _doubt(self) -> float:
        """In full if all are pinned. The power keeps a few ties from hiding a small, steady difference."""
        return self.pinned**4 / self.count

    def _room(self, side: int) -> float:
        """How far down (-1) or up (+1) a value moves when one of its scores goes to the end of the scale."""
        _, _, one, other = self.centre
        room = 1 - one if side > 0 else one
        return room if other is None else max(room, other if side > 0 else 1 - other)

    def _most_error(self, side: int) -> float:
        """Between equal workflows either is as likely to lead, which fixes the error, as in McNemar's test.

        A difference that passes it keeps its sign: if eight families all went from 100 to 75, they fell.
        """
        mean = self.centre.value
        if_equal = math.sqrt(self._seen + mean**2 / self.count)
        return if_equal if self.centre.other is not None and -side * mean > self._z * if_equal else math.inf


def by_scenario(pairs: Iterable[Paired]) -> list[Paired]:
    return [averaged(group) for group in _grouped(pairs, lambda each: each[:2])]


def by_family(pairs: Iterable[Paired]) -> list[Paired]:
    """Repeats are averaged within their scenario, and scenarios within their family."""
    return [averaged(group) for group in _grouped(by_scenario(pairs), lambda each: each.family)]


def averaged(pairs: Sequence[Paired]) -> Paired:
    if len(pairs) == 1:
        return pairs[0]
    others = None if pairs[0].other is None else fmean([each.other or 0.0 for each in pairs])
    return pairs[0]._replace(one=fmean([each.one for each in pairs]), other=others)


def mean_of(pairs: Sequence[Paired]) -> float | None:
    return averaged(by_family(pairs)).value if pairs else None


def over_families(pairs: Sequence[Paired], looks: int = 1) -> Evidence | None:
    """For tasks like these. It takes 5 families."""
    families = by_family(pairs)
    return _evidence(averaged(families), [(1.0, families)], looks) if families else None


def on_these_tasks(pairs: Sequence[Paired], looks: int = 1) -> Evidence | None:
    """With the families held fixed.

    What varies is the samples of a generated family at one level, or else the repeats of a scenario.
    It takes two of each, and 4 to spare in all.
    """
    scenarios = Counter(family for family, _ in {each[:2] for each in pairs})
    groups = []
    for group in _grouped(pairs, lambda each: (each.family, _SEED.sub(r"\1", each.scenario))):
        samples = by_scenario(group)
        weight = len(samples) / scenarios[group[0].family] / len(scenarios)
        groups.append((weight, samples if len(samples) > 1 else group))
    return _evidence(averaged(by_family(pairs)), groups, looks) if groups else None


def _evidence(
    centre: Paired, groups: Sequence[tuple[float, Sequence[Paired]]], looks: int
) -> Evidence | None:
    """Of a weighted sum of the groups' means, with Welch's degrees of freedom."""
    spare = [len(group) - 1 for _, group in groups]
    if 0 in spare or sum(spare) < FEWEST_FAMILIES - 1:
        return None
    shares = [weight**2 * variance(group) / len(group) for weight, group in groups]
    error = settled(math.sqrt(math.fsum(shares)))
    unsure = math.fsum(share**2 / free for share, free in zip(shares, spare, strict=True))
    return Evidence(
        centre,
        error,
        freedom=error**4 / unsure if error else sum(spare),
        count=1 / math.fsum(weight**2 / len(group) for weight, group in groups),
        pinned=math.fsum(weight * fmean([each.is_pinned for each in group]) for weight, group in groups),
        looks=looks,
    )


def variance(pairs: Sequence[Paired]) -> float:
    values = [each.value for each in pairs]
    centre = fmean(values)
    return math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def _grouped(pairs: Iterable[Paired], key: Callable[[Paired], object]) -> Iterable[list[Paired]]:
    groups: defaultdict[object, list[Paired]] = defaultdict(list)
    for each in pairs:
        groups[key(each)].append(each)
    return groups.values()
