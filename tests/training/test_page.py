"""docs/training.md, as a reader would follow it."""

import io
import shlex
from itertools import groupby
from pathlib import Path

import pytest
from PIL import Image

from agentloop import api
from agentloop.demo.recorded import recorded_run
from agentloop.training.splits import HELD_OUT
from tests.test_docs import ROOT, blocks

PAGE = ROOT / "docs/training.md"
STEPPING, SCORING = blocks(PAGE, "python")
EXPORTING, TUNING = ([shlex.split(line)[1:] for line in each.splitlines()] for each in blocks(PAGE, "sh"))


def test_it_names_the_held_out_families():
    assert all(f"`{family}`" in PAGE.read_text() for family in HELD_OUT)


def test_the_exports_are_written(cli):
    for words in EXPORTING:
        assert "train.jsonl: " in cli(*(recorded_run() if each == "RUN" else each for each in words)).out


@pytest.mark.library
def test_the_environment_prints_what_it_says(capsys):
    exec(STEPPING, {})
    assert ", ".join(capsys.readouterr().out.splitlines()) == STEPPING.rpartition("# ")[2].strip()


@pytest.mark.library
def test_tuning_ends_in_a_held_out_comparison(cli, provider, capsys):
    """The scripted model traces the picture, coarsely, only when it is told to measure."""
    flat = '<svg viewBox="0 0 512 512"><rect width="512" height="512" fill="#0f0"/></svg>'

    def script(call):
        if call.text.startswith("You are improving"):
            return '```\n{% include "context.jinja" %}\nMeasure first.\n```'
        if "Measure first." in call.text:
            return traced(call.pictures[0])
        return flat

    provider.script = script
    (words,) = TUNING
    result = cli(*words, "--no-preflight", "--turns", 1, "--rounds", 1, "--text", "revise", "--samples", 3)

    assert "Round 1, new revise" in result.err and "Holding out 6 tasks of 2 families" in result.err
    (contrast,) = [
        each for each in api.compare("traces/tuned/held-out", against="look").contrasts if each.over
    ]
    assert contrast.arm == "look_tuned" and contrast.tasks_low > 0 and "look_tuned" in result.out
    assert "[workflows.look_tuned]" in Path("traces/tuned/tuned.toml").read_text()
    exec(SCORING, {"api": api})
    assert capsys.readouterr().out.count(",") == 14


def traced(png):
    """In three colours, as rows of strokes."""
    small = Image.open(io.BytesIO(png)).convert("RGB").resize((40, 40), Image.Resampling.BOX).quantize(3)
    strokes = ["", "", ""]
    for y in range(40):
        for colour, run in groupby(range(40), lambda x, y=y: small.getpixel((x, y))):
            columns = list(run)
            strokes[colour] += f"M{columns[0]} {y}h{len(columns)}"
    colours = bytes(small.getpalette()[:9]).hex(" ", 3).split()
    ground, *others = sorted(zip(strokes, colours, strict=True), key=lambda each: -len(each[0]))
    paths = "".join(f'<path d="{path}" stroke="#{colour}"/>' for path, colour in others)
    sheet = f'<path d="M0 0h512v512H0" fill="#{ground[1]}"/>'
    return f'<svg viewBox="0 0 512 512">{sheet}<g transform="scale(12.8) translate(0 .5)">{paths}</g></svg>'
