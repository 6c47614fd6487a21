"""Every language, from the first shot to the report and the replay."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import tomli_w

from agentloop import api
from agentloop.errors import InputError
from agentloop.languages.catalogue import LANGUAGES
from agentloop.languages.language import CompileError, Language, installed
from agentloop.loop.catalogue import BUNDLED
from agentloop.trace.run import Run
from tests.agents.test_agent import notes, scripted  # noqa: F401
from tests.provider import Says, answers, svg
from tests.runs import only_card, only_log
from tests.tui.user import piloted, using

# Each is a right answer, and a text in it with its faulty version.
ANSWERS = {
    "html": (
        '<!doctype html>\n<h1 id="title">Sales</h1>\n<p>By month</p>',
        ('<h1 id="title">Sales</h1>', '<script>document.write("Sales")</script>'),
    ),
    "matplotlib": (
        "import matplotlib.pyplot as plt\nfor n in (1, 2):\n    plt.bar(n, n)\n"
        'plt.title("Sales", gid="title")',
        ("    plt.bar(n, n)", "    plt.barr(n, n)"),
    ),
    "vega-lite": (
        '{"title": "Sales", "data": {"values": [{"n": 1}]},\n"mark": "bar",\n'
        '"encoding": {"y": {"field": "n"}}}',
        ('"mark": "bar",', '"mark": "bar" "bar",'),
    ),
    "dot": ('digraph {\n  title [label="Sales"]\n  title -> shop\n}', ("title -> shop", "title -> -> shop")),
}
TASK = """
family = "sales"
kind = "constrained"
language = "{language}"
prompt = "Show sales, under a heading with the id title."
[[items]]
id = "title"
dimension = "subject"
quote = "the id title"
check = {{ type = "visible", parts = ["title"] }}
"""
SQUARE = "square title"


def write_task(language):
    Path("task.toml").write_text(TASK.format(language=language))
    return "task.toml"


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


def never(*_):
    raise AssertionError("a stored run was compiled")


def draw_squares(source, folder):
    for number, line in enumerate(source.split("\n"), start=1):
        if not line.startswith("square "):
            raise CompileError("that is no square", number)
    return svg(f'<rect id="{source.split()[-1]}" x="50" y="50" width="100" height="100"/>')


def needs_a_package():
    return installed("squares", "a-package-that-is-absent")


SQUARES = Language("squares", "square list", ("squares",), ".sq", r"(?ms)^square .*\S", draw_squares)


@pytest.fixture
def squares(monkeypatch, cli):
    """A language that needs nothing installed."""
    monkeypatch.setitem(LANGUAGES, "squares", SQUARES)
    return write_task("squares")


@pytest.mark.library
@pytest.mark.parametrize("name", [pytest.param("html", marks=pytest.mark.browser), *list(ANSWERS)[1:]])
def test_look_patch_and_blind_mend_a_fault_and_the_run_can_be_read(name, run, cli, provider, monkeypatch):
    language, (right, (sound, faulty)) = LANGUAGES[name], ANSWERS[name]
    wrong = right.replace(sound, faulty)

    def model(call):
        if call.step == "inspect":
            return f"VERDICT: {'REVISE' if faulty in call.text else 'DONE'}"
        if "SEARCH" in call.text:
            return edit(faulty, sound) if faulty in call.text else "It is right."
        return f"Here it is.\n{language.quoted(right if faulty in call.text else wrong)}"

    provider.script = model
    provider.on("judge", answers)
    run("--arms", "look,patch,blind", "--turns", 2, scenario=write_task(name))

    log, line = only_log(), wrong[: wrong.index(faulty)].count("\n") + 1
    told = [call.text for call in provider.calls if faulty in call.text]
    assert len(told) >= 3 and all(re.search(rf"[Ll]ine {line}\b", text) for text in told)
    assert not any("SVG" in call.text for call in provider.calls) and only_card().task == 0
    for arm in ("look", "patch", "blind"):
        final = log.drawing(arm, 1)
        assert log.file(final.code).read_text() == right and final.code.path.endswith(language.suffix)
        assert "Sales" in log.file(final.compiled).read_text() and only_card(arm=arm, turn=1).task == 1
    pictured = {
        arm: any(each.pictures for each in log.events if each.type == "request" and each.arm == arm)
        for arm in ("look", "patch", "blind")
    }
    assert pictured == {"look": True, "patch": True, "blind": False}

    monkeypatch.setitem(LANGUAGES, name, replace(language, compile=never, ready=never))
    audit = api.audit("run")
    assert audit.verdict == "pass" and not audit.findings
    Path("task.toml").write_text(TASK.format(language=name).replace('["title"]', '["title"], share = 0.5'))
    assert (
        not api.score("run", scenarios=["task.toml"]).incomplete and only_card(arm="look", turn=1).task == 1
    )
    cli("report", "run", "--out", "site")
    assert right in {each.read_text("utf-8-sig") for each in Path("site/media").rglob("*.txt")}
    assert {each.suffix for each in Path("site/media").rglob("*.*")} == {".png", ".txt"}
    assert not any("<script" in each.read_text() for each in Path("site").rglob("*.html"))
    assert_the_replay_shows(sound.strip())


@piloted
async def assert_the_replay_shows(text):
    async with using(Run.open("run"), size=(200, 50)) as user:
        await user.sees("ranked by task")
        await user.press("down", "enter")
        await user.sees("sales")
        await user.press("enter")
        await user.sees("Critique")
        await user.press("2")
        await user.sees(text)
        assert user.pictures


@pytest.mark.library
def test_every_bundled_workflow_speaks_the_tasks_language(squares, run, provider):
    def model(call):
        if call.step == "inspect":
            return "VERDICT: REVISE"
        if call.tools:
            return Says(None, calls=(("render", {"source": SQUARE}),))
        if "SEARCH" in call.text:
            return edit("other", "title")
        if call.text.startswith("Show sales") and not call.history:
            return SQUARES.quoted("square other")
        return json.dumps({"choice": "1"}) if '"choice"' in call.text else SQUARES.quoted(SQUARE)

    provider.script = model
    provider.on("judge", answers)
    run("--arms", ",".join(BUNDLED), "--turns", 1, scenario=squares)

    log = only_log()
    requests = [each.model_dump_json() for each in log.events if each.type == "request"]
    assert not [each for each in requests if "svg" in each.lower()]
    mended = {
        each.arm
        for each in log.events
        if getattr(each, "code", None) and log.file(each.code).read_text() == SQUARE
    }
    assert mended == set(BUNDLED) - {"resample"} and api.audit("run").verdict == "pass"


@pytest.mark.library
def test_an_outside_agent_sends_its_source(squares, run, notes):  # noqa: F811
    steps = f"note('tools', post('tools/list', {{}})); note('seen', call('render', source={SQUARE!r}))"
    Path("agent.toml").write_text(tomli_w.dumps({"workflows": {"own": scripted(steps)}}))
    run("--config", "agent.toml", "--arms", "own", "--judge", "none", scenario=squares)

    assert "svg" not in json.dumps(notes["tools"]).lower()
    assert "image" in [each["type"] for each in notes["seen"]["content"]]
    assert only_card(arm="own", turn=1).task == 1


def test_a_missing_extra_is_named_before_any_call(squares, run, provider, monkeypatch):
    monkeypatch.setitem(LANGUAGES, "squares", replace(SQUARES, ready=needs_a_package))
    assert "pip install '.[squares]'` in your clone" in run(scenario=squares, status=2).err
    assert not provider.calls and not Path("run").exists()


def test_a_dry_run_names_a_missing_extra_beside_its_estimate(squares, run, monkeypatch):
    assert "cannot start" not in run("--dry-run", scenario=squares).out
    monkeypatch.setitem(LANGUAGES, "squares", replace(SQUARES, ready=needs_a_package))
    said = " ".join(run("--dry-run", "--format", "table", scenario=squares).out.split())
    assert "1 episode" in said and "cannot start here. squares:" in said and "'.[squares]'" in said


def test_a_dry_run_of_pages_names_the_missing_browser_library(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    Path("pages.csv").write_text("prompt,requirements,language\nA card,It is red,html\n")
    assert "'.[html]'" in run("--dry-run", scenario="pages.csv").out


def test_answers_and_raw_replies_are_checked_rendered_and_imported(squares, cli):
    Path("study/gpt").mkdir(parents=True)
    Path("study/gpt/01.sq").write_text(f"{SQUARE}\ncircle")
    Path("study/gpt/02.md").write_text(f"Mended:\n{SQUARES.quoted(SQUARE)}")

    broken, mended = api.check(["study/gpt/01.sq", "study/gpt/02.md"], squares)
    assert broken.broken.message == "Line 2, `circle`: that is no square" and mended.task == 1
    assert "Line 2" in cli("render", "study/gpt/01.sq", "-o", "a.png", status=1).err
    cli("render", "study/gpt/02.md", "-o", "a.png", "--language", "squares")
    assert Path("a.png").read_bytes() == api.render("study/gpt/02.md", scenario=squares).png
    with pytest.raises(InputError, match="only SVG is played"):
        api.render("study/gpt/01.sq", at=1)
    assert "name their scenarios with -s" in cli("import", "study", status=2).err
    cli("import", "study", "-s", squares, "--out", "run")
    assert (only_card().task, only_card(arm="look", turn=1).task) == (0, 1)
    assert api.audit("run").verdict == "pass"
