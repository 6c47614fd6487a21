"""Users' own data reaches a board."""

import asyncio
import io
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from agentloop.commands.check import Checker
from agentloop.render.renderer import render_text
from agentloop.render.requirements import options_for
from agentloop.runner.config import RunConfig
from agentloop.scenario.library import select_one
from tests.commands.test_import_drawings import lay_out
from tests.provider import circle, svg
from tests.test_docs import blocks

FLAGS = ("--judge", "none", "--turns", 0)
ROOT = Path(__file__).parents[2]
(LOGOS,), (SIGN,) = (blocks(ROOT / "docs/datasets.md", language) for language in ("toml", "python"))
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


def test_the_manuals_function_makes_tasks(cli, tmp_path):
    lay_out(tmp_path, {"mine.py": SIGN})

    assert "Draw an SVG sign that says" in cli("scenarios", "show", "mine.py:sign@2.0").out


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


def recipe(name, folder):
    return shutil.copy(ROOT / "examples/datasets" / name, folder)


@pytest.mark.library
@pytest.mark.corpus
def test_matplotbench_runs_from_a_short_template(run, provider, corpus, tmp_path):
    shutil.copytree(corpus / "matplotbench", tmp_path / "bench", copy_function=shutil.copyfile)
    (tmp_path / "bench").chmod(0o700)
    template = Path(recipe("matplotbench.toml", tmp_path / "bench"))

    def plot_each_file_that_is_named(call):
        names = sorted(set(re.findall(r"\w+\.csv", call.text)))
        plots = "".join(f"plt.plot(pd.read_csv({name!r}).select_dtypes('number'))\n" for name in names)
        return f"```python\nimport pandas as pd, matplotlib.pyplot as plt\n{plots}plt.title('Data')\n```"

    provider.on("generate", plot_each_file_that_is_named)
    (row,) = run("--judge", "openai/gpt-4.1", "--turns", 0, scenario=template).json["one_shot"]

    assert len(template.read_text().splitlines()) <= 15
    assert len({call.text for call in provider.calls if call.step == "generate"}) == 12
    assert (row["task"], row["missing"]) == (1, 0)


CHART = "import matplotlib.pyplot as plt\nplt.bar(['a', 'b'], {})"
PAGE = '<html><h1>Tea</h1><img src="rick.jpg" width="{}"><p style="margin-top:900px">Far down</p></html>'


@pytest.mark.library
@pytest.mark.parametrize(
    ("name", "picture", "right", "wrong"),
    [
        ("chartmimic", "direct_600/bar_1.png", CHART.format([1, 4]), CHART.format([4, 1])),
        pytest.param(
            "design2code",
            "testset_final/2.png",
            PAGE.format(600),
            PAGE.format(90),
            marks=pytest.mark.browser,
        ),
    ],
    ids=["chartmimic", "design2code"],
)
def test_a_recipe_tells_a_true_copy_from_a_poor_one(name, picture, right, wrong, tmp_path, workers):
    (picture := tmp_path / picture).parent.mkdir()
    for file in (picture, picture.with_name("rick.jpg")):
        Image.new("RGB", (40, 20), "teal").save(file)
    template = recipe(f"{name}.toml", tmp_path)
    task = select_one(template)
    options = options_for(task).model_copy(update={"size": 1280})
    picture.write_bytes(asyncio.run(workers.run(render_text, task.written_in.quoted(right), options)).png)

    checker = Checker(task := select_one(template), options_for(task), workers, None)
    true, poor = (asyncio.run(checker.check_text(name, each)).items[0].credit for each in (right, wrong))

    assert true > 0.95 and poor < 0.6
