"""One drawing holds a small part for each behaviour, so that a single filming settles every case."""

import pytest

from agentloop.scenario.schema import Scenario
from tests.provider import svg
from tests.scoring.motion.played import verdicts

pytestmark = pytest.mark.browser

FOREVER = 'repeatCount="indefinite"'
RING = '<circle r="30" fill="none" stroke="#000" stroke-width="6"/>'
SPOKES = '<path d="M-30 0H30M0-30V30" stroke="#000" stroke-width="4"/>'
FINE_SPOKES = "".join(
    f'<path d="M0 0H44" stroke="#789" stroke-width="1.5" transform="rotate({30 * n})"/>' for n in range(12)
)
DOT, HUB = '<circle cx="30" r="7"/>', '<circle id="hub-of-{id}" r="6" fill="red"/>'
FOOT = '<rect x="-15" y="-12" width="30" height="12" fill="orange"/>'
PEDAL = '<rect id="pedal-of-{id}" x="-15" width="30" height="10"/>'
CSS = """<style>
  :root { --drop: -30px }
  @keyframes slip { 0%, 81%, 83%, 100% { transform: none } 82% { transform: translateY(var(--drop)) } }
  @keyframes spin { to { transform: rotate(360deg) } }
</style>"""


def moving(kind, values, seconds=2, more=FOREVER):
    timing = f'values="{values}" dur="{seconds}s" {more}'
    return f'<animateTransform attributeName="transform" type="{kind}" {timing}/>'


def turning(seconds=2, more=FOREVER):
    return moving("rotate", "0;360", seconds, more)


def part(*inner, more=""):
    return '<g id="{id}" ' + more + ">" + "".join(inner) + "</g>"


def group(*inner):
    return "<g>" + "".join(inner) + "</g>"


def blink(share):
    timing = f'keyTimes="0;0.3;{0.3 + share}" calcMode="discrete" dur="2s" {FOREVER}'
    return f'<animate attributeName="opacity" values="1;0;1" {timing}/>'


def circling(seconds):
    return f'<animateMotion path="M0 0a20 20 0 0 1 0 40a20 20 0 0 1 0-40" dur="{seconds}s" {FOREVER}/>'


def slipping(start, length):
    timing = f'keyTimes="0;{start};{start + length}" calcMode="discrete" {FOREVER}'
    return part(FOOT, moving("translate", "0 0;0 -25;0 0", 4, timing)) + PEDAL


def hovering(bridge):
    return group(part(FOOT, bridge, more='transform="translate(0 -25)"'), PEDAL, circling(2))


RAIL = group('<path id="rail" d="M0 0v40" stroke="#ccc"/>')
ALONG_RAIL = f'<animateMotion dur="2s" {FOREVER}><mpath href="#rail"/></animateMotion>'
ORBITS = {"type": "orbits", "about": "hub-of-{id}"}
PACED, SPINS, LOOPS = ORBITS | {"every": 2}, {"type": "spins"}, {"type": "loops"}
PERIOD, SEEN = {"type": "period", "seconds": 2}, {"type": "seen"}
STAYS_ON = {"type": "connected", "parts": ["{id}", "pedal-of-{id}"], "gap": 8, "throughout": True}
MOVES, STAYS_PUT = {"type": "moves", "by": 20}, {"type": "stays-put"}
WALL = '<rect x="-4" y="-20" width="44" height="40" fill="blue"/>'
DASHES = f"""<circle r="22" fill="none" stroke="red" stroke-width="10" stroke-dasharray="23">
  <animate attributeName="stroke-dashoffset" values="0;-138" dur="1s" {FOREVER}/></circle>"""

# Each part, with the checks that it passes and those that it fails.
ZOO = {
    "steady": (part(DOT, turning()) + HUB, [PACED, PERIOD, LOOPS, MOVES], [STAYS_PUT, SPINS]),
    "backwards": (
        part(DOT, moving("rotate", "360;0")) + HUB,
        [PACED | {"direction": "anticlockwise"}],
        [ORBITS | {"direction": "clockwise"}],
    ),
    "slow": (part(DOT, turning(2.1)) + HUB, [ORBITS, LOOPS], [PACED, PERIOD]),
    "double": (part(DOT, turning(1)) + HUB, [ORBITS, PERIOD | {"seconds": 1}], [PACED, PERIOD]),
    "once": (part(DOT, turning(more="")) + HUB, [], [PACED, LOOPS, PERIOD]),
    "twice": (part(DOT, turning(more='repeatCount="2"')) + HUB, [ORBITS], [PACED, LOOPS]),
    "late": (part(DOT, turning(more=f'begin="0.5s" {FOREVER}')) + HUB, [ORBITS], [PACED]),
    "rocking": (part(DOT, moving("rotate", "0;170;0")) + HUB, [PERIOD, LOOPS], [ORBITS]),
    "short": (part(DOT, moving("rotate", "0;300")) + HUB, [], [LOOPS, PACED]),
    "half": (part(DOT, moving("rotate", "0;181", 1)) + HUB, [], [ORBITS]),
    "carried": (
        group(part(DOT), HUB, circling(2)),
        [MOVES, STAYS_PUT | {"relative_to": "hub-of-{id}"}],
        [ORBITS, MOVES | {"relative_to": "hub-of-{id}"}],
    ),
    "decoy": (part(DOT, group('<circle cx="40" r="7" fill="#fff"/>', turning())) + HUB, [], [ORBITS, LOOPS]),
    "frozen": (part(RING, SPOKES), [STAYS_PUT], [SPINS, MOVES, LOOPS, PERIOD]),
    "wheel": (part(RING, SPOKES, more='style="animation: spin .4s linear infinite"'), [SPINS, LOOPS], []),
    "quarter": (part(RING, group(SPOKES, moving("rotate", "0;90", 0.5))), [SPINS | {"every": 2}, LOOPS], []),
    "dashed": (part(RING, DASHES), [SPINS], []),
    "fine": (part(FINE_SPOKES, turning()), [SPINS | {"slack": 2}], []),
    "plain": (part(RING, turning()), [], [SPINS]),
    "wobbly": (part(RING, SPOKES, moving("rotate", "0 8 0;360 8 0")), [], [SPINS]),
    "swaying": (part(RING, SPOKES, moving("rotate", "0;200;0")), [], [SPINS]),
    "riding": (group(part(FOOT), PEDAL, circling(2)), [STAYS_ON, SEEN], []),
    "lagging": (part(FOOT, circling(2.1)) + group(PEDAL, circling(2)), [], [STAYS_ON]),
    "creeping": (part(FOOT, circling(2.002)) + group(PEDAL, circling(2)), [], [STAYS_ON]),
    "glitch": (slipping(0.2625, 0.006), [STAYS_ON | {"throughout": False}], [STAYS_ON]),
    "second-turn": (slipping(0.9, 0.01), [], [STAYS_ON]),
    "css-slip": (part(FOOT, more='style="animation: slip 2s linear infinite"') + PEDAL, [], [STAYS_ON]),
    "hairline": (hovering('<path d="M0 0v25" stroke="#000" stroke-width="0.5"/>'), [], [STAYS_ON]),
    "white-tail": (hovering('<path d="M0 0v25" stroke="#fff" stroke-width="9"/>'), [], [STAYS_ON]),
    "speck": (hovering('<circle cy="23" r="2"/>'), [], [STAYS_ON]),
    "on-rails": (RAIL + part(FOOT, ALONG_RAIL), [MOVES | {"along": "y"}], [MOVES | {"along": "x"}]),
    "blinking": (part(FOOT, blink(0.02)) + PEDAL, [SEEN], [STAYS_ON]),
    "passing": (part(FOOT) + PEDAL + group(WALL.replace("-4", "-22"), blink(0.65)), [STAYS_ON, SEEN], []),
    "hiding": (part(FOOT) + PEDAL + group(WALL.replace("-4", "-22"), blink(0.3)), [], [SEEN]),
}
CASES = {
    f"{name}-{number}-{check['type']}": (name, check, status)
    for name, (_, passes, fails) in ZOO.items()
    for number, (check, status) in enumerate([(c, "pass") for c in passes] + [(c, "fail") for c in fails])
}


def about(name, value):
    if isinstance(value, list):
        return [about(name, each) for each in value]
    return value.replace("{id}", name) if isinstance(value, str) else value


@pytest.fixture(scope="module")
def measured(browser):
    body = CSS + "".join(
        f'<g transform="translate({55 + 98 * (n % 8)} {60 + 120 * (n // 8)})">{about(name, source)}</g>'
        for n, (name, (source, _, _)) in enumerate(ZOO.items())
    )
    checks = {"box": {"type": "view-box", "box": [0, 0, 800, 600]}} | {
        key: {"parts": [name]} | {field: about(name, value) for field, value in check.items()}
        for key, (name, check, _) in CASES.items()
    }
    scenario = Scenario(
        family="zoo",
        kind="animated",
        prompt="Draw " + " ".join(f"hub-of-{name} pedal-of-{name}" for name in ZOO),
        items=[{"id": key, "dimension": "motion", "quote": "Draw", "check": c} for key, c in checks.items()],
    )
    return verdicts(browser, svg(body, "0 0 800 600"), scenario)


@pytest.mark.parametrize("key", CASES)
def test_each_behaviour_gets_its_status(measured, key):
    assert measured[key].status == CASES[key][2], measured[key].reason


def test_the_worst_instant_and_its_gap_are_recorded(measured):
    slip = measured["glitch-1-connected"]

    assert 1.05 <= slip.at < 1.074 and slip.measurement == pytest.approx(25, abs=2)
    assert slip.tolerance.endswith("throughout") and slip.evidence


def test_a_period_is_measured_between_ticks(measured):
    assert measured["slow-3-period"].measurement == pytest.approx(2.1, abs=0.005)
