"""Code as people write it: it blocks, exits, prints and changes folder."""

import asyncio
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from agentloop import api
from agentloop.cli.streams import prints_to_stderr
from tests.loop.workflows import events, result, run_workflows
from tests.provider import circle, obliging
from tests.runs import ending

DRAW = "    await ctx.draw(ctx.first.svg.replace('40', '60'))\n"


@pytest.fixture
def run_code(run, provider):
    def invoke(source, *flags, status=0):
        Path("mine.py").write_text(source)
        Path("s.toml").write_text('arms = ["mine"]\nsize = 64\n[workflows.mine]\ncode = "mine.py:flow"')
        return run("--config", "s.toml", "--judge", "none", *flags, scenario="red-circle/open", status=status)

    return invoke


def test_a_blocking_call_holds_up_no_other_arms_calls(provider, workers, tmp_path):
    blocking, revised = threading.Event(), threading.Event()

    async def blocks(ctx):
        blocking.set()
        assert revised.wait(30)

    def script(call):
        if call.step == "inspect":
            blocking.wait(30)
        if call.step == "revise":  # so the reply to `inspect` was taken in meanwhile
            revised.set()
        return obliging(call)

    provider.script = script
    outcome = run_workflows(
        workers, tmp_path / "run", workflows={"mine": blocks}, arms=["look", "mine"], turns=1
    )
    assert outcome.complete and outcome.usage.calls == len(provider.calls) == 3


def test_whatever_would_stop_a_program_stops_only_its_arm(provider, workers, tmp_path):
    async def leave():
        sys.exit(0)

    async def gathers(ctx):
        await asyncio.gather(leave(), return_exceptions=True)

    async def forgets(ctx):
        task = asyncio.create_task(leave())
        await asyncio.sleep(60)
        return task

    async def cancels(ctx):
        (task := asyncio.create_task(asyncio.sleep(60))).cancel()
        await task

    async def interrupts(ctx):
        raise KeyboardInterrupt

    async def draws(ctx):
        await ctx.draw(await ctx.ask("Again"))

    flows = {each.__name__: each for each in (gathers, forgets, cancels, interrupts, draws)}
    outcome = run_workflows(workers, tmp_path / "run", workflows=flows)

    assert [name for name, arm in result(outcome.folder).arms.items() if arm.ending] == ["draws"]
    failures = {name: events(outcome.folder, "failure", name)[0] for name in list(flows)[:-1]}
    said = [each.message.rpartition(": ")[2] for each in failures.values()]
    assert said == ["SystemExit(0)", "SystemExit(0)", "CancelledError()", "KeyboardInterrupt()"]
    assert "in leave" in failures["forgets"].traceback


def test_an_exit_in_a_task_does_not_pass_a_gate(run_code):
    source = (
        "import asyncio, sys\nasync def sub(): sys.exit(0)\nasync def flow(ctx): await asyncio.gather(sub())"
    )
    assert "SystemExit(0)" in run_code(source, "--fail-under", 90, status=1).err


def test_a_loop_that_catches_everything_ends_with_its_limit(provider, workers, tmp_path):
    async def flow(ctx):
        while not released.is_set():
            with suppress(BaseException):
                tries.append(None)
                await ctx.draw(circle(len(tries)))

    released, tries = threading.Event(), []
    folder = run_workflows(workers, tmp_path / "run", workflows={"mine": flow}).folder
    released.set()
    assert ending("mine", folder) == ("turn-limit", 2) and len(tries) < 50


def test_episodes_share_a_semaphore_and_threads_may_use_the_context(provider, workers, tmp_path):
    places = asyncio.Semaphore(1)

    async def flow(ctx):
        async with places:
            await asyncio.to_thread(ctx.note, "From a thread")
            await asyncio.to_thread(asyncio.run, ctx.draw(circle(60)))

    assert run_workflows(workers, tmp_path / "run", workflows={"mine": flow}, repeats=3).complete
    assert api.board(tmp_path / "run").looped[0].turns == 1


def test_prints_stay_out_of_json(run_code, cli):
    done = run_code("print('loading')\nasync def flow(ctx):\n    print('debug')\n" + DRAW)
    assert done.json["looped"][0]["arm"] == "mine" and "loading\n" in done.err and "debug\n" in done.err
    assert cli("workflows", "show", "mine", "--config", "s.toml", "--format", "json").json["arm"]


def test_so_does_what_a_program_prints(capfd):
    with prints_to_stderr():
        os.system("echo debug")
    print("{}")
    assert tuple(capfd.readouterr()) == ("{}\n", "debug\n")


@pytest.mark.parametrize(("on_import", "later"), [("os.chdir('sub')", "pass"), ("pass", "os.chdir('sub')")])
def test_a_change_of_folder_moves_none_of_the_runs_files(run_code, tmp_path, on_import, later):
    Path("sub").mkdir()
    Path("sub/own.txt").touch()
    source = f"import os\n{on_import}\nasync def flow(ctx):\n    {later}\n    open('own.txt').close()\n"
    done = run_code(source + "    open(__file__).close()\n" + DRAW, "--max-cost", 5)

    assert Path.cwd() == tmp_path and list(Path("sub").iterdir()) == [Path("sub/own.txt")]
    assert "Writing to run\n" in done.err and done.json["looped"][0]["turns"] == 1
    assert api.audit("run").verdict == "pass"
