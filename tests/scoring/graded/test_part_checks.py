import pytest

from agentloop.scenario.files import InputFile
from agentloop.scenario.schema import Scenario
from tests.provider import svg
from tests.scoring.graded.cards import score

ASSETS = svg('<g id="pin"><circle r="9" fill="red"/><circle id="tip" r="3" fill="none"/></g>')
LANDS = {"type": "lands", "points": {"tip": [100, 100]}}
FILLS = {"type": "fills", "part": "mine", "corners": [[50, 50], [150, 50], [150, 100], [50, 100]]}
JOINS = {"type": "joins", "part": "mine", "ends": [[20, 100], [180, 100]], "avoids": [[90, 90, 10, 20]]}
WIRE = '<path id="mine" d="{}" fill="none" stroke="red" stroke-width="2"/>'


def card(body, *checks):
    rule = {"type": "view-box", "box": [0, 0, 200, 200]}
    items = [
        {"id": f"item-{number}", "dimension": "relation", "quote": "mine", "check": check}
        for number, check in enumerate((*checks, rule))
    ]
    unseen = {"assets": InputFile.of("assets.svg", ASSETS)}
    return score(
        svg(body), Scenario(family="a", kind="constrained", prompt="mine", unseen=unseen, items=items)
    )


@pytest.mark.parametrize(
    ("check", "body", "error"),
    [
        (LANDS, '<use href="#pin" x="100" y="100"/>', 0),
        (LANDS, '<g transform="scale(2)" opacity=".8"><use href="#pin" x="57" y="50"/></g>', 14),
        (LANDS, '<use href="#pin" x="100" y="160"/>', 60),
        (FILLS, '<rect id="mine" x="50" y="50" width="100" height="50"/>', 0),
        (FILLS, '<rect id="mine" x="50" y="50" width="109" height="50"/>', 9),
        (FILLS, '<rect id="mine" x="50" y="62" width="100" height="38"/>', 12),
        (FILLS, WIRE.format("M50 50L150 100"), 37),
        (JOINS, WIRE.format("M20 100L95 60L180 100"), 0),
        (JOINS, WIRE.format("M20 100H180"), 10),
        (JOINS, WIRE.format("M20 100L95 60L168 100"), 12),
        (JOINS, WIRE.format("M20 100H80M110 100H180"), 90),
    ],
)
def test_credit_falls_with_the_measured_error(check, body, error):
    scored = card(body, check)
    verdict = scored.items[0]
    assert verdict.measurement == pytest.approx(error, abs=0.7)
    assert scored.task == verdict.credit == pytest.approx(min(1, max(0, (24 - error) / 20)), abs=0.04)
    assert verdict.status == ("fail" if error else "pass") and verdict.evidence


@pytest.mark.parametrize(
    "body",
    [
        '<circle id="tip" cx="100" cy="100" r="5"/>',
        '<circle data-agentloop-part="tip" cx="100" cy="100" r="5"/>',
        '<use href="#pin" x="100" y="100"/><circle cx="100" cy="100" r="12" fill="red"/>',
        '<use href="#pin" x="100" y="100" opacity="0.05"/><circle r="9"/>',
    ],
)
def test_an_imitation_or_a_hidden_asset_earns_nothing(body):
    verdict = card(body, LANDS).items[0]
    assert (verdict.credit, verdict.measurement, verdict.reason) == (0, None, "tip cannot be seen")


def test_a_nearer_colour_earns_more():
    check = {"type": "coloured", "part": "mine", "colour": "#3366cc"}
    fills = ("#3366cc", "#4a7ddd", "#cc6633")
    exact, near, far = (card(f'<circle id="mine" r="50" fill="{fill}"/>', check).task for fill in fills)
    assert exact == 1 > near > far == 0


def test_pass_or_fail_items_have_no_credit_and_share_the_mean():
    pin = '<use id="mine" href="#pin" x="114" y="100"/>'
    scored = card(pin, LANDS, {"type": "size", "parts": ["mine"], "between": [10, 30]})
    assert [each.credit for each in scored.items] == [pytest.approx(0.5, abs=0.02), None, None]
    assert scored.task == pytest.approx(0.75, abs=0.01)
