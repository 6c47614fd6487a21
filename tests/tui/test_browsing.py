"""From the list of runs down to an episode, and back."""

import subprocess
import sys
from pathlib import Path

import pytest

from agentloop.boards.board import board
from agentloop.tables.boards import sheets
from agentloop_tui import launch
from agentloop_tui.data.reader import RunReader
from tests.runs import everything_in
from tests.tui.user import TO_LOOK, piloted, using


def listed(user):
    return [f"{line.key.model} {line.key.scenario.partition('/')[0]}" for line in user.app.screen.table.rows]


@piloted
async def test_enter_goes_down_to_a_replay_escape_comes_back_and_nothing_is_written(stored):
    before = everything_in(stored.folder)
    async with using(Path("traces")) as user:
        await user.sees("sample", "alpha, beta")
        await user.press("enter")
        await user.sees("One-shot board", "Looped board, look", "ranked by task")
        await user.press(*TO_LOOK)
        assert "alpha look 66.7" in user.cursor and "▲33.3" in user.cursor
        await user.sees("The data cannot tell whether")
        await user.press("enter")
        assert listed(user) == ["alpha box", "alpha crate", "alpha lift"]
        await user.press("enter")
        await user.sees("box/open", "turn 2, final")
        for place in ("3 shown", "One-shot board", "1 run", "1 run"):
            await user.press("escape")
            await user.sees(place)
    assert everything_in(stored.folder) == before


def test_the_boards_are_those_of_the_board_command(original):
    for store in original.scorers():
        shown = RunReader(original, store).advance().boards
        assert [sheet for _, sheet in shown.sheets] == sheets(board(original, scorer=store.id))


@piloted
async def test_episodes_are_filtered_and_sorted(original):
    async with using(original) as user:
        await user.sees("ranked by task")
        await user.press("enter", "m", "w")
        assert listed(user) == ["alpha crate"]
        await user.sees("made worse", "▼100.0", 'false "done"')
        await user.press("d")
        assert listed(user) == ["alpha crate"]
        await user.press("e")
        assert listed(user) == ["beta box"]
        await user.press("a")
        assert listed(user) == ["beta crate"]
        await user.sees("blind", "! timeout")
        await user.press("c", "e")
        assert listed(user) == ["alpha crate", "beta crate"]
        await user.press("x", "s")
        assert [line.task for line in user.app.screen.table.rows] == [0, 1, 1, 1, 1, None]
        await user.press("r")
        assert [line.task for line in user.app.screen.table.rows] == [1, 1, 1, 1, 0, None]
        await user.press("slash", *"rests", "enter")
        await user.until(lambda: listed(user) == ["beta box", "alpha box"])  # a critique, and a failed item
        await user.press("slash", "z", "q")
        await user.sees("No episode matches")
        await user.press("escape")
        assert len(listed(user)) == 6


@piloted
async def test_a_search_finds_words_of_a_critique_and_opens_on_its_turn(original):
    async with using(original) as user:
        await user.sees("ranked by task")
        await user.press(*TO_LOOK, "enter", "slash")
        user.app.screen.focused.value = "LOWER 2)"
        await user.sees("1 shown", "Lower the box (look 2).")
        assert listed(user) == ["alpha box"]
        await user.press("enter", "enter")
        await user.sees("turn 1 · measured")


@piloted
async def test_the_mouse_opens_rows_sorts_columns_and_picks_turns_and_panes(original):
    async with using(original, size=(160, 48)) as user:
        await user.click("▲33.3", times=2)
        await user.click("gain")
        assert listed(user)[0] == "alpha crate"
        await user.click("box/open", times=2)
        await user.click("0 first")
        await user.sees("first shot · measured 0.0")
        await user.click("Calls")
        await user.sees("Please generate.")


@piloted
async def test_help_the_palette_and_the_light_theme(original):
    async with using(original) as user:
        await user.sees("ranked by task")
        await user.press("question_mark")
        await user.sees("List the episodes behind this row", "✓ pass", "✗ fail")
        await user.press("escape", "n")
        await user.sees("Notes", "--scorer also takes")
        await user.press("escape", "ctrl+p", *"light")
        await user.until(lambda: "Light or dark" in user.text and "Episodes" not in user.lines[7])
        await user.press("enter")
        await user.until(lambda: not user.app.current_theme.dark)
        await user.press("t")
        assert user.app.current_theme.dark


@piloted
async def test_an_empty_folder_and_an_unreadable_run_get_a_message(tmp_path):
    async with using(tmp_path) as user:
        await user.sees("There are no runs", "agentloop demo")
        (tmp_path / "bad").mkdir()
        (tmp_path / "bad" / "run.json").write_text("{")
        await user.sees("unreadable")
        await user.press("enter")
        assert "not an agentloop run, or damaged" in user.told


@pytest.mark.parametrize(
    ("argument", "error"), [("nowhere", "nowhere is not a run: not found"), ("sample", "needs a terminal")]
)
def test_the_command_says_why_it_cannot_start(cli, stored, argument, error):
    assert error in cli("replay", argument, status=2).err


def test_a_run_is_found_by_name_and_a_folder_of_runs_is_listed(stored):
    assert launch._starting_point("sample").name == "sample"
    assert launch._starting_point("traces") == launch._starting_point(None) == Path("traces")


def test_nothing_heavy_is_imported_for_the_first_screen_and_no_model_library_ever(original):
    program = """
import sys, asyncio
from agentloop.cli import app
from agentloop.trace.run import Run
from agentloop_tui import launch, feed
from agentloop_tui.app import ReplayApp
async def idle(self): pass
feed.Feed.follow = idle
async def main():
    async with ReplayApp(Run.open(sys.argv[1])).run_test() as pilot:
        await pilot.pause()
        print(*(strip.text for strip in pilot.app.screen._compositor.render_strips()))
asyncio.run(main())
assert not {"scipy", "numpy", "lxml"} & set(sys.modules)
import pkgutil, importlib, agentloop_tui
for each in pkgutil.walk_packages(agentloop_tui.__path__, "agentloop_tui."):
    importlib.import_module(each.name)
assert not {"litellm", "langgraph", "agentloop.runner"} & set(sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program, original.folder], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    assert "reading 0 of 6 episodes" in done.stdout and "alpha" in done.stdout
    assert "ranked once every result is read" in done.stdout
