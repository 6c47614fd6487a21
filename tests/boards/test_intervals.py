"""The paired test, on plain numbers."""

import math
import random

import pytest
from scipy import stats

from agentloop.boards.difference import Standard, corrected, difference, paired_test
from agentloop.boards.intervals import Paired, on_these_tasks, over_families
from agentloop.boards.stats import Observation


def samples(family, values, level=1):
    return [Paired(family, f"{family}/unseen@{level}.{seed}", value) for seed, value in enumerate(values)]


def families(ones, others):
    return [Paired(f"f{n}", f"f{n}", *scores) for n, scores in enumerate(zip(ones, others, strict=True))]


def test_away_from_the_ends_it_is_the_paired_t_test():
    ones, others = [0.52, 0.61, 0.47, 0.7, 0.33, 0.58], [0.5, 0.55, 0.44, 0.62, 0.31, 0.51]
    found, reference = paired_test(families(ones, others)), stats.ttest_rel(ones, others)

    assert (found.low, found.high, found.p) == pytest.approx(
        (*reference.confidence_interval(), reference.pvalue)
    )
    assert found.finding == "better"


def test_a_few_ties_do_not_hide_a_small_steady_difference():
    gaps = [0.04, 0, 0.06, 0.03, 0, 0.05, 0.02, 0.07, 0, 0.04, 0.05, 0]
    pairs = [Paired(f"f{n // 2}", f"f{n // 2}@1.{n}", 0.5 + gap, 0.5) for n, gap in enumerate(gaps)]

    assert paired_test(pairs).finding == "better"


def test_perfect_scores_get_wilsons_interval():
    reference = stats.binomtest(16, 16).proportion_ci(method="wilson")

    assert on_these_tasks(samples("a", [1] * 16)).interval == pytest.approx(tuple(reference))


@pytest.mark.parametrize("score", [0, 0.5, 1])
def test_ties_are_unchanged_only_when_there_are_very_many(score):
    assert paired_test(families([score] * 24, [score] * 24)).finding == "undecided"
    assert paired_test(families([score] * 200, [score] * 200)).finding == "unchanged"


def test_a_fall_from_the_ceiling_in_every_family_is_found():
    assert paired_test(families([0.75] * 8, [1] * 8)).finding == "worse"


@pytest.mark.parametrize("looks", [1, 12])
def test_intervals_stay_in_range_and_agree_with_p(looks):
    dice = random.Random(0)
    for _ in range(200):
        ones, others = ([dice.choice([0, 1, 1, dice.random()]) for _ in range(6)] for _ in "ab")
        for pairs, least in ((families(ones, others), -1), (families(ones, [None] * 6), 0)):
            found, truth = over_families(pairs, looks), dice.uniform(least, 1)
            low, high = found.interval
            assert least <= low <= found.centre.value <= high <= 1
            assert (found.p(truth) >= 0.05) == (low <= truth <= high)


def test_a_finding_obeys_holms_correction_and_its_standard():
    pairs = families([0.51, 0.52, 0.53, 0.5, 0.54], [0.495] * 5)
    alone = paired_test(pairs)

    assert alone.finding == "better"
    assert corrected([alone] * 4)[0].finding == "undecided"
    assert paired_test(pairs, Standard(looks=4)).finding == "undecided"
    assert paired_test(pairs, Standard(looks=4, margin=0.1)).finding == "negligible"
    assert paired_test(pairs, Standard(on_these_tasks=True)).finding == "undecided"


def test_bare_differences_stay_in_range():
    found = difference(Observation(f"f{n}", f"f{n}", gap) for n, gap in enumerate([1, 1, 1, 1, 0.7]))

    assert (found.mean, found.high, found.finding) == (pytest.approx(0.94), 1, "better")


def test_the_interval_on_these_tasks_is_welchs():
    one, other = [0.3, 0.4, 0.3, 0.7], [0.5, 0.6, 0.55]
    reference = stats.ttest_ind(one, [-value for value in other], equal_var=False)

    found = on_these_tasks(samples("a", one) + samples("b", other))

    assert [2 * end for end in found.interval] == pytest.approx(list(reference.confidence_interval()))
    assert found.p() == pytest.approx(reference.pvalue)
    repeats = [each._replace(scenario=each.family) for each in samples("a", one) + samples("b", other)]
    assert on_these_tasks(repeats).interval == found.interval


def test_a_difference_between_levels_is_not_noise():
    found = on_these_tasks(samples("a", [0.75] * 3) + samples("a", [0.25] * 3, level=3))

    assert found.interval == (0.5, 0.5)


def test_there_is_no_interval_on_these_tasks_unless_each_varies():
    assert on_these_tasks(samples("a", [0.1, 0.2] * 5) + samples("b", [0.3])) is None


def test_the_interval_on_these_tasks_covers_the_truth_with_three_families():
    dice, truth = random.Random(0), {"a": 0.2, "b": 0.5, "c": 0.7}

    def drawn(family):
        return samples(family, [dice.gauss(truth[family], truth[family] / 3) for _ in range(6)])

    trials = [on_these_tasks([each for name in truth for each in drawn(name)]).interval for _ in range(400)]
    covered = sum(low <= math.fsum(truth.values()) / 3 <= high for low, high in trials)
    assert 0.92 <= covered / 400 <= 0.98
