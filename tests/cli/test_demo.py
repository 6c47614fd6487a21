from pathlib import Path

import pytest

from agentloop import api
from agentloop.commands.rebuild import rebuild
from agentloop.demo.recorded import (
    READING,
    REPLICA,
    copy_recorded_run,
    place_of,
    recorded_replies,
    recorded_run,
    recorded_summary,
)
from agentloop.errors import AgentloopError


def scores(rows, arm=None):
    return {row["model"].removeprefix("scripted/"): row for row in rows if row.get("arm") == arm}


def test_the_demo_tells_its_story_with_no_browser(cli, monkeypatch):
    monkeypatch.setenv("AGENTLOOP_BROWSER", "no-such-browser")
    boards = cli("demo", "--out", "demo", "--format", "json").json
    first, look = scores(boards["one_shot"]), scores(boards["looped"], "look")
    assert len(first) == 4 and all(cohort["scripted"] for cohort in boards["cohorts"])
    assert first["rough-riding"]["task"] == 1 > first["pretty-hovering"]["task"]
    assert first["fixes-its-feet"]["task"] < look["fixes-its-feet"]["task"] == 1
    assert look["breaks-its-feet"]["task"] < first["breaks-its-feet"]["task"] == 1
    for arm in ("blind", "resample"):
        assert all(row["task"] == first[name]["task"] for name, row in scores(boards["looped"], arm).items())
    cli("audit", "demo", "--quick")


@pytest.mark.browser
@pytest.mark.library
def test_with_a_browser_one_pelican_is_fine_as_a_still_and_drifts_when_played(cli):
    kinds = scores(cli("demo", "--format", "json").json["one_shot"])["drifts-when-played"]["kinds"]
    assert kinds["constrained"] == 1 > kinds["animated"] > 0


def test_the_demo_opens_with_the_recorded_runs_and_makes_each_once(cli, tmp_path, monkeypatch):
    part = REPLICA.changed(scenarios=["marbled-paper/replica@2.0"], arms=["blind", "one_fix"])
    monkeypatch.setattr("agentloop.demo.recorded.REPLICA", part)

    out = cli("demo", "--no-animation").out

    assert out.startswith("Recorded from a strong reasoning model, with no token counts or prices.")
    assert "the overlay workflow" in out and "by construction" in out
    (notes := tmp_path / "traces/demo-unseen/notes.txt").write_text("mine")
    assert copy_recorded_run() == Path("traces/demo-unseen") and notes.read_text() == "mine"
    assert place_of("demo", part.arms) == Path("traces/demo")
    assert place_of("demo", REPLICA.arms) == Path("traces/demo-2")


def test_a_request_that_the_model_was_never_asked_leaves_no_run(tmp_path):
    other = REPLICA.changed(scenarios=["marbled-paper/replica@2.0"], arms=["patch"])
    with pytest.raises(AgentloopError, match="no reply to this"):
        rebuild(tmp_path / "demo", other)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.library
def test_the_whole_replica_run_is_rebuilt_intact_and_finds_what_the_demo_says(tmp_path):
    rebuild(folder := tmp_path / "demo", REPLICA)

    assert api.audit(folder, repeat=False).verdict == "pass"
    (found,), stored = api.compare(folder).summaries, recorded_summary()
    assert found.findings == stored.findings
    assert [row.final for row in found.rows] == pytest.approx([row.final for row in stored.rows], abs=1e-3)
    assert max(row.final for row in found.rows) < 0.9
    results = api.Run.open(folder).scores().results().values()
    leaders = [max(REPLICA.arms, key=lambda arm: each.final(arm).score.task) for each in results]
    assert f"overlay led on {leaders.count('overlay')} of the {len(leaders)} tasks" in READING


def test_a_users_own_folder_of_that_name_is_left_alone(cli, tmp_path):
    (own := tmp_path / "traces/demo-unseen").mkdir(parents=True)
    (own / "notes.txt").write_text("mine")

    assert api.Run.open(copy_recorded_run()).name == "demo-unseen-2"
    assert [each.name for each in own.iterdir()] == ["notes.txt"]


def test_the_recorded_run_is_small_and_intact():
    files = [recorded_replies(), *(file for file in recorded_run().rglob("*") if file.is_file())]
    assert sum(file.stat().st_size for file in files) <= 10_000_000
    assert api.audit(recorded_run(), repeat=False).verdict == "pass"


@pytest.mark.library
def test_the_recorded_run_is_drawn_the_same_and_its_older_scores_are_never_called_altered():
    found = api.audit(recorded_run()).findings
    assert {(Path(each.file).parts[0], each.kind) for each in found} == {("scores", "not-repeated")}


def test_the_recorded_run_says_what_it_is_and_cannot_be_extended(cli):
    out = cli("compare", folder := copy_recorded_run()).out

    assert "recorded" in out and "extend" not in out
    assert "is a recording" in cli("extend", folder, "--samples", 2, status=2).err
