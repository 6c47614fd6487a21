"""Each fault of `readable`, planted in each language that compiles to SVG, and charts that have none."""

import json
import re

import pytest

from agentloop.render.requirements import options_for
from agentloop.scenario.schema import Scenario
from agentloop.scoring.measurements import measure
from tests.compiling import rendered

pytestmark = pytest.mark.library
WORDS = "Heat water"
REASONS = {
    "cut off": "is cut off by the edge",
    "out of view": "is out of view",
    "clipped": "is partly hidden",
    "covered": "is partly hidden",
    "shortened": "is cut short",
    "colliding": 'runs into "Add tea"',
    "tiny": "has a font size of",
    "faint": "has a contrast of 2.3 to 1",
}


def script(style="", x=0.3, then=""):
    return f"""import matplotlib.pyplot as plt
figure, axes = plt.subplots()
axes.set_title("Tea")
axes.text({x}, 0.5, "{WORDS}", {style})
{then}"""


def spec(style=(), x=100, then=None):
    marks = [{"type": "text", "text": WORDS, "align": "left", "x": x, "y": 50, **dict(style)}, then]
    sized = {"width": 400, "height": 200, "autosize": "none", "padding": 30, "title": "Tea"}
    return json.dumps(
        {**sized, "data": {"values": [{}]}, "layer": [{"mark": each} for each in marks if each]}
    )


def graph(style="", x=100, then=""):
    return f"""graph {{ layout=neato; inputscale=72; viewport="400,200,1,200,100"; node [shape=plain]
    Tea [pos="200,180!"]; a [label="{WORDS}", pos="{x},100!", {style}]; {then} }}"""


PLANTED = {
    "matplotlib": {
        None: script(),
        "cut off": script(x=1.05),
        "out of view": script(x=3),
        "clipped": script("clip_on=True", x=0.9),
        "covered": script(then="axes.add_patch(plt.Rectangle((0.38, 0.4), 0.2, 0.2, zorder=9))"),
        "colliding": script(then='axes.text(0.38, 0.51, "Add tea")'),
        "tiny": script("size=3"),
        "faint": script('color="#aaa"'),
    },
    "vega-lite": {
        None: spec(),
        "cut off": spec(x=400),
        "out of view": spec(x=900),
        "clipped": spec({"clip": True}, x=372),
        "covered": spec(then={"type": "rect", "x": 130, "x2": 200, "y": 30, "y2": 70}),
        "shortened": spec({"limit": 45}),
        "colliding": spec(then={"type": "text", "text": "Add tea", "x": 150, "y": 52}),
        "tiny": spec({"fontSize": 3}),
        "faint": spec({"color": "#aaa"}),
    },
    "dot": {
        None: graph(),
        "cut off": 'graph { "Heat water" [fixedsize=true, fontsize=24]; "Heat water" -- Tea }',
        "covered": graph(then='b [label="", shape=box, style=filled, pos="135,100!"]'),
        "colliding": graph(then='"Add tea" [pos="130,102!"]'),
        "tiny": graph("fontsize=3"),
        "faint": graph('fontcolor="#aaaaaa"'),
    },
}


def verdict(language, source, check=None):
    item = {"id": "a", "dimension": "subject", "quote": "Draw", "check": check or {"type": "readable"}}
    task = Scenario(family="a", kind="open", language=language, prompt=f"Draw {check}", items=[item])
    rendering = rendered(language, source)
    assert rendering.error is None, rendering.error
    return measure(source, task, options_for(task), False, rendering.compiled).verdicts["a"]


@pytest.mark.parametrize("language", PLANTED)
def test_the_chart_is_sound_until_a_fault_is_planted(language):
    assert verdict(language, PLANTED[language][None]).credit == 1
    assert verdict(language, PLANTED[language][None], {"type": "says", "text": WORDS}).status == "pass"


@pytest.mark.parametrize(
    ("language", "way"), [(name, way) for name in PLANTED for way in PLANTED[name] if way]
)
def test_a_planted_fault_is_named(language, way):
    found = verdict(language, PLANTED[language][way])

    assert re.search(f'"Heat[^"]*" {REASONS[way]}', found.reason), found.reason
    assert found.status == "fail"


def test_an_ellipsis_of_the_authors_own_is_no_fault():
    assert verdict("vega-lite", spec({"text": "Brewing…"})).credit == 1


def test_a_formula_can_be_read():
    source = script(then=r'axes.set(yscale="log", ylim=(0.01, 9), xlabel=r"Decay of $\alpha$ at $x_i^2$")')

    assert verdict("matplotlib", source).credit == 1
    assert verdict("matplotlib", source, {"type": "says", "text": "Decay of"}).status == "pass"


@pytest.mark.corpus
def test_vega_lites_own_examples_fail_only_where_their_colours_are_too_faint(corpus):
    """By the colours in their specifications, 18 labels have a contrast between 1.6 and 2.6."""
    specs = {path.name.split(".")[0]: path.read_text() for path in (corpus / "vega-lite").glob("*.vl.json")}

    reasons = {name: verdict("vega-lite", source).reason for name, source in specs.items()}
    failed = {name: int(reason.split()[0]) for name, reason in reasons.items() if "cannot" in reason}

    assert failed == {"arc_radial": 3, "layer_arc_label": 3, "waterfall_chart": 12}
    for name in failed:
        assert verdict("vega-lite", specs[name], {"type": "readable", "contrast": 1.5}).credit == 1
