"""What a step of `api.Env` costs on the unseen suite, how it uses a second core, and whether it leaks.

    python -m benchmarks.environment cost      CPU time of all processes, in plain renders. Limit: 4.
    python -m benchmarks.environment cores     Steps a second with one worker and with two. Least gain: 1.6.
    python -m benchmarks.environment memory    Over 10,000 steps on fresh tasks. Most growth: 5%.

`cost` and `cores` step the recorded run's drawings, and `cores` needs an idle machine. A plain render is
that of `benchmarks.unseen`. Each exits with 1 if it misses its limit.
"""

import argparse
import asyncio
import sys
import time
from collections import defaultdict
from statistics import fmean, median

import psutil

from agentloop import api
from agentloop.demo.recorded import recorded_run
from agentloop.render.requirements import options_for
from agentloop.workers.local import LocalWorkers
from benchmarks.unseen import plain_render

MOST_RENDERS, LEAST_GAIN, MOST_GROWTH = 4, 1.6, 1.05
ROUNDS = 5
Episode = tuple[api.Scenario, list[str]]


def recorded_episodes() -> list[Episode]:
    """The first shot and the `chat` arm's revisions. A reply that only says "done" costs next to nothing."""
    run, episodes = api.Run.open(recorded_run()), []
    for key in run.manifest.episodes:
        if (scenario := run.scenario(key.scenario)).is_unseen:
            log = run.episode(key)
            drawings = filter(None, (log.drawing("chat", turn) for turn in range(4)))
            episodes.append((scenario, [log.load_drawing(each).source for each in drawings]))
    return episodes


async def play(env: api.Env, episode: Episode) -> int:
    scenario, replies = episode
    env.reset(options={"scenario": scenario})
    for reply in replies:
        await env.astep(reply)
    return len(replies)


async def cost() -> bool:
    steps, renders = defaultdict(list), defaultdict(list)
    with LocalWorkers(1) as workers:
        env, episodes = api.Env(workers=workers), recorded_episodes()

        async def clock() -> float:
            return time.process_time() + await workers.run(time.process_time)

        for _ in range(ROUNDS):  # no cache of pictures lasts for a whole round
            for scenario, replies in episodes:
                started = await clock()
                count = await play(env, (scenario, replies))
                steps[scenario.id].append((await clock() - started) / count)
                plain = [await workers.run(plain_render, each, options_for(scenario)) for each in replies]
                renders[scenario.id].append(fmean(plain))
    print(f"{'task':28} {'render ms':>10} {'step ms':>8} {'renders':>8}")
    times = {name: (1000 * median(renders[name]), 1000 * median(steps[name])) for name in steps}
    for name, (render, step) in times.items():
        print(f"{name:28} {render:10.1f} {step:8.1f} {step / render:8.1f}")
    ratios = [step / render for render, step in times.values()]
    rate = 1000 / fmean(step for _, step in times.values())
    print(f"median {median(ratios):.1f} renders, worst {max(ratios):.1f}; {rate:.1f} steps a CPU-second")
    return median(ratios) <= MOST_RENDERS


async def steps_a_second(workers: LocalWorkers, episodes: list[Episode]) -> float:
    env, waiting, started = api.Env(workers=workers), iter(episodes), time.perf_counter()

    async def lane(own: api.Env) -> int:
        return sum([await play(own, episode) for episode in waiting])

    counts = await asyncio.gather(*(lane(env.fork()) for _ in range(2 * workers.count)))
    return sum(counts) / (time.perf_counter() - started)


async def cores() -> bool:
    episodes, rates = recorded_episodes(), defaultdict(list)
    with LocalWorkers(1) as one, LocalWorkers(2) as two:
        for workers in ROUNDS * (one, two):
            rates[workers.count].append(await steps_a_second(workers, 2 * episodes))
    single, double = median(rates[1]), median(rates[2])
    print(f"one worker {single:.1f} steps a second, two {double:.1f}: {double / single:.2f} times")
    return double / single >= LEAST_GAIN


def megabytes() -> tuple[float, float]:
    """Of this process, and of its workers."""
    own = psutil.Process()
    return own.memory_info().rss / 2**20, sum(each.memory_info().rss for each in own.children()) / 2**20


async def memory(steps: int) -> bool:
    """Each episode is a new task: a drawing that misses, one that is broken, and the solution twice."""
    totals, taken = [], 0
    with LocalWorkers(1) as workers:
        env = api.Env(levels=(1, 2, 3), workers=workers)
        while taken < steps:
            _, info = env.reset(seed=taken // 4 + 1)
            solution = api.solve_scenario(info["scenario"])
            miss = f'<svg viewBox="0 0 512 384"><circle cx="{taken % 512}" cy="99" r="30"/></svg>'
            for reply in (miss, solution[:-20], solution, solution.replace("<svg", "<svg data-again='1'", 1)):
                await env.astep(reply)
                if (taken := taken + 1) % (steps // 10) == 0:
                    trainer, worker = megabytes()
                    totals.append(trainer + worker)
                    print(f"{taken:6,} steps: trainer {trainer:.0f} MB, worker {worker:.0f} MB", flush=True)
    print(f"{totals[-1] / totals[0]:.3f} times the memory after the first tenth")
    return totals[-1] / totals[0] <= MOST_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["cost", "cores", "memory"])
    parser.add_argument("--steps", type=int, default=10_000, help="for `memory`")
    asked = parser.parse_args()
    work = memory(asked.steps) if asked.what == "memory" else {"cost": cost, "cores": cores}[asked.what]()
    return int(not asyncio.run(work))


if __name__ == "__main__":
    sys.exit(main())
