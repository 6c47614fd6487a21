"""Assets as editors export them."""

from pathlib import Path

import pytest

from agentloop import api
from agentloop.render.renderer import render_text
from agentloop.render.requirements import options_for
from agentloop.scenario.files import InputFile
from agentloop.scenario.library import select_one
from agentloop.scenario.schema import Unseen
from agentloop.scoring.graded.asset_lint import asset_problems
from tests.scoring.graded.cards import score

CASES = Path(__file__).parents[2] / "cases" / "exported-assets"
ANSWER = (CASES / "answer.svg").read_text()
STAR = '<circle id="star" cx="100" cy="100" r="40" fill="red"/>'


def svg(body, root=""):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 512 512" {root}>{body}</svg>'


def task(assets, prompt=None):
    plain = select_one(CASES / "task-plain.toml")
    unseen = Unseen(assets=InputFile.of("assets.svg", assets))
    return plain.model_copy(update={"unseen": unseen, "prompt": prompt or plain.prompt})


@pytest.mark.parametrize("editor", ["plain", "figma", "figma_stroke", "inkscape"])
def test_an_asset_in_a_frame_or_a_layer_can_be_used(editor):
    scenario = select_one(CASES / f"task-{editor}.toml")
    assert score(ANSWER, scenario).task == 1 and asset_problems(scenario) == []
    unnamed = scenario.model_copy(update={"prompt": "Use whichever asset the page lists."})
    assert not render_text(ANSWER, options_for(unnamed)).blank


def test_an_asset_keeps_the_paint_of_its_root_and_the_transform_of_its_layer():
    ring = '<circle id="star" cx="{0}" cy="{0}" r="40" stroke="red" {1}/>'
    exported = svg(f'<g id="Icons" transform="translate(30 30)">{ring.format(70, "")}</g>', 'fill="none"')
    by_hand = svg(ring.format(100, 'fill="none"'))
    one, other = (render_text(ANSWER, options_for(task(each))) for each in (exported, by_hand))
    assert one.pixels == other.pixels and not one.blank


def test_a_sprite_may_be_longer_than_a_drawing():
    icons = "".join(f'<path id="i{n}" d="M4 4h16v16H4z{" M6 6h1v1H6z" * 400}"/>' for n in range(460))
    assert len(icons) > 2_200_000
    assert score(ANSWER, task(svg(icons + STAR))).task == 1


def test_a_clip_cannot_bring_an_assets_centre_to_its_place():
    window = '<clipPath id="c"><circle cx="256" cy="256" r="20"/></clipPath>'
    blown_up = '<use href="#star" transform="scale(20) translate(-90 -90)"/>'
    assert score(svg(f'{window}<g clip-path="url(#c)">{blown_up}</g>'), task(svg(STAR))).task == 0


@pytest.mark.parametrize(
    ("assets", "prompt", "problem"),
    [
        (STAR.replace("star", "sun"), "Place it.", "the assets do not have this id"),
        (f'<g id="sky">{STAR}</g>', "Place it.", "the prompt names neither"),
        (STAR.replace("red", "none"), "Place the star.", "it paints nothing"),
        (STAR, 'Place the star, as in <use href="#stra"/>.', 'href="#stra", but the assets offer no such id'),
    ],
)
def test_an_asset_that_no_drawing_could_use_is_a_problem(assets, prompt, problem):
    (found,) = asset_problems(task(svg(assets), prompt))
    assert problem in found


def test_lint_reports_it(tmp_path):
    (tmp_path / "plain.svg").write_text(svg(STAR.replace("red", "none")))
    (tmp_path / "task.toml").write_text((CASES / "task-plain.toml").read_text())
    (linted,) = api.lint_scenarios(tmp_path / "task.toml")
    assert len(linted.problems) == 1 and "it paints nothing" in linted.problems[0]
