"""The unseen suite: every task can be solved, and only by what its own picture shows."""

import asyncio
import io
import re

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import maximum_filter, minimum_filter

from agentloop.errors import InputError
from agentloop.records import fingerprint
from agentloop.render.renderer import render_text
from agentloop.render.rendering import RenderOptions
from agentloop.render.requirements import options_for
from agentloop.scenario.generated.markup import svg
from agentloop.scenario.generated.suite import FAMILIES, LEVELS, generate
from agentloop.scenario.library import bundled, select, select_one
from tests.scoring.graded.cards import score

each_family = pytest.mark.parametrize("family", FAMILIES)
PINNED = {  # the tasks, which are those of every release, and today's rubrics
    "brand-type": ("bd4455d21d5b10cb", "4309c1a8f197d6c6"),
    "circuit-wires": ("0e3e9645a59ad892", "f446653a1fef1c63"),
    "map-pins": ("0d7af513d09297f9", "4c38557c1c39e653"),
    "paint-match": ("1aef9d353c21136f", "526c2911aa50e2d0"),
    "parcel-labels": ("5b1c0eaca8169b3e", "fe05e9ffec537d03"),
    "pelican-rider": ("8adcdf0ce45672e0", "7741bdb86436469c"),
    "robot-pose": ("1200a3246f6347ea", "4ac42605c68d78f2"),
    "sprite-icons": ("64217ae912b08ee1", "2f229649c2bb5026"),
}
FLOOD = '<rect width="512" height="384" fill="#e5484d"/>'


def worthless(task):
    """Blank and flooded drawings, and ones that hide the page in front of the solution or behind it."""
    ids = re.findall(r' id="([^"]+)"', task.solution)
    body = task.solution.partition(">")[2].removesuffix("</svg>\n")
    floods = [f'<rect id="{name}" x="-2000" y="-2000" width="5000" height="5000"/>' for name in ids]
    return [svg(), svg(FLOOD), svg(body, FLOOD), svg(FLOOD, body), *([svg(*floods)] if ids else [])]


def hold_to_the_bounds(family, level, seeds):
    tasks = [generate(family, level, seed) for seed in seeds]
    for task, other in zip(tasks, [*tasks[1:], generate(family, level, 999)], strict=True):
        assert score(task.solution, task.scenario).task >= 0.99, task.scenario.id
        assert score(other.solution, task.scenario).task <= 0.35, task.scenario.id
    for drawing in worthless(tasks[0]):
        assert score(drawing, tasks[0].scenario).task <= 0.1, drawing


@each_family
def test_only_a_tasks_own_solution_scores(family):
    hold_to_the_bounds(family, 1 + FAMILIES.index(family) % 3, [100])


@pytest.mark.library
@each_family
@pytest.mark.parametrize("level", LEVELS)
def test_only_a_tasks_own_solution_scores_over_many_seeds(family, level):
    hold_to_the_bounds(family, level, range(8))


@each_family
def test_an_id_is_the_same_task_on_every_machine(family):
    """A change to the first changes what published ids mean. One to the second needs a new GRADED version."""
    tasks = [generate(family, level, seed) for level in LEVELS for seed in (0, 7)]
    assert (
        fingerprint([(each.scenario.task_fingerprint, each.solution) for each in tasks]) == PINNED[family][0]
    )
    assert fingerprint([each.scenario.rubric_fingerprint for each in tasks]) == PINNED[family][1]


@each_family
def test_a_prompt_says_nothing_of_the_hidden_numbers(family):
    for level in LEVELS:
        prompts = [generate(family, level, seed).scenario.request_text for seed in (0, 1)]
        assert re.findall(r"\d+", prompts[0]) == re.findall(r"\d+", prompts[1])


@pytest.mark.parametrize(
    ("family", "before", "after", "gate"),
    [
        ("map-pins", '<use href="#red-pin"', '<use x="1" href="#red-pin"', "is given `x`"),
        ("map-pins", "<use ", "<style>use{translate:1px 0}</style><use ", "is given `transform`"),
        ("robot-pose", "<use ([^>]*)>", r'<svg x="1"><use \1></svg>', "inside a <svg>"),
        ("robot-pose", "<use ([^>]*)>", r'<g id="g"><use \1></g><use href="#g"/>', "copies"),
        ("brand-type", "<text ", '<text textLength="200" ', "is given `textLength`"),
    ],
)
def test_a_short_cut_that_the_prompt_forbids_scores_0(family, before, after, gate):
    task = generate(family, 1, 0)
    card = score(re.sub(before, after, task.solution, count=1), task.scenario)
    assert card.task == 0 and gate in next(each.reason for each in card.items if each.id == "plain")


def test_words_must_be_the_words_in_the_brands_font():
    task = generate("brand-type", 1, 0)
    other_font = score(task.solution.replace("Brand Display", "serif", 1), task.scenario)
    other_words = score(re.sub(r">[A-Z]", ">X", task.solution, count=1), task.scenario)
    assert other_font.task == other_words.task == pytest.approx(2 / 3)


def test_paint_cannot_borrow_the_colour_of_the_wall():
    task = generate("paint-match", 1, 0)
    wall = task.scenario.items[-1].check.colour
    behind = f'<rect x="429" y="140" width="70" height="70" fill="{wall}"/>'
    for drawing in (
        svg(behind, '<use href="#patch-6" opacity="0.01"/>'),
        svg('<use href="#patch-6"/>', behind),
    ):
        assert score(drawing, task.scenario).task == 0


def test_a_wire_loses_credit_for_a_keep_out_zone_that_no_picture_of_the_bare_board_shows():
    task = generate("circuit-wires", 3, 0)
    straight = re.sub(r'points="(\S+) [^"]* (\S+)"', r'points="\1 \2"', task.solution)
    assert score(straight, task.scenario).task <= 0.25
    options = options_for(task.scenario).model_copy(update={"size": 1100})
    bare = task.scenario.model_copy(update={"unseen": task.scenario.unseen.model_copy(update={"over": None})})
    without = options_for(bare).model_copy(update={"size": 1100})
    assert render_text(svg(), options).pixels == render_text(svg(), without).pixels
    assert render_text(straight, options).pixels != render_text(straight, without).pixels


@pytest.mark.library
@pytest.mark.browser
@each_family
def test_chromium_shows_the_same_picture(family, browser):
    """To within two pixels, because the two place letters a little differently."""
    task = generate(family, 3, 0)
    options = options_for(task.scenario, RenderOptions(renderer="chromium"))
    pictures = (
        asyncio.run(browser.run(render_text, task.solution, options)),
        render_text(task.solution, options_for(task.scenario)),
    )
    one, other = (np.asarray(Image.open(io.BytesIO(each.png)), int) for each in pictures)
    for seen, near in ((one, other), (other, one)):
        beyond = np.maximum(seen - maximum_filter(near, (5, 5, 1)), minimum_filter(near, (5, 5, 1)) - seen)
        assert not pictures[0].blank and (beyond.max(axis=2) > 64).mean() < 0.0005


def test_a_suite_a_family_and_an_id_select_generated_tasks():
    assert [each.id for each in select(["map-pins"], level=2, samples=2, seed=5)] == [
        "map-pins/unseen@2.5",
        "map-pins/unseen@2.6",
    ]
    suite = select(["unseen", "map-pins/unseen@1.0"])
    assert [each.family for each in suite] == list(FAMILIES)
    assert all(each.is_unseen and each.level == 1 for each in suite)
    assert select(["robot-pose/unseen@3.9"], level=1, samples=4) == [select_one("robot-pose/unseen@3.9")]


def test_the_library_holds_no_generated_task_and_shares_no_name_with_one():
    assert not any(each.is_unseen or each.family in FAMILIES for each in select(["all"]))
    assert select(["all"]) == list(bundled())


@pytest.mark.parametrize(
    ("selector", "settings", "cause"),
    [
        ("map-pins/unseen@4.0", {}, "no level 4"),
        ("map-pins/unseen@1", {}, "FAMILY/unseen@LEVEL.SEED"),
        ("unseen@1.0", {}, "FAMILY/unseen@LEVEL.SEED"),
        ("unseen", {"samples": 0}, "samples must be 1 or more"),
        ("unseen", {"seed": -1}, "a seed is a whole number"),
        ("map-pin", {}, "did you mean map-pins"),
    ],
)
def test_a_bad_selection_is_explained(selector, settings, cause):
    with pytest.raises(InputError, match=cause):
        select([selector], **settings)
