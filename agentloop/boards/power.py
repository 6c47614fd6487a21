"""The smallest difference that a run can see: one that it would find four times in five."""

import math
from statistics import NormalDist

from agentloop.boards.difference import Tested
from agentloop.boards.stats import FEWEST_FAMILIES, POWER, t_quantile

USUAL_DEVIATION = 0.15
"""Of one episode's paired difference. It is assumed until there are scores."""


def seen_by(test: Tested) -> float | None:
    """From the width of its narrower interval, or of the one that must decide. None if it has none."""
    here, wide = (test.tasks_low, test.tasks_high), (test.low, test.high)
    intervals = [here] if test.standard.on_these_tasks else [here, wide]
    widths = [high - low for low, high in intervals if low is not None and high is not None]
    if not widths:
        return None
    return min(widths) / 2 * (1 + NormalDist().inv_cdf(POWER) / t_quantile(math.inf, test.standard.looks))


def foreseen(families: int, tasks: int, times: int, looks: int = 1) -> float | None:
    """For `times` samples or repeats of each of `tasks`. None if that is too few for any interval."""
    freedom = max(tasks * (times - 1), families - 1 if looks == 1 else 0)
    if freedom < FEWEST_FAMILIES - 1:
        return None
    errors = t_quantile(freedom, looks) + NormalDist().inv_cdf(POWER)
    return errors * USUAL_DEVIATION / math.sqrt(tasks * times)
