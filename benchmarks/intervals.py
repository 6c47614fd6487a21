"""How far the paired test can be believed: python -m benchmarks.intervals [TRIALS]

Seeded simulations through the function that boards, compare and the gates call. Unless a line says otherwise,
there are 8 families, and an episode scores 100 or else anything from 0 to 80.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from agentloop.boards.difference import Difference, paired_test
from agentloop.boards.intervals import Amounts, Paired, on_these_tasks, over_families
from agentloop.boards.pace import Climb
from agentloop.boards.stats import t_quantile
from agentloop.compare.cost_to_90 import shares_of_the_cost
from agentloop.trace.manifest import EpisodeKey

MEANS, SIZES = (0.5, 0.7, 0.85, 0.94, 0.97), (16, 80)
Scores = NDArray[np.float64]
Dice = np.random.Generator


def all_or_little(dice: Dice, mean: float | Scores, episodes: int) -> Scores:
    return np.where(dice.random(episodes) < (1 - mean) / 0.6, dice.uniform(0, 0.8, episodes), 1.0)


def pairs_of(ones: Scores, others: Scores | None = None, families: int = 8) -> list[Paired]:
    rest = [None] * len(ones) if others is None else others.tolist()
    return [
        Paired(f"f{n % families}", f"f{n % families}@1.{n}", one, other)
        for n, (one, other) in enumerate(zip(ones.tolist(), rest, strict=True))
    ]


def tests(draw: Callable[[Dice], Sequence[Paired]], trials: int) -> Iterator[Difference]:
    dice = np.random.default_rng(0)
    return (paired_test(draw(dice)) for _ in range(trials))


def coverage(mean: float, other: float | None, episodes: int, trials: int) -> tuple[float, float]:
    """Of a score, or of its difference from `other`: over families, and on these tasks."""

    def draw(dice: Dice) -> list[Paired]:
        ones = all_or_little(dice, mean, episodes)
        return pairs_of(ones, None if other is None else all_or_little(dice, other, episodes))

    ends = np.array([(e.low, e.tasks_low, e.high, e.tasks_high) for e in tests(draw, trials)], dtype=float)
    if ends.min() < (0 if other is None else -1) or ends.max() > 1:
        raise AssertionError("an interval left the possible range")
    truth = mean - (other or 0)
    wide, here = ((ends[:, :2] <= truth) & (truth <= ends[:, 2:])).mean(axis=0)
    return wide, here


def coverage_of_unlike_families(mean: float, episodes: int, trials: int) -> tuple[float, float]:
    """Each family fails at a rate of its own, so the two intervals have different truths."""
    dice, rate, hits = np.random.default_rng(0), (1 - mean) / 0.6, []
    for _ in range(trials):
        means = 1 - 0.6 * dice.beta(2 * rate, 2 * (1 - rate), 8)
        found = paired_test(pairs_of(all_or_little(dice, np.resize(means, episodes), episodes)))
        low, high, tasks_low, tasks_high = np.array(
            [found.low, found.high, found.tasks_low, found.tasks_high]
        )
        hits.append((low <= mean <= high, tasks_low <= means.mean() <= tasks_high))
    wide, here = np.mean(hits, axis=0)
    return wide, here


def tight(dice: Dice, gain: float, episodes: int, families: int = 8, ties: float = 0.0) -> list[Paired]:
    """Scores of about 55 give or take 8, and differences that vary by 3 points."""
    others = dice.normal(0.55, 0.08, episodes)
    gains = dice.normal(gain, 0.03, episodes) * (dice.random(episodes) >= ties)
    return pairs_of(others + gains, others, families)


def widening(draw: Callable[[Dice], Sequence[Paired]], trials: int) -> float:
    """The mean width over that of a plain t interval, for whichever of the two intervals gains more."""
    dice = np.random.default_rng(0)
    samples, ratios = [draw(dice) for _ in range(trials)], []
    for method in (over_families, on_these_tasks):
        found = [evidence for each in samples if (evidence := method(each))]
        plain = sum(2 * t_quantile(each.freedom) * each.error for each in found)
        ratios.append(sum(each.interval[1] - each.interval[0] for each in found) / plain)
    return max(ratios)


def five_points_apart(episodes: int) -> dict[str, Callable[[Dice], list[Paired]]]:
    def rarely_moves(dice: Dice) -> list[Paired]:
        return pairs_of(0.5 + 0.5 * (dice.random(episodes) < 0.1), np.full(episodes, 0.5))

    return {
        "95 against 100": lambda dice: pairs_of(all_or_little(dice, 0.95, episodes), np.ones(episodes)),
        "92 against 97": lambda dice: pairs_of(*(all_or_little(dice, m, episodes) for m in (0.92, 0.97))),
        "50, and 100 one time in ten": rarely_moves,
        "tight": partial(tight, gain=0.05, episodes=episodes),
    }


def share_found(draw: Callable[[Dice], Sequence[Paired]], trials: int, *findings: str) -> tuple[float, float]:
    hits = [(each.finding in findings, each.tasks_finding in findings) for each in tests(draw, trials)]
    wide, here = np.mean(hits, axis=0)
    return wide, here


def equal_costs_to_90(dice: Dice, episodes: int) -> list[Paired]:
    """Both succeed 7 times in 10. One costs the same each time, and the other's failures cost most."""
    keys = [EpisodeKey(model="m", scenario=f"f{n % 8}@1.{n}", repeat=0) for n in range(episodes)]
    sides = []
    for success, failure in ((1.0, 1.0), (0.4, 2.4)):
        reached, noise = dice.random(episodes) < 0.7, dice.lognormal(0, 0.3, episodes)
        climbs = (
            Climb(0, 1, success * n) if r else Climb(0, None, failure * n)
            for r, n in zip(reached, noise, strict=True)
        )
        sides.append(shares_of_the_cost(dict(zip(keys, climbs, strict=True))))
    one, other = sides
    return [Amounts(key.scenario[:2], key.scenario, one[key], other[key]) for key in keys if one and other]


def main(trials: int) -> None:
    def show(what: str, shares: tuple[float, float]) -> None:
        print(f"  {what:48}{shares[0]:8.1%}{shares[1]:8.1%}", flush=True)

    print(f"{trials:,} trials a line. The columns are over families, and on these tasks.\nCoverage")
    for episodes in SIZES:
        for mean in MEANS:
            name = f"{episodes} episodes, {100 * mean:g}"
            show(name, coverage(mean, None, episodes, trials))
            for other in sorted({mean, 0.85, 1.0}):
                show(f"{name} minus {100 * other:g}", coverage(mean, other, episodes, trials))
            show(f"{name}, unlike families", coverage_of_unlike_families(mean, episodes, trials))
    print("Width on tight mid-scale data, over a t interval's")
    for episodes in SIZES:
        for ties in (0, 0.25):
            ratio = widening(partial(tight, gain=0.04, episodes=episodes, ties=ties), trials)
            print(f"  {episodes} episodes, {ties:.0%} ties: {ratio:.3f}")
    print("A true 5 points, called negligible or unchanged")
    for episodes in (8, 16, 80, 240):
        for name, draw in five_points_apart(episodes).items():
            show(f"{episodes} episodes, {name}", share_found(draw, trials, "negligible", "unchanged"))
    print("Found in 6 families of 2 tasks, with tight scores")
    for gain in (0, 0.02, 0.04, 0.08):
        draw = partial(tight, gain=gain, episodes=12, families=6)
        show(f"a true {100 * gain:g} points", share_found(draw, trials, "better", "worse"))
    print("A false difference in the cost to 90")
    for episodes in SIZES:
        draw = partial(equal_costs_to_90, episodes=episodes)
        show(f"{episodes} episodes", share_found(draw, trials, "better", "worse"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
