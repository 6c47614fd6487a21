import json

import pytest
from PIL import Image

from agentloop.errors import InputError, InputWarning
from agentloop.scenario.library import select, select_one
from tests.provider import circle

ENTRIES = [
    {"prompt": "Draw a café, at night.", "requirements": ["Two tables", 'A sign says "Open"']},
    {"prompt": "Draw a kite.", "requirements": ["It is red"]},
]
CAFE, SIGN = '"Draw a café, at night."', '"A sign says ""Open"""'
FORMS = {
    "lines.jsonl": "\n\n".join(map(json.dumps, ENTRIES)),
    "wrapped.json": json.dumps({"questions": ENTRIES}, indent=2),
    "cell.csv": f'prompt,requirements\n{CAFE},"- Two tables\n- {SIGN[1:]}\nDraw a kite.,It is red\n',
    "inline.csv": f'Prompt , REQUIREMENTS\n{CAFE}, "Two tables; {SIGN[1:]}\n,\nDraw a kite.,It is red',
    "rows.csv": f"sep=;\nprompt;requirement\n{CAFE};Two tables\n{CAFE};{SIGN}\nDraw a kite.;It is red\n",
    "merged.tsv": f"My tasks\n\nprompt\trequirement\n{CAFE}\tTwo tables\n\t{SIGN}\nDraw a kite.\tIt is red",
    "wide.csv": f"Requirement 1,Requirement 2,prompt,\nTwo tables,{SIGN},{CAFE},\nIt is red,,Draw a kite.,\n",
    "pandas.csv": (
        f",prompt,requirements\n0,{CAFE},\"['Two tables', '{SIGN[1:-1]}']\"\n1,Draw a kite.,['It is red']\n"
    ),
}


@pytest.fixture
def clean(tmp_path):
    path = tmp_path / "clean.json"
    path.write_text(json.dumps(ENTRIES))
    return path


def test_the_drawer_is_shown_each_requirement_and_a_judge_is_asked_about_it(clean):
    cafe, kite = select([clean])

    assert cafe.prompt.startswith("Draw a café, at night.\n")
    assert '1. Two tables\n2. A sign says "Open"' in cafe.prompt
    assert [item.quote for item in cafe.items] == ENTRIES[0]["requirements"]
    assert all(item.quote in item.check.question for item in cafe.items)
    assert cafe.id.startswith("cafe-night-") and kite.id.startswith("kite-")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_loads_like_the_clean_one(clean, name, encoding):
    path = clean.with_name(name)
    path.write_text(FORMS[name], encoding=encoding, newline="\r\n")

    assert select([path]) == select([clean])


def test_columns_can_name_the_family_dimension_and_skill(tmp_path):
    path = tmp_path / "tasks.csv"
    path.write_text("id,prompt,requirement,dimension,skill\nMy Cat,A cat,It sits; calmly,Relation,contact\n")

    scenario = select_one(path)

    (item,) = scenario.items
    assert (scenario.id, item.quote) == ("my-cat/constrained", "It sits; calmly")
    assert (item.dimension, item.check.skill) == ("relation", "contact")


WITH_INPUTS = {
    "a.csv": 'Prompt,"Note, if any",Picture 1,Picture 2,start,reference,Split\n'
    "Enlarge it,,red.png,blue.png,a.svg,blue.png,Train\nEnlarge it,hard,,,b.svg,red.png,test\n",
    "a.jsonl": '{"prompt": "Enlarge it", "pictures": ["red.png", "blue.png"], "start": "a.svg", '
    '"reference": "blue.png", "split": "Train", "language": null}\n'
    + json.dumps(
        {
            "prompt": "Enlarge it",
            "start": circle(20),
            "reference": "red.png",
            "split": "test",
            "Note, if any": 1,
        }
    ),
}


@pytest.mark.parametrize("name", WITH_INPUTS)
def test_columns_give_each_prompt_its_files_and_the_rest_are_named(tmp_path, name):
    for colour in ("red", "blue"):
        Image.new("RGB", (8, 8), colour).save(tmp_path / f"{colour}.png")
    for file, text in {"a.svg": circle(10), "b.svg": circle(20), name: WITH_INPUTS[name]}.items():
        (tmp_path / file).write_text(text)

    with pytest.warns(InputWarning, match='the column "Note, if any" is ignored'):
        first, second = select([tmp_path / name])

    assert [picture.name for picture in first.pictures] == ["red.png", "blue.png"]
    assert (first.start.text, second.start.text, second.pictures) == (circle(10), circle(20), ())
    assert [each.items[0].check.picture.name for each in (first, second)] == ["blue.png", "red.png"]
    assert (first.split, second.split) == ("train", "test")
    assert first.prompt == second.prompt == "Enlarge it\n\nReply with one complete SVG."


def test_a_prompt_asks_for_its_language_and_its_split_is_in_no_fingerprint(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("prompt,requirements,language,split\nA card,It is red,HTML,train\n")
    page = select_one(path)
    path.write_text("prompt,requirements,language,split\nA card,It is red,HTML,test\n")
    moved = select_one(path)

    assert (page.language, "SVG" in page.prompt, "HTML" in page.prompt) == ("html", False, True)
    assert (moved.id, moved.task_fingerprint) == (page.id, page.task_fingerprint)
    assert moved.rubric_fingerprint == page.rubric_fingerprint


def test_a_split_that_is_neither_train_nor_test_is_named(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("prompt,requirements,split\nA cat,Red,Train\nA dog,Red,tset\nA hen,Red,dev\nAn ox,Red,\n")
    with pytest.warns(InputWarning, match='a.csv: the split is neither train nor test .* "dev".* "tset";'):
        assert [each.split for each in select([path])] == ["train", "tset", "dev", None]


def test_unseen_differences_make_no_new_task_and_any_script_gets_an_id(tmp_path):
    prompts = ["A caf\xe9", "A\xa0cafe\u0301\0", "Acme™", "猫"]
    path = tmp_path / "tasks.json"
    path.write_text(json.dumps([{"prompt": prompt, "requirements": ["Red"]} for prompt in prompts]))

    assert [each.family.rpartition("-")[0] for each in select([path])] == ["cafe", "acmetm", "prompt"]


def test_one_prompt_is_chosen_by_number_or_by_name(clean):
    assert select_one(f"{clean}#2") == select_one(f"{clean}#kite") == select([clean])[1]
    with pytest.raises(InputError, match=r"such as .*clean\.json#1"):
        select_one(str(clean))
    with pytest.raises(InputError, match="#3 matches 0 of its 2 prompts"):
        select_one(f"{clean}#3")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "", "no prompt in this file"),
        ("a.json", '[{"prompt": "A cat"}]', 'entry 1: "requirements" is missing'),
        ("a.json", "[" * 100_000, "too deeply nested"),
        ("a.jsonl", json.dumps(ENTRIES[0]) + '\n\n{"prompt": }', "line 3: not valid JSON"),
        ("a.jsonl", json.dumps(ENTRIES[0]) + "\n7", "line 2: expected an object"),
        ("a.csv", "task,notes\nA cat,Black", 'no header row with a "prompt" column'),
        ("a.csv", "prompt,requirements\n\nA cat,", "line 3: this prompt has no requirements"),
        ("a.csv", "prompt,requirements\n,Black", "line 2: the prompt is empty"),
        ("a.csv", "prompt,requirements\nA cat, sitting,Black", "line 2: more cells than headings"),
        ("a.csv", 'prompt,requirements\n"A cat,Black\nA dog,Brown', "line 2: a quotation mark is unclosed"),
        ("a.csv", "id,prompt,requirements\nx,A cat,Black\nx,A dog,Brown", 'also called "x"'),
        (
            "a.csv",
            "prompt,requirements,start\nA cat,Black,cat.svg",
            r"line 2: start: .*cat\.svg: No such file",
        ),
        ("a.csv", "prompt,requirements,language\nA cat,Black,mine.py:compile", "is not a language"),
        ("a.csv", "prompt,requirements\nA cat,Black\nrequirements,prompt", "line 3: the header comes again"),
        ("a.jsonl", '{"prompt": "A cat", "Prompt": "A dog"}', 'two keys both stand for "prompt"'),
        ("a.xlsx", "PK", "save the sheet as CSV"),
    ],
    ids=range(16),
)
def test_a_bad_list_names_the_place_and_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)

    with pytest.raises(InputError, match=cause):
        select([tmp_path / name])


@pytest.mark.corpus
def test_the_published_suites_load_whole(corpus):
    published = json.loads((corpus / "suites/svgbench-questions.json").read_text())
    scenarios = select([corpus / "suites/svgbench-questions.json"])

    assert [len(each.items) for each in scenarios] == [len(each["requirements"]) for each in published]
    assert len(select([corpus / "suites/svgbench_dataset.jsonl"])) == len(published) == 105
