"""A template with `rows` makes a scenario for each row of a table, or each file of a glob."""

import json

import pytest
from PIL import Image

from agentloop.errors import InputError, InputWarning
from agentloop.scenario.library import select, select_one

CARD = """
kind = "constrained"
prompt = "Build a card for {{ product_name }}, with {#top { margin: 0 }.{% if note %} {{ note }}{% endif %}"

[[items]]
id = "words"
dimension = "subject"
quote = "a card for {{ product_name }}"
check.type = "says"
check.text = ["{{ product_name }}", "{{ labels.split('|') if labels is string else labels }}"]
"""
TABLES = {
    "a.csv": "Cards\nID;Product name;note;labels\n7;Tea {{ 1 + 1 }};;Buy|Save\n8;Note;Be brief.;Labels\n",
    "a.jsonl": '{"id": 7, "productName": "Tea {{ 1 + 1 }}", "labels": ["Buy", "Save"]}\n'
    '{"id": 8, "product_name": "Note", "note": "Be brief.", "labels": ["Labels"]}',
}


def template(folder, rows, text=CARD, table=None):
    if table is not None:
        (folder / rows).write_text(table)
    (folder / "cards.toml").write_text(f"rows = {json.dumps(rows)}\n{text}")
    return folder / "cards.toml"


@pytest.mark.parametrize("name", TABLES)
def test_each_row_fills_in_every_text_and_is_never_itself_a_template(tmp_path, name):
    path = template(tmp_path, name, table=TABLES[name])

    tea, note = select([path])

    assert (tea.id, note.id) == ("cards-7/constrained", "cards-8/constrained")
    assert tea.prompt == "Build a card for Tea {{ 1 + 1 }}, with {#top { margin: 0 }."
    assert note.prompt.endswith(". Be brief.")
    assert tea.items[0].check.text == ("Tea {{ 1 + 1 }}", "Buy", "Save")
    assert select_one(f"{path}#2") == select_one(f"{path}#cards-8") == note


@pytest.mark.parametrize(
    ("clean", "saved"),
    [("7;Tea", "7.0;Tea"), ("Tea {{", "Tea\xa0{{"), ("Be brief.", "\x1b[32mBe brief.\x1b[0m\0")],
)
def test_what_an_export_adds_to_a_cell_makes_no_other_task(tmp_path, clean, saved):
    table = TABLES["a.csv"]

    one, other = (
        select([template(tmp_path, "a.csv", table=each)]) for each in (table, table.replace(clean, saved))
    )

    assert one == other


def test_unnamed_rows_keep_their_ids_when_sorted_and_bring_their_split(tmp_path):
    head, rows = "product name,note,labels,split,owner\n", ["Tea,,Buy,train,\n", "Jam,,Buy,test,\n"]

    with pytest.warns(InputWarning, match='"owner" is ignored'):
        one, other = (
            select([template(tmp_path, "a.csv", table=head + "".join(each))]) for each in (rows, rows[::-1])
        )

    assert one == other[::-1]
    assert [each.split for each in one] == ["train", "test"]


def test_a_glob_gives_each_file_and_a_row_can_glob_for_its_own(tmp_path):
    for name in ("set/a/Logo 1.png", "set/b/Logo 1.png", "set/b/.hidden.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    (tmp_path / "set/a/Logo 1.csv").write_text("x\n1")
    text = """
    family = "copy"
    kind = "constrained"
    language = "html"
    prompt = "Copy {{ stem }}."
    pictures = ["{{ path }}"]
    files = "{{ glob(path[:-4] ~ '*.csv') }}"
    items = [{ id = "a", dimension = "subject", quote = "Copy", check = { type = "readable" } }]
    """

    a, b = select([template(tmp_path, "set/**/*.png", text)])

    assert (a.family, b.family, a.prompt) == ("copy-a-logo-1", "copy-b-logo-1", "Copy Logo 1.")
    assert ([file.name for file in a.files], b.files) == (["Logo 1.csv"], ())


@pytest.mark.parametrize(
    ("rows", "table", "prompt", "cause"),
    [
        ("a.csv", "a\n1", "{{ b }}", "no header row with the columns that the template uses: b"),
        ("a.jsonl", '{"id": 1}', "Draw {% if b %}it{% endif %}", 'no row of "a.jsonl" has a "b"'),
        ("a.csv", "a,b\n1,2\n,3", "Draw {{ a }} {{ b }}", 'line 3: "a" is missing or empty'),
        ("a.csv", "a\n1", "{{ a.__class__ }}", "unsafe"),
        ("a.csv", "a\n1", "Draw {{ a", "prompt: not a valid template"),
        ("a.csv", "a\n1", "{{ a | shout }}", "No filter named"),
        ("a.csv", "a\n1", "Draw", "every row would make the same scenario"),
        ("a.csv", "a\n1", "Paint {{ a }}", 'line 2: item "a": quote is not in the prompt'),
        ("a.csv", "id,a\nX,1\nx,2", "Draw {{ a }}", 'line 3 are both called "cards-x"'),
        ("a.csv", "a\n" + "1\n" * 10_001, "Draw {{ a }}", "more than 10,000"),
        ("*.png", None, "Draw {{ stem }}", "there is nothing in"),
        (".", None, "Draw {{ stem }}", "is a folder; write a glob"),
    ],
    ids=range(12),
)
def test_a_bad_template_or_row_names_the_place_and_the_cause(tmp_path, rows, table, prompt, cause):
    item = '{ id = "a", dimension = "subject", quote = "Draw", check = { type = "readable" } }'
    path = template(tmp_path, rows, f'kind = "open"\nprompt = "{prompt}"\nitems = [{item}]', table)

    with pytest.raises(InputError, match=cause):
        select([path])


def test_lint_lists_once_what_many_rows_share_and_names_what_is_ignored(tmp_path, cli):
    table = "product name,note,labels,owner\nTea,,Buy,\nJam,,Buy,\n"
    template(tmp_path, "a.csv", CARD.replace('"a card', '"a poster'), table)

    linted = cli("scenarios", "lint", "cards.toml", status=2)

    assert linted.err.splitlines() == [
        'warning: a.csv: the column "owner" is ignored',
        'error: cards.toml, for a.csv, line 2 and 1 more: item "words": quote is not in the prompt',
    ]
