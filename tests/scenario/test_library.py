"""Every bundled still scenario can be passed, and each of its geometric items can be failed.

To try one family: `pytest tests/scenario/test_library.py -k pelican-bicycle`.
"""

from functools import cache

import pytest

from agentloop.render.clean import clean
from agentloop.scenario.checks import Rule
from agentloop.scenario.geometry import Measure
from agentloop.scenario.library import bundled, library_folder
from agentloop.scoring.geometry.evaluate import evaluate
from agentloop.scoring.geometry.find import find_parts
from agentloop.scoring.rules import breach
from tests.scenario.breakage import caught

STILLS = {
    scenario.id: scenario for scenario in bundled() if scenario.measurable and scenario.kind != "animated"
}
CHECKS = {
    f"{name}:{item.id}": item.check
    for name, scenario in STILLS.items()
    for item in scenario.items
    if isinstance(item.check, Measure)
}


@cache
def reference(name):
    """A part that is found by colour also carries its name as an id here, so that it can be edited."""
    source = (library_folder() / f"{name}.svg").read_text(encoding="utf-8")
    return source, find_parts(clean(source).root, STILLS[name]).scene


@pytest.mark.parametrize("name", STILLS)
def test_the_reference_passes_every_measured_item(name):
    source, scene = reference(name)
    faults = {}
    for item in STILLS[name].items:
        if isinstance(item.check, Rule) and (reason := breach(item.check, clean(source))):
            faults[item.id] = reason
        if isinstance(item.check, Measure) and (reading := evaluate(item.check, scene)).status != "pass":
            faults[item.id] = f"{reading.reason} (wanted: {item.check.tolerance})"

    assert faults == {}


@pytest.mark.library
@pytest.mark.parametrize("key", CHECKS)
def test_a_broken_reference_fails_the_item(key):
    name = key.partition(":")[0]
    source, scene = reference(name)

    assert caught(source, STILLS[name], CHECKS[key], scene), "no edit of its parts makes this item fail"
