"""An interrupted arm carries on from its log, or else starts again and says so."""

import asyncio
import json
import random
import re
import runpy
import shutil
import zlib
from hashlib import sha256
from pathlib import Path

import pytest

from agentloop import api
from agentloop.loop.arms import run_arm
from agentloop.loop.catalogue import workflow_named
from agentloop.loop.recorder import Recorder
from agentloop.loop.user_code import load
from agentloop.models.connect import ModelFactory
from agentloop.records import fingerprint
from agentloop.render.rendering import RenderOptions
from agentloop.runner.budget import spent_on
from agentloop.trace.arms import STANDARD
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.manifest import EpisodeKey
from tests.loop import released
from tests.loop.workflows import events, result, run_workflows
from tests.provider import Fails, circle, svg
from tests.runs import only_card, only_log, untimed
from tests.stand_ins import DOT

RELEASED = Path(__file__).parents[1] / "cases/released-episode"
KEY = EpisodeKey(model="openai/gpt-4o", scenario=DOT.id, repeat=0)


def carried_on(folder, arm, model, workers, turns, code=None):
    log, code = EpisodeLog(folder), code or workflow_named(arm.name, {}).code
    recorder = Recorder(
        *(DOT.request_text, arm.name, turns, model, workers, RenderOptions(size=64), log, fingerprint(KEY)),
        described=arm,
        find_model=lambda name: (name, model),
    )
    asyncio.run(run_arm(recorder, code and load(code)))
    return log


def killed(folder, lines, out):
    shutil.copytree(folder, out, dirs_exist_ok=True)
    (out / "events.jsonl").write_text("".join(f"{line}\n" for line in lines))
    return out


def course(log, arm):
    """What the arm said, drew and handed in."""
    own = [each for each in log.events if each.arm == arm]
    return (
        sorted((each.call, each.reply.text) for each in own if each.type == "reply"),
        [(each.turn, each.pixels, each.from_turn) for each in own if each.type == "drawing"],
        [(each.turn, each.text) for each in own if each.type == "critique"],
        [untimed(each.model_dump()) for each in own if each.type in ("ending", "restart")],
    )


def test_the_released_workflows_send_the_same_bytes_and_only_the_mended_have_new_fingerprints(
    provider, workers, tmp_path
):
    """Both were taken from commit 1c4f269."""
    provider.script = released.script
    folder = run_workflows(workers, tmp_path / "run", arms=released.SIX, turns=3).folder

    bodies = sorted(json.dumps(call.body) for call in provider.calls)
    assert (len(bodies), sha256("".join(bodies).encode()).hexdigest()[:16]) == (25, "dbf66ee7b6955c27")
    released_as = {
        "look": "cc4a9ed3b7dc9779",
        "blind": "f0e28b817d3b8768",
        "resample": "1f7dd6e6d481f05a",
        "chat": "c1d42f747a052322",
        "patch": "198c560493d98485",
        "tools": "200472cd5233d4b3",
    }
    arms = api.Run.open(folder).manifest.settings.arm_specs
    # The other three now answer an attempt that they took for "done".
    assert {arm.name for arm in arms if arm.fingerprint == released_as[arm.name]} == set(STANDARD)


@pytest.mark.parametrize("anywhere", [False, pytest.param(True, marks=pytest.mark.library)])
def test_an_arm_that_was_interrupted_in_format_2_replays_from_its_log(provider, workers, tmp_path, anywhere):
    provider.script, whole = released.script, EpisodeLog(RELEASED)
    logged = (RELEASED / "events.jsonl").read_text().splitlines()
    for name in released.SIX:
        lines = [line for line in logged if json.loads(line)["arm"] in (None, name)]
        for length in range(3, len(lines)) if anywhere else [len(lines) - 3]:
            provider.calls.clear()
            model = ModelFactory().connect(api.ModelSpec(name=KEY.model))
            folder = killed(RELEASED, lines[:length], tmp_path / name)
            log = carried_on(folder, api.RunConfig().arm(name), model, workers, turns=3)

            assert course(log, name) == course(whole, name), (name, length)
            assert len(provider.calls) == sum(json.loads(line)["type"] == "reply" for line in lines[length:])


@pytest.mark.parametrize("name", ["best", pytest.param("best_of", marks=pytest.mark.library)])
def test_best_of_three_gives_the_same_result_when_killed_after_any_event(workers, tmp_path, name):
    def script(request):
        """The critic takes a new drawing in the first turn, and stays with it in the second."""
        asked.append(request)
        if len(request.pictures) < 4:
            return circle(10 + zlib.crc32(request.text.encode()) % 80)
        first = EpisodeLog(tmp_path / "clean").drawing(name, 1)
        new = [png != (tmp_path / "clean/turn-00.png").read_bytes() for png in request.pictures]
        standing = [sha256(png).hexdigest() == (first and first.png.sha256) for png in request.pictures]
        place = standing.index(True) if any(standing) else new.index(True)
        return str(place + 1) if name == "best" else json.dumps({"reason": "Big.", "choice": "ABCD"[place]})

    def play(folder):
        return carried_on(folder, arm, api.ScriptedModel(script), workers, turns=2, code=code)

    example = Path(__file__).parents[2] / "examples/best.py"
    assert len(example.read_text().splitlines()) <= 20
    code, asked = runpy.run_path(str(example))["flow"] if name == "best" else None, []
    arm = api.RunConfig(workflows={"best": code} if code else {}).arm(name)
    clean = play(tmp_path / "clean")
    kept, rolled_back = (each for each in clean.events if each.type == "drawing" and each.turn)
    assert (bool(kept.from_preview), rolled_back.from_turn, len(asked)) == (True, 1, 9)

    lines = clean.path.read_text().splitlines()
    for length in range(len(lines)):
        asked.clear()
        log = play(killed(clean.folder, lines[:length], tmp_path / "killed"))
        assert course(log, name) == course(clean, name), length
        assert len(asked) == sum(each.type == "reply" for each in clean.logged[length:])


def test_an_arm_that_departs_from_its_log_starts_again_and_scores_as_if_uninterrupted(
    provider, workers, tmp_path, monkeypatch
):
    async def flow(ctx):
        drawing = ctx.first
        for _ in range(ctx.turns):
            drawing = await ctx.draw(await ctx.ask(f"Reviewer {random.random()}: improve {drawing.svg}"))

    def script(call):
        """The third revision is round. Before the resume it draws in blue, and then its key is refused."""
        width = int(found[1]) + 20 if (found := re.search(r'rx="(\d+)', call.text)) else 10
        if width == 70 and not resumed:
            return Fails(400)
        return svg(f'<ellipse cx="100" cy="100" rx="{width}" ry="70" fill="{"red" if resumed else "blue"}"/>')

    monkeypatch.setattr("agentloop.loop.progress.SECONDS_TO_CATCH_UP", 0.05)
    provider.script, resumed, warnings = script, False, []
    hooks = api.Hooks(workers=workers, warn=warnings.append)
    folder = run_workflows(workers, tmp_path / "run", hooks=hooks, workflows={"mine": flow}, turns=3).folder
    resumed = True
    assert api.resume(folder, config=api.RunConfig(workflows={"mine": flow}), hooks=hooks).complete

    arm, log = result(folder).arms["mine"], only_log(folder)
    assert (result(folder).score("mine").task, arm.ending, arm.usage.calls) == (1, "turn-limit", 3)
    assert [only_card(folder, "mine", each.turn).pixels for each in events(folder, "drawing", "mine")] == [
        each.pixels for each in events(folder, "drawing", "mine")
    ]
    assert "starts again from the first shot" in warnings[0]
    assert "1 started again" in api.board(folder).looped[0].marks
    assert "blue" in (log.folder / "mine-interrupted-1/turn-02.svg").read_text()
    assert log.usage().calls == 6
    assert spent_on(api.Run.open(folder), {}, None) == pytest.approx(log.usage().cost)
    assert api.audit(folder, hooks=hooks).verdict == "pass"
