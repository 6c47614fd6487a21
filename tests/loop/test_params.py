from pathlib import Path

import pytest

from agentloop import api
from tests.loop.workflows import events, run_workflows


def test_settings_for_one_call_reach_the_wire_and_the_log(provider, workers, tmp_path):
    async def flow(ctx):
        await ctx.ask(ctx.params["word"], temperature=0, max_tokens=77, stop="END")
        await ctx.ask(ctx.params["word"])

    model = api.ModelSpec(name="openai/gpt-4o", temperature=0.7)
    mine = api.Workflow(code=flow, params={"word": "Again"})
    folder = run_workflows(workers, tmp_path / "run", model, workflows={"mine": mine}).folder

    sent = [
        [call.body.get(name) for name in ("temperature", "max_tokens", "stop")] for call in provider.calls
    ]
    assert sent[1:] == [[0, 77, ["END"]], [0.7, None, None]] and provider.calls[1].text == "Again"
    own, usual = events(folder, "request", "mine")
    assert own.settings.given == {"temperature": 0, "max_tokens": 77, "stop": ["END"]} and not usual.settings


def test_a_longer_reply_than_the_models_own_limit_is_held_under_the_cap(provider, workers, tmp_path):
    async def flow(ctx):
        await ctx.ask("At length", max_tokens=10_000)

    model = api.ModelSpec(name="openai/gpt-4o", max_tokens=100, price=api.Price(input=0, output=100))
    outcome = run_workflows(workers, tmp_path / "run", model, workflows={"mine": flow}, max_cost=0.5)

    assert len(provider.calls) == 1 and not outcome.complete


def test_params_and_files_are_in_the_fingerprint(tmp_path):
    def fingerprint(tone="strict", prompt=b"Be\nkind", folder="here"):
        (home := tmp_path / folder).mkdir(exist_ok=True)
        (home / "mine.py").write_text("async def flow(ctx): ...")
        (home / "prompt.txt").write_bytes(prompt)
        table = f'code = "mine.py:flow"\nparams = {{ tone = "{tone}" }}\nfiles = ["prompt.txt"]'
        (home / "s.toml").write_text(f"[workflows.mine]\n{table}")
        arm = api.RunConfig.from_file(home / "s.toml").arm("mine")
        assert str(tmp_path) not in arm.model_dump_json()
        return arm.fingerprint

    assert fingerprint() == fingerprint(folder="moved") == fingerprint(prompt=b"Be\r\nkind")
    assert len({fingerprint(), fingerprint(tone="mild"), fingerprint(prompt=b"Be brief")}) == 3
    Path(tmp_path / "here/prompt.txt").unlink()
    with pytest.raises(api.InputError, match=r"prompt\.txt"):
        api.RunConfig.from_file(tmp_path / "here/s.toml").arm("mine")
