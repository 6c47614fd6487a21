"""Stored runs must open in every later version. Never regenerate tests/cases/runs.

Their replies, votes and labels came from a script on a loopback server, not from a model.
"""

import json
import shutil
from pathlib import Path

import pytest

from agentloop.render.film import read_frames
from agentloop.trace.events import DrawingEvent, PreviewEvent, RequestEvent
from agentloop.trace.labels import all_labels
from agentloop.trace.manifest import FORMAT
from agentloop.trace.run import Run
from tests.runs import everything_in

RUNS = Path(__file__).parents[1] / "cases" / "runs"


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path):
    return shutil.copytree(RUNS / f"format-{request.param}", tmp_path / "stored")


def test_every_event_picture_and_scorecard_opens(stored):
    run, cards = Run.open(stored), 0
    for key in run.manifest.episodes:
        log = run.episode(key)
        assert len(log.events) == len(log.path.read_bytes().splitlines())
        for drawing in (event for event in log.events if isinstance(event, DrawingEvent)):
            rendering = log.load_drawing(drawing)
            assert rendering.png or rendering.error
            if drawing.frames:
                assert read_frames(log.file(drawing.frames).read_bytes(), drawing.frame_times)
            cards += sum(bool(scores.card(key, drawing.arm, drawing.turn)) for scores in run.scorers())
    assert cards == len(list(stored.glob("scores/**/turn-*.json"))) > 0


def test_every_reader_takes_it_and_leaves_it_unchanged(stored, cli):
    before = everything_in(stored)
    cli("audit", stored, "--quick")
    cli("compare", stored)
    cli("report", stored, "-o", "report")
    assert everything_in(stored) == before


def test_format_1_keeps_its_numbers(cli):
    boards = cli(
        "board", RUNS / "format-1", "--scorer", "openai/loopback", "--format", "json", status=None
    ).json
    rows = {row.get("arm"): (row["task"], row["missing"]) for row in boards["one_shot"] + boards["looped"]}
    assert rows == {None: (0, 0), "look": (1, 0), "blind": (1, 1), "resample": (0, 0)}


@pytest.mark.parametrize("command", ["board", "resume", "score", "audit", "compare"])
def test_a_newer_format_is_refused_by_name(stored, cli, command):
    manifest = json.loads((stored / "run.json").read_text())
    (stored / "run.json").write_text(json.dumps(manifest | {"format": FORMAT + 1, "novelty": True}))
    assert f"format {FORMAT + 1}, which is newer" in cli(command, stored, status=2).err


def test_format_2_keeps_its_numbers_workflows_and_votes(cli):
    found = cli("compare", RUNS / "format-2", "--format", "json").json
    finals = [{row["arm"]: round(row["final"], 2) for row in each["rows"]} for each in found["summaries"]]
    assert finals == [
        {"tools": 1, "look": 0.5, "ours": 0, "coder": 0},
        {"tools": 1, "look": 1, "ours": 0.5, "coder": 1},
    ]
    assert found["votes"] and [each.rater for each in all_labels(RUNS / "format-2")] == ["script"]


def test_format_3_keeps_its_numbers_languages_previews_and_conversations(cli):
    rows = cli("board", RUNS / "format-3", "--format", "json").json["looped"]
    finals = {row["arm"]: round(row["task"], 2) for row in rows}
    assert finals == {"look": 1, "chat": 1, "best_of": 1, "ours_latest": 1, "ours_full": 1}
    run = Run.open(RUNS / "format-3")
    logs = {run.scenario(key.scenario).language: run.episode(key) for key in run.manifest.episodes}
    assert sorted(logs) == ["dot", "html", "svg"]
    for log in logs.values():
        assert len(log.of(PreviewEvent, "best_of")) == 6
        assert [len(each.conversation) for each in log.of(RequestEvent, "chat")] == [3, 5]
