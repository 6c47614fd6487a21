"""What exactly was sent and answered at a turn, and how do two workflows differ there?"""

from pathlib import Path

import pytest
from lxml import html

from agentloop import api
from agentloop.boards.scored_run import ScoredRun
from agentloop.demo.recorded import recorded_run
from agentloop.reading.calls import LEFT_OUT
from agentloop.reading.episode import EpisodeReader
from agentloop.reading.parts import Attachment, name_of
from agentloop.records import sha256
from agentloop.render.browser.find import installed_browser
from agentloop.trace.run import Run
from tests.talking import CRITIQUE, talking_run
from tests.tui.user import piloted, using

ARMS = ("look", "chat", "best_of")
OLD_RUNS = sorted(each.parent for each in (Path(__file__).parents[1] / "cases/runs").glob("*/run.json"))


@pytest.fixture(scope="module")
def talk(tmp_path_factory, workers):
    return talking_run(tmp_path_factory.mktemp("talk") / "run", workers)


@pytest.fixture(scope="module")
def episode(talk):
    source = ScoredRun.open(talk[0])
    return EpisodeReader.as_scored(source, source.manifest.episodes[0])


@pytest.fixture(scope="module")
def page_path(talk):
    return next(api.report(talk[0], talk[0].with_name("site")).index.parent.glob("episodes/**/0.html"))


def text_of(parts):
    return "".join(getattr(each, "text", each) for each in parts if not isinstance(each, Attachment))


def labels(parts):
    return [each.label.partition(",")[0] for each in parts if not isinstance(each, str)]


def test_every_request_is_read_back_exactly_as_the_model_got_it(talk, episode):
    calls = {id(call.event): call for arm in ARMS for turn in episode.turns(arm) for call in turn.calls}
    read = [
        [
            (text_of(each.parts), [part.file.sha256 for part in each.parts if isinstance(part, Attachment)])
            for each in call.request()[: len(call.messages)]
        ]
        for call in calls.values()
    ]

    sent = [[(each.text, list(map(sha256, each.pictures))) for each in one.conversation] for one in talk[1]]
    assert sorted(read) == sorted(sent)
    assert all(text_of(call.answer()) == call.reply.text for call in calls.values())


def test_what_is_new_comes_alone_and_sources_and_pictures_know_their_drawing(episode):
    (chat,), tries = episode.turn("chat", 2).calls, episode.turn("best_of", 2).calls

    assert (chat.earlier, labels(chat.news()[0].parts)) == (4, ["turn 1"])
    assert (name_of(chat.made), labels(chat.answer())) == ("turn 2", ["the source of turn 2"])
    assert text_of(tries[1].news()[0].parts).startswith(f"{LEFT_OUT}\nThis is try 2 of 3")
    assert [each.made and name_of(each.made) for each in tries] == [
        "preview 4",
        "preview 5",
        "preview 6",
        None,
    ]
    assert {"the task's picture", "preview 4", "preview 6"} < set(labels(tries[3].news()[0].parts))


def test_a_note_from_code_is_not_the_models_words(episode):
    assert [each[:2] for each in episode.notes(episode.turn("best_of", 1))] == [
        ("The model's critique", 'It is "round".'),
        ("A note from the workflow's code", "The critic named no attempt."),
    ]


@pytest.mark.parametrize("folder", OLD_RUNS, ids=lambda each: each.name)
def test_in_older_formats_each_drawing_has_its_call(folder):
    source = ScoredRun.open(folder)
    for key in source.results:
        episode = EpisodeReader.as_scored(source, key)
        turns = [turn for turn in episode.turns("look") if turn.drawing]
        assert turns and all([c.made for c in turn.calls if c.made] == [turn.drawing] for turn in turns)


def test_in_format_2_a_chats_call_is_linked_to_the_drawing_that_followed_it():
    source = ScoredRun.open(recorded_run())
    key = next(each for each in source.results if each.scenario == "map-pins/unseen@3.0")
    calls = [call for turn in EpisodeReader.as_scored(source, key).turns("chat") for call in turn.calls]
    assert [call.made.turn for call in calls] == [0, 1, 2, 3]


def test_the_report_has_every_call_and_a_critique_with_its_emphasis(talk, page_path):
    page = html.parse(page_path).getroot()

    assert len(page.find_class("call")) == len(talk[1])
    first = page.find_class("call")[0]
    assert "I kept the <svg tag." in first.text_content() and "It has grown." in first.text_content()
    assert first.find_class("made")[0].text_content().strip() == "made the first shot"
    said = page.find_class("turns")[0].find_class("said")[0]
    assert (said.text_content(), said.findtext("strong")) == (CRITIQUE.replace("*", ""), "too small")


@pytest.mark.browser
def test_in_chromium_the_ticked_arms_stand_beside_the_target(page_path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=installed_browser()).new_page()
        page.goto(page_path.as_uri())
        page.get_by_label("chat", exact=True).uncheck()
        page.get_by_label("best_of", exact=True).check()
        row = page.locator(".turn").last
        row.locator(".request summary").first.click()
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 700})
            shown = row.locator(".target:visible, .drawn:visible").all()
            assert [each.locator(".kicker").text_content() for each in shown] == ["Target", "look", "best_of"]
            assert len({each.bounding_box()["x"] for each in shown}) == 3
            assert shown[1].bounding_box()["y"] == shown[2].bounding_box()["y"]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.click("a[href='#turn.2.chat']")
        assert row.get_by_text("chat: revise").is_visible()


@piloted
async def test_replay_shows_two_arms_calls_at_a_turn_and_their_target(talk):
    async with using(Run.open(talk[0])) as user:
        await user.sees("ranked by task")
        await user.press("enter", "enter")
        await user.sees("Critique")
        user.app.screen.playhead.arm = "chat"
        await user.press("0", "right", "c", "4")
        await user.sees("look, turn 1", "chat, turn 1", "**too small**", "It rendered. The attached")
        await user.press("e")
        await user.sees("The model's earlier reply")
        await user.press("3")
        await user.sees("the task's picture", "look, turn 1")
        assert len(user.pictures) == 3
