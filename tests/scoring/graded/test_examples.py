"""The two worked examples of docs/scenarios.md."""

import io
import re
from pathlib import Path

import pytest
from PIL import Image

from agentloop.scenario.library import select_one, solution_of
from tests.provider import svg
from tests.scoring.graded.cards import score, scored

ROOT = Path(__file__).parents[3]
LOGO, SIGN = ROOT / "examples/copy-logo", ROOT / "examples/edit-sign"


def credits(card):
    return {each.id: each.credit for each in card.items if each.method != "rule"}


def red_pixels(result, item):
    (verdict,) = (each for each in result.card.items if each.id == item)
    picture = Image.open(io.BytesIO(result.evidence[verdict.evidence.path])).convert("RGB")
    return sum(count for count, colour in picture.getcolors() if colour == (0xE0, 0, 0x20))


@pytest.mark.parametrize("folder", [LOGO, SIGN], ids=lambda folder: folder.name)
def test_an_example_is_in_the_docs_and_passes_lint(folder, cli):
    last_check = (folder / "constrained.toml").read_text().splitlines()[-1]
    assert last_check in (ROOT / "docs/scenarios.md").read_text()
    assert "No problems in 1 file and 1 reference drawing" in cli("scenarios", "lint", folder).out


def test_the_logo_is_sent_and_the_sign_is_quoted():
    logo, sign = select_one(LOGO), select_one(SIGN)
    (sent,) = logo.request_pictures
    assert Image.open(io.BytesIO(sent)).size == (512, 512) and logo.request_text == logo.prompt
    assert sign.request_text.startswith(sign.prompt) and (SIGN / "start.svg").read_text() in sign.request_text
    assert not logo.is_unseen and sign.request_pictures == ()


def test_a_small_shift_of_the_logo_costs_little_and_a_large_one_much():
    logo, right = select_one(LOGO), solution_of(LOGO)
    exact, near, off, far = (score(right.replace('"0 0', f'"{by} 0'), logo).task for by in (0, 2, 8, 30))
    assert exact == 1 and near > 0.95 and near > off > far and far < 0.2


@pytest.mark.parametrize(
    ("body", "most"),
    [
        ('<circle r="2"/>', 0),
        ('<rect width="199" height="200" fill="#14405c"/>', 0),
        ('<circle cx="100" cy="100" r="84" fill="#14405c"/>', 0.35),
    ],
)
def test_white_paper_a_flood_and_a_backing_shape_earn_little(body, most):
    assert score(svg(body), select_one(LOGO)).task <= most


def test_the_evidence_shows_what_the_logo_lacks():
    logo, right = select_one(LOGO), solution_of(LOGO)
    sunless = scored(right.replace('r="17"', 'r="0"'), logo)
    assert 0.4 < sunless.card.task < 0.7
    assert red_pixels(sunless, "likeness") > 1000 > red_pixels(scored(right, logo), "likeness") == 0


def test_an_edit_earns_only_if_it_is_made_and_loses_what_else_it_changes():
    sign, right = select_one(SIGN), solution_of(SIGN)
    untouched = score(sign.start.text, sign)
    assert untouched.task == 0 and untouched.items[-1].status == "blocked"
    assert score(re.sub("<path[^>]*>", "", right), sign).task == 0

    meddled = scored(right.replace("2 km", "3 km"), sign)
    assert credits(meddled.card) == {"arrow": 1, "the-rest": 0}
    assert red_pixels(meddled, "the-rest") > 100


def test_an_item_earns_the_share_that_the_item_it_requires_earned():
    card = score(solution_of(SIGN).replace("<path", '<path transform="translate(5)"'), select_one(SIGN))
    assert 0.3 < card.task < 0.9 and credits(card) == {"arrow": card.task, "the-rest": card.task}
    assert card.measured == card.task
