import base64
import json
import os
import subprocess
from pathlib import Path

import pytest

from agentloop import api
from agentloop.demo.recorded import recorded_run
from tests.provider import Says
from tests.training.badges import badge, badge_task

OLD_RUNS = Path(__file__).parents[1] / "cases/runs"


def rows_of(file="data/train.jsonl"):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def as_sent(messages, images):
    """Back in the form of OpenAI's API."""
    pictures, sent = iter(images), []
    for message in messages:
        parts = [
            {"type": "image_url", "image_url": {"url": data_url(next(pictures))}}
            if part["type"] == "image"
            else part
            for part in message["content"]
        ]
        if all(part["type"] == "text" for part in parts):
            parts = "".join(part["text"] for part in parts)
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = json.dumps(call["function"]["arguments"])
        sent.append({name: value for name, value in (message | {"content": parts}).items() if value})
    assert next(pictures, None) is None
    return sent


def data_url(path):
    return f"data:image/png;base64,{base64.b64encode(Path(path).read_bytes()).decode()}"


@pytest.fixture
def scripted(workers, tmp_path, monkeypatch):
    """Makes ./run, of a model that begins 100 units off."""
    monkeypatch.chdir(tmp_path)

    def run(revise, arms, scenarios=None, **settings):
        def script(request):
            return {"generate": badge(100), "inspect": "VERDICT: REVISE"}.get(request.step) or revise(request)

        tasks = scenarios or [badge_task(split="train")]
        config = api.RunConfig(
            models=["scripted/a"], scenarios=tasks, judge="none", arms=arms, turns=1, **settings
        )
        hooks = api.Hooks(
            backends={name: api.ScriptedModel(script) for name in ("scripted/a", "scripted/b")},
            workers=workers,
        )
        api.run(config, out="run", preflight=False, hooks=hooks)

    return run


def by_sight(request):
    return badge(0 if request.pictures else 14)


def test_a_conversation_is_exactly_what_the_provider_was_sent(cli, provider, workers):
    def script(call):
        if call.tools and not call.tool_results:
            return Says("Closer \u2028now.", calls=[("render", {"svg": badge(0)})])
        return Says(None, calls=[("finish", {})]) if call.tools else badge(3 * len(call.body["messages"]))

    provider.script = script
    config = api.RunConfig(
        models=["openai/gpt-4o"], scenarios=[badge_task()], judge="none", arms=["chat", "tools"], turns=2
    )
    api.run(config, out="run", preflight=False, hooks=api.Hooks(workers=workers))
    assert "train.jsonl: 2 conversations" in cli("export", "run").out

    for row, uses_tools in zip(rows_of(), (False, True), strict=True):
        last = [call.body for call in provider.calls if bool(call.tools) == uses_tools][-1]
        sent = [{name: value for name, value in each.items() if value} for each in last["messages"]]
        assert as_sent(row["messages"][:-1], row["images"]) == sent and len(row["images"]) == 2
        assert row["tools"] == last.get("tools", []) and row["messages"][-1]["role"] == "assistant"


def test_it_filters_by_score_arm_and_split(scripted, cli):
    tasks = [badge_task("one", split="train"), badge_task("two", split="test")]
    scripted(by_sight, ["look", "blind"], tasks)

    def exported(*flags, file="train"):
        result = cli("export", "run", *flags)
        return [(row["scenario"][:3], row["arm"]) for row in rows_of(f"data/{file}.jsonl")], result.err

    everything, told = exported()
    assert len(everything) == 10 and "Held-out families gave 5 rows" in told
    assert exported("--min-score", 90, "--split", "train") == ([("one", "look")] * 2, "")
    assert exported("--arms", "first,blind", "--split", "test", file="test")[0] == [
        ("two", arm) for arm in ("first", "blind", "blind")
    ]
    assert sorted(each.name for each in Path("data").iterdir()) == ["README.md", "test.jsonl"]


def test_rows_of_any_other_split_count_as_held_out(scripted, cli):
    scripted(by_sight, ["look"], [badge_task(split="validation")])
    told = cli("export", "run").err
    assert f"Held-out families gave {len(rows_of('data/train.jsonl'))} rows" in told


def test_pairs_are_revisions_of_one_drawing(scripted):
    scripted(by_sight, ["look", "blind", "resample"])
    api.export("run", format="pairs")
    (row,) = rows_of()
    assert [row[side][0]["content"][0]["text"] for side in ("chosen", "rejected")] == [badge(0), badge(14)]
    assert (row["arm"], row["rejected_arm"], row["score"], row["same_prompt"]) == ("look", "blind", 1, False)
    assert badge(100) in row["prompt"][0]["content"][-1]["text"] and len(row["images"]) == 1


def test_previews_are_measured_and_later_turns_are_not_paired_with_earlier_ones(scripted, workers):
    offs = iter([14, 9, 50, 0, 70, 0])

    async def flow(ctx):
        best = ctx.first
        for _ in range(2):
            tries = [await ctx.preview(await ctx.ask(best.source, step="revise")) for _ in range(3)]
            best = await ctx.draw(tries[1])

    scripted(lambda _: badge(next(offs)), ["mine"], workflows={"mine": api.Workflow(code=flow, turns=2)})
    api.export("run", format="pairs", hooks=api.Hooks(workers=workers))
    found = [
        [row[side][0]["content"][0]["text"] for side in ("prompt", "chosen", "rejected")] for row in rows_of()
    ]
    wanted = [(100, 14, 50), (100, 9, 14), (100, 9, 50), (9, 0, 70)]
    assert found == [list(map(badge, each)) for each in wanted]
    assert all(row["same_prompt"] for row in rows_of())


def test_what_cannot_be_trained_on_is_counted(scripted):
    workflows = {"mine": api.Workflow(critic="scripted/b")}
    scripted(lambda _: api.Reply(text=badge(0)[:-9], outcome="cut-off"), ["mine"], workflows=workflows)
    made = api.export("run")
    assert made.rows == {"train.jsonl": 1}
    assert [(reason.split()[0], count) for reason, count in made.left_out.items()] == [
        ("calls", 1),
        ("replies", 1),
    ]


def test_bad_input_is_named_and_harms_no_file(scripted, cli):
    scripted(by_sight, ["blind"])
    cli("export", "run")
    before = Path("data/train.jsonl").read_bytes()
    for flags, message in [
        (["--arms", "look"], 'the run has no "look", only first, blind'),
        (["--split", "test"], 'the run has no "test", only train'),
        (["--min-score", 900], "not between 0 and 100"),
        (["--min-score", 90], "nothing to export"),
        (["--format", "pairs"], "no two revisions of one drawing"),
        (["-o", "run"], "neither an empty folder nor an earlier export"),
    ]:
        assert message in cli("export", "run", *flags, status=2).err
    assert Path("data/train.jsonl").read_bytes() == before


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_older_runs_export(name, tmp_path):
    made = api.export(OLD_RUNS / name, tmp_path)
    rows = rows_of(tmp_path / "train.jsonl")
    assert made.pictures and "look" in {row["arm"] for row in rows}
    assert all(as_sent(row["messages"], row["images"]) for row in rows)


@pytest.mark.library
@pytest.mark.skipif("DATASETS_PYTHON" not in os.environ, reason="set DATASETS_PYTHON to one with `datasets`")
@pytest.mark.parametrize(("form", "column"), [("chat", "messages"), ("pairs", "prompt")])
def test_datasets_loads_it_with_its_pictures(cli, tmp_path, form, column):
    cli("export", recorded_run(), "--format", form, "--split", "train", "--split", "test")
    script = f"""import json, datasets
rows = datasets.load_dataset("data")["test"]
print(json.dumps([[row["{column}"], [each.size for each in row["images"]]] for row in rows]))"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    loaded = subprocess.check_output([os.environ["DATASETS_PYTHON"], "-c", script], env=offline)
    assert json.loads(loaded) == [
        [row[column], [[512, 384]] * len(row["images"])] for row in rows_of("data/test.jsonl")
    ]


def test_a_format_2_runs_pairs_have_the_replies_that_were_scored(tmp_path):
    """There `chat` numbers its calls one turn lower than its drawings."""
    api.export(recorded_run(), tmp_path, format="pairs")
    run, rows = api.Run.open(recorded_run()), rows_of(tmp_path / "train.jsonl")
    assert {"chat", "look"} <= {row["arm"] for row in rows}
    for row in rows:
        key = next(key for key in run.manifest.episodes if key.scenario == row["scenario"])
        log = run.episode(key)
        for side, arm, score in (("chosen", "arm", "score"), ("rejected", "rejected_arm", "rejected_score")):
            assert log.load_drawing(log.drawing(row[arm], 1)).source in row[side][0]["content"][0]["text"]
            assert row[score] == run.scores().card(key, row[arm], 1).task
