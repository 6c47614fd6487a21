import asyncio
import time
from contextlib import suppress

import pytest

from agentloop import api
from tests.loop.workflows import events, result, run_workflows
from tests.provider import Fails, circle
from tests.runs import ending


def test_calls_that_a_workflow_cancels_are_in_its_cost(provider, workers, tmp_path):
    async def race(ctx):
        calls = [asyncio.create_task(ctx.ask(word)) for word in ("slow 1", "slow 2", "slow, bad", "quick")]
        done, rest = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        for call in rest:
            call.cancel()
        await ctx.draw(done.pop().result())
        finished.append(True)

    def script(call):
        for _ in range(3000):
            if "slow" in call.text and not finished:
                time.sleep(0.01)
        return Fails(400) if "bad" in call.text else circle()

    provider.script, finished = script, []
    model = api.ModelSpec(name="openai/gpt-4o", price=api.Price(input=0, output=2000))  # $0.10 a call
    outcome = run_workflows(workers, tmp_path / "run", model, workflows={"race": race})

    assert outcome.complete and len(provider.calls) == 5
    assert result(outcome.folder).usage("race").cost == pytest.approx(0.4)


def test_a_retry_loop_is_stopped_and_a_workflow_may_still_choose_after_a_limit(provider, workers, tmp_path):
    def retrying(word, draws=True):
        async def flow(ctx):
            while True:
                with suppress(Exception):
                    reply = await ctx.ask(word)
                    if draws:
                        await ctx.draw(reply)

        return api.Workflow(code=flow, calls=5)

    async def chooses(ctx):
        await asyncio.gather(*(ctx.draw(circle(size)) for size in (1, 2, 3)), return_exceptions=True)
        await ctx.ask("Which?")
        return ctx.first

    provider.script = lambda call: Fails(400) if call.text == "Refuse" else circle()
    flows = {"draws": retrying("Fix"), "asks": retrying("More", draws=False), "fails": retrying("Refuse")}
    folder = run_workflows(workers, tmp_path / "run", workflows={**flows, "chooses": chooses}, turns=1).folder

    endings = [ending(arm, folder) for arm in ("draws", "asks", "chooses")]
    assert endings == [("turn-limit", 1), ("call-limit", 0), ("picked", 0)]
    assert [len(events(folder, "request", arm)) for arm in flows] == [3, 5, 1]
    assert result(folder).arms["fails"].ending is None
    marks = {row.arm: row.marks for row in api.board(folder).looped}
    assert all("1 stopped by a limit" in marks[arm] for arm in ("draws", "asks", "chooses"))
