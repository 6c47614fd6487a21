"""The intervals that `compare` prints, on simulated scores whose true effect is known."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from agentloop.boards.row_data import RowData
from agentloop.boards.scored_run import ScoredRun
from agentloop.boards.stats import Observation, estimate, families_to_detect, family_means, holm
from agentloop.compare.contrasts import contrasts_of
from agentloop.trace.manifest import EpisodeKey
from benchmarks import intervals
from tests.boards.drawers import RED, Drawer, make_run

TRIALS, ITEMS, REPEATS, JUDGE_ERROR = 1000, 8, 2, 0.15


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return ScoredRun.open(make_run(tmp_path_factory.mktemp("run"), {"m": Drawer(look=(RED,))}, 24))


def simulated_runs(template, families, seed):
    """Looking helps in some families and hurts in others, by nothing on average. Repeats share both a
    family's difficulty and its effect, and the judge gets 15% of items wrong."""
    scenarios = list(template.manifest.tasks)[:families]
    keys = [EpisodeKey(model="m", scenario=name, repeat=r) for name in scenarios for r in range(REPEATS)]
    run = type(template.run)(template.run.folder, template.manifest.model_copy(update={"episodes": keys}))
    real = template.results[keys[0]]

    def turn(like, passed):
        return like.model_copy(
            update={
                "score": like.score.model_copy(
                    update={"task": passed / ITEMS, "dimensions": {}, "measured": None}
                )
            }
        )

    def result(before, after):
        look = real.arms["look"].model_copy(update={"revisions": (turn(real.final("look"), after),)})
        return real.model_copy(update={"first": turn(real.first, before), "arms": {"look": look}})

    outcomes = {pair: result(*pair) for pair in itertools.product(range(ITEMS + 1), repeat=2)}
    random = np.random.default_rng(seed)
    for _ in range(TRIALS):
        skill, effect = random.uniform(0.3, 0.7, families), random.uniform(-0.3, 0.3, families)
        chance = np.repeat([skill, skill + effect], REPEATS, axis=1)[..., None]
        truth = random.random((*chance.shape[:2], ITEMS)) < chance
        passed = (truth ^ (random.random(truth.shape) < JUDGE_ERROR)).sum(axis=2).T.tolist()
        results = {
            key: outcomes[*pair].model_copy(update={"key": key})
            for key, pair in zip(keys, passed, strict=True)
        }
        yield replace(template, run=run, results=results)


@pytest.mark.parametrize("families", [8, 24])
@pytest.mark.library
def test_with_no_true_effect_intervals_cover_zero_95_times_in_100(template, families):
    found = [
        contrasts_of(RowData(each, "m", "look"))[0] for each in simulated_runs(template, families, seed=0)
    ]

    coverage = np.mean([each.low <= 0 <= each.high for each in found])
    print(f"{families} families: {coverage:.1%}")
    assert 0.93 <= coverage <= 0.97


@pytest.mark.parametrize("families", [5, 8, 24])
def test_intervals_and_p_values_agree_with_scipy(families):
    means = np.random.default_rng(families).normal(0.05, 0.1, families)

    found, reference = estimate(means.tolist()), stats.ttest_1samp(means, 0)

    assert (found.low, found.high, found.p) == pytest.approx(
        (*reference.confidence_interval(), reference.pvalue)
    )


def test_repeats_and_scenarios_give_a_family_no_more_weight():
    observations = [Observation("a", "a/open", 1)] * 9 + [Observation("a", "a/constrained", 0)]

    assert family_means(observations) == {"a": 0.5}


def test_holm_steps_down_and_never_reorders():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("effect", [0.02, 0.05, 0.1])
def test_the_families_said_to_be_needed_find_the_effect_four_times_in_five(effect):
    count = families_to_detect(effect, deviation=0.1)

    power = stats.nct.sf(stats.t.ppf(0.975, count - 1), count - 1, effect / 0.1 * count**0.5)

    assert 0.79 <= power <= 0.85


def test_rounding_is_no_difference():
    found = estimate([0.1 + 0.2 - 0.3] * 6)

    assert (found.low, found.high, found.p) == (0, 0, 1)


@pytest.mark.parametrize(("mean", "other", "episodes"), [(0.97, None, 16), (0.94, None, 80), (0.97, 1.0, 16)])
def test_both_intervals_cover_a_mean_near_the_ceiling(mean, other, episodes):
    assert min(intervals.coverage(mean, other, episodes, trials=100)) >= 0.93


def test_tight_scores_get_intervals_as_narrow_as_a_t_tests():
    assert intervals.widening(lambda dice: intervals.tight(dice, 0.04, 16, ties=0.25), trials=100) <= 1.1


def test_five_points_are_not_called_negligible():
    for draw in intervals.five_points_apart(16).values():
        assert max(intervals.share_found(draw, 60, "negligible", "unchanged")) <= 0.05
