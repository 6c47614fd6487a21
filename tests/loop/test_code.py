import asyncio
import io
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from langgraph.graph import StateGraph
from langsmith.utils import get_env_var, tracing_is_enabled
from PIL import Image
from pydantic import BaseModel

from agentloop import api
from agentloop.trace.episode import EpisodeLog
from tests.loop.workflows import events, playing_along, result, run_workflows, write_examples
from tests.provider import Fails, Says, circle, svg
from tests.runs import ending, only_log, untimed
from tests.stand_ins import DOT


class PowerCut(Exception):
    pass


def story(folder):
    """Each arm's events, without the clock, their order, or a request that was sent twice."""
    return {json.dumps(untimed(event.model_dump(mode="json"))) for event in only_log(folder).events}


@pytest.mark.library
def test_the_manuals_four_workflows_resume_to_the_same_result_after_any_event(
    provider, workers, tmp_path, monkeypatch
):
    provider.script, hooks = playing_along, api.Hooks(workers=workers)
    config = api.RunConfig.from_file(write_examples(tmp_path))
    config = config.changed(models=["openai/gpt-4o"], scenarios=[DOT], judge="none", turns=1, size=64)
    clean = api.run(config, out=tmp_path / "clean/run", preflight=False, hooks=hooks).folder
    calls, append, cut = len(provider.calls), EpisodeLog.append, tmp_path / "cut"
    assert [len(events(clean, "drawing", arm)) for arm in (None, *config.arms)] == [1] * 5
    assert [each.contrast for each in api.compare(clean).contrasts][-2:] == ["agent-first", "agent-look"]

    for length in range(1, len(story(clean)) + 1):

        def append_then_die(log, event, length=length):
            if len(story(cut)) < length:
                append(log, event)
            if len(story(cut)) == length:
                raise PowerCut

        with monkeypatch.context() as patch, pytest.raises(PowerCut):
            patch.setattr(EpisodeLog, "append", append_then_die)
            api.resume(cut, config=config, hooks=hooks) if length > 1 else api.run(
                config, out=cut, preflight=False, hooks=hooks
            )
        copy = shutil.copytree(cut, tmp_path / str(length) / "run")
        outcome = api.resume(copy, config=config, hooks=hooks)
        assert outcome.complete and story(copy) == story(clean), length
        assert outcome.usage.calls == calls - sum(each.type == "reply" for each in only_log(cut).events)
        assert untimed(api.board(copy).model_dump()) == untimed(api.board(clean).model_dump())


READERS = """
import asyncio, sys
from agentloop import api
from agentloop_tui.app import ReplayApp

api.board("run"), api.compare("run"), api.report("run", "report")
assert api.audit("run").verdict == "pass"

async def replay():
    async with ReplayApp(api.Run.open("run")).run_test() as pilot:
        while pilot.app.screen.__dict__.get("feed") is None or pilot.app.screen.feed.view.boards is None:
            await pilot.pause(0.05)
        await pilot.press("down", "enter", "enter")
        await pilot.pause()
        print(type(pilot.app.screen).__name__)

asyncio.run(replay())
"""


def test_only_the_users_own_settings_start_code(run, cli, provider):
    Path("helper.py").write_text("")
    Path("mine.py").write_text(
        "import helper\nopen('imported', 'w').close()\nasync def flow(ctx): await ctx.draw(ctx.first.svg)"
    )
    Path("s.toml").write_text('arms = ["mine"]\n[workflows.mine]\ncode = "mine.py:flow"')
    run("--config", "s.toml", "--judge", "none")
    Path("imported").unlink()

    read = subprocess.run([sys.executable, "-c", READERS], capture_output=True, text=True)
    assert read.stdout.strip() == "ReplayScreen", read.stderr
    more = "extend", "run", "--repeats", 2, "--no-preflight"
    assert '"mine" is code' in cli(*more, status=2).err
    Path("helper.py").write_text("changed = True")
    assert '"mine" has changed since this run began (code)' in cli(*more, "--config", "s.toml", status=2).err
    assert not Path("imported").exists()


@pytest.mark.parametrize("model", ["openai/gpt-4o", "anthropic/claude-sonnet-4-6", "gemini/gemini-3.5-flash"])
def test_tool_calls_and_their_pictures_in_each_wire_format(provider, workers, tmp_path, model):
    fine = svg(
        '<rect width="200" height="200" fill="red"/><rect x="100" width="0.5" height="200" fill="blue"/>'
    )
    zoom = {"x": 98, "y": 0, "width": 4, "height": 4}
    steps = {0: [("render", {"svg": fine}), ("zoom", zoom)], 2: [("zoom", {"x": "far"})], 3: [("finish", {})]}
    provider.script = lambda call: Says(None, calls=steps[len(call.tool_results)]) if call.tools else circle()
    folder = run_workflows(workers, tmp_path / "run", model, arms=["tools"]).folder

    last, log = provider.calls[-1], only_log(folder)
    assert last.tools == ["render", "zoom", "finish"] and ending("tools", folder) == ("done", 1)
    assert ["Renders left: 1" in last.tool_results[0], "four numbers" in last.tool_results[2]] == [True, True]
    _, rendered, zoomed = last.pictures
    assert rendered == log.file(log.drawing("tools", 1).png).read_bytes()
    assert Image.open(io.BytesIO(zoomed)).getpixel((36, 32)) == (0, 0, 255)  # a sixth of a pixel before
    page = api.report(folder, tmp_path / "report").index.parent.rglob("episodes/**/0.html")
    assert "zoom(x=98, y=0, width=4, height=4)" in next(page).read_text()


def test_chat_and_patch_revise_until_the_model_is_content(provider, workers, tmp_path):
    def script(call):
        if 'r="55"' in call.text:
            return "It is fine."
        edit = '<<<<<<< SEARCH\nr="40"\n=======\nr="55"\n>>>>>>> REPLACE'
        return edit if "SEARCH" in call.text else circle(55 if call.pictures else 40)

    provider.script = script
    folder = run_workflows(workers, tmp_path / "run", arms=["chat", "patch"], turns=3).folder

    assert [ending(arm, folder) for arm in ("chat", "patch")] == [("done", 1)] * 2
    assert [len(events(folder, "request", arm)[-1].conversation) for arm in ("chat", "patch")] == [5, 1]
    assert len({events(folder, "drawing", arm)[0].pixels for arm in ("chat", "patch")}) == 1


def test_repeated_and_concurrent_calls_are_their_own_and_a_drawing_can_be_returned(
    provider, workers, tmp_path
):
    class Pick(BaseModel):
        best: int

    async def flow(ctx):
        replies = [*await asyncio.gather(ctx.ask("Again"), ctx.ask("Again")), await ctx.ask("Again")]
        drawings = await asyncio.gather(*map(ctx.draw, replies))
        return drawings[(await ctx.ask("Pick", schema=Pick, model="cheap")).data["best"]]

    radii = count(20, 10)
    provider.script = lambda call: '{"best": 1, "why": {"a": 1}}' if call.schema else circle(next(radii))
    cheap = api.ModelSpec(name="openai/gpt-4o-mini", label="cheap")
    folder = run_workflows(
        workers, tmp_path / "run", workflows={"mine": flow}, turns=3, helpers=[cheap]
    ).folder

    assert len({each.pixels for each in events(folder, "drawing", "mine")}) == 3
    assert ending("mine", folder) == ("picked", 2) and provider.calls[-1].model == "gpt-4o-mini"
    assert api.board(folder).looped[0].fell_back == 0


def test_limits_end_an_arm_and_failures_leave_only_that_arm_missing(provider, workers, tmp_path):
    async def draws(ctx):
        while True:
            await ctx.draw(circle(50))

    async def asks(ctx):
        while True:
            await ctx.ask("More")

    async def raises(ctx):
        await ctx.draw(circle(50))
        raise OSError(28, "sk-openai-0123456789 is wrong")

    async def swallows(ctx):
        await asyncio.gather(ctx.ask("Refuse"), return_exceptions=True)

    async def exits(ctx):
        sys.exit(3)

    provider.script = lambda call: Fails(400) if call.text == "Refuse" else circle()
    flows = {
        each.__name__: api.Workflow(code=each, calls=3) for each in (draws, asks, raises, swallows, exits)
    }
    outcome = run_workflows(workers, tmp_path / "run", workflows=flows)

    endings = {
        name: (arm.ending, arm.final) for name, arm in result(outcome.folder).arms.items() if arm.ending
    }
    assert endings == {"draws": ("turn-limit", 2), "asks": ("call-limit", 0)}
    assert len(events(outcome.folder, "reply", "asks")) == 3 and len(outcome.problems) == 3
    (failure,) = events(outcome.folder, "failure", "raises")
    assert "in raises" in failure.traceback and "sk-openai" not in failure.model_dump_json()


def test_a_blind_graph_sends_no_picture_and_nothing_goes_to_langsmith(
    provider, workers, tmp_path, monkeypatch, request
):
    @dataclass
    class State:
        text: str = ""

    def ask(state, runtime):  # not async, so LangGraph runs it on another thread
        traced.append(tracing_is_enabled())
        ctx = runtime.context
        return {"text": ctx.chat_model().invoke([("user", api.content_blocks("Better", ctx.first.png))]).text}

    async def draw(state, runtime):
        await runtime.context.draw(state.text)

    for name, value in {"TRACING": "true", "ENDPOINT": provider.url, "API_KEY": "none"}.items():
        monkeypatch.setenv(f"LANGSMITH_{name}", value)
    get_env_var.cache_clear()
    request.addfinalizer(get_env_var.cache_clear)
    graph, traced = StateGraph(State).add_sequence([ask, draw]).set_entry_point("ask").compile(), []
    folder = run_workflows(
        workers, tmp_path / "run", workflows={"dark": api.Workflow(code=graph, sees=False)}
    ).folder

    assert tracing_is_enabled() and traced == [False]
    assert ending("dark", folder) == ("done", 1) and not any(call.pictures for call in provider.calls)


@pytest.mark.parametrize("like", ["tools", "look"])
def test_a_new_workflow_runs_as_it_is_written(run, cli, provider, like):
    provider.script = playing_along
    cli("workflows", "new", "mine", "--like", like, "-o", "own")

    assert "already exists" in cli("workflows", "new", "mine", "-o", "own", status=2).err
    assert "mine" in cli("workflows", "list", "--config", "own/mine.toml").out
    shown = cli("workflows", "show", "mine", "--config", "own/mine.toml").out
    assert ("from agentloop.api import" if like == "tools" else "revise -> render") in shown
    rows = run("--config", "own/mine.toml", "--turns", 1, scenario="red-circle/open").json["looped"]
    assert [(row["arm"], row["rank"], row["turns"]) for row in rows] == [("look", 1, 1), ("mine", 1, 1)]
    assert "mine-look" in cli("compare", "run", "--detail", "--gate-on", "mine", "--fail-under", 0.1).out
    assert "look-mine" in cli("compare", "run", "--detail", "--against", "mine").out
