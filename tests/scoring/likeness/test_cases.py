"""Copies whose right scores are model-labelled, and copies whose order is plain by construction."""

import base64
import io
from pathlib import Path

import pytest
from PIL import Image, ImageFilter

from agentloop.bitmaps import on_white
from agentloop.render.composite import picture_of
from agentloop.scenario.files import InputFile
from agentloop.scenario.library import select_one, solution_of
from agentloop.scenario.schema import Scenario
from agentloop.scoring.likeness.differences import Differences
from tests.provider import svg
from tests.scoring.graded.cards import score
from tests.scoring.likeness.ladders import LADDERS, icon, picture

ROOT = Path(__file__).parents[3]
CASES, LOGO, SIGN = ROOT / "tests/cases/likeness", ROOT / "examples/copy-logo", ROOT / "examples/edit-sign"
FRAME, RING = (
    "M6 3h12a3 3 0 0 1 3 3v12a3 3 0 0 1-3 3H6a3 3 0 0 1-3-3V6a3 3 0 0 1 3-3z",
    "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0",
)
LOCK, LENS = "M5 11h14v10H5z", "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5"
ICONS = {
    "plus, minus": (FRAME, "M8 12h8M12 8v8", "M8 12h8"),
    "tick, cross": (RING, "M8 12l3 3l5-6", "M9 9l6 6M15 9l-6 6"),
    "play, pause": (RING, "M10 8l6 4l-6 4z", "M10 9v6M14 9v6"),
    "up, down": (FRAME, "M12 17V7M8 11l4-4l4 4", "M12 7v10M8 13l4 4l4-4"),
    "warning, information": (RING, "M12 7v6M12 16.5v.1", "M12 17v-6M12 7.5v.1"),
    "smile, frown": (RING + "M9 9v.1M15 9v.1", "M8 14q4 4 8 0", "M8 16q4-4 8 0"),
    "locked, open": (LOCK, "M8 11V7a4 4 0 0 1 8 0v4", "M8 11V7a4 4 0 0 1 7.5-2"),
    "zoom in, zoom out": (LENS, "M8 11h6M11 8v6", "M8 11h6"),
    "three o'clock, nine": (RING, "M12 7v5h4", "M12 7v5H8"),
    "three lines, two": (FRAME, "M8 8h8M8 12h8M8 16h8", "M8 8h8M8 16h8"),
}


def matching(file, content, **check):
    items = [
        {
            "id": "box",
            "dimension": "subject",
            "quote": "Copy",
            "check": {"type": "view-box", "box": (0, 0, 200, 200)},
        },
        {
            "id": "it",
            "dimension": "subject",
            "quote": "Copy",
            "check": {"type": "matches", "picture": InputFile.of(file, content), **check},
        },
    ]
    return Scenario(family="copy", kind="constrained", prompt="Copy it.", items=items)


def encoded(image, form="PNG"):
    image.save(file := io.BytesIO(), form)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("logo-extra-text", 0, 85),
        ("logo-boxes", 0, 60),
        ("logo-scale90", 85, 100),
        ("logo-blur5", 0, 50),
        ("sign-7km", 0, 50),
        ("sign-text-1px", 90, 100),
        ("sign-two-heads", 0, 25),
    ],
)
def test_a_copy_gets_the_score_that_it_looks_worth(name, least, most):
    scenario = select_one(LOGO if name.startswith("logo") else SIGN)
    assert least <= 100 * score((CASES / f"{name}.svg").read_text(), scenario).task <= most


@pytest.mark.parametrize("name", ["wrong-sign-wins", "photo-floor"])
def test_the_right_subject_beats_the_right_backdrop(name):
    scenario = select_one(CASES / f"{name}.toml")
    good, bad = (score((CASES / f"{name}.{each}.svg").read_text(), scenario).task for each in ("good", "bad"))
    assert good > bad and good > 0.1


@pytest.mark.library
@pytest.mark.parametrize("pair", ICONS)
def test_the_right_icon_out_of_place_beats_the_wrong_one_in_place(pair):
    shared, right, wrong = ICONS[pair]
    wanted = picture(icon(shared + right))
    mistaken = Differences.between(picture(icon(shared + wrong)), wanted).overall
    for moved in ("translate(.96)", "translate(-.7 .7)", "translate(1.2 1.2) scale(.9)"):
        assert Differences.between(picture(icon(shared + right, moved)), wanted).overall < 0.1 < mistaken, (
            moved
        )


@pytest.mark.library
@pytest.mark.parametrize("name", LADDERS)
def test_a_ladder_of_copies_comes_out_in_order(name):
    wanted, copies = LADDERS[name]()
    errors = [Differences.between(each, wanted).overall for each in copies]
    assert errors == sorted(set(errors), reverse=True) and errors[-1] < 0.1


def test_a_tint_of_the_whole_costs_little_and_a_recoloured_part_much():
    logo = solution_of(LOGO)
    wanted = picture(logo)
    tinted = Image.blend(wanted, Image.new("RGB", wanted.size, "orange"), 0.06)
    assert Differences.between(tinted, wanted).overall < 0.03
    assert Differences.between(picture(logo.replace("#f6b93b", "#3bf6b9")), wanted).overall > 0.2


@pytest.mark.library
@pytest.mark.parametrize(("side", "form"), [(48, "PNG"), (128, "PNG"), (1500, "PNG"), (512, "JPEG")])
def test_a_perfect_copy_earns_nearly_all_however_the_picture_was_saved(side, form):
    logo = solution_of(LOGO)
    saved = encoded(on_white(picture_of(logo, "picture", side)), form)
    assert score(logo, matching(f"logo.{form.lower()}", saved)).task >= 0.97


@pytest.mark.library
def test_each_step_of_sharpening_shows():
    wanted = select_one("relief-map/replica@1.0").pictures[0].data
    scenario, scores = matching("map.bmp", wanted, within=0), []
    for radius in (16, 8, 4, 2, 1, 0):
        png = encoded(Image.open(io.BytesIO(wanted)).filter(ImageFilter.GaussianBlur(radius)))
        href = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        scores.append(score(svg(f'<image width="200" height="200" href="{href}"/>'), scenario).task)
    assert scores == sorted(set(scores)) and scores[0] < 0.2 and scores[-1] == 1


@pytest.mark.parametrize("region", [(100, 60, 0.6, 0.6), (20, 100, 160, 1), (150, 150, 500, 500)])
def test_a_region_may_be_a_speck_a_sliver_or_run_off_the_canvas(region):
    logo = solution_of(LOGO)
    assert score(logo, matching("logo.svg", logo, region=region)).task == 1


def test_a_region_off_the_canvas_says_so():
    logo = solution_of(LOGO)
    card = score(logo, matching("logo.svg", logo, region=(-50, 0, 20, 20)))
    assert card.task == 0 and "outside the canvas" in card.items[-1].reason


@pytest.mark.library
@pytest.mark.parametrize(
    ("old", "new", "least", "most"),
    [
        ('y="146"', 'y="147"', 1, 1),
        ('x="44"', 'x="46"', 0.7, 0.95),
        ('x="44"', 'x="54"', 0, 0),
        ("2 km", "2 km.", 0, 0),
        ("#fde047", "#ffffff", 0, 0),
        ("<path", '<circle cx="230" cy="150" r="2" fill="red"/><path', 0, 0),
        ("<path", '<circle cx="300" cy="100" r="2" fill="white"/><path', 1, 1),
    ],
)
def test_unchanged_forgives_a_nudge_and_not_a_detail(old, new, least, most):
    card = score(solution_of(SIGN).replace(old, new), select_one(SIGN))
    assert least <= card.items[-1].credit <= most
