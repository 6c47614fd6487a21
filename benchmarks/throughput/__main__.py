"""python -m benchmarks.throughput --inspect PATH [--only versus,latency,help,scale]

PATH is the `inspect` program of an environment that has inspect-ai, openai, resvg-py and jinja2.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentloop.scenario.library import select_one
from benchmarks.throughput.meter import Cost, metered
from benchmarks.throughput.server import Script
from tests.provider import Provider

MODEL, SCENARIO, TURNS, IN_FLIGHT = "openai/gpt-4o", "pelican-bicycle/open", 3, 64
AGENTLOOP = Path(sys.executable).with_name("agentloop")


@dataclass(frozen=True)
class Job:
    cost: Cost
    script: Script


def serve(name: str, command: Sequence[object], latency: float) -> Job:
    script = Script(latency)
    with Provider(script, keep_calls=False) as server, tempfile.TemporaryDirectory() as scratch:
        cost = metered(command, Path(scratch), server.environment)
    print(
        f"{name}: {cost.wall:.1f} s wall, {cost.cpu:.1f} s CPU, {cost.megabytes:.0f} MB PSS; "
        f"the server got {script.calls.total()} calls ({server.most_in_flight} at once) "
        f"with {script.pictures} pictures, digest {script.digest}",
        flush=True,
    )
    return Job(cost, script)


def in_agentloop(episodes: int, latency: float) -> Job:
    job = ["-m", MODEL, "-s", SCENARIO, "--repeats", episodes, "--turns", TURNS, "--concurrency", IN_FLIGHT]
    name = f"agentloop, {episodes} episodes, {latency:g} s latency"
    return serve(name, [AGENTLOOP, "run", *job, "--no-preflight"], latency)


def in_inspect(program: Path, episodes: int, like: Script) -> Job:
    plan = {
        "prompt": select_one(SCENARIO).prompt,
        "episodes": episodes,
        "turns": TURNS,
        "judge_requests": like.judge_requests,
    }
    with tempfile.TemporaryDirectory() as scratch:
        job = Path(scratch) / "job.json"
        job.write_text(json.dumps(plan))
        task = f"{Path(__file__).with_name('inspect_task.py')}@pelicans"
        # As many samples open as agentloop has episodes open, so that neither leaves a connection idle.
        limits = ["--max-connections", IN_FLIGHT, "--max-samples", 2 * IN_FLIGHT]
        model = ["--model", MODEL, "-M", "responses_api=false"]
        command = [program, "eval", task, "-T", f"job={job}", *model, *limits, "--display", "none"]
        return serve(f"Inspect AI, {episodes} episodes, {like.latency:g} s latency", command, like.latency)


def fastest_help(program: Path) -> float:
    return min(metered([program, "--help"], Path.cwd(), {}).wall for _ in range(7))


def ratio(name: str, value: float, target: float) -> None:
    print(f"  {name}: {value:.2f} (target {target:g}: {'met' if value <= target else 'MISSED'})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--inspect", default="inspect")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--only", default="help,versus,latency,scale")
    arguments = parser.parse_args()
    parts, episodes = arguments.only.split(","), arguments.episodes
    inspect = Path(shutil.which(arguments.inspect) or parser.error(f"{arguments.inspect}: no such program"))
    inspect = inspect.absolute()

    if "help" in parts:
        mine, theirs = fastest_help(AGENTLOOP), fastest_help(inspect)
        print(f"--help, fastest of 7: agentloop {mine:.2f} s, inspect {theirs:.2f} s")
        ratio("--help over Inspect's", mine / theirs, 0.2)
    warm_up = in_agentloop(1, 0)  # so that neither pays for compiling its imports
    in_inspect(inspect, 1, warm_up.script)
    small = in_agentloop(episodes, 0.5)
    if "versus" in parts:
        other = in_inspect(inspect, episodes, small.script)
        if other.script.digest != small.script.digest:
            raise SystemExit("the two did not send the same requests, so they cannot be compared")
        ratio("wall time over Inspect's", small.cost.wall / other.cost.wall, 0.6)
        ratio("CPU time over Inspect's", small.cost.cpu / other.cost.cpu, 0.9)
        ratio("peak memory (PSS) over Inspect's", small.cost.megabytes / other.cost.megabytes, 1.2)
    if "latency" in parts:
        slow = in_agentloop(episodes, 5)
        ratio(
            "wall time over waiting alone", slow.cost.wall / (slow.script.calls.total() * 5 / IN_FLIGHT), 1.15
        )
    if "scale" in parts:
        large = in_agentloop(10 * episodes, 0.5)
        ratio("time per episode at ten times the episodes", large.cost.wall / 10 / small.cost.wall, 1.1)
        ratio("peak memory at ten times the episodes", large.cost.megabytes / small.cost.megabytes, 1.3)


main()
