"""Right answers that once scored 0, and wrong ones that once scored 100."""

import csv
from pathlib import Path

import pytest

from agentloop.scenario.library import select_one
from tests.scoring.graded.cards import score

CASES = Path(__file__).parents[2] / "cases" / "unseen-scores"
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_the_score_believes_the_picture(row):
    points = 100 * score((CASES / row["file"]).read_text(), select_one(row["scenario"])).task
    bound = float(row["right"][2:])
    assert points >= bound if row["right"].startswith(">=") else points <= bound, row["why"]
