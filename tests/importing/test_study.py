import pytest

from agentloop import api
from agentloop.errors import InputError
from agentloop.importing.folder import read_collection
from agentloop.importing.manifest import read_manifest
from agentloop.scenario.library import select
from tests.commands.test_import_drawings import lay_out
from tests.provider import circle

SEESAW, FLOWCHART = "seesaw/constrained", "flowchart/constrained"


def read(tmp_path, files, *scenarios):
    files = files if isinstance(files, dict) else dict.fromkeys(files, circle())
    return read_collection(lay_out(tmp_path / "study", files), scenarios=select(scenarios))


def shape(collection):
    return sorted((each.model, each.scenario, len(each.files)) for each in collection.attempts)


@pytest.mark.parametrize(
    ("pattern", "model"),
    [
        ("gpt/{family}/constrained/{turn}.svg", "gpt"),
        ("{family}.constrained/gpt/v{turn}.svg", "gpt"),
        ("gpt/{family}/{turn}.svg", "gpt"),
        ("gpt/{family}-v{turn}.svg", "gpt"),
        ("{family}_Constrained/gpt-v{turn}.svg", "gpt"),
        ("{family}-gpt-v{turn}.svg", "gpt"),
        ("{family}/{turn}.svg", "study"),
        ("{family}/constrained-v{turn}.svg", "study"),
        ("{family}/{family}-{turn}.svg", "study"),
    ],
)
def test_paths_name_the_scenario_and_the_model(tmp_path, pattern, model):
    files = [
        pattern.format(family=family, turn=turn) for family in ("seesaw", "flowchart") for turn in (1, 2)
    ]
    assert shape(read(tmp_path, files, SEESAW, FLOWCHART)) == [(model, FLOWCHART, 2), (model, SEESAW, 2)]
    one = read(tmp_path, files, SEESAW)
    assert shape(one) == [(model, SEESAW, 2)] and len(one.of_other_scenarios) == 2


def test_whole_ids_need_no_flag_and_a_family_is_never_guessed(tmp_path):
    assert shape(read(tmp_path, ["a/seesaw/open.svg", "a/Seesaw Constrained.svg"])) == [
        ("a", SEESAW, 1),
        ("a", "seesaw/open", 1),
    ]
    with pytest.raises(InputError, match=r'"seesaw" could be seesaw/animated, .* choose one of them with -s'):
        read(tmp_path, ["b/seesaw/1.svg"])
    with pytest.raises(InputError, match="no folder or file in it is named for one of these"):
        read(tmp_path / "other", ["gpt/1.svg"], SEESAW, FLOWCHART)


def test_one_scenario_is_taken_at_its_word_when_paths_name_no_other(tmp_path):
    assert shape(read(tmp_path, ["seesaw-gpt.svg", "claude.svg"], SEESAW)) == [
        ("claude", SEESAW, 1),
        ("seesaw-gpt", SEESAW, 1),
    ]
    doubtful = read(tmp_path / "other", ["flowchart/1.svg"], SEESAW)
    assert doubtful.notes == [f"Some paths name flowchart, but all are scored as {SEESAW}, as -s says."]


def test_critiques_and_costs_are_found_beside_the_drawings(tmp_path):
    files = {f"v{turn}.svg": circle(turn) for turn in (1, 2, 3, 4)} | {
        "v1-critique.md": "The <svg> is too small.",
        "feedback_2.txt": "\x1b[31mStill\u00a0small.\x1b[0m",
        "v3.txt": "Nearly.",
        "v1.json": '{"usage": {"prompt_tokens": 10, "completion_tokens": 5}, "cost": 1e-05}',
        "v2.json": '{"tokens": 20, "cost": null,}  // by hand',
        "v3.json": '{"about": "something else"}',
    }
    collection = read(tmp_path, files, SEESAW)
    (details,) = (each.details for each in collection.attempts)
    assert [each.critique for each in details] == ["The <svg> is too small.", "Still small.", "Nearly.", ""]
    usages = [each.reported and each.reported.usage() for each in details]
    assert [each and (each.tokens, each.cost) for each in usages] == [(15, 0.00001), (20, None), None, None]
    assert [file.name for file in collection.left_out] == ["v3.json"]


def manifest(tmp_path, text, *scenarios, encoding="utf-8", **options):
    lay_out(tmp_path, {"a/1.svg": circle(1), "a/2.svg": circle(2), "a/said.txt": "From a file."})
    (tmp_path / "study.csv").write_bytes(text.encode(encoding))
    return read_manifest(tmp_path / "study.csv", select(scenarios), **options)


def test_a_manifest_reads_as_a_spreadsheet_saved_it(tmp_path):
    text = (
        "Our study\r\nFile;Scenario;Agent;Iteration;Feedback;Tokens in;Tokens out;Cost (USD)\r\n"
        'a\\2.svg;Seesaw/Constrained;gpt;10;"Good; stop.";1.200;N/A;0,012\r\n'
        "a/1.svg;seesaw/constrained;gpt;9,0;a/said.txt;1 200;3E+2;$1.250\r\n;;;;;;;\r\n"
        "a/1.svg;flowchart/constrained;gpt;0;;;;\r\n"
    )
    seesaw, flowchart = manifest(tmp_path, text, encoding="utf-16").attempts
    assert [file.name for file in seesaw.files] == ["1.svg", "2.svg"] and flowchart.details[
        0
    ].reported is None
    assert [(each.critique, *dict(each.reported).values()) for each in seesaw.details] == [
        ("From a file.", 1200, 300, 1.25),
        ("Good; stop.", 1200, None, 0.012),
    ]
    assert shape(manifest(tmp_path, text, SEESAW)) == [("gpt", SEESAW, 2)]
    assert shape(manifest(tmp_path, text, SEESAW, one_shot=True, model="m")) == [("m", SEESAW, 1)] * 2


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("file,turn\na/1.svg,1\na/2.svg,1", "line 3: .* already has a turn 1 .* on line 2"),
        ("file,turn\na/1.svg,1\na/2.svg,", "line 3: `turn` is empty"),
        ("file\na/3.svg", 'line 2: there is no file "a/3.svg"'),
        ("file,critique\na/1.svg,a/lost.txt", 'there is no file "a/lost.txt"'),
        ("file;cost\na/1.svg;1,250", "can be read in two ways"),
        ("file;tokens\na/1.svg;120.000", "can be read in two ways"),
        ("file,cost\na/1.svg,€2", "write US dollars"),
        ("file,cost\na/1.svg,-2", "write US dollars"),
        ("file,tokens\na/1.svg,1.5", "write a whole number"),
        ("file,scenario\na/1.svg,sesaw", "line 2: .* did you mean seesaw"),
        ("file,scenario", "it has no rows"),
    ],
)
def test_a_manifest_that_is_unclear_is_refused_by_line(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        manifest(tmp_path, text, SEESAW)


def test_a_manifest_past_the_limits_is_refused_before_any_drawing_is_read(tmp_path):
    manifest = tmp_path / "study.csv"
    with manifest.open("wb") as file:
        file.truncate(200_000_000)
    with pytest.raises(api.InputError, match="larger than 20 MB"):
        api.import_drawings(manifest, "red-circle")
    manifest.write_text("file\n" + "a.svg\n" * 100_001)
    with pytest.raises(api.InputError, match="more than 100,000 rows"):
        api.import_drawings(manifest, "red-circle")


def test_models_that_differ_only_in_case_are_asked_about(tmp_path, cli):
    rows = {"both.csv": "a.svg,Gpt\nb.svg,gpt", "a.csv": "a.svg,Gpt", "b.csv": "b.svg,gpt"}
    tables = {name: f"file,model\n{text}" for name, text in rows.items()}
    lay_out(tmp_path, {"a.svg": circle(), "b.svg": circle(9), **tables})

    both = cli("import", "both.csv", "-s", "red-circle", status=2)
    cli("import", "a.csv", "-s", "red-circle", "--out", "run")
    later = cli("import", "b.csv", "-s", "red-circle", "--into", "run", status=2)

    assert 'both.csv, line 3: is the model "gpt" the same as "Gpt" (line 2)?' in both.err
    assert 'is the model "gpt" the same as "Gpt" (in run)?' in later.err
