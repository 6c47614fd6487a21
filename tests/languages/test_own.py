"""A compiler of the user's own, with the manual's example."""

import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from agentloop.errors import InputError
from agentloop.render.renderer import render_text
from agentloop.render.requirements import options_for
from agentloop.scenario.library import load_scenario
from tests.runs import only_card

EXAMPLE = Path(__file__).parents[2] / "examples" / "mermaid"
ANSWER = (EXAMPLE / "constrained.mmd").read_text(encoding="utf-8")


@pytest.fixture
def task(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "task") / "constrained.toml"


def render(task, reply):
    return render_text(reply, options_for(load_scenario(task)))


@pytest.mark.library
def test_the_example_passes_its_own_rubric(cli, task):
    assert "No problems in 1 file and 1 reference" in cli("scenarios", "lint", task).out


def test_a_value_error_is_the_models_fault(task):
    error = render(task, "```mermaid\nflowchart LR\n a --> b\n c[--> ]]\n```").error
    assert error.code == "compile-error" and error.message.startswith("Line 3")


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("def compile(source, folder):\n    return {}[source]", "mermaid.py, line 2: KeyError"),
        ("import not_installed", "mermaid.py, line 1: ModuleNotFoundError"),
        ("def build(): ...", 'defines no function "compile"'),
        ("def compile(source, folder): ...", "must return SVG or HTML"),
        ("SUFFIX = 'mmd'", 'write it as ".mmd"'),
        ("def compile(", "not valid Python"),
    ],
)
def test_any_other_fault_is_the_users(code, told, task):
    task.with_name("mermaid.py").write_text(code)
    with pytest.raises(InputError, match=told):
        render(task, "flowchart LR")


def test_a_file_is_rendered_by_a_compiler_that_reserves_memory_as_node_does(cli):
    Path("dots.py").write_text(
        "import mmap\ndef compile(source, folder):\n"
        "    mmap.mmap(-1, 2**33, flags=mmap.MAP_PRIVATE, prot=0).close()\n"
        """    return f'<svg viewBox="0 0 9 9"><circle r="99" fill="{source}"/></svg>'"""
    )
    Path("answer.txt").write_text("red")
    cli("render", "answer.txt", "--language", "dots.py:compile", "-o", "dots.png")
    assert Image.open("dots.png").convert("RGB").getpixel((5, 5)) == (255, 0, 0)


@pytest.mark.library
@pytest.mark.parametrize(
    "made",
    [
        "pathlib.Path(folder, 'red.png').read_bytes()",
        pytest.param("f'<img src={source}.png>'", marks=pytest.mark.browser),
    ],
)
def test_a_compiler_may_make_a_bitmap_or_a_page(made, run, cli, provider):
    ImageOps.expand(Image.new("RGB", (99, 99), "red"), 20, "white").save("red.png")
    Path("mine.py").write_text(f"import pathlib\ndef compile(source, folder):\n    return {made}")
    Path("task.toml").write_text(
        'family = "red"\nkind = "constrained"\nlanguage = "mine.py:compile"\nfiles = ["red.png"]\n'
        'prompt = "Name a colour: red."\nparts.patch.colour = "red"\n'
        '[[items]]\nid = "seen"\ndimension = "subject"\nquote = "a colour"\n'
        'check = { type = "visible", parts = ["patch"] }'
    )
    provider.on("generate", "```text\nred\n```")
    run("--turns", 0, scenario="task.toml")
    assert only_card().task == 1 and "Passed" in cli("audit", "run").out


def test_the_task_is_fingerprinted_by_its_compiler_and_not_by_where_that_is(task):
    before = load_scenario(task).task_fingerprint
    moved = task.with_name("mermaid.py").rename(task.parent.with_name("mermaid.py"))
    task.write_text(task.read_text().replace('"mermaid.py', '"../mermaid.py'))
    assert load_scenario(task).task_fingerprint == before
    moved.write_text(moved.read_text() + "# changed\n")
    assert load_scenario(task).task_fingerprint != before


@pytest.mark.library
def test_a_stored_run_compiles_only_when_its_scenario_is_named_again(run, cli, provider, task, tmp_path):
    compiler, calls = task.with_name("mermaid.py"), tmp_path / "calls"
    noting = f"def compile(source, folder):\n    open({str(calls)!r}, 'a').write('x')\n"
    compiler.write_text(compiler.read_text().replace("def compile(source, folder):\n", noting))
    provider.on("generate", f"```mermaid\n{ANSWER}```")
    run("--turns", 0, scenario=task)
    assert only_card().task == 1

    for command in (["audit"], ["score"], ["report", "--out", "site"]):
        cli(command[0], "run", *command[1:])
    assert "never runs code" in cli("extend", "run", "--repeats", 2, "--no-preflight", status=2).err
    assert calls.read_text() == "x"
    cli("extend", "run", "--repeats", 2, "--no-preflight", "-s", task)
    assert calls.read_text() == "xx"


def test_the_report_and_boards_call_it_by_its_noun(run, cli, provider):
    Path("mine.py").write_text(
        'NOUN = "colour name"\ndef compile(source, folder):\n'
        """    return f'<svg viewBox="0 0 9 9"><circle id="dot" r="4" fill="{source}"/></svg>'"""
    )
    Path("task.toml").write_text(
        'family = "red"\nkind = "constrained"\nlanguage = "mine.py:compile"\nprompt = "Colour the dot."\n'
        '[[items]]\nid = "seen"\ndimension = "subject"\nquote = "the dot"\n'
        'check = { type = "visible", parts = ["dot"] }'
    )
    provider.on("generate", "```text\nred\n```")
    run("--turns", 0, "--judge", "none", scenario="task.toml")
    cli("report", "run", "-o", "site")

    front, boards = Path("site/index.html").read_text(), cli("board", "run", "--format", "json").out
    assert "drew 1 scenario as colour name" in front and "colour name" in boards
    assert "mine.py" not in front + boards
