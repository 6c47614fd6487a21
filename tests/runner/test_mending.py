from pathlib import Path

import pytest

from agentloop import api
from tests.provider import circle
from tests.runs import ending, everything_in

CODE = """
async def flow(ctx):
    reply = await ctx.ask("{prompt}", model="openai/gpt-4o-mini")
    if {fails}:
        oops
    drawing = await ctx.draw(reply)
    {then}
"""
RESUME = "resume", "run", "--config", "s.toml"


def write(fails="False", prompt="Larger", then="pass"):
    Path("mine.py").write_text(CODE.format(fails=fails, prompt=prompt, then=then))


@pytest.fixture
def start(run, provider):
    def invoke(*flags):
        radii = iter([10, 20])
        provider.script = lambda call: circle(70 if call.text.startswith("L") else next(radii))
        Path("s.toml").write_text('arms = ["mine"]\nsize = 64\n[workflows.mine]\ncode = "mine.py:flow"')
        return run("--config", "s.toml", "--judge", "none", *flags, scenario="red-circle/open", status=1)

    return invoke


@pytest.mark.parametrize(("prompt", "calls"), [("Larger", 2), ("Larger still", 3)])
def test_code_that_failed_is_mended_and_resumed_as_the_run_advises(start, cli, provider, prompt, calls):
    write(fails="True")
    assert "Mend the cause, and then `agentloop resume run --config s.toml`" in start().err
    write(prompt=prompt)
    cli(*RESUME)

    assert ending("mine") == ("done", 1) and len(provider.calls) == calls
    mended = api.RunConfig.from_file("s.toml").arm("mine")
    assert api.Run.open("run").manifest.settings.arm("mine").fingerprint == mended.fingerprint


def test_a_mend_must_repeat_the_episodes_that_were_finished(start, cli, provider):
    write(fails="""'r="20"' in ctx.first.svg""")
    start("--repeats", 2)
    before = everything_in(Path("run"))

    changes = [
        {"prompt": "Larger still"},
        {"then": "return ctx.first"},
        {"then": "await ctx.draw(ctx.first)"},
    ]
    for change in changes:
        write(**change)
        assert "does not repeat 1 of the episodes that it had finished" in cli(*RESUME, status=2).err
    assert everything_in(Path("run")) == before

    write(then="ctx.note('A note changes no result.')")
    cli(*RESUME)
    assert len(provider.calls) == 4 and api.audit("run").verdict == "pass"
