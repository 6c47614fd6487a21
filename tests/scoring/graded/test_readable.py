"""`readable`, and `says` without parts, go by all the text of the finished picture."""

import io

import pytest
from PIL import Image

from agentloop.languages.language import Compiled
from agentloop.render.requirements import options_for
from agentloop.scoring.geometry import all_text
from agentloop.scoring.measurements import measure
from tests.compiling import square_png
from tests.scoring.geometry.drawings import measured, read, svg, task

TITLE = '<text x="20" y="40" font-size="24">Sales by month</text>'


def drawing(body):
    return svg(f'<g font-family="Arial" font-size="16">{TITLE}{body}</g>', "0 0 800 200")


def verdict(body, **settings):
    return measured(drawing(body), task({"type": "readable", **settings}, box=None)).verdicts["c0"]


def text(style="", words="Heat water", x=300, y=100):
    return f'<text x="{x}" y="{y}" {style}>{words}</text>'


SOUND = {
    "lines set tight": text(words="gypsy") + text(words="Hill", y=116),
    "slanting ticks": "".join(text(f'transform="rotate(-45 {x} 150)"', x=x, y=150) for x in (300, 326)),
    "a halo drawn as a copy": text('fill="#fff" stroke="#fff" stroke-width="4"') + text(),
    "drawn twice": text() + text(),
    "switched off": text()
    + text('opacity="0"', "a")
    + text('display="none"', "b")
    + text('fill="none"', "c"),
    "on a grid line": '<path d="M0 95H800M331 0V200" stroke="#ddd"/>' + text(words="1.5 million"),
    "a faint bullet": text('fill="#ddd"', "•"),
    "a superscript": text(words='10<tspan dy="-6" font-size="11">3</tspan>'),
    "an editor's two labels": '<switch><foreignObject width="90" height="30" requiredExtensions="x">'
    f'<p xmlns="http://www.w3.org/1999/xhtml">Heat water</p></foreignObject>{text()}</switch>',
}
FAULTS = {
    "over the edge": (text(x=740), "is cut off by the edge"),
    "far outside": (text(x=2000), "is out of view"),
    "clipped": (
        f'<clipPath id="c"><rect width="340" height="200"/></clipPath><g clip-path="url(#c)">{text()}</g>',
        "is partly hidden",
    ),
    "in too small a frame": (f'<svg width="340" height="200">{text()}</svg>', "is partly hidden"),
    "half covered": (
        text() + '<rect x="350" y="80" width="90" height="40" fill="teal"/>',
        "is partly hidden",
    ),
    "covered": (text() + '<rect x="280" y="80" width="190" height="40" fill="teal"/>', "is hidden"),
    "white on white": (text('fill="#fff"'), "is hidden, or in the colour"),
    "colliding": (text() + text(words="Add tea", x=366, y=103), 'runs into "Add tea"'),
    "lines that overlap": (text(words='Heat water<tspan x="300" dy="6">Add tea</tspan>'), "runs into"),
    "tiny": (text('font-size="6"'), "has a font size of 7.5 pixels"),
    "faint": (text('fill="#aaa"'), "has a contrast of 2.3 to 1"),
}


@pytest.mark.parametrize("way", SOUND)
def test_sound_text_earns_full_credit(way):
    found = verdict(SOUND[way])

    assert (found.status, found.credit) == ("pass", 1), found.reason


@pytest.mark.parametrize("way", FAULTS)
def test_a_fault_is_named_and_costs_credit(way):
    body, why = FAULTS[way]
    found = verdict(body)

    assert f'"Heat water" {why}' in found.reason
    assert found.status == "fail"
    assert 0 < found.credit < 0.5


def test_the_limits_can_be_set():
    assert verdict(text('font-size="6" fill="#aaa"'), size=7, contrast=2).credit == 1


def test_a_picture_with_no_text_or_far_too_much_earns_nothing(monkeypatch):
    monkeypatch.setattr(all_text, "MOST_PIECES", 1)
    scenario = task({"type": "readable"}, box=None)

    bare = measured(svg('<circle r="90"/>'), scenario).verdicts["c0"]

    assert (bare.credit, bare.reason) == (0, "it has no text")
    assert (verdict(text()).credit, "pieces of text" in verdict(text()).reason) == (0, True)


@pytest.mark.parametrize("check", [{"type": "readable"}, {"type": "says", "text": "Heat water"}])
def test_a_compiler_that_returns_a_bitmap_is_not_the_models_fault(check):
    scenario = task(check, box=None)

    found = measure("", scenario, options_for(scenario), False, Compiled("png", square_png())).verdicts["c0"]

    assert (found.status, "return SVG or HTML" in found.reason) == ("error", True)


def test_one_fault_among_many_labels_is_found_and_marked_in_red():
    labels = [text(words=f"L{n}", x=20 + n % 15 * 50, y=70 + n // 15 * 17) for n in range(98)]
    faint = text('fill="#ccc"', "Faint", x=700, y=190)

    found = measured(drawing("".join(labels) + faint), task({"type": "readable"}, box=None))

    assert found.verdicts["c0"].credit == 0.9
    evidence = Image.open(io.BytesIO(found.evidence[found.verdicts["c0"].evidence.path])).convert("RGB")
    red = evidence.getchannel("G").point(lambda green: 255 * (green == 0)).getbbox()
    assert red == pytest.approx((872, 219, 924, 242), abs=4)


@pytest.mark.parametrize(
    ("body", "wanted", "status"),
    [
        (text(), ["by month", "heat water"], "pass"),
        (text(words="Heat") + text(words="water", y=118), "Heat water", "pass"),
        (text(words="20") + text(words="24", x=400), "2024", "fail"),
        (text(), ["Heat water", "Add tea"], "fail"),
        (text(x=740), "Heat water", "fail"),
        (text('opacity="0"'), "Heat water", "fail"),
    ],
)
def test_says_without_parts_looks_anywhere(body, wanted, status):
    assert read(TITLE + body, type="says", text=wanted).status == status
