"""The one paired test, with Holm's correction. Boards, contrasts, matches and gates all ask here."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from agentloop.boards.figures import confidence_interval, points
from agentloop.boards.intervals import (
    Evidence,
    Paired,
    averaged,
    by_family,
    on_these_tasks,
    over_families,
    variance,
)
from agentloop.boards.stats import (
    FEWEST_FAMILIES,
    Observation,
    families_to_detect,
    holm_where_tested,
    is_clear,
    settled,
)
from agentloop.records import Record

SMALLEST_EFFECT = 0.02
"""A difference under two points is not worth more data."""

Finding = Literal[
    "better",  # the interval lies above 0
    "worse",  # it lies below 0
    "negligible",  # it holds 0, and lies within the margin of it
    "unchanged",  # the same, and the difference is exactly 0 in each family
    "undecided",  # it is wider, or there is none, or Holm's correction or missing episodes leave it open
    "no-data",
]


class Standard(Record):
    """What a finding has to meet."""

    margin: float = SMALLEST_EFFECT
    looks: int = 1
    """How often the data are tested as they grow. The chance of a false finding is 5% in all."""
    on_these_tasks: bool = False
    """Findings are about these tasks, and not about tasks like these."""


USUAL = Standard()


class Tested(Record):
    """The figures of a paired test, on the scale of scores, 0 to 1."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None
    """The 95% interval over families. None under 5 families."""
    p: float | None = None
    families: int = 0
    deviation: float | None = None
    """Between families. At 0 they all agree."""
    tasks_low: float | None = None
    tasks_high: float | None = None
    tasks_p: float | None = None
    """The same on these tasks, over samples and repeats. None unless every task has two or more."""
    p_holm: float | None = None
    tasks_p_holm: float | None = None
    """Corrected for the differences that were tested with this one. Findings obey them."""
    p_within: float | None = None
    tasks_p_within: float | None = None
    """Under 0.05 if the difference is shown to be smaller than the margin, either way."""
    p_not_behind: float | None = None
    """Under 0.05 if either interval lies above minus the margin."""
    bounds: tuple[float, float] | None = None
    """Where `mean` would end if the missing scores were the worst for it, or the best.

    Every p is the largest that those, or leaving them out, would give.
    """
    standard: Standard = USUAL


class Difference(Tested):
    """What those figures show."""

    @staticmethod
    def of(figures: Tested) -> "Difference":
        return Difference(**{name: getattr(figures, name) for name in Tested.model_fields})

    @property
    def finding(self) -> Finding:
        return self.tasks_finding if self.standard.on_these_tasks else self.families_finding

    @property
    def is_clear(self) -> bool:
        return self.finding in ("better", "worse")

    @property
    def is_tested(self) -> bool:
        return None not in self.deciding_interval

    @property
    def deciding_interval(self) -> tuple[float | None, float | None]:
        """The one that `finding` is about."""
        return (self.tasks_low, self.tasks_high) if self.standard.on_these_tasks else (self.low, self.high)

    @property
    def families_finding(self) -> Finding:
        return self._found(self.p_holm or self.p, self.p_within)

    @property
    def tasks_finding(self) -> Finding:
        return self._found(self.tasks_p_holm or self.tasks_p, self.tasks_p_within)

    def _found(self, p: float | None, p_within: float | None) -> Finding:
        if self.mean is None:
            return "no-data"
        if is_clear(p):
            return "better" if self.mean > 0 else "worse"
        if is_clear(p_within):
            return "unchanged" if self.mean == self.deviation == 0 else "negligible"
        return "undecided"

    @property
    def more_families(self) -> int | None:
        """About how many more would show a difference of this size, or of the margin if it is less."""
        effect = max(abs(self.mean or 0), self.standard.margin)
        if self.finding != "undecided" or not effect:
            return None
        needed = families_to_detect(effect, self.deviation) if self.deviation else FEWEST_FAMILIES
        if self.low is not None and self.high is not None:  # at best, the interval narrows in proportion
            needed = max(needed, math.ceil(self.families * (self.high - self.low) / 2 / effect))
        return max(1, needed - self.families)

    @property
    def shown(self) -> str:
        return points(self.mean, signed=True)

    @property
    def shown_interval(self) -> str:
        return confidence_interval(self.low, self.high)

    @property
    def shown_on_these_tasks(self) -> str:
        return confidence_interval(self.tasks_low, self.tasks_high)


D = TypeVar("D", bound=Difference)


def paired_test(
    pairs: Sequence[Paired], standard: Standard = USUAL, extremes: Sequence[Sequence[Paired]] = ()
) -> Difference:
    """`one` minus `other`, or with no `other` the intervals of a score.

    If scores are missing, `extremes` are the pairs with those filled in at their worst and at their best.
    """
    families = by_family(pairs)
    if not families:
        return Difference(standard=standard)
    cases, margin = (pairs, *extremes), standard.margin
    wide = [over_families(each, standard.looks) for each in cases]
    here = [on_these_tasks(each, standard.looks) for each in cases]
    low, high = wide[0].interval if wide[0] else (None, None)
    tasks_low, tasks_high = here[0].interval if here[0] else (None, None)
    ends = [averaged(by_family(each)).value for each in extremes]
    not_behind = [_p_between(each, (-margin, math.inf)) for each in (wide, here)]
    return Difference(
        mean=averaged(families).value,
        low=low,
        high=high,
        p=_p_between(wide, (-math.inf, 0), (0, math.inf)),
        families=len(families),
        deviation=settled(math.sqrt(variance(families))) if len(families) > 1 else None,
        tasks_low=tasks_low,
        tasks_high=tasks_high,
        tasks_p=_p_between(here, (-math.inf, 0), (0, math.inf)),
        p_within=_p_between(wide, (-margin, margin)),
        tasks_p_within=_p_between(here, (-margin, margin)),
        p_not_behind=min((p for p in not_behind if p is not None), default=None),
        bounds=(min(ends), max(ends)) if ends else None,
        standard=standard,
    )


def _p_between(cases: Sequence[Evidence | None], *ranges: tuple[float, float]) -> float | None:
    """Under 0.05 if one of the ranges holds the interval of every case."""
    if cases[0] is None:
        return None
    known = [each for each in cases if each]
    for least, most in ranges:
        if len(known) == len(cases) and all(least < each.centre.value < most for each in known):
            return max(each.p(end) for each in known for end in (least, most) if math.isfinite(end))
    return 1.0


def corrected(differences: Sequence[D]) -> list[D]:
    """With Holm's correction: among many differences, one clears 0 by chance."""
    wide = holm_where_tested([each.p for each in differences])
    here = holm_where_tested([each.tasks_p for each in differences])
    return [
        each.model_copy(update={"p_holm": p, "tasks_p_holm": tasks_p})
        for each, p, tasks_p in zip(differences, wide, here, strict=True)
    ]


def difference(observations: Iterable[Observation]) -> Difference:
    """The test of bare differences. Their scores are taken to lie either side of 50."""
    return paired_test(
        [Paired(family, scenario, (1 + gap) / 2, (1 - gap) / 2) for family, scenario, gap in observations]
    )
