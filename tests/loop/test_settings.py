import io
from pathlib import Path

import pytest
from PIL import Image

from agentloop import api
from agentloop.loop.edits import apply_edits
from agentloop.render.rendering import DrawingError
from tests.loop.workflows import events, result, run_workflows
from tests.provider import circle
from tests.runs import ending, only_log


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


def test_a_critic_inspects_with_more_views_at_another_size(provider, workers, tmp_path):
    ours = {
        "critic": "openai/gpt-4o-mini",
        "views": ["previous", "grid", "difference"],
        "size": 128,
        "system": "Be brief.",
    }
    folder = run_workflows(workers, tmp_path / "run", workflows={"ours": ours}).folder

    first, *later = provider.calls
    assert [call.model for call in later] == ["gpt-4o-mini", "gpt-4o"] * 2
    assert [len(call.pictures) for call in later] == [2, 2, 4, 4] and "4. what the last revision" in later[
        2
    ].text
    assert "2. the same, under a grid" in later[0].text and "3. the latest SVG, under a grid" in later[2].text
    assert {Image.open(io.BytesIO(png)).size for call in later for png in call.pictures} == {(128, 128)}
    assert len(first.body["messages"]) == 1 and all(call.text.startswith("Be brief.") for call in later)
    log = only_log(folder)
    assert Image.open(log.file(log.drawing("ours", 2).png)).size == (64, 64)
    for request, call in zip(events(folder, "request", "ours"), later, strict=True):
        assert [(log.folder / path).read_bytes() for path in request.pictures] == call.pictures
        assert "".join(each.text for each in request.conversation) == call.text
    assert result(folder).served_by == ("gpt-4o",)
    assert api.audit(folder, hooks=api.Hooks(workers=workers)).verdict == "pass"


def test_full_history_is_one_conversation_and_its_blind_control_gets_no_picture(provider, workers, tmp_path):
    both = {"full": {"history": "full"}, "dark": {"history": "full", "sees": False, "views": []}}
    provider.script = lambda call: f"{circle(20 + len(call.body['messages']))}\nVERDICT: REVISE"
    folder = run_workflows(workers, tmp_path / "run", workflows=both).folder

    for arm, pictures in {"full": 2, "dark": 0}.items():
        last = events(folder, "request", arm)[-1].messages
        assert [each.role for each in last] == ["user", "assistant"] * 4 + ["user"]
        assert sum(len(each.pictures) for each in last) == pictures
    assert "full-dark" in [each.contrast for each in api.compare(folder).contrasts]


def test_an_edit_that_does_not_apply_costs_its_turn_and_the_model_is_told_why(provider, workers, tmp_path):
    provider.on(
        "revise", lambda call: edit('r="40"' if "is not in the SVG" in call.text else 'r="41"', 'r="60"')
    )
    folder = run_workflows(workers, tmp_path / "run", workflows={"ours": {"edits": True}}).folder

    log = only_log(folder)
    assert log.drawing("ours", 1).error.code == "bad-edit" and ending("ours", folder) == ("turn-limit", 2)
    assert log.load_drawing(log.drawing("ours", 2)).source == circle(60)
    assert api.audit(folder, hooks=api.Hooks(workers=workers)).verdict == "pass"


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (edit("a", "x"), "2 times"),
        (edit("", "x"), "not in"),
        ("a", "needs the lines"),
        (f"{edit('b', 'x')}\n<<<<<<< SEARCH\nc", "needs the lines"),
    ],
)
def test_edits_apply_whole_or_not_at_all(reply, why):
    assert (
        apply_edits("a\n  b\n  c a", f"```\n{edit('b c', 'd')}\n{edit('d a', '')}\n```".replace("\n", "\r\n"))
        == "a\n  "
    )
    with pytest.raises(DrawingError, match=why):
        apply_edits("a b c a", reply)


def test_own_prompts_are_sent_and_a_stored_run_carries_them(run, cli, provider):
    Path("own").mkdir()
    Path("own/ask.jinja").write_bytes("\ufeffTurn {{ turn }} of {{ turns }}:\r\n{{ task[:4] }}".encode())
    Path("own/s.toml").write_text('arms = ["ours"]\n[workflows.ours]\ninspect = "ask.jinja"\nturns = 1')
    run("--config", "own/s.toml", "--judge", "none")
    assert provider.calls[1].text.startswith("Turn 0 of 1:\n")

    Path("own/ask.jinja").write_text("Changed")
    more = "extend", "run", "--repeats", 2, "--no-preflight"
    assert (
        '"ours" has changed since this run began (inspect)'
        in cli(*more, "--config", "own/s.toml", status=2).err
    )
    cli(*more)
    assert provider.calls[-2].text == provider.calls[1].text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("[workflows.look]", "bundled"),
        ("[workflows.first]", "cannot be the name"),
        ("[workflows.other]", '"ours" is not an arm'),
        ('[workflows.ours]\ncode = "a.py:f"\nedits = true', "cannot go with `code`"),
        ('[workflows.ours]\ncode = "a.py"', "such as"),
        ("[workflows.ours]\ncode = 3", "code"),
        ('[workflows.ours]\ncode = "a.py:g"', 'defines no "g"'),
        ('[workflows.ours]\ncode = "a.py:f"', "async def"),
        ('[workflows.ours]\ncode = "b.py:f"', "b.py, line 2: ZeroDivisionError"),
        ('[workflows.ours]\ncode = "no.such:f"', "no module"),
        ('[workflows.ours]\ninspect = "gone.jinja"', "No such file"),
        ('[workflows.ours]\nrevise = "t.jinja"', '"rubric" is not a variable'),
        ('[workflows.ours]\ncritic = "cheap"', "who serves"),
    ],
)
def test_a_wrong_workflow_is_named_before_anything_is_spent(run, provider, table, message):
    files = {"a.py": "def f(ctx): ...", "b.py": "\n1 / 0", "t.jinja": "{{ rubric }}", "s.toml": table}
    for name, text in files.items():
        Path(name).write_text(text)
    assert message in run("--config", "s.toml", "--arms", "ours", status=2).err
    assert not provider.calls and not Path("run").exists()


def test_an_unused_template_changes_no_fingerprint(run):
    run("--turns", 0, "--judge", "none")
    assert api.Run.open("run").manifest.protocol.loop["loop prompts"] == "748a9c0083fd4de5"


def test_full_history_shares_no_ranking_with_runs_that_sent_no_reasoning():
    released = api.Run.open(Path(__file__).parents[1] / "cases/runs/format-2").manifest.settings
    (then,) = (arm for arm in released.arm_specs if arm.settings.history == "full")
    now = api.RunConfig(workflows={then.name: then.settings}).arm(then.name)
    assert now.fingerprint != then.fingerprint
    assert now.sources.keys() - then.sources.keys() == {"history"}
