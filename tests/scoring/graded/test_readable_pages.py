"""Text on a page is read in each window, by the same rules as a drawing's."""

import pytest

from agentloop.languages.language import Compiled
from agentloop.render.requirements import options_for
from agentloop.scenario.schema import Scenario
from agentloop.scoring.measurements import measure
from tests.scoring.geometry.drawings import case

pytestmark = [pytest.mark.browser, pytest.mark.library]
WORDS = "Heat the water until it boils"
SOUND = case("readable-page.html")
FAULTS = {
    "cut off by the edge": ("margin-left:-40px", "", "is cut off by the edge"),
    "out of view": ("position:absolute;left:-500px", "", "is out of view"),
    "an ellipsis": (
        "width:120px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis",
        "",
        "is cut off by its box",
    ),
    "too low a box": ("height:9px;overflow:hidden", "", "is cut off by its box"),
    "covered": (
        "",
        '<div style="position:relative;margin:-40px 0 0 90px;height:40px;background:teal"></div>',
        "is partly hidden",
    ),
    "colliding": ("", '<p style="margin-top:-30px">Add the tea</p>', 'runs into "Add the tea"'),
    "tiny": ("transform:scale(.5)", "", "has a font size of 8.0 pixels"),
    "faint": ("color:#aaa", "", "has a contrast of 2.3 to 1"),
    "white on white": ("color:#fff", "", "is hidden, or in the colour"),
}


def verdicts(body, *checks, viewports=((390, 600),)):
    items = [
        {"id": f"c{n}", "dimension": "subject", "quote": "Build", "check": each}
        for n, each in enumerate(checks)
    ]
    prompt = f"Build {checks}"
    page = Scenario(family="a", kind="open", language="html", viewports=viewports, prompt=prompt, items=items)
    html = f'<!doctype html><html><body style="font-family:Arial">{body}</body></html>'
    found = measure(html, page, options_for(page), False, Compiled("html", html.encode())).verdicts
    return [found[item.id] for item in page.items]


def test_the_usual_ways_of_setting_and_hiding_text_are_no_fault():
    says = {
        "type": "says",
        "text": [
            "H2O",
            "wrap in a phone's window",
            "Subscribe",
            "In a chart",
            "Far down",
            "Typography (new)",
            "Monthly",
            "Sold out",
        ],
    }

    found = verdicts(SOUND, {"type": "readable"}, says, viewports=((1000, 600), (390, 600)))

    assert [each.status for each in found] == ["pass", "pass"], [each.reason for each in found]


@pytest.mark.parametrize("way", FAULTS)
def test_a_fault_is_named(way):
    style, after, why = FAULTS[way]

    (found,) = verdicts(f'<h1>Tea</h1><p style="{style}">{WORDS}</p>{after}', {"type": "readable"})

    assert f'"{WORDS}" {why}' in found.reason
    assert 0 < found.credit < 0.5


@pytest.mark.parametrize(
    "faint",
    [
        '<style>p::before { content: attr(title); color: #aaa }</style><p title="Price">9</p>',
        '<style>p::after { content: "Price"; position: absolute; top: -30px; color: #aaa }</style>'
        '<p style="position:relative;margin:50px">9</p>',
        '<p>9</p><select style="color:#aaa;background:#fff"><option>Size<option selected>Price</select>',
    ],
)
def test_text_from_a_style_sheet_or_in_a_menu_is_read(faint):
    (found,) = verdicts(faint, {"type": "readable"})

    assert found.reason.startswith('1 of 2 texts cannot be read: "Price" has a contrast of 2.')


def test_a_page_that_scrolls_sideways_fails_in_that_window():
    (found,) = verdicts(
        '<p style="width:500px">Tea</p>', {"type": "readable"}, viewports=((800, 600), (390, 600))
    )

    assert found.reason.startswith("at 390 by 600, the page scrolls 118 pixels sideways")
    assert found.credit == 0.5


@pytest.mark.parametrize(
    ("colours", "ratio"),
    [("color:#767676", 4.54), ("color:#fff;background:#767676", 4.54), ("color:#777;background:#000", 4.69)],
)
def test_a_part_has_the_text_that_lies_in_it(colours, ratio):
    body = f'<p>Tea</p><div id="step" style="padding:9px;font-size:13px;{colours}">Heat <b>water</b></div>'
    says = {"type": "says", "parts": ["step"], "text": "Heat water"}

    said, legible = verdicts(body, says, {"type": "legible", "parts": ["step"], "contrast": 7})

    assert said.status == "pass"
    assert legible.measurement == pytest.approx(ratio, rel=0.02)
