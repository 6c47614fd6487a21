"""Which of two workflows gets a drawing to 90 for less, when what its failures cost is counted too."""

from collections.abc import Mapping

from agentloop.boards.difference import Difference, paired_test
from agentloop.boards.intervals import Amounts
from agentloop.boards.pace import Climb, climbs
from agentloop.boards.row_data import RowData
from agentloop.trace.manifest import EpisodeKey

FEWEST_SUCCESSES = 5


def cost_to_90_test(entry: RowData, baseline: RowData) -> Difference:
    """Of two arms of one model. A missing episode could have cost anything, so with any there is no test."""
    ours, theirs = climbs(entry), climbs(baseline)
    keys = [key for key in ours if key in theirs]
    one, other = (shares_of_the_cost({key: each[key] for key in keys}) for each in (ours, theirs))
    if not (one and other) or entry.lost or baseline.lost:
        return Difference()
    pairs = [Amounts(entry.families[key.scenario], key.scenario, one[key], other[key]) for key in keys]
    return paired_test(pairs, entry.source.standard.model_copy(update={"margin": 0.0}))


def shares_of_the_cost(episodes: Mapping[EpisodeKey, Climb]) -> dict[EpisodeKey, float]:
    """A ratio as one value for each episode, by the delta method: their mean is the cost of a success."""
    costs = {key: each.cost for key, each in episodes.items() if each.cost is not None}
    reached = {key for key, each in episodes.items() if each.turn is not None}
    if len(reached) < FEWEST_SUCCESSES or len(costs) < len(episodes):
        return {}
    price, rate = sum(costs.values()) / len(reached), len(reached) / len(episodes)
    return {key: price + (cost - price if key in reached else cost) / rate for key, cost in costs.items()}
