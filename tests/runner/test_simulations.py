"""Small seeded draws of the simulations that docs/experiments.md reports."""

from statistics import fmean

import pytest

from benchmarks.experiments import AHEAD, BEHIND, EVEN, cap_bias, near_the_top, until_decided


def test_a_lead_of_15_points_is_found_with_under_a_quarter_of_the_limit():
    for ended in (until_decided(seed, {"look": EVEN, "mine": AHEAD}) for seed in range(20)):
        assert ended.standings.answers["mine", "look"].finding == "better" and ended.episodes["mine"] <= 64


def test_a_workflow_that_another_has_beaten_is_dropped_though_its_own_contrast_is_open():
    ended = until_decided(0, {"look": BEHIND, "blind": BEHIND, "mine": AHEAD})
    assert ended.standings.answers["look", "blind"].finding == "undecided"
    assert ended.standings.lost_to == {"look": "mine"} and max(ended.episodes.values()) <= 32


@pytest.mark.library
@pytest.mark.parametrize("score", [EVEN, near_the_top])
def test_equal_workflows_are_seldom_told_apart(score):
    assert (
        fmean(until_decided(seed, {"look": score, "mine": score}).claims_a_difference for seed in range(300))
        <= 0.06
    )


@pytest.mark.library
def test_a_capped_score_is_unbiased_when_hard_episodes_cost_eight_times_as_much():
    bias, error, _ = cap_bias(600, share=0.25)
    assert abs(bias) < 3 * error < 1.2
