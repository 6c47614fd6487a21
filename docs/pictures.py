"""Draws the manual's pictures from the recorded runs: `make pictures`. It needs Chromium."""

import asyncio
import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from agentloop import api
from agentloop.commands.rebuild import rebuild
from agentloop.demo.recorded import REPLICA, place_of, recorded_replies, recorded_run
from agentloop.render.film import font
from agentloop.scenario.library import select
from agentloop_tui.app import ReplayApp

IMAGES = Path(__file__).with_name("images")
SCENARIO, ARM = "pelican-rider/unseen@3.0", "look"
TRACED = ("still-life/replica@2.0", "marbled-paper/replica@2.0", "relief-map/replica@2.0")
CAPTION = 40


def sheet(rows: list[list[tuple[str, bytes]]], name: str, side: int) -> None:
    """Square pictures, each over its caption."""
    width, height = side + 8, side + CAPTION
    page = Image.new("RGB", (width * len(rows[0]) - 8, height * len(rows)), "white")
    for down, row in enumerate(rows):
        for across, (caption, png) in enumerate(row):
            x, y = across * width, down * height
            page.paste(Image.open(io.BytesIO(png)).convert("RGB").resize((side, side)), (x, y))
            ImageDraw.Draw(page).text(
                (x + side / 2, y + side + 16), caption, "#27313f", font(17), anchor="mm"
            )
    page.save(IMAGES / name, quality=85)


def families() -> None:
    levels = [REPLICA.changed(levels=[level], samples=1, seed=level).selected() for level in (1, 2, 3)]
    rows = [[(f"{each.family} {each.level}", each.pictures[0].data) for each in row] for row in levels]
    sheet(rows, "replica-families.jpg", 220)


def workflows(run: api.Run) -> None:
    results, rows = {key.scenario: each for key, each in run.scores().results().items()}, []
    for task in select(TRACED):
        result, row = results[task.id], [("the target", task.pictures[0].data)]
        log = run.episode(result.key)
        for arm in (None, "blind", "one_fix", "look", "overlay"):
            turn = result.final(arm) if arm else result.first
            png = log.file(log.drawing(arm, turn.turn).png).read_bytes()
            row.append((f"{arm or 'first shot'}: {100 * turn.score.task:.0f}", png))
        rows.append(row)
    sheet(rows, "replica-workflows.jpg", 256)


def coming_right(run: api.Run) -> None:
    key = next(each for each in run.manifest.episodes if each.scenario == SCENARIO)
    log, frames = run.episode(key), []
    for turn in run.scores().results()[key].turns(ARM):
        drawing = log.drawing(ARM, turn.turn)
        assert drawing and drawing.png and turn.score and turn.score.task is not None
        picture = Image.open(log.file(drawing.png))
        frames.append(frame := Image.new("RGB", (picture.width, picture.height + CAPTION), "#27313f"))
        frame.paste(picture)
        words = f"After look {turn.turn}" if turn.turn else "First shot"
        middle = picture.height + CAPTION / 2
        pen = ImageDraw.Draw(frame)
        pen.text((14, middle), words, "white", font(20), anchor="lm")
        pen.text(
            (picture.width - 14, middle), f"score {100 * turn.score.task:.0f}", "white", font(20), anchor="rm"
        )
        if turn.score.task == 1:
            break
    durations = [1400] * (len(frames) - 1) + [2800]
    frames[0].save(
        IMAGES / "coming-right.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


def photograph(page: Path, name: str, width: int, height: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": width, "height": height}, offline=True)
        tab.goto(page.as_uri())
        Image.open(io.BytesIO(tab.screenshot())).convert("RGB").quantize().save(IMAGES / name, optimize=True)


async def replay_screen(run: api.Run) -> str:
    """From the boards to `overlay`, and on to a still life."""
    app = ReplayApp(run)
    async with app.run_test(size=(150, 42)) as pilot:
        for keys in (["enter"], ["down"] * 10 + ["enter"], []):
            await pilot.pause(3)
            await pilot.press(*keys)
        return app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")


def main() -> None:
    if not (folder := place_of("demo", REPLICA.arms)).exists():
        rebuild(folder, REPLICA)
    run = api.Run.open(folder)
    (summary,) = api.compare(run).summaries
    recorded_replies().with_name("summary.json").write_text(summary.model_dump_json(indent=1) + "\n")
    families()
    workflows(run)
    coming_right(api.Run.open(recorded_run()))
    with tempfile.TemporaryDirectory() as scratch:
        api.report(run, out=Path(scratch, "report"))
        photograph(Path(scratch, "report", "index.html"), "report.png", 1280, 730)
        (screen := Path(scratch, "replay.svg")).write_text(asyncio.run(replay_screen(run)), encoding="utf-8")
        photograph(screen, "replay.png", 1600, 932)


main()
