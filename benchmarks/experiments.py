"""Simulates capped runs and `--until-decided`, through the runner's own order, ledger, rounds and tests.

    python -m benchmarks.experiments [RUNS]

Only the episodes are made up: nothing is drawn, and each gets a score and a cost from a seeded generator.
"""

import asyncio
import random
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean, stdev

from agentloop.boards.difference import Standard, paired_test
from agentloop.boards.intervals import Paired, mean_of
from agentloop.compare.decisions import Standings, standings
from agentloop.models.protocol import CallError, Usage
from agentloop.runner.admission import Admission, Forecast
from agentloop.runner.budget import TAB, Ledger
from agentloop.runner.config import RunConfig
from agentloop.runner.plan import planned_episodes
from agentloop.runner.rounds import Rounds
from agentloop.scenario.schema import Scenario
from agentloop.trace.manifest import Conditions, EpisodeKey, Manifest, UntilDecided
from agentloop.trace.order import Order, order_of
from agentloop.trace.results import ArmResult, EpisodeResult

FAMILIES = 8
HARD_SHARE = {1: 0.2, 2: 0.5, 3: 0.8}
"""By level. A hard episode makes 8 calls and scores 0; an easy one makes 1 and scores 100."""
Score = Callable[[random.Random], float]


@cache
def _task(family: int, level: int, seed: int) -> Scenario:
    item = {
        "id": "dot",
        "dimension": "subject",
        "quote": "a dot",
        "check": {"type": "ask", "question": "Is it?"},
    }
    task = {"kind": "constrained", "prompt": "Draw a dot.", "items": [item]}
    return Scenario.model_validate(task | {"family": f"f{family}", "level": level, "seed": seed})


def capped_run(seed: int, share: float, lanes: int = 16) -> tuple[float, float, int]:
    """The whole run's score, and under a cap of this share of its usual cost, the score and the episodes."""
    chance = random.Random(seed)
    tasks = [_task(f, level, seed + n) for level in HARD_SHARE for n in range(4) for f in range(FAMILIES)]
    hard = {each.id: chance.random() < HARD_SHARE[each.level or 1] for each in tasks}
    settings = RunConfig(models=["m"]).settings()
    keys = planned_episodes(settings, list(hard))
    manifest = Manifest(
        packages={},
        settings=settings,
        tasks={},
        protocol=Conditions(picture={}, loop={}),
        scorer="",
        episodes=keys,
        order=order_of(keys, tasks),
    )
    order, results = Order(manifest), {}

    async def lane(admission: Admission, ledger: Ledger) -> None:
        while admitted := await admission.next("m"):
            (key, tab), problems = admitted, ()
            TAB.set(tab)
            try:
                for _ in range(8 if hard[key.scenario] else 1):
                    await ledger.reserve(1)
                    for _ in range(chance.randrange(2, 6)):
                        await asyncio.sleep(0)
                    ledger.settle(1, 1)
            except CallError as refusal:
                problems = (f"{refusal.kind}: {refusal}",)
            results[key] = result = _result(key, problems)
            admission.finished(key, tab, whole=not problems, ran_dry=result.ran_dry)

    async def work() -> None:
        ledger = Ledger(share * 4.5 * len(keys))
        admission = Admission(ledger, sorted(keys, key=order.place), {"m": Forecast(likely=8, most=8)})
        await asyncio.gather(*(lane(admission, ledger) for _ in range(lanes)))

    def score(among: list[EpisodeKey]) -> float:
        names = [key.scenario for key in among]
        return mean_of([Paired(name.partition("/")[0], name, float(not hard[name])) for name in names]) or 0.0

    asyncio.run(work())
    stretch = order.stretch("m", results)
    return score(list(keys)), score(stretch), len(stretch)


def _result(key: EpisodeKey, problems: tuple[str, ...]) -> EpisodeResult:
    arm = ArmResult(ending=None, final=None, revisions=(), usage=Usage())
    return EpisodeResult.model_construct(key=key, arms={"look": arm}, problems=problems)


def cap_bias(runs: int, share: float) -> tuple[float, float, float]:
    """The mean error of the capped score and its standard error, in points, and the mean episodes counted."""
    found = [capped_run(seed, share) for seed in range(runs)]
    errors = [100 * (capped - whole) for whole, capped, _ in found]
    return fmean(errors), stdev(errors) / runs**0.5, fmean(episodes for *_, episodes in found)


@dataclass(frozen=True)
class Ended:
    standings: Standings
    episodes: Mapping[str, int]

    @property
    def claims_a_difference(self) -> bool:
        return bool(self.standings.lost_to) or any(each.is_clear for each in self.standings.answers.values())


def until_decided(seed: int, arms: Mapping[str, Score], limit: int = 32, families: int = FAMILIES) -> Ended:
    chance, own = random.Random(seed), {name: {} for name in arms if name not in ("look", "blind")}
    rule = UntilDecided(margin=0.02, adds="repeats", limit=limit)
    settings = RunConfig(models=["m"], arms=list(arms), workflows=own).settings()
    settings = settings.model_copy(update={"until_decided": rule})
    standard = Standard(margin=rule.margin, looks=settings.looks, on_these_tasks=True)
    scores: dict[str | None, list[float]] = {arm: [] for arm in arms}

    def gap(arm: str, over: str | None):
        pairs = enumerate(zip(scores[arm], scores[over], strict=False))
        return paired_test(
            [Paired(f"f{n % families}", f"f{n % families}", *pair) for n, pair in pairs], standard
        )

    rounds, lengths = Rounds(limit, families), dict.fromkeys(arms, 0)
    wanted = rounds.next_lengths(lengths, arms)
    while wanted != lengths:
        lengths = wanted
        for arm, length in lengths.items():
            scores[arm] += [arms[arm](chance) for _ in range(length - len(scores[arm]))]
        found = standings(settings, gap, lambda arm: fmean(scores[arm]))
        wanted = rounds.next_lengths(lengths, found.going_on(settings))
    return Ended(found, lengths)


def mid_scale(mean: float, chance: random.Random) -> float:
    """The difference between two such scores has a standard deviation of 15 points."""
    return min(1.0, max(0.0, chance.gauss(mean, 0.15 / 2**0.5)))


def near_the_top(chance: random.Random) -> float:
    """100, or else 0 to 80, with a mean of 85."""
    return chance.uniform(0, 0.8) if chance.random() < 0.25 else 1.0


EVEN, AHEAD, BEHIND = (partial(mid_scale, mean) for mean in (0.5, 0.65, 0.35))


def main(runs: int) -> None:
    for share in (0.1, 0.25, 0.5):
        bias, error, episodes = cap_bias(runs, share)
        print(f"cap at {share:.0%}: bias {bias:+.1f} +/- {error:.1f}, on {episodes:.0f} of 96")
    equal = {
        "two equal": ({"look": EVEN, "mine": EVEN}, 32, FAMILIES),
        "two equal, near the top": ({"look": near_the_top, "mine": near_the_top}, 32, FAMILIES),
        "two equal, 1 task, 1,000 repeats": ({"look": EVEN, "mine": EVEN}, 1000, 1),
        "four equal": ({"look": EVEN, "blind": EVEN, "one": EVEN, "two": EVEN}, 32, FAMILIES),
    }
    for name, case in equal.items():
        false = fmean(until_decided(seed, *case).claims_a_difference for seed in range(runs))
        print(f"{name}: a difference is claimed in {false:.1%}", flush=True)
    ended = [until_decided(seed, {"look": EVEN, "mine": AHEAD}) for seed in range(runs)]
    spent = sorted(each.episodes["mine"] for each in ended)
    found = fmean(each.standings.answers["mine", "look"].finding == "better" for each in ended)
    print(
        f"15 points ahead: found in {found:.1%}, after {fmean(spent):.1f} episodes on average, "
        f"at most {spent[-1]}, of 256"
    )
    ended = [until_decided(seed, {"look": EVEN, "mine": EVEN, "bad": BEHIND}) for seed in range(runs // 4)]
    paid = {arm: fmean(each.episodes[arm] for each in ended) for arm in ("bad", "mine")}
    print(
        f"15 points behind: paid for {paid['bad']:.0f} episodes, beside {paid['mine']:.0f} for an equal one"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
