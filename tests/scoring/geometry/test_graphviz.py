"""`points` on what `dot -Tsvg` writes. Each edge's <title> says which nodes it was asked to join."""

import re
from html import unescape

import pytest

from agentloop.scoring.geometry.evaluate import evaluate
from tests.scoring.geometry.drawings import CASES, case, scene_of, task

RIGHT = [path.stem for path in sorted(CASES.glob("graphviz/*.svg")) if not path.stem.startswith("wrong")]
QUICK = ("two-nodes", "close-ranks", "head-labels")


def readings(name, *others):
    source = case(f"graphviz/{name}.svg")
    edges = re.findall(r'id="(arrow-\d+)" class="edge">\s*<title>n(\d+)->n(\d+)', unescape(source))
    checks = [{"type": "points", "part": id_, "from": f"box-{a}", "to": f"box-{b}"} for id_, a, b in edges]
    scenario = task(*checks, *others, box=None)
    scene = scene_of(source, scenario)
    return [evaluate(item.check, scene) for item in scenario.items]


@pytest.mark.parametrize(
    "name", [each if each in QUICK else pytest.param(each, marks=pytest.mark.library) for each in RIGHT]
)
def test_every_edge_points(name):
    assert {each.status for each in readings(name)} == {"pass"}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("back", "points to box-1"),
        ("dot", "no head"),
        pytest.param("both", "both", marks=pytest.mark.library),
    ],
)
def test_a_wrong_edge_is_told_why(name, reason):
    assert {reason in each.reason for each in readings(f"wrong-{name}")} == {True}


def test_an_edges_label_can_still_be_read():
    *_, label = readings("head-labels", {"type": "says", "parts": ["arrow-1"], "text": "1..n"})
    assert label.status == "pass"
