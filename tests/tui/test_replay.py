"""The replay, the comparison and the scorecard."""

from pathlib import Path

from PIL import Image, ImageColor

from agentloop_tui.graphics import choose_graphics, offered
from tests.tui import sample
from tests.tui.user import piloted, using


def box_top(picture):
    frame = picture.film.frames[picture.frame]
    return next(y for y in range(60) if frame.getpixel((40, y)) != (255, 255, 255))


@piloted
async def test_arrows_step_space_plays_and_panes_tell_the_turn(original):
    async with using(original) as user:
        await user.open_episode("alpha", "box")
        await user.sees("It rests on the ground.", "→ done", "▲ fixed rests", "2 final: 100.0", "▲100.0")
        await user.sees("revise › render › inspect 2.4k tokens · $0.0200 · 5.1s")  # noqa: RUF001
        assert box_top(user.pictures[0]) == 28
        await user.press("left")
        await user.sees("Lower the box (look 2).")
        assert box_top(user.pictures[0]) == 20
        await user.press("2")
        await user.sees('y="20"')
        await user.press("tab")
        await user.sees('- <rect id="box" x="30" y="12"', '+ <rect id="box" x="30" y="20"')
        await user.press("4", "z")
        await user.sees("→ Sent: what is new Please revise.", "400 tokens in, 800 out")
        assert not user.pictures
        await user.press("z", "0")
        assert box_top(user.pictures[0]) == 12
        await user.press("space")
        await user.sees("turn 2, final")
        await user.press("a")
        await user.sees("blind", "turn 1, final")
        assert box_top(user.pictures[0]) == 4


@piloted
async def test_an_unrenderable_turn_gives_its_reason_and_model_text_stays_text(original):
    async with using(original, size=(160, 48)) as user:
        literal = "[/bold] [@click=app.quit]x[/] [$error]"
        await user.open_episode("beta", "box")
        for keys in ((), ("4",), ("right", "1")):
            await user.press(*keys)
            await user.sees(literal)
            assert "\x1b" not in user.text and "\x07" not in user.text
        await user.sees("Unrenderable: malformed", "No picture. Tags differ.", "render ✗")


@piloted
async def test_compare_shows_the_ends_a_step_with_its_changes_and_the_arms(original):
    async with using(original) as user:
        await user.open_episode("alpha", "box")
        await user.press("c")
        await user.sees("▲100.0 points", "▲ fixed rests")
        assert [box_top(each) for each in user.pictures] == [12, 28]
        await user.press("left")
        await user.sees("turn 1 ·", "7% of the pixels changed")
        marked = user.pictures[1].film.frames[0]
        left_behind, kept = marked.getpixel((40, 15)), marked.getpixel((40, 26))
        assert left_behind[0] > left_behind[1] + 100 and len(set(kept)) == 1
        await user.press("m")
        assert user.pictures[1].film.frames[0].getpixel((40, 26)) == ImageColor.getrgb("red")
        await user.press("3")
        await user.sees("blind, turn 1", "look, turn 2")
        assert [box_top(each) for each in user.pictures] == [4, 28]
        await user.press("left")
        assert [box_top(each) for each in user.pictures] == [4, 20]


@piloted
async def test_an_animation_plays_and_jumps_to_its_worst_instant(original):
    async with using(original) as user:
        await user.open_episode("alpha", "lift")
        await user.press("0")
        picture = user.pictures[0]
        start = picture.frame
        await user.until(lambda: picture.frame != start)
        await user.press("w")
        await user.sees("✗ rests, worst at 1.00 s", "t = 1.00 s")
        assert box_top(picture) == 12
        await user.press("full_stop")
        await user.sees("t = 1.50 s")
        await user.press("p")
        await user.until(lambda: picture.frame != 3)
        await user.press("s", "w")
        assert "✗ rests" in user.cursor
        await user.press("j")
        await user.sees("judge: scripted/judge", "Worst at: 1.00 s")


@piloted
async def test_the_scorecard_shows_quote_and_evidence_and_switches_scorer(original):
    async with using(original) as user:
        await user.open_episode("alpha", "crate")
        await user.press("s")
        await user.sees("“resting on the ground”", "box is 20 units from ground", "gap under 2 units")
        assert "✗ rests ▼ broken" in user.cursor
        assert user.pictures[0].film.frames[0].getpixel((40, 20)) == ImageColor.getrgb("orange")
        await user.press("e")
        assert user.pictures[0].film.frames[0].getpixel((40, 20)) == ImageColor.getrgb("red")
        await user.press("up", "up")
        assert "· red skipped" in user.cursor
        await user.press("j")
        await user.sees(
            "judge: scripted/judge", "task 50.0", sample.QUESTION, "I see a red block.", "Answer: yes"
        )
        assert "✓ red" in user.cursor
        await user.press("left")
        await user.sees("first shot · task 100.0")
        await user.press("escape", "escape", "escape")
        await user.sees("judged by scripted/judge")


@piloted
async def test_damage_gets_a_message(stored):
    key = sample.key_of("alpha", "box")
    folder, scores = stored.episode_folder(key), stored.scores()
    (folder / "look" / "turn-02.png").unlink()
    (folder / "look" / "turn-02.svg").unlink()
    (folder / "look" / "turn-01.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    scores.card_path(key, None, 0, judged=True).write_text("{")
    for log in (folder / "events.jsonl", scores.results_path):
        log.write_bytes(log.read_bytes() + b'not json\n{"type": "rep')
    async with using(stored, size=(160, 24)) as user:
        await user.sees("The last line of results.jsonl is unfinished", "1 damaged line")
        await user.open_episode("alpha", "box")
        await user.sees("The last line of events.jsonl is unfinished", "turn-02.png is missing")
        await user.press("2")
        await user.sees("No such file")
        await user.press("left")
        await user.sees("turn-01.png is damaged")
        await user.press("left", "s")
        await user.sees("turn-00.json: Invalid JSON", "No scorecard yet")
        await user.press("escape", "c")
        await user.sees("turn-02.png is missing")


@piloted
async def test_the_svg_opens_in_a_browser_and_the_episode_is_saved_as_a_gif(stored, opened):
    async with using(stored) as user:
        await user.open_episode("alpha", "box")
        await user.press("o", "g")
        await user.until(lambda: "Saved" in user.told)
    (address,) = opened
    assert "/temporary/" in address and 'y="28"' in Path(address.removeprefix("file://")).read_text()
    with Image.open("alpha-box.open-0-look.gif") as gif:
        assert gif.n_frames == 3


@piloted
async def test_a_graphics_protocol_is_used_where_there_is_one(original, monkeypatch):
    monkeypatch.setenv("TMUX", "1")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert choose_graphics("auto") is None
    answers = ("\x1b[?62;4;22c", "\x1b_Gi=31;OK\x1b\\\x1b[?62;c", "\x1b[?64;14;42c")
    assert [offered(answer) for answer in answers] == ["sixel", "kitty", None]
    async with using(original, graphics="sixel") as user:
        await user.open_episode("alpha", "box")
        await user.until(lambda: "\x1bP" in "".join(user.lines))
        (canvas,) = user.app.screen.query(".graphics")
        assert abs(canvas.size.width / (2 * canvas.size.height) - 4 / 3) < 0.1
