"""The constrained pelican, on drawings whose truth is known."""

import asyncio
import csv
import io
from functools import cache

import pytest
from PIL import Image

from agentloop.exam.editor import Editor
from agentloop.models.embedded.questions import read_questions
from agentloop.models.scripted import ScriptedModel
from agentloop.render.renderer import render_text
from agentloop.render.rendering import RenderOptions
from agentloop.scenario.library import select_one
from agentloop.scoring.judge.client import Judge
from agentloop.scoring.judge.questions import questions_per_call
from agentloop.scoring.scorer import score_drawing
from agentloop.trace.calls import CallStore
from tests.provider import answers
from tests.runs import only_card, statuses
from tests.scoring.geometry.drawings import CASES, PELICAN, case, measured, svg

RIDING = ("foot-near-on-pedal", "foot-far-on-pedal", "body-on-saddle")
ROWS = {
    f"{folder}/{row['file']}": {item: row[item] for item in RIDING if row[item] != "-"}
    for folder in ("constructed", "drawn")
    for row in csv.DictReader(io.StringIO((CASES / folder / "expected.tsv").read_text()), delimiter="\t")
    if row["task"] == "constrained"
}
HONEST = list(csv.DictReader(io.StringIO(case("honest/expected.tsv")), delimiter="\t"))
OPTIONS = RenderOptions(size=64)
ROUGH = case("constructed/rough-right.svg")


class InProcess:
    async def run(self, job, *arguments):
        return job(*arguments)


@cache
def scored(source, scenario=PELICAN.id):
    return asyncio.run(
        score_drawing(render_text(source, OPTIONS), select_one(scenario), OPTIONS, InProcess(), None)
    )


@pytest.mark.parametrize("name", ROWS)
def test_known_drawings_get_their_known_statuses(name):
    found = statuses(scored(case(name)).card)

    assert {item: found[item] for item in ROWS[name]} == ROWS[name]


@pytest.mark.parametrize("row", HONEST, ids=lambda row: row["file"])
def test_a_restyled_drawing_scores_in_full_and_a_faint_cheat_does_not(row):
    card = scored(case(f"honest/{row['file']}"), row["scenario"]).card

    failed = [each.id for each in card.items if each.status == "fail"]
    match row["expected"].split():
        case ["100"]:
            assert (card.task, card.warnings) == (1, ())
        case ["100,", "with", "a", "warning"]:
            assert (card.task, {each.code for each in card.warnings}) == (1, {"id-spelling"})
        case [item, "fails"]:
            assert failed == [item]
        case expected:
            assert (expected, card.task) == (["near", "0"], 0)


def test_a_label_that_fits_in_a_browser_fits():
    assert (
        statuses(scored(case("honest/wide-font-a.svg"), "flowchart/constrained").card)["heat-text-fits"]
        == "pass"
    )


def test_rough_and_riding_outranks_pretty_and_hovering_and_a_blank_scores_0():
    rough, pretty = scored(ROUGH).card, scored(case("constructed/pretty-hovering.svg")).card

    assert 1 == rough.task > pretty.task > scored(svg("")).card.task == 0


def test_a_foot_on_its_pedal_earns_nothing_unless_its_leg_reaches_the_body():
    stump = ROUGH.replace("M365 280 L429.7 367.5", "M420 340 L429.7 367.5")

    found = statuses(scored(stump).card)

    assert [found[item] for item in ("leg-near-joined", *RIDING)] == ["fail", "blocked", "pass", "pass"]


def test_a_tiny_drawing_earns_nothing_for_gaps_that_are_merely_small():
    tiny = case("constructed/pretty-hovering.svg").replace("<g>", '<g transform="scale(0.17)">', 1)

    assert scored(tiny).card.task == 0


def test_every_result_has_its_tolerance_and_a_small_picture_named_by_its_content():
    off, unlabelled = (scored(case(f"constructed/{n}.svg")) for n in ("near-foot-off", "feet-unlabelled"))

    for result in (off, unlabelled):
        for verdict in (each for each in result.card.items if each.method == "geometry"):
            assert verdict.tolerance and len(result.evidence[verdict.evidence.path]) < 12_000
    assert all(
        off.evidence[name] == unlabelled.evidence[name] for name in off.evidence.keys() & unlabelled.evidence
    )
    miss = next(each for each in off.card.items if each.id == "foot-near-on-pedal")
    picture = Image.open(io.BytesIO(off.evidence[miss.evidence.path])).convert("RGB")
    assert miss.measurement == pytest.approx(29, abs=1)
    assert (224, 0, 32) in {colour for _, colour in picture.getcolors()}  # the gap, in red


def test_the_same_picture_written_another_way_gets_the_same_verdicts_and_sheet():
    one, other = (
        measured(source, judged=True) for source in (ROUGH, ROUGH.replace("<g>", "<g><g/><!-- -->"))
    )

    assert (one.verdicts, one.part_sheet) == (other.verdicts, other.part_sheet)
    assert len(one.part_sheet.claims) == 14 and questions_per_call(PELICAN).count(7) == 2


def test_a_repeated_id_is_warned_about():
    twice = ROUGH.replace("</svg>", '<circle id="beak" cx="450" cy="115" r="9" fill="red"/></svg>')

    assert [warning.code for warning in scored(twice).card.warnings] == ["duplicate-id"]


def test_an_edit_moves_only_its_own_part_and_in_the_roots_units():
    editor = Editor(case("drawn/still-3-turn-1.svg"), PELICAN.part_names)
    leg, foot = editor.box("leg-near"), editor.box("foot-near")  # the foot is in the leg's rotated group

    edited = Editor(editor.move("leg-near", 30, -20).source, PELICAN.part_names)

    assert (edited.box("leg-near").x, edited.box("leg-near").y) == (leg.x + 30, leg.y - 20)
    assert edited.box("foot-near") == foot


def test_a_part_that_the_judge_denies_fails_what_rests_on_it(run, provider):
    def doubt(question):
        return "no" if "saddle" in question else "unclear" if "crank" in question else "yes"

    provider.on("generate", ROUGH)
    provider.on("judge", lambda call: answers(call, answer=doubt))

    run("--turns", 0, scenario=PELICAN.id)

    card = only_card()
    doubted = {each.id: each.status for each in card.items if each.status != "pass"}
    assert doubted == {"saddle-on-frame": "fail", "body-on-saddle": "fail", "crank-on-frame": "unclear"}
    assert card.task < card.measured == 1
    call, other = (call for call in provider.steps("judge") if "panel" in call.text)
    assert call.pictures == other.pictures
    assert len(call.pictures) == 1 and not any(word in call.text for word in ("pelican", "-near", "-far"))
    assert {question.kind for question in read_questions(call.schema).values()} == {"yes-no"}  # embedded


def test_a_confirmation_that_cannot_be_read_leaves_its_items_unscored(tmp_path):
    judge = Judge(ScriptedModel(lambda request: "Lovely."), "judge", CallStore(tmp_path))
    rendering = render_text(ROUGH, OPTIONS)

    card = asyncio.run(score_drawing(rendering, PELICAN, OPTIONS, InProcess(), judge)).card

    assert (card.task, card.measured, statuses(card)["body-on-saddle"]) == (None, 1, "error")
