"""The `work` suite's charts and diagrams."""

import asyncio
from collections import Counter

import pytest

from agentloop.commands.check import Checker
from agentloop.render.requirements import options_for
from agentloop.scenario.library import select, solution_of

TASKS = {each.family: each for each in select(["work"]) if not each.is_a_page}
MISTAKES = [
    ("support-topics", ".sum()", ".max()", "totals"),
    ("support-topics", "axes.invert_yaxis()", "", "largest-on-top"),
    ("latency-incident", "hours.p99.max()", "hours.p95.max()", "peak"),
    ("latency-incident", "(6, lift)", "(-40, lift)", "labels-at-the-ends"),
    ("cohort-retention", 'else "black"', 'else "white"', "readable"),
    ("regional-revenue", '"labelLimit": 0', '"labelLimit": 160', "regions"),
    ("regional-revenue", '"dy": -8', '"dy": 12', "totals-clear"),
    ("price-and-rating", "[14, 48, 620]", "[620]", "names-off-points"),
    ("launch-plan", '"y": -8', '"y": 100', "launch-above"),
    ("service-map", ", dir=back", "", "queue-to-mailer"),
    ("order-states", "paid -> packed", "packed -> paid", "paid-to-packed"),
    ("shop-schema", ">postcode<", ">zip<", "addresses"),
]


def failed(family, source, workers):
    checker = Checker(TASKS[family], options_for(TASKS[family]), workers, None)
    result = asyncio.run(checker.check_text(family, source))
    assert result.broken is None and not result.unscored
    return {item.id: item.reason for item in result.items if item.status not in ("pass", "skipped")}


def test_each_language_has_three_tasks_and_no_other_suite_has_them():
    assert Counter(each.language for each in TASKS.values()) == {"matplotlib": 3, "vega-lite": 3, "dot": 3}
    assert {each.language for each in select(["all"])} == {"svg"}


@pytest.mark.library
@pytest.mark.parametrize("family", TASKS)
def test_the_reference_passes_every_measured_item(family, workers):
    assert failed(family, solution_of(family), workers) == {}


@pytest.mark.library
@pytest.mark.parametrize(("family", "right", "wrong", "item"), MISTAKES)
def test_a_likely_mistake_fails_its_item(family, right, wrong, item, workers):
    assert item in failed(family, solution_of(family).replace(right, wrong), workers)
