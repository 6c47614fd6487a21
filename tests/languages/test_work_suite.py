"""The `work` suite's pages, charts and diagrams."""

import asyncio
from collections import Counter

import pytest

from agentloop.commands.check import Checker
from agentloop.render.requirements import options_for
from agentloop.scenario.library import select, solution_of

TASKS = {each.family: each for each in select(["work"])}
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
    ("pricing-plans", "flex: 1; ", "", "buttons-line-up"),
    ("pricing-plans", "max-width: 800px", "max-width: 300px", "starter-first"),
    ("invoice", "max-width: 600px", "max-width: 300px", "readable"),
    ("invoice", 'src="logo.svg"', 'src="logo.png"', "logo"),
    ("support-form", "40px 304px", "40px 40px", "clear-of-the-portal"),
    ("support-form", "min-width: 0; ", "", "within-the-window"),
]


def case(family, *more):
    return pytest.param(family, *more, marks=[pytest.mark.browser] if TASKS[family].is_a_page else [])


def failed(family, source, workers):
    checker = Checker(TASKS[family], options_for(TASKS[family]), workers, None)
    result = asyncio.run(checker.check_text(family, source))
    assert result.broken is None and not result.unscored
    return {item.id: item.reason for item in result.items if item.status not in ("pass", "skipped")}


def test_each_language_has_three_tasks_and_no_other_suite_has_them():
    counts = Counter(each.language for each in TASKS.values())
    assert counts == {"html": 3, "matplotlib": 3, "vega-lite": 3, "dot": 3}
    assert {each.language for each in select(["all"])} == {"svg"}


@pytest.mark.library
@pytest.mark.parametrize("family", [case(each) for each in TASKS])
def test_the_reference_passes_every_measured_item(family, workers):
    assert failed(family, solution_of(family), workers) == {}


@pytest.mark.library
@pytest.mark.parametrize(("family", "right", "wrong", "item"), [case(*each) for each in MISTAKES])
def test_a_likely_mistake_fails_its_item(family, right, wrong, item, workers):
    assert item in failed(family, solution_of(family).replace(right, wrong), workers)


def test_a_task_is_shown_with_its_language_windows_and_files(cli):
    page = " ".join(cli("scenarios", "show", "pricing-plans").out.split())
    assert "in html, and is shown at 1280 by 800 and 390 by 844 px" in page and "390 px wide" in page
    assert (
        "revenue.csv"
        in cli("scenarios", "show", "regional-revenue", "--format", "json").json["inputs"]["files"]
    )


def test_a_copy_of_a_task_has_its_data_and_its_reference(cli):
    cli("scenarios", "new", "mine", "--like", "support-topics")
    assert select(["scenarios/mine"])[0].files == TASKS["support-topics"].files
    assert solution_of("scenarios/mine") == solution_of("support-topics")
