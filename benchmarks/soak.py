"""Does a run survive the night?

    python -m benchmarks.soak [--episodes 2000]

Makes the same run twice: against a healthy loopback server, and against one that fails a fifth of its calls
and bends others, killing the process three times on the way. Both servers refuse an altered history, and in
both the models botch some tool calls. Exits with 1 unless both runs end whole, with the same boards.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tests.provider import DRIPS, DROPS, Fails, Provider, Says, Streams, Strict, answers, svg
from tests.runs import untimed
from tests.wire_formats import Call, Raw, completion

AGENTLOOP = [sys.executable, "-m", "agentloop"]
FAULTS = {
    "429": Fails(429, headers={"Retry-After": "0"}),
    "500": Fails(500),
    "503": Fails(503),
    "dropped": DROPS,
    "dripping": DRIPS,
    "garbage": Raw(b"<html>\x00\xff bad gateway"),
    "error under 200": completion({"content": "<svg"}, finish_reason="error"),
    "abort": completion({"content": "<svg"}, finish_reason="abort"),
    "no choices": Raw(b'{"id": "c", "object": "chat.completion", "created": 0, "choices": []}'),
}
STREAM_FAULTS = ("stalls", "breaks", "unended")
IDLE_SECONDS = 3
QUIRKS: dict[str, Callable[[Says], object]] = {
    "only pings": lambda says: Streams(says, "pings", IDLE_SECONDS + 1),
    "calls at one index": lambda says: Streams(says, "one index"),
    "calls encoded twice": lambda says: replace(
        says, calls=[(name, json.dumps(json.dumps(given))) for name, given in says.calls]
    ),
}
"""Odd ways of sending a good reply. Those about calls are seen only in OpenAI's format."""
ZOOM = "zoom", {"x": 50, "y": 50, "width": 100, "height": 100}
BOTCHED = (
    Says('<tool_call>{"name": "zoom", "arguments": {}}</tool_call>'),
    Says(None, calls=[("paint", {"colour": "red"})]),
    Says(None, calls=[("zoom", {"x": "left"}), ("finish", {})]),
)
DRAWERS = ("openai/gpt-4o", "anthropic/claude-sonnet-5")
TASK = """family = "soak-{number}"
kind = "open"
prompt = "Generate an SVG of disc number {number}."

[[items]]
id = "disc"
dimension = "subject"
quote = "disc"
check = {{ type = "ask", question = "Is there a disc?" }}
"""


def answer(call: Call) -> str | Says:
    """Depends on the request alone, so that a retry gets the reply that the first try would have."""
    luck = zlib.crc32(b"".join([f"{call.model}{len(call.history)}{call.text}".encode(), *call.pictures]))
    if call.step == "judge":
        return answers(call, "yes" if luck % 3 else "no", rating=1 + luck % 5)
    if call.step == "inspect":
        return f"It is lopsided.\nVERDICT: {'DONE' if luck % 5 == 0 else 'REVISE'}"
    disc = svg(f'<circle cx="{60 + luck % 80}" cy="100" r="{20 + luck // 80 % 40}" fill="#{luck >> 8:06x}"/>')
    if not call.tools:
        return disc
    return BOTCHED[luck % 3] if luck % 4 == 0 else Says("Look.", calls=[ZOOM, ("render", {"svg": disc})])


class Weather:
    def __init__(self, failure_rate: float) -> None:
        self.failures: Counter[str] = Counter()
        self.quirks: Counter[str] = Counter()
        self.answered = self.botched = 0
        self.model = Strict(answer)
        self._failure_rate = failure_rate
        self._random = random.Random(0)
        self._lock = threading.Lock()

    def __call__(self, call: Call) -> object:
        with self._lock:
            says = self.model(call)
            if not isinstance(says, Says):
                return says
            if self._random.random() < self._failure_rate:
                return self._failure(call, says)
            self.answered += 1
            self.botched += replace(says, signature=None) in BOTCHED
            if call.streams and self._random.random() < self._failure_rate:
                return self._quirk(call, says)
            return says

    def _failure(self, call: Call, says: Says) -> object:
        broken = "streamed call" if says.calls else "stream"
        streams = {f"{broken} {fault}": Streams(says, fault) for fault in STREAM_FAULTS if call.streams}
        name, fault = self._random.choice([*(FAULTS | streams).items()])
        self.failures[name] += 1
        return fault

    def _quirk(self, call: Call, says: Says) -> object:
        name = self._random.choice([*QUIRKS]) if says.calls and call.wire == "openai" else "only pings"
        self.quirks[name] += 1
        return QUIRKS[name](says)

    def __str__(self) -> str:
        return (
            f"answered {self.answered} calls, {self.botched} with a botched tool call and "
            f"{self.quirks.total()} oddly {dict(self.quirks)}; refused {self.model.refused} histories; "
            f"failed {self.failures.total()} {dict(self.failures)}"
        )


def finish(folder: Path, flags: list[str], weather: Weather, kill_at: list[int]) -> object:
    """Runs, kills the process as the server's count of answers passes each mark, and resumes."""
    with Provider(weather, keep_calls=False) as server:
        environment = os.environ | server.environment
        command = [*AGENTLOOP, "run", *flags, "--out", str(folder)]
        for mark in kill_at:
            with subprocess.Popen(command, env=environment) as process:
                while weather.answered < mark and process.poll() is None:
                    time.sleep(0.05)
                if process.poll() is not None:
                    raise SystemExit("the run ended before it could be killed")
                process.kill()
            command = [*AGENTLOOP, "resume", str(folder)]
        ended = subprocess.run([*command, "--format", "json"], env=environment, stdout=subprocess.PIPE)
    if ended.returncode or subprocess.run([*AGENTLOOP, "audit", str(folder)]).returncode:
        raise SystemExit(f"{folder.parent.name}: the run is incomplete, or fails its audit")
    return untimed(json.loads(ended.stdout))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--episodes", type=int, default=2000)
    prompts = parser.parse_args().episodes // len(DRAWERS)
    with tempfile.TemporaryDirectory() as scratch:
        tasks = Path(scratch, "tasks")
        tasks.mkdir()
        for number in range(prompts):  # a prompt each, so that no episode can lean on another's verdicts
            (tasks / f"{number}.toml").write_text(TASK.format(number=number))
        settings = Path(scratch, "settings.toml")  # the drawers stream, and the judge does not
        drawer = '[[models]]\nname = "{}"\nstream = true\nidle_timeout = {}\n'
        settings.write_text("".join(drawer.format(name, IDLE_SECONDS) for name in DRAWERS))
        flags = f"--config {settings} -s {tasks} --judge openai/judge --arms look,tools --turns 2 --size 128"
        flags += " --concurrency 32 --timeout 10 --no-preflight"
        calm, storm = Weather(0), Weather(0.2)
        clean = finish(Path(scratch, "clean", "run"), flags.split(), calm, [])
        marks = [calm.answered * quarter // 4 for quarter in (1, 2, 3)]
        battered = finish(Path(scratch, "battered", "run"), flags.split(), storm, marks)
    print(f"{prompts * len(DRAWERS)} episodes.\nThe healthy server {calm}.\nThe faulty one {storm}.")
    if battered != clean:
        raise SystemExit(f"the boards differ:\n{clean}\n{battered}")
    print("Nothing is missing, and the boards are the same.")


if __name__ == "__main__":
    main()
