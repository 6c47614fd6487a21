"""Every bundled animated scenario can be passed, and each item that is measured over time can be failed.

A family needs scenarios/<family>/animated.toml, animated.svg beside it, and broken/<family>.toml beside this
file. Each `[[variants]]` there has a `name`, `edits` to the reference (pairs of old and new text; the old
must occur once), the items that it `fails`, and optionally some that it still `passes`. A variant costs a
filming, so give each as many unrelated faults as it can hold.
"""

import tomllib
from pathlib import Path

import pytest

from agentloop.scenario.library import bundled, library_folder
from agentloop.scenario.lint import problems_in
from agentloop.scenario.motion import Motion
from tests.scoring.motion.played import narrowed, verdicts

ANIMATED = {scenario.family: scenario for scenario in bundled() if scenario.kind == "animated"}
VARIANTS = {
    f"{path.stem}:{variant['name']}": variant
    for path in sorted(Path(__file__).with_name("broken").glob("*.toml"))
    for variant in tomllib.loads(path.read_text(encoding="utf-8"))["variants"]
}


def reference(family):
    return (library_folder() / family / "animated.svg").read_text(encoding="utf-8")


def test_lint_holds_a_period_check_to_the_scenarios_own_period():
    data = tomllib.loads((library_folder() / "waiter-tray" / "animated.toml").read_text(encoding="utf-8"))

    assert problems_in(data) == []
    assert "0.1 to 1.5 times" in problems_in(data | {"period": 2})[0]


@pytest.mark.browser
@pytest.mark.library
@pytest.mark.parametrize("family", ANIMATED)
def test_the_reference_passes_every_measured_item(browser, family):
    found = verdicts(browser, reference(family), ANIMATED[family])

    assert {name: each.reason for name, each in found.items() if each.status != "pass"} == {}


@pytest.mark.parametrize("family", ANIMATED)
def test_every_item_about_time_has_a_variant_that_fails_it(family):
    failed = {
        name for key, each in VARIANTS.items() if key.startswith(f"{family}:") for name in each["fails"]
    }
    timed = {
        item.id
        for item in ANIMATED[family].items
        if isinstance(item.check, Motion) or getattr(item.check, "throughout", False)
    }

    assert timed - failed == set()


@pytest.mark.browser
@pytest.mark.library
@pytest.mark.parametrize("key", VARIANTS)
def test_a_broken_variant_fails_its_items(browser, key):
    family, variant = key.partition(":")[0], VARIANTS[key]
    source = reference(family)
    for old, new in variant["edits"]:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    expected = dict.fromkeys(variant["fails"], "fail") | dict.fromkeys(variant.get("passes", ()), "pass")

    found = verdicts(browser, source, narrowed(ANIMATED[family], expected))

    assert {name: found[name].reason for name in expected if found[name].status != expected[name]} == {}
