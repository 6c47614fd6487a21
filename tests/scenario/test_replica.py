"""Replica tasks: their ids, their length rule, a user's own picture, and what earns nothing."""

import io

import pytest
from PIL import Image, ImageFilter

from agentloop.demo.recorded import recorded_replies
from agentloop.demo.replies import read_replies
from agentloop.errors import InputError
from agentloop.render.extract import extract_svg
from agentloop.render.renderer import render_text
from agentloop.render.rendering import RenderOptions
from agentloop.render.requirements import options_for
from agentloop.scenario.library import select, select_one
from agentloop.scenario.replica import FAMILIES
from agentloop.scoring.likeness.differences import Differences
from tests.provider import Says, svg
from tests.scoring.graded.cards import score
from tests.scoring.likeness.ladders import picture

SHAPES = '<rect width="512" height="256" fill="#225"/><circle cx="200" cy="128" r="80" fill="gold"/>'
OWN = 'family = "moon"\nkind = "replica"\npictures = ["moon.jpg"]\n'


def drawing(length=0, body=SHAPES):
    source = svg(body, "0 0 512 256")
    return source.replace("<rect", " " * (length - len(source)) + "<rect", 1)


@pytest.fixture
def own(tmp_path):
    photo = Image.open(io.BytesIO(render_text(drawing(), RenderOptions(size=1200)).png))
    photo.convert("RGB").save(tmp_path / "moon.jpg", quality=95)
    (tmp_path / "moon.toml").write_text(OWN + "characters = 400\n")
    return tmp_path / "moon.toml"


def test_the_suite_a_family_and_an_id_name_the_same_task():
    (by_family,) = select([FAMILIES[0]], level=2, seed=4)
    assert by_family == select_one(f"{FAMILIES[0]}/replica@2.4") and by_family.id.endswith("/replica@2.4")
    assert "at most 5,000 characters" in by_family.prompt and by_family.longest_source == 5000
    assert by_family.measurable and not by_family.is_unseen
    with pytest.raises(InputError, match=r"FAMILY/replica@LEVEL\.SEED"):
        select(["replica@2.4"])
    with pytest.raises(InputError, match="not a scenario"):
        select([f"{FAMILIES[0]}/unseen"])


def test_three_lines_make_a_task_of_a_users_picture(own, cli):
    scenario = select_one(own)
    assert 'viewBox="0 0 512 256"' in scenario.prompt and "at most 400 characters" in scenario.prompt
    assert "No problems" in cli("scenarios", "lint", own).out
    assert "too rich to draw" in cli("scenarios", "solve", own, status=2).err


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (OWN + "characters = 5", "characters"),
        (OWN + "charcters = 500", "charcters"),
        (OWN.replace("moon.jpg", "gone.jpg"), "gone.jpg"),
        (OWN.replace('"moon.jpg"', '"moon.jpg", "moon.jpg"'), "pictures"),
    ],
)
def test_a_wrong_short_file_names_the_key(own, text, error):
    own.write_text(text)
    with pytest.raises(InputError, match=error):
        select_one(own)


def test_going_a_little_over_costs_a_little(own):
    scenario = select_one(own)
    within, over, double = (score(drawing(length), scenario) for length in (400, 420, 800))
    assert within.task > 0.95 and over.task == pytest.approx(0.95 * within.task) and double.task == 0
    assert over.measured == over.task and "420 characters" in over.items[2].reason
    (told,) = render_text(drawing(420), options_for(scenario)).warnings
    assert told.message == "The source has 420 characters, which is 20 over the limit of 400."


def test_an_embedded_bitmap_scores_nothing(own):
    dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
    body = f'{SHAPES}<image width="1" height="1" href="data:image/png;base64,{dot}"/>'
    assert score(drawing(body=body), select_one(own)).task == 0


def test_every_arm_gets_the_picture_at_the_runs_size_and_is_told_its_length(own, run, provider):
    provider.script = lambda call: Says("VERDICT: REVISE" if call.step == "inspect" else drawing(300))
    run("--judge", "none", "--size", 200, "--turns", 1, "--arms", "look,blind", scenario=own)
    later = provider.calls[1:]
    assert len(later) == 4 and all("300 characters, which is 100 under" in call.text for call in later)
    assert sorted(len(call.pictures) for call in provider.calls) == [1, 1, 1, 2, 2]
    sizes = {Image.open(io.BytesIO(png)).size for call in provider.calls for png in call.pictures}
    assert sizes == {(200, 100)}


@pytest.mark.library
@pytest.mark.parametrize("family", FAMILIES)
def test_a_blank_a_flat_colour_and_another_seed_earn_nothing(family):
    """The other seed's own picture stands for the best tracing that there could be of it."""
    for level in (1, 2, 3):
        tasks = select([family], level=level, samples=2, seed=10 * level)
        wanted, other = (Image.open(io.BytesIO(each.pictures[0].data)) for each in tasks)
        mean = wanted.resize((1, 1), Image.Resampling.BOX).resize(wanted.size)
        for idle in (other, mean if level > 1 else Image.new("RGB", wanted.size, "white")):
            assert tasks[0].items[-1].check.credit(Differences.between(idle, wanted).overall) <= 0.1


@pytest.mark.library
@pytest.mark.parametrize("family", FAMILIES)
def test_a_heavy_blur_scores_below_a_real_tracing_and_a_tracing_of_another_seed_earns_nothing(family):
    first_shots = {each.scenario: each.text for each in read_replies(recorded_replies()) if not each.arm}
    tasks = select([family], level=2, samples=2)
    tracings = [picture(extract_svg(first_shots[each.id])) for each in tasks]
    for task, own, other in zip(tasks, tracings, reversed(tracings), strict=True):
        wanted = Image.open(io.BytesIO(task.pictures[0].data))
        blurred, traced, stranger = (
            task.items[-1].check.credit(Differences.between(each, wanted).overall)
            for each in (wanted.filter(ImageFilter.GaussianBlur(8)), own, other)
        )
        assert blurred < traced and stranger <= 0.1
