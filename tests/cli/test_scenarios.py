import json

import pytest

from agentloop.api import Hooks, lint_scenarios, new_scenario, scenario_schema, show_scenario
from agentloop.scenario.library import bundled, library_folder, select, select_one
from agentloop.scenario.scaffold import SCHEMA_NAME
from tests.runs import everything_in

FAULTY = """
family = "Cat Box"
kind = "constrained"
prompt = "Draw a cat in a box, with a legible label."
parts = { lid = { colour = "blue" }, cat = { size = "big" } }
items = [
  { id = "tail", dimension = "subject", quote = "a tail", check = { type = "ask", question = "A tail?" } },
  { id = "ears", dimension = "looks", quote = "two ears", check = { type = "ask", question = "Ears?" } },
  { id = "legs", dimension = "subject", quote = "a cat", check = { type = "visible", parts = ["leg"] } },
  { id = "size", dimension = "subject", quote = "box", check = { type = "view-box", box = [0, 0, 9, 9] } },
  { id = "in", dimension = "relation", quote = "in a box", requires = ["ears", "box"], check = {} },
]
"""


@pytest.fixture
def lint(workers):
    return lambda *files: [
        problem for each in lint_scenarios(*files, hooks=Hooks(workers=workers)) for problem in each.problems
    ]


def test_list_takes_selectors(cli):
    everything = cli("scenarios", "list", "--format", "json").json
    starter = cli("scenarios", "list", "starter").out

    assert [(each["id"], each["family"], each["kind"]) for each in everything] == [
        (each.id, each.family, each.kind) for each in select(["all", "work"])
    ]
    assert "red-circle/" in starter and "pelican-bicycle/" not in starter
    assert "did you mean starter?" in cli("scenarios", "list", "startr", status=2).err


def test_show_prints_the_acceptance_table(cli):
    out = cli("scenarios", "show", "pelican-bicycle/constrained").out

    item = next(
        each for each in select_one("pelican-bicycle/constrained").items if each.id == "body-on-saddle"
    )
    line = next(line for line in out.splitlines() if line.startswith("body-on-saddle"))
    assert all(part in line for part in (item.quote, "relation", "geometry", item.check.tolerance))
    assert "How well each thing is drawn" in out
    assert all(each.tolerance for scenario in bundled() for each in show_scenario(scenario).items)


def test_lint_reports_every_problem_of_every_file(cli, tmp_path):
    (tmp_path / "cat.toml").write_text(FAULTY)
    (tmp_path / "torn.toml").write_text("family = ")

    lines = cli("scenarios", "lint", ".", status=2).err.splitlines()

    expected = [
        "cat.toml: family: ",
        "cat.toml: parts: cat: size",
        'item "tail": quote is not in the prompt',
        'item "ears": dimension: ',
        'item "ears": quote is not in the prompt',
        'item "in": check: ',
        'item "in": requires "box", which is not an item',
        'part "lid": the prompt does not name the colour blue',
        'part "leg": the prompt does not ask for this id',
        'item "size": the prompt does not state the viewBox "0 0 9 9"',
        "torn.toml: not valid TOML",
    ]
    assert [sum(part in line for line in lines) for part in expected] == [1] * len(lines), lines


def test_lint_holds_the_reference_drawing_to_the_rubric(tmp_path, lint):
    file, reference, _ = new_scenario("ball/constrained", out=tmp_path)
    assert lint(file) == []

    reference.write_text(reference.read_text().replace('cy="120"', 'cy="80"'))

    (problem,) = lint(file)
    assert problem.startswith(f'{reference}: the reference drawing does not pass "ball-on-table"')


def test_lint_notices_two_files_with_one_id(tmp_path, lint):
    for folder in ("a", "b"):
        new_scenario("cat", out=tmp_path / folder)

    (problem,) = lint(tmp_path)
    assert "also has a scenario called cat/open" in problem


@pytest.mark.parametrize(
    "more", [(), ("--prompt", 'A "cat" \\ $5\nin a box'), ("--like", "pelican-bicycle/open")]
)
def test_a_new_scenario_lints_clean_and_is_never_overwritten(cli, tmp_path, lint, more):
    assert cli("scenarios", "new", "cat-box", *more).out.splitlines()[0] == "scenarios/cat-box/open.toml"
    before = everything_in(tmp_path)

    assert lint("scenarios/cat-box") == [] and select_one("scenarios/cat-box").id == "cat-box/open"
    assert "already exists" in cli("scenarios", "new", "cat-box", status=2).err
    assert everything_in(tmp_path) == before


@pytest.mark.parametrize("name", ["../up", "Cat Box", "cat/sideways", ""])
def test_a_bad_name_writes_nothing(cli, tmp_path, name):
    cli("scenarios", "new", name, status=2)

    assert not list(tmp_path.iterdir())


def test_the_committed_schema_is_current(cli):
    committed = json.loads((library_folder() / SCHEMA_NAME).read_text())

    assert cli("scenarios", "schema").out == scenario_schema()
    assert committed == json.loads(scenario_schema()), f"agentloop scenarios schema > scenarios/{SCHEMA_NAME}"
