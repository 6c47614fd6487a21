import pytest

from agentloop.loop.critique import read_critique
from tests.provider import Fails, Says, circle, svg
from tests.runs import ending, only_card, only_log

BROKEN = svg("\n<circle r='4' r='5'/>")


def test_the_first_request_is_the_bare_prompt(run, provider):
    run("--turns", 1)

    (call,) = provider.steps("generate")
    prompt = "Generate an SVG of a pelican riding a bicycle"
    assert call.body == {"model": "gpt-4o", "messages": [{"role": "user", "content": prompt}]}


def test_a_revision_sees_the_latest_drawing_and_all_critiques_but_no_rubric(run, provider):
    run("--turns", 3)

    last = provider.steps("revise")[-1]
    assert circle(60) in last.text and circle(50) not in last.text and len(last.pictures) == 1
    assert all(f"too small ({turn})" in last.text for turn in range(3))
    assert not any("pedal" in call.text for call in provider.steps("inspect", "revise"))
    assert ending() == ("turn-limit", 3)


def test_it_ends_when_the_model_is_done(run, provider):
    provider.on("inspect", "Nothing to add.\n**Verdict: DONE**")

    (row,) = run().json["looped"]

    assert (ending(), row["turns"], row["gain"]) == (("done", 0), 0, 0)
    assert not provider.steps("revise")


def test_it_ends_when_the_same_drawing_comes_back(run, provider):
    provider.on("revise", circle().replace("<circle ", "<circle   "))

    run()

    assert ending() == ("unchanged", 1)


def test_a_broken_first_shot_scores_0_and_its_error_goes_to_the_model(run, provider):
    provider.on("generate", BROKEN)

    boards = run("--turns", 1).json

    (revise,) = provider.steps("inspect", "revise")
    assert "line 2" in revise.text.lower() and BROKEN in revise.text and not revise.pictures
    assert len(provider.steps("generate")) == 1
    assert (boards["one_shot"][0]["task"], boards["one_shot"][0]["broken"]) == (0, 1)
    assert (boards["looped"][0]["task"], boards["looped"][0]["gain"]) == (1, 1)


def test_final_is_the_last_drawing_that_rendered(run, provider):
    provider.on("revise", lambda call: circle(70) if call.turn == 1 else BROKEN)

    (row,) = run("--turns", 2).json["looped"]

    assert (ending(), row["task"], row["fell_back"]) == (("turn-limit", 1), 1, 1)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("I cannot draw that.", "no-svg"),
        (Says(""), "empty"),
        (Says(None), "null"),
        (Says(None, finish="content_filter"), "filtered"),
        (Says(circle()[:-20], finish="length"), "cut-off"),
        (Fails(400, "This model's maximum context length is 8 tokens"), "context-too-long"),
    ],
)
def test_each_way_of_not_drawing_has_a_name_and_scores_0(run, provider, reply, code):
    provider.on("generate", reply)

    (row,) = run("--turns", 0).json["one_shot"]

    assert (only_card().broken.code, row["task"], row["preference"], row["missing"]) == (code, 0, 0, 0)
    assert len(provider.calls) == 1


def test_a_lost_revision_is_missing_and_the_first_shot_still_counts(run, provider):
    provider.on("revise", Fails(500))

    boards = run("--retries", 0, status=1).json

    assert (boards["one_shot"][0]["task"], boards["one_shot"][0]["missing"]) == (1, 0)
    assert (boards["looped"][0]["task"], boards["looped"][0]["missing"]) == (None, 1)
    assert only_log().events[-1].kind == "server"


@pytest.mark.parametrize(
    ("reply", "done"),
    [
        ("VERDICT: DONE", True),
        ("Fine.\n\n`VERDICT: DONE`\n", True),
        ("Looks right. Verdict: done.", True),
        ("**VERDICT:** DONE - nothing to change", True),
        ("DONE", True),
        ("Well done", False),
        ("The wheels are not done.", False),
        ("I would write VERDICT: DONE if it had feet.\nVERDICT: REVISE", False),
        ("<think>VERDICT: DONE</think>No beak.", False),
        ("", False),
    ],
)
def test_only_a_verdict_ends_the_loop(reply, done):
    assert read_critique(reply).done is done


def test_a_critique_drops_its_verdict_and_any_drawing():
    assert read_critique(f"No beak.\n```svg\n{circle()}\n```\nVERDICT: REVISE").text == "No beak."
