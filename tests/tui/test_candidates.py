from agentloop.trace.run import Run
from tests.previewing import previewing_run
from tests.tui.user import piloted, using


def centre(picture):
    frame = picture.film.frames[0]
    return frame.getpixel((frame.width // 2, frame.height // 2))


@piloted
async def test_a_turn_shows_its_candidates_and_which_was_kept(tmp_path, workers):
    async with using(Run.open(previewing_run(tmp_path / "run", workers))) as user:
        await user.sees("ranked by task")
        await user.press("down", "enter", "enter")
        await user.sees("Critique")
        await user.press("0")
        assert len(user.pictures) == 1

        await user.press("right")
        await user.sees("3 candidates", "It kept preview 3.", "3 ✓ kept", "✗ preview 2", "kept as turn 3")
        assert [bool(each.film) for each in user.pictures] == [True, True, False, True]
        await user.press("i", "left")
        await user.sees("preview 3, kept")

        await user.press("escape", "right")
        await user.sees("It rolled back to turn 1.")
        assert [centre(each) for each in user.pictures] == [(255, 0, 0), (0, 0, 255)]
        await user.press("right", "right")
        await user.sees("No candidate has been kept.", "1 candidate")
