"""A mean over votes, with an interval that knows that votes share drawings."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

from scipy.special import stdtrit

from agentloop.boards.stats import CONFIDENCE, FEWEST_FAMILIES
from agentloop.exam.votes import Vote
from agentloop.trace.exams import Agreement


def agreement(scored: Sequence[tuple[Vote, float]]) -> Agreement | None:
    """A jackknife that leaves out a brief at a time, or with few briefs, a drawing at a time."""
    if not scored:
        return None
    by_brief: defaultdict[Hashable, list[float]] = defaultdict(list)
    by_drawing: defaultdict[Hashable, list[float]] = defaultdict(list)
    for vote, value in scored:
        for group in (by_brief[vote.a.brief], by_drawing[vote.a], by_drawing[vote.b]):
            group.append(value)
    groups = list((by_brief if len(by_brief) >= FEWEST_FAMILIES else by_drawing).values())
    count, total = len(scored), math.fsum(value for _, value in scored)
    mean = total / count
    if len(groups) < FEWEST_FAMILIES or max(map(len, groups)) == count:
        return Agreement(value=mean, low=None, high=None, of=count)
    without = [(total - math.fsum(group)) / (count - len(group)) for group in groups]
    centre = fmean(without)
    variance = (len(groups) - 1) * fmean((each - centre) ** 2 for each in without)
    low, high = _interval(mean, variance, len(groups), all_or_none=mean in (0, 1))
    return Agreement(value=mean, low=low, high=high, of=count)


def between_humans(votes: Sequence[Vote]) -> Agreement | None:
    """Over every two votes that name a winner of the same pair."""
    earlier: defaultdict[frozenset[Hashable], list[Vote]] = defaultdict(list)
    scored = []
    for vote in votes:
        if vote.winner:
            same_pair = earlier[frozenset((vote.a, vote.b))]
            scored += [(vote, float(vote.winner == other.winner)) for other in same_pair]
            same_pair.append(vote)
    return agreement(scored)


def _interval(mean: float, variance: float, groups: int, *, all_or_none: bool) -> tuple[float, float]:
    if all_or_none:  # no spread is no proof of certainty
        reach = 1 - ((1 - CONFIDENCE) / 2) ** (1 / groups)
    else:
        reach = float(stdtrit(groups - 1, (1 + CONFIDENCE) / 2)) * math.sqrt(variance)
    return max(0.0, mean - reach), min(1.0, mean + reach)
