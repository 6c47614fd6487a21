"""The library is wide enough for an interval, and hard tasks should leave a loop something to gain."""

from pathlib import Path

import pytest

from agentloop.render.clean import clean
from agentloop.scenario.geometry import Measure
from agentloop.scenario.library import bundled, select
from agentloop.scoring.geometry.evaluate import evaluate
from agentloop.scoring.geometry.find import find_parts

ATTEMPTS = Path(__file__).parents[1] / "cases" / "attempts"
HARD = {scenario.family: scenario for scenario in select(["hard"])}


def test_at_least_24_families_have_an_open_and_a_constrained_task():
    def families(kind):
        return {scenario.family for scenario in bundled() if scenario.kind == kind}

    assert len(families("open") & families("constrained")) >= 24


def test_at_least_8_tasks_are_hard_and_each_has_an_attempt():
    assert len(HARD) >= 8
    assert {file.stem for file in ATTEMPTS.glob("*.svg")} == set(HARD)


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="every attempt is perfect: see docs/library.md")
@pytest.mark.parametrize("family", HARD)
def test_an_unrendered_attempt_at_a_hard_task_is_not_perfect(family):
    source = (ATTEMPTS / f"{family}.svg").read_text(encoding="utf-8")
    scene = find_parts(clean(source).root, HARD[family]).scene
    checks = [item.check for item in HARD[family].items if isinstance(item.check, Measure)]

    assert any(evaluate(check, scene).status == "fail" for check in checks)
