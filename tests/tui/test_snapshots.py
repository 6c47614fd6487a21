"""The main screens at 80x24. `pytest tests/tui --snapshot-update` accepts a change."""

import pytest

from agentloop_tui.app import ReplayApp
from tests.tui.user import TO_LOOK, User

SCREENS = {
    "boards": ((), "The data cannot tell"),
    "episodes": (("enter",), "3 shown"),
    "replay": (("enter", "enter"), "Play"),
    "scorecard": (("enter", "enter", "s"), "Evidence"),
    "compare-light": (("t", "enter", "enter", "c", "2"), "Marks"),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(snap_compare, original, name):
    keys, last = SCREENS[name]

    async def go(pilot):
        user = User(pilot)
        await user.sees("ranked by task")
        await user.press(*TO_LOOK, *keys)
        await user.sees(last, "Help")

    assert snap_compare(ReplayApp(original), run_before=go)
