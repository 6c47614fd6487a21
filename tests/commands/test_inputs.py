"""A scenario's files, from the user's folder to a run that is scored again and audited."""

import io
import json
import pickle
import shutil
from pathlib import Path

import pytest
from PIL import Image

from agentloop import api
from agentloop.errors import InputError
from agentloop.scenario.library import load_scenario, select_one
from tests.provider import circle, svg
from tests.runs import everything_in, only_card

PAGE = svg('<rect width="200" height="77" fill="#123456"/>')
CHECKS = """from pathlib import Path

def roundness(svg, png):
    Path({witness!r}).touch()
    return 0.25 * svg.count("<circle"), f"{{png[1:4].decode()}} seen"
"""
OWN = '{ type = "python", function = "checks.py:roundness" }'


def scenario(keys="", check='{ type = "matches", picture = "page.svg" }', **files):
    folder = Path("mine")
    folder.mkdir(exist_ok=True)
    for name, content in ({"page_svg": PAGE} | files).items():
        (folder / name.replace("_", ".")).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
    item = f'[[items]]\nid = "it"\ndimension = "subject"\nquote = "Draw"\ncheck = {check}'
    (folder / "task.toml").write_text(f'family = "mine"\nkind = "open"\nprompt = "Draw"\n{keys}\n{item}')
    return folder / "task.toml"


def bitmap(form, mode="RGB", colour="red", **settings):
    Image.new(mode, (30, 20), colour).save(file := io.BytesIO(), form, **settings)
    return file.getvalue()


def imported(cli, name, drawing=None, status=0):
    Path("drawings").mkdir()
    Path("drawings/a.svg").write_text(drawing or circle())
    return cli("import", "drawings", "-s", name, "--out", "run", status=status)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sideways():
    exif = Image.Exif()
    exif[0x0112] = 6
    return bitmap("JPEG", exif=exif)


@pytest.mark.parametrize(
    ("content", "size", "colour"),
    [
        (sideways(), (20, 30), (255, 0, 0)),
        (bitmap("JPEG", "CMYK", (0, 255, 255, 0)), (30, 20), (255, 0, 0)),
        (bitmap("WEBP", "RGBA", (0, 0, 0, 0)), (30, 20), (255, 255, 255)),
        (bitmap("PNG", "I;16", 32896), (30, 20), (128, 128, 128)),
    ],
    ids=["rotated", "cmyk", "transparent", "16-bit"],
)
def test_any_picture_is_sent_as_an_upright_png_on_white(content, size, colour):
    (png,) = load_scenario(scenario('pictures = ["a.jpg"]', a_jpg=content)).request_pictures
    picture = Image.open(io.BytesIO(png))
    assert (picture.format, picture.size) == ("PNG", size)
    assert picture.getpixel((5, 5)) == pytest.approx(colour, abs=3)


@pytest.mark.parametrize(
    ("keys", "files", "cause"),
    [
        ('pictures = ["gone.png"]', {}, "gone.png: No such file"),
        ('pictures = ["a.png"]', {"a_png": bitmap("PNG")[:50]}, "a.png: not a whole PNG"),
        ('pictures = ["page.svg"]', {}, "make a PNG with `agentloop render`"),
        ("start = 3", {}, "start: give the path of a file"),
        ('start = "a.svg"', {"a_svg": "<svg><g></svg>"}, "a.svg: not well-formed XML"),
        ('[unseen]\nfonts = ["a.ttc"]', {"a_ttc": "ttcf"}, "give a TrueType, OpenType, WOFF or WOFF2 font"),
        ('[unseen]\nfonts = ["a.woff"]', {"a_woff": "wOFF"}, "the font file is damaged"),
        ('[unseen]\nfonts = ["a.ttf"]', {"a_ttf": b"\0\1\0\0\0"}, "the font file is damaged"),
        ('[unseen]\ncss = "page.svg"', {}, "give a .css file"),
        ("[unseen]", {}, "[unseen] must name"),
        ('[unseen]\nunder = "a.svg"', {"a_svg": svg("<g>" * 150 + "</g>" * 150)}, "`under` cannot be drawn"),
        ("level = 2", {}, "give both `level` and `seed`"),
    ],
)
def test_lint_names_a_bad_input(cli, keys, files, cause):
    assert cause in cli("scenarios", "lint", scenario(keys, **files), status=2).err


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ('{ type = "unchanged" }', "needs a `start` drawing"),
        ('{ type = "matches", picture = "page.svg", zero = 0.01 }', "must be more than `within`"),
        ('{ type = "matches", picture = "page.svg", region = [0, 0, 9, 9] }', "need a view-box rule"),
        ('{ type = "coloured", part = "hat", colour = "#112233" }', "does not ask for this id"),
        ('{ type = "python", function = "checks.py" }', "must name a file and a function"),
        ('{ type = "python", function = "checks.py:f" }', "checks.py: not valid Python"),
    ],
)
def test_a_bad_check_is_refused(check, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario(scenario(check=check, checks_py="def f(:"))


def test_fingerprints_follow_what_files_hold_and_not_their_names_or_line_ends():
    def prints(name, content):
        loaded = load_scenario(scenario(f'[unseen]\nunder = "{name}.svg"', **{f"{name}_svg": content}))
        return loaded.task_fingerprint, loaded.rubric_fingerprint

    plain = prints("a", f"{PAGE}\n")
    assert prints("b", f"{PAGE}\r\n".encode("utf-16")) == plain
    assert not set(prints("a", PAGE.replace("77", "78"))) & set(plain)


def test_a_run_holds_each_file_once_and_needs_no_other_copy(cli):
    imported(cli, scenario('[unseen]\nunder = "page.svg"\nover = "page.svg"'))
    shutil.rmtree("mine")
    holders = [path for path, data in everything_in(Path("run")).items() if b"#123456" in data]
    assert [path.parent for path in holders] == [Path("run/scenarios/inputs")]
    rubric = api.Run.open("run").scores().scorer.rubrics["mine/open"]
    sent = pickle.dumps(rubric)
    cli("score", "run")
    cli("audit", "run")

    holders[0].write_text(PAGE.replace("77", "78"))
    assert f"altered: scenarios/inputs/{holders[0].name}" in cli("audit", "run", status=1).out
    holders[0].unlink()
    assert f"lost: scenarios/inputs/{holders[0].name}" in cli("audit", "run", status=1).out
    assert pickle.loads(sent).unseen.under.text == PAGE
    cli("board", "run")


def test_drawings_are_not_scored_again_under_another_page(cli):
    imported(cli, scenario('[unseen]\nunder = "a.svg"', a_svg=PAGE))
    changed = scenario('[unseen]\nunder = "a.svg"', a_svg=PAGE.replace("77", "78"))
    assert "one of its files has" in cli("score", "run", "-s", changed, status=2).err


def test_a_stored_scenario_cannot_name_a_path(cli):
    imported(cli, scenario())
    shutil.copy(
        scenario(check=OWN, checks_py="x = 1"), frozen := api.Run.open("run").scenario_path("mine/open")
    )
    shutil.copy("mine/checks.py", frozen.parent)
    assert "names its files by their hashes" in cli("score", "run", status=2).err


def test_a_users_function_runs_only_when_its_scenario_is_named(cli, provider, tmp_path):
    witness = tmp_path / "ran"
    file = scenario(check=OWN, checks_py=CHECKS.format(witness=str(witness)))
    imported(cli, file)
    assert (only_card().task, only_card().items[0].reason) == (0.25, "PNG seen")
    witness.unlink()

    assert "a stored run never runs code" in cli("audit", "run", status=1).out
    cli("score", "run", "--judge", "openai/gpt-4o", status=1)
    assert "agentloop score RUN -s FILE" in only_card().unscored and not witness.exists()

    cli("score", "run", "--judge", "openai/gpt-4o", "-s", file)
    cli("audit", "run", "-s", file)
    assert only_card().task == 0.25 and witness.exists()


def test_a_run_and_its_extension_call_the_function_that_the_settings_name(run, cli, tmp_path):
    file = scenario(check=OWN, checks_py=CHECKS.format(witness=str(tmp_path / "ran")))
    run("--turns", 0, "--judge", "none", scenario=file)
    Path("settings.toml").write_text(f'scenarios = ["{file.as_posix()}"]')
    cli("extend", "run", "--repeats", 2, "--no-preflight", "--config", "settings.toml")
    assert [each.first.score.task for each in api.Run.open("run").scores().results().values()] == [0.25, 0.25]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "raised ZeroDivisionError"),
        ("raise SystemExit", "raised SystemExit"),
        ("return 80", "must return 0 to 1, but returned 80"),
        ("return", "but returned None"),
    ],
)
def test_a_function_that_fails_leaves_the_drawing_unscored(cli, body, cause):
    file = scenario(check=OWN, checks_py=f"def roundness(svg, png):\n    {body}")
    Path("a.svg").write_text(circle())
    (result,) = cli("check", "a.svg", "-s", file, "--format", "json", status=1).json
    assert result["task"] is None and cause in result["unscored"]


def test_a_generated_task_is_solved_checked_run_and_audited(cli, run, provider):
    name = "brand-type/unseen@3.4"
    Path("a.svg").write_text(solution := cli("scenarios", "solve", name).out)
    (result,) = cli("check", "a.svg", "-s", name, "--format", "json").json
    assert result["task"] == 1 and result["items"][-1]["credit"] == 1

    provider.on("generate", solution)
    run("--turns", 1, "--judge", "none", scenario=name)
    assert only_card().task == 1
    cli("audit", "run")
    hidden = select_one(name).unseen.under.text.splitlines()[-2]
    assert json.dumps(hidden)[1:-1] not in Path("run/run.json").read_text()
    assert provider.calls and not any(hidden in call.text for call in provider.calls)


def test_generated_tasks_are_listed_shown_linted_and_copied(cli):
    assert len(cli("scenarios", "list", "unseen", "--format", "json").json) == 8
    shown = cli("scenarios", "show", "parcel-labels/unseen@2.0", "--format", "json").json
    assert shown["inputs"] == {"unseen.under": ["under.svg"], "unseen.css": ["host.css"]}
    cli("scenarios", "new", "my-parcel", "--like", "parcel-labels/unseen@2.0")
    linted = cli("scenarios", "lint", "map-pins", "scenarios/my-parcel")
    assert "No problems in 2 files and 2 reference drawings" in linted.out
    assert "no reference drawing" in cli("scenarios", "solve", scenario(), status=2).err
