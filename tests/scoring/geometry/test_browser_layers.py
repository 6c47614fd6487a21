"""With Chromium as the renderer, checks measure Chromium's picture."""

import pytest

from agentloop.api import solve_scenario
from agentloop.render.rendering import RenderOptions
from agentloop.render.requirements import options_for
from agentloop.scenario.library import select_one
from agentloop.scoring.measurements import measure
from tests.scoring.geometry.drawings import PELICAN, case, svg, task

pytestmark = [pytest.mark.browser, pytest.mark.library]

SAYS = {"type": "says", "parts": ["a"], "text": "Total due 40"}
VISIBLE = {"type": "visible", "parts": ["a"]}
DISC = '<circle id="a" cx="400" cy="300" r="100" fill="teal" style="{}"/>'


def html(body, attributes='id="a"'):
    return (
        f'<foreignObject {attributes} x="100" y="100" width="500" height="200">'
        f'<div xmlns="http://www.w3.org/1999/xhtml" style="font:30px Arial">{body}</div></foreignObject>'
    )


def verdicts(source, scenario, renderer="chromium"):
    return measure(source, scenario, options_for(scenario, RenderOptions(renderer=renderer)), False).verdicts


def reason(body, check):
    return verdicts(svg(body), task(check))["c0"].reason


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (html("Total <b>due</b> 40"), 'a reads "Total due 40"'),
        (html('<p>Other</p><p id="a">Total<br/>due 40</p>', ""), 'a reads "Total due 40"'),
        (
            f'<g id="a"><switch>{html("Total due 40", "")}<text y="99">Old</text></switch></g>',
            '"Total due 40"',
        ),
        (html('Total due 40<i style="display:none">0</i>'), 'a reads "Total due 40"'),
        (html('Total <i style="color:white">due</i> 40'), "not"),
        (html("Total due 40") + '<rect x="90" y="90" width="60" height="60" fill="red"/>', "partly hidden"),
        (html('<div style="width:90px;overflow:hidden;white-space:pre">Total due 40</div>'), "partly hidden"),
        (
            '<text id="a" x="99" y="99" font-size="30" font-variant="small-caps">Total due 40</text>',
            "a reads",
        ),
    ],
)
def test_words_are_read_as_the_browser_shows_them(body, said):
    assert said in reason(body, SAYS)


def test_html_has_the_size_that_the_browser_gives_it():
    assert "font size of 60 units" in reason(html("<h1>Total</h1>"), {"type": "legible", "parts": ["a"]})


@pytest.mark.parametrize(
    "body",
    [
        DISC.format("clip-path:circle(0)"),
        DISC.format("mask-image:linear-gradient(transparent,transparent)"),
        DISC.format("").replace(
            "/>", '><animate attributeName="r" from="0" to="99" dur="0.1s" fill="freeze"/></circle>'
        ),
        "<style>:root{--cut:circle(0)}</style>" + DISC.format("clip-path:var(--cut)"),
        "<style>@keyframes in{from{opacity:0}}</style>" + DISC.format("animation:in 9s"),
    ],
)
def test_what_only_a_browser_hides_is_not_seen(body):
    source, scenario = svg(body + '<rect width="50" height="50"/>'), task(VISIBLE)
    assert [verdicts(source, scenario, each)["c0"].status for each in ("resvg", "chromium")] == [
        "pass",
        "fail",
    ]


def test_a_shape_cannot_insist_on_being_shown_as_another():
    decoy = '<rect width="50" height="50" style="visibility:visible!important"/>'
    assert reason(DISC.format("fill:none") + decoy, VISIBLE) == "a cannot be seen"


def test_a_part_is_followed_past_the_edge_and_set_against_the_roots_background():
    source = svg('<circle id="a" cx="790" cy="300" r="25" fill="white"/>').replace(
        ">", ' style="background:navy">', 1
    )
    found = verdicts(source, task(VISIBLE, {"type": "within-canvas", "parts": ["a"]}))
    assert (found["c0"].status, found["c1"].status) == ("pass", "fail")


@pytest.mark.parametrize("name", ["pretty-right", "pretty-hovering"])
def test_both_renderers_agree_on_a_pelican(name):
    resvg, chromium = (
        verdicts(case(f"constructed/{name}.svg"), PELICAN, each) for each in ("resvg", "chromium")
    )
    assert {id_: each.status for id_, each in resvg.items()} == {
        id_: each.status for id_, each in chromium.items()
    }


@pytest.mark.parametrize("family", ["sprite-icons", "paint-match"])
def test_an_unseen_task_is_solved_in_the_browser(family):
    scenario = select_one(f"{family}/unseen@2.3")
    assert {each.status for each in verdicts(solve_scenario(scenario.id), scenario).values()} == {"pass"}
