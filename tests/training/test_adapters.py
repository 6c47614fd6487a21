import asyncio
import json
import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from agentloop import api
from agentloop.scenario.library import select_one

EXAMPLES = Path(__file__).parents[2] / "examples/training"
MISS = '<svg viewBox="0 0 512 384"><circle r="9"/></svg>'


@pytest.mark.library
def test_the_trl_class_plays_an_episode():
    easel = runpy.run_path(str(EXAMPLES / "agentloop_trl.py"))["Easel"]()
    (task,) = easel.reset(seed=0, prompt=[])
    assert task["text"] == select_one("brand-type").prompt
    picture, _ = asyncio.run(easel.draw(MISS))
    assert picture["image"].size == (512, 384) and easel.get_reward() == 0
    asyncio.run(easel.draw(api.solve_scenario("brand-type")))
    assert easel.get_reward() == 1


@pytest.mark.library
@pytest.mark.skipif("VF_EVAL" not in os.environ, reason="set VF_EVAL to verifiers' vf-eval, beside agentloop")
def test_verifiers_runs_the_documented_command(provider, tmp_path):
    """The scripted model knows the first task's solution once it has seen a picture, and no other's."""
    known = select_one("brand-type").prompt

    def script(call):
        first, solution = call.body["messages"][0]["content"], api.solve_scenario("brand-type")
        return [MISS, solution if first == known else MISS, "It is done."][len(call.pictures)]

    provider.script = script
    example = (EXAMPLES / "agentloop_verifiers.py").read_text().replace("\\\\\n", "")
    command = re.search(r"vf-eval (.*)", example)[1].replace("http://localhost:8000", provider.url)
    assert "--no-push" in command and "runtime.type subprocess" in command
    assert shutil.which("uv"), "verifiers would download it"
    words = [os.environ["VF_EVAL"], *command.replace("-n 8", "-n 2").split(), "--no-rich"]
    environment = os.environ | {"PYTHONPATH": str(EXAMPLES), "MY_KEY": "none"}
    subprocess.run(words, cwd=tmp_path, env=environment, check=True, timeout=400)

    (file,) = tmp_path.rglob("traces.jsonl")
    traces = [trace for line in file.read_text().splitlines() for trace in json.loads(line)["traces"]]
    paid = {trace["info"]["scenario"]: trace["rewards"]["drawing"]["score"] for trace in traces}
    assert paid == {"brand-type/unseen@1.0": 1, "circuit-wires/unseen@1.1": 0}
    assert sorted(len(call.pictures) for call in provider.calls) == [0, 0, 1, 1, 2, 2]
