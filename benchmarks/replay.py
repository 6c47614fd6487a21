"""How `agentloop replay` starts and responds on a large run, against an empty Textual app and a small run.

    python -m benchmarks.replay [--episodes 5000] [--rounds 5]

Each program runs on a pseudo-terminal of 160x48, and is timed from outside by what it prints there.
"""

import argparse
import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import psutil

from agentloop import api
from agentloop.runner.plan import new_run
from agentloop.trace.manifest import EpisodeKey

CASES = Path(__file__).parents[1] / "tests" / "cases" / "constructed"
MODELS, REPEATS, STEPS = 5, 4, 40
LEFT, RIGHT = "\x1b[D", "\x1b[C"
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("first screen")
Empty().run()
"""


class Lap(NamedTuple):
    wall: float
    cpu: float


def template(folder: Path) -> api.Run:
    """One real episode as heavy as they come: three arms of three more drawings, all measured and judged."""
    names = ("near-foot-off", "off-saddle", "pretty-hovering", "pretty-right")

    def draw(request: api.Request) -> str:
        drawing = (CASES / f"{names[request.seed % 4]}.svg").read_text()
        unique = drawing.replace("</svg>", f"<!-- {request.seed} --></svg>")
        return "A foot is off its pedal.\nVERDICT: REVISE" if request.step == "inspect" else unique

    def fill(schema: dict) -> object:
        if "properties" in schema:
            return {name: fill(each) for name, each in schema["properties"].items()}
        return schema["enum"][0] if "enum" in schema else 3 if schema["type"] == "integer" else "pelican bike"

    judge = api.ScriptedModel(lambda request: json.dumps(fill(request.schema)))
    config = api.RunConfig(
        models=["scripted/drawer"],
        scenarios=["pelican-bicycle/constrained"],
        judge="scripted/judge",
        arms=["look", "blind", "resample"],
        every_turn=True,
    )
    hooks = api.Hooks(backends={"scripted/drawer": api.ScriptedModel(draw), "scripted/judge": judge})
    return api.Run.open(api.run(config, out=folder, preflight=False, hooks=hooks).folder)


def multiplied(seed: api.Run, folder: Path, episodes: int) -> Path:
    """Every episode has its own result, and a link to the template's files."""
    ((first, result),), scores = seed.scores().results().items(), seed.scores()
    rubric = scores.scorer.rubrics[first.scenario]
    families = range(max(5, episodes // MODELS // REPEATS))
    scenarios = [rubric.model_copy(update={"family": f"family-{number}"}) for number in families]
    models = tuple(api.ModelSpec(name=f"scripted/drawer-{number}") for number in range(MODELS))
    keys = tuple(
        EpisodeKey(model=model.title, scenario=scenario.id, repeat=repeat)
        for model in models
        for scenario in scenarios
        for repeat in range(REPEATS)
    )
    settings = seed.manifest.settings.model_copy(update={"models": models, "repeats": REPEATS})
    with new_run(folder, settings, scenarios, seed.manifest.protocol, keys) as run:
        store = run.scores()
        for key in keys:
            store.append_result(result.model_copy(update={"key": key}))
            links = {run.episode_folder(key): seed.episode_folder(first)}
            for link, target in (links | {store.evidence_folder(key): scores.evidence_folder(first)}).items():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(target)
    return folder


class Terminal:
    """It says that it has no sixels, and like most terminals ignores the question about kitty's graphics."""

    def __init__(self, descriptor: int, process: subprocess.Popen[bytes], started: float) -> None:
        self._descriptor, self._process, self._started = descriptor, psutil.Process(process.pid), started
        self.peak = 0

    def now(self) -> Lap:
        """Since the program was started."""
        return Lap(time.perf_counter() - self._started, sum(self._process.cpu_times()[:2]))

    def wait_for(self, text: str) -> Lap:
        seen, deadline = b"", time.monotonic() + 300
        while text.encode() not in seen:
            if time.monotonic() > deadline:
                raise SystemExit(f'"{text}" never appeared after:\n{seen[-2000:]!r}')
            seen += self._read(0.01)
        return self.now()

    def press(self, keys: str, until: str) -> Lap:
        while self._read(0.15):  # what an earlier key drew
            pass
        before = self.now()
        os.write(self._descriptor, keys.encode())
        after = self.wait_for(until)
        return Lap(after.wall - before.wall, after.cpu - before.cpu)

    def _read(self, patience: float) -> bytes:
        self.peak = max(self.peak, self._process.memory_info().rss)
        ready = select.select([self._descriptor], [], [], patience)[0]
        data = os.read(self._descriptor, 1 << 16) if ready else b""
        if b"\x1b[c" in data:
            os.write(self._descriptor, b"\x1b[?62;22c")
        return data


@contextmanager
def running(arguments: Sequence[object], term: str = "xterm-256color") -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 1600, 960))
    dropped = ("TMUX", "PYTHONDONTWRITEBYTECODE", "COLUMNS", "LINES", "NO_COLOR")
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,  # or it could reach the terminal that the benchmark runs in
        env=environment | {"TERM": term, "COLORTERM": "truecolor"},
    )
    try:
        yield Terminal(ours, process, started)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def first_screen(arguments: Sequence[object], text: str, term: str) -> Lap:
    with running(arguments, term) as terminal:
        return terminal.wait_for(text)


def tour(terminal: Terminal) -> dict[str, Lap]:
    """From the boards to an episode's first shot."""
    laps = {"the boards' numbers, from the start": terminal.wait_for("ranked by task")}
    terminal.press("\x1b[B" * MODELS, "resampling")  # a word of the look arm's findings
    laps["their findings, from the start"] = terminal.now()
    laps["open a row's episodes"] = terminal.press("\r", "shown")
    laps["list every model's"] = terminal.press("m", "all models")
    laps["sort them"] = terminal.press("s", "by task")
    laps["open an episode"] = terminal.press("\r", "Critique")
    terminal.press("0", "first shot")
    return laps


def stepping(terminals: Sequence[Terminal]) -> list[Lap]:
    """The apps take turns, so that whatever else the machine does slows them alike."""
    moves = [(RIGHT, "turn 1"), (RIGHT, "turn 2"), (LEFT, "turn 1"), (LEFT, "first shot")] * (STEPS // 4)
    rounds = [[terminal.press(key, until) for terminal in terminals] for key, until in moves]
    return [Lap(median(s.wall for s in own), fmean(s.cpu for s in own)) for own in zip(*rounds, strict=True)]


def report(name: str, lap: Lap, against: Lap) -> None:
    ratios = (f"{own / other:5.2f}x" if other else "    -" for own, other in zip(lap, against, strict=True))
    print(f"  {name:<38}{lap.wall:6.2f} s {next(ratios)}   CPU {lap.cpu:5.2f} s {next(ratios)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--episodes", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        seed = template(Path(scratch, "template"))
        small = multiplied(seed, Path(scratch, "small"), 100)
        large = multiplied(seed, Path(scratch, "large"), options.episodes)
        replay = ["-m", "agentloop", "replay", large]
        starts = {
            "empty Textual app": (["-c", EMPTY_APP], "first screen", "xterm-256color"),
            "replay, asking about graphics": (replay, "scripted/drawer-0", "xterm-256color"),
            "replay, in tmux": (replay, "scripted/drawer-0", "tmux-256color"),
        }
        rounds = [[first_screen(*start) for start in starts.values()] for _ in range(options.rounds)]
        medians = [Lap(*map(median, zip(*laps, strict=True))) for laps in zip(*rounds, strict=True)]
        print(f"First screen of {options.episodes:,} episodes, median of {options.rounds}")
        for name, lap in zip(starts, medians, strict=True):
            report(name, lap, medians[0])
        with running(["-m", "agentloop", "replay", small]) as little:
            few = tour(little)
            with running(replay) as big:
                many = tour(big)
                few["step a turn"], many["step a turn"] = stepping([little, big])
        print("Then, against a run of 100 episodes")
        for name, lap in many.items():
            report(name, lap, few[name])
        print(f"Peak memory: {big.peak / 1e6:.0f} MB, against {little.peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
