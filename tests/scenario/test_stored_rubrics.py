"""The recorded run, under today's checks."""

import json
import shutil
from pathlib import Path

import pytest

from agentloop import api
from agentloop.scenario.generated.rubrics import up_to_date
from agentloop.scenario.library import select_one
from agentloop.trace.run import Run

RECORDED = Path(__file__).parents[2] / "traces" / "recorded"


def test_a_stored_generated_task_gets_todays_rubric_unless_it_was_edited():
    run = Run.open(RECORDED)
    for name in run.manifest.tasks:
        assert up_to_date(run.scenario(name)).rubric_fingerprint == select_one(name).rubric_fingerprint
    stored = run.scenario("map-pins/unseen@1.0")
    *others, last = stored.items
    stricter = last.model_copy(update={"check": last.check.model_copy(update={"within": 1})})
    edited = stored.model_copy(update={"items": (*others, stricter)})
    assert up_to_date(edited) == edited


@pytest.mark.library
def test_scoring_it_again_loses_no_point_and_keeps_the_stored_scores(tmp_path):
    run = Run.open(shutil.copytree(RECORDED, tmp_path / "run"))
    old = run.scores(run.manifest.scorer).folder
    stored = {path.relative_to(old): path.read_bytes() for path in old.rglob("turn-*.json")}
    new = old.with_name(api.score(run.folder, every_turn=True).scorer)
    assert new != old and len(stored) > 80
    for path, data in stored.items():
        assert (old / path).read_bytes() == data
        assert json.loads((new / path).read_text())["task"] >= json.loads(data)["task"] - 0.003, path
    assert api.audit(run.folder, repeat=False).findings == ()
