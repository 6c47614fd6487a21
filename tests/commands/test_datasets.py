"""Users' own data reaches a board."""

import io

import pytest
from PIL import Image, ImageDraw

from agentloop.runner.config import RunConfig
from tests.commands.test_import_drawings import lay_out
from tests.provider import circle, svg

FLAGS = ("--judge", "none", "--turns", 0)
LOGOS = """
rows = "logos/*.png"
kind = "constrained"
prompt = "Reproduce this logo as an SVG."
pictures = ["{{ path }}"]

[[items]]
id = "likeness"
dimension = "subject"
quote = "Reproduce this logo"
check = { type = "matches", picture = "{{ path }}" }
"""
FAMILY = """
import random

def dots(level, seed):
    radius = random.Random(seed).randrange(20, 40) * level
    answer = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200"><circle r="{radius}"/></svg>'
    check = {"type": "matches", "picture": answer}
    item = {"id": "dot", "dimension": "subject", "quote": "a dot", "check": check}
    return {"prompt": f"Draw a dot of radius {radius}.", "items": [item]}, answer

def restless(level, seed):
    return {"prompt": str(random.random())}

def broken(level, seed):
    return 1 / seed

def wordy(level, seed):
    return "Draw a dot."
"""


@pytest.mark.library
def test_a_folder_of_40_pictures_reaches_a_board(run, provider, tmp_path):
    lay_out(tmp_path, {"logos.toml": LOGOS})
    (tmp_path / "logos").mkdir()
    for number in range(40):
        ImageDraw.Draw(logo := Image.new("RGB", (512, 512), "white")).rectangle(
            (0, 0, 63 + 8 * number, 511), "red"
        )
        logo.save(tmp_path / f"logos/Logo_{number}.png")

    def copy_the_narrow_ones(call):
        width = Image.open(io.BytesIO(call.pictures[0])).getchannel("G").histogram()[0] // 512
        return svg(f'<rect width="{width * (width < 304)}" height="512" fill="red"/>', "0 0 512 512")

    provider.script = copy_the_narrow_ones
    (row,) = run(*FLAGS, scenario="logos.toml").json["one_shot"]

    assert len({call.pictures[0] for call in provider.calls}) == 40
    assert (row["task"], row["missing"]) == (pytest.approx(30 / 40), 0)


@pytest.mark.library
def test_a_table_of_20_icons_to_edit_reaches_a_board(run, provider, tmp_path):
    icons = {f"{fill}/{n}.svg": circle(30 + n, fill) for n in range(20) for fill in ("red", "blue")}
    rows = "".join(f"Make it blue.,red/{n}.svg,blue/{n}.svg,Design\n" for n in range(20))
    lay_out(tmp_path, {**icons, "icons.csv": f"prompt,start,reference,team\n{rows}"})
    # It edits half of them, and returns the rest as they were.
    provider.script = lambda call: call.text.replace("red", "blue") if ' r="3' in call.text else call.text

    done = run(*FLAGS, scenario="icons.csv")

    assert done.err.count('warning: icons.csv: the column "team" is ignored') == 1
    assert len({call.text for call in provider.calls}) == 20
    assert done.json["one_shot"][0]["task"] == pytest.approx(0.5)


@pytest.mark.library
def test_a_function_is_a_generated_family_that_a_stored_run_never_calls(run, cli, provider, tmp_path):
    lay_out(tmp_path, {"mine.py": FAMILY})
    solution = cli("scenarios", "solve", "mine.py:dots@2.5").out
    provider.script = lambda call: solution

    run(*FLAGS, "--level", 2, "--seed", 5, scenario="mine.py:dots")
    cli("extend", "run", "-s", "mine.py:dots", "--level", 2, "--seed", 5, "--samples", 2, "--no-preflight")
    (tmp_path / "mine.py").write_text("raise SystemExit")

    assert len({call.text for call in provider.calls}) == 2
    assert 0.5 <= cli("board", "run", "--format", "json").json["one_shot"][0]["task"] < 1
    cli("audit", "run")


def test_settings_name_a_family_beside_them(tmp_path):
    lay_out(
        tmp_path, {"mine.py": FAMILY, "a.toml": 'scenarios = ["mine.py:dots"]\nlevels = [1, 7]\nsamples = 2'}
    )

    selected = RunConfig.from_file(tmp_path / "a.toml").selected()

    assert [each.id for each in selected] == [f"dots/constrained@{at}" for at in ("1.0", "1.1", "7.0", "7.1")]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mine.py:restless", "two calls gave different tasks"),
        ("mine.py:broken", "mine.py, line 15: ZeroDivisionError"),
        ("mine.py:wordy", "return a Scenario or a dict"),
        ("mine.py:other", 'mine.py defines no "other"'),
        ("mine.py:dots@1", "does not end in @LEVEL.SEED"),
        ("mine.py", "name a function in it"),
    ],
)
def test_a_faulty_family_is_one_line(cli, tmp_path, name, cause):
    lay_out(tmp_path, {"mine.py": FAMILY})

    assert cause in cli("scenarios", "list", name, status=2).err


def test_an_imported_table_cannot_name_code(cli, tmp_path):
    lay_out(tmp_path, {"mine.py": FAMILY, "a.svg": circle(), "a.csv": "file,scenario\na.svg,mine.py:dots"})

    assert "a table cannot name code to run" in cli("import", "a.csv", status=2).err
