"""One way through every dependency. `make test-lowest` runs it on their oldest versions."""

import asyncio
from pathlib import Path

import pytest

from agentloop.trace.run import Run
from agentloop_tui.app import ReplayApp
from tests.loop.workflows import playing_along, write_examples
from tests.provider import answers


def test_a_loop_a_report_and_a_replay(run, cli, provider):
    provider.script = playing_along
    provider.on("judge", lambda call: answers(call).removesuffix("}") + ",}")
    assert "workflows" in cli("--help").out

    boards = run(
        "--config", write_examples(Path()), "--turns", 1, "--size", 64, scenario="red-circle/open"
    ).json
    assert [(row["task"], row["preference"]) for row in boards["looped"]] == [(1, pytest.approx(0.75))] * 4
    cli("report", "run")
    assert "<svg" in Path("report/index.html").read_text()

    async def first_screen():
        async with ReplayApp(Run.open("run")).run_test() as pilot:
            await pilot.pause()
            return pilot.app.screen.title

    assert asyncio.run(first_screen()) == "Boards"
