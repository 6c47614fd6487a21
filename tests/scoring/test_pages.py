"""The checks that measure drawings, on pages."""

import pytest

from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.records import validated
from agentloop.render.renderer import render_reply
from agentloop.render.requirements import options_for
from agentloop.scenario.files import InputFile
from agentloop.scenario.schema import Scenario
from agentloop.scoring.scorer import measure_source, score_drawing

WIDE, NARROW = [600, 300], [300, 300]
PAGE = """<!doctype html><style>
body { margin: 0; background: #f4f5f7; font: 16px sans-serif }
main { display: flex; flex-wrap: wrap; gap: 20px; padding: 20px }
main > div { width: 200px; height: 120px; background: white }
#avatar { width: 60px; height: 60px; border-radius: 50%; background: #1d4ed8 }
#tag { display: block; margin-left: 180px; width: 40px; height: 20px; background: orange }
#wide { width: 500px; height: 20px; background: teal }
#lid, #under { position: absolute; left: 0; top: 400px; width: 80px; height: 40px; background: red }
#lid { left: 40px; background: black }
</style>
<main><div id="card-1"><div id="avatar"></div></div>
<div id="Card_2"><p id="note">Plain words</p><b id="tag"></b></div></main>
<div id="wide"></div><div id="gone" hidden>Gone</div><div id="faded" style="opacity: 0">Faded</div>
<div id="under"></div><div id="lid"></div>"""
PROMPT = "card-1 card-2 avatar note tag wide gone faded under lid absent"


def scenario(checks, **keys):
    items = [
        {
            "id": name,
            "dimension": "relation",
            "quote": "card",
            "check": check,
            "viewport": check.pop("at", None),
        }
        for name, check in ((name, dict(check)) for name, check in checks.items())
    ]
    fields = {"family": "page", "kind": "constrained", "language": "html", "prompt": PROMPT, "items": items}
    return validated(Scenario, fields | keys, "page")


def scored(workers, page, task):
    options = options_for(task)
    rendering = wait_for(render_reply(workers, page, options))
    return wait_for(score_drawing(rendering, task, options, workers, None))


def verdicts(workers, page, task):
    return {each.id: each for each in scored(workers, page, task).card.items}


@pytest.mark.browser
@pytest.mark.library
def test_parts_are_measured_by_id_in_each_window(workers):
    beside = {"type": "left-of", "part": "card-1", "of": "card-2"}
    expected = {
        "beside-when-wide": (beside | {"at": WIDE}, "pass"),
        "beside-always": (beside, "fail"),
        "stacked": ({"type": "above", "part": "card-1", "of": "card-2", "at": NARROW}, "pass"),
        "pale-cards": ({"type": "count", "part": "card-*", "equals": 2}, "pass"),
        "pixels": ({"type": "size", "parts": ["card-1"], "by": "width", "between": [199, 201]}, "pass"),
        "round": ({"type": "round", "parts": ["avatar"]}, "pass"),
        "nested": ({"type": "inside", "parts": ["note"], "of": "card-2"}, "pass"),
        "sticks-out": ({"type": "inside", "parts": ["tag"], "of": "card-2", "share": [0.4, 0.6]}, "pass"),
        "elsewhere": ({"type": "inside", "parts": ["avatar"], "of": "card-2"}, "fail"),
        "fits-when-wide": ({"type": "within-canvas", "parts": ["wide"], "at": WIDE}, "pass"),
        "overflows": ({"type": "within-canvas", "parts": ["wide"]}, "fail"),
        "hidden": ({"type": "visible", "parts": ["gone"]}, "fail"),
        "transparent": ({"type": "visible", "parts": ["faded"]}, "fail"),
        "covered": ({"type": "visible", "parts": ["under"], "share": 0.9}, "fail"),
        "missing": ({"type": "visible", "parts": ["absent"]}, "unlabelled"),
        "blue": ({"type": "coloured", "part": "avatar", "colour": "#1d4ed8", "at": WIDE}, "pass"),
        "green": ({"type": "coloured", "part": "avatar", "colour": "#15803d", "at": WIDE}, "fail"),
        "placed": ({"type": "lands", "points": {"avatar": [50, 50]}, "at": WIDE}, "pass"),
    }
    task = scenario({name: check for name, (check, _) in expected.items()}, viewports=[WIDE, NARROW])
    result = scored(workers, PAGE, task)
    found = {each.id: each for each in result.card.items}
    assert {name: each.status for name, each in found.items()} == {n: s for n, (_, s) in expected.items()}
    assert found["beside-always"].reason.startswith("at 300 by 300, ")
    assert found["covered"].measurement == pytest.approx(0.5, abs=0.02)
    assert {each.evidence.path for each in found.values()} == result.evidence.keys()
    assert [each.code for each in result.card.warnings] == ["id-spelling"]


@pytest.mark.browser
@pytest.mark.library
def test_a_page_is_matched_from_its_top_and_loses_by_what_it_adds_below(workers):
    task = scenario({"any": {"type": "visible", "parts": ["avatar"]}}, viewports=[WIDE])
    picture = InputFile.of("page.png", wait_for(render_reply(workers, PAGE, options_for(task))).png)
    checks = {"alike": {"type": "matches", "picture": picture}, "clean": {"type": "self-contained"}}
    task = scenario(checks, viewports=[WIDE])

    def below(style):
        return verdicts(workers, f'{PAGE}<div style="margin-top:300px;height:99px;{style}"></div>', task)

    assert verdicts(workers, PAGE, task)["alike"].credit == 1
    assert below("")["alike"].credit > 0.9 > below("background:purple")["alike"].credit
    assert below("background:url(absent.png)")["clean"].status == "fail"


@pytest.mark.browser
@pytest.mark.library
def test_a_judge_is_to_recognise_a_page_without_its_words(workers):
    task = scenario(
        {"what": {"type": "recognise", "question": "What?", "accept": ["cat"]}}, viewports=[NARROW]
    )
    options = options_for(task)
    worded, empty = (wait_for(render_reply(workers, page, options)) for page in ("<p>A cat</p>", "<p></p>"))
    found = wait_for(measure_source(workers, worded.source, task, options, True, worded.compiled))
    assert found.wordless.pixels == empty.pixels != worded.pixels


@pytest.mark.parametrize(
    ("check", "keys", "problem"),
    [
        ({}, {"language": "pascal"}, '"pascal" is not'),
        ({}, {"language": "dot", "viewports": [WIDE]}, "only a page has them"),
        ({}, {"viewports": [WIDE, WIDE]}, "given twice"),
        ({}, {"kind": "animated"}, "only SVG is played"),
        ({}, {"language": "svg", "files": [InputFile.of("a.csv", "1")]}, "an SVG loads none"),
        ({}, {"files": [InputFile.of("../a.csv", "1")]}, "a plain name"),
        ({}, {"unseen": {"under": InputFile.of("a.svg", "<svg/>")}}, "only `css` and `fonts`"),
        ({"at": NARROW}, {"viewports": [WIDE]}, "not one of `viewports`"),
    ],
)
def test_what_does_not_fit_a_language_is_refused_by_name(check, keys, problem):
    with pytest.raises(InputError, match=problem):
        scenario({"seen": {"type": "visible", "parts": ["note"]} | check}, **keys)
