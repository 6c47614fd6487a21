import math
import random
from itertools import combinations

import pytest

from agentloop import api
from agentloop.render.browser.find import installed_browser
from agentloop.report.axes import spending_axis
from agentloop.report.charts import frontier
from agentloop.report.labels import Box, Dot, LabelPlacer
from agentloop.report.plot import Point
from tests.boards.drawers import BAD, GOOD, RED, RESTING, Drawer, make_run

LONG = "together_ai/meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8"
CHARTS = """() => [...document.querySelectorAll('.chart')].filter(it => it.checkVisibility()).map(chart => {
  const box = node => { const b = node.getBoundingClientRect(); return [b.left, b.top, b.right, b.bottom] }
  const all = (selector, read) => [...chart.querySelectorAll(selector)].map(read)
  return {
    dots: all('a .dot', dot => [dot.parentNode.querySelector('title').textContent, box(dot)]),
    labels: all('.label', label => [label.textContent, box(label)]),
    texts: all('text', box),
    key: Object.fromEntries(all('.entry', entry => [entry.firstChild.textContent, entry.textContent])),
  }
})"""


def overlap(one, other):
    return min(one[2], other[2]) > max(one[0], other[0]) and min(one[3], other[3]) > max(one[1], other[1]) + 1


def assert_labels_are_true(chart):
    """Going by where the browser put them. Returns the tips of the dots that are named."""
    assert not any(overlap(*pair) for pair in combinations(chart["texts"], 2))
    dots = [Dot((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, tip) for tip, box in chart["dots"]]
    named = set()
    for text, box in chart["labels"]:
        entry = chart["key"].get(text, "").replace(" ", "")
        own = {
            dot.name
            for dot in dots
            if dot.name.replace(" ", "") in entry or dot.name.rpartition(": ")[0] in text.split("; ")
        }
        assert min(dots, key=Box(*box).distance).name in own, text
        named |= own
    return named


@pytest.mark.parametrize("count", [1, 6, 20, 60])
@pytest.mark.parametrize("width", [280, 900])
def test_every_dot_has_a_label_that_is_nearest_to_it_and_overlaps_none(count, width):
    chance, bounds = random.Random(count), Box(0, 0, width + 30, 400)
    heights = [20, 22, 200, *(chance.uniform(10, 390) for _ in range(count))]
    dots = [
        Dot(chance.uniform(10, width), chance.choice(heights), f"{LONG[: chance.randrange(60)]}{number}")
        for number in range(count)
    ]

    labels = LabelPlacer(dots, [], bounds).labels()

    assert sorted(dot for label in labels for dot in label.dots) == sorted(dots)
    assert len({label.text for label in labels}) == len(labels) > count / 2
    assert not any(overlap(one.box, other.box) for one, other in combinations(labels, 2))
    assert all(min(dots, key=each.box.distance) in each.dots and bounds.holds(each.box) for each in labels)


def test_a_name_is_written_out_where_it_fits_and_dots_in_one_place_share_it():
    dots = [Dot(50, 50, "look"), Dot(50, 50, "chat"), Dot(50, 150, LONG)]

    assert [each.text for each in LabelPlacer(dots, [], Box(0, 0, 200, 200)).labels()] == ["look; chat", "A"]


def test_the_frontier_holds_what_nothing_beats_in_both_cost_and_score():
    dots = [Point(*each) for each in [(3, 90), (1, 40), (2, 40), (1, 30), (9, 80), (2.5, 60)]]

    assert [(each.x, each.y) for each in frontier(dots)] == [(1, 40), (2.5, 60), (3, 90)]


def test_costs_far_apart_get_a_log_scale_on_which_a_free_model_has_a_place():
    assert spending_axis("cost", [1, 5], str, 10)[0].title == "cost"

    axis, position = spending_axis("cost", [0, 0.001, 1], "{:g}".format, 4)

    assert axis.title == "cost, log scale"
    assert list(axis.ticks.values()) == ["0", "0.001", "0.01", "0.1", "1"]
    assert axis.span[0] < position(0) < position(0.001) == math.log10(0.001)


@pytest.mark.browser
@pytest.mark.library
def test_in_chromium_the_answer_comes_first_and_twenty_long_rows_fit_one_sheet_and_their_charts(tmp_path):
    from playwright.sync_api import sync_playwright

    paths = [(BAD, RESTING, RED), (RESTING, BAD), (RED, RED, BAD), (RESTING,)]
    drawers = {f"{LONG}-{n}": Drawer(look=paths[n % 4], cost=0.001 * 1.8**n) for n in range(9)}
    drawers[f"{LONG}-best"] = Drawer(look=(RED, RESTING, GOOD), cost=0.1)
    index = api.report(
        make_run(tmp_path / "run", drawers, turns=3, arms=["look", "blind"]), tmp_path / "site"
    ).index

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=installed_browser(), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = chromium.new_page()
        page.goto(index.as_uri())
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 660})
            best = page.locator(".best")
            assert best.locator("b").all_inner_texts() == [
                f"{LONG}-best with look",
                "100.0",
                "+100.0",
                "$0.70",
            ]
            assert page.locator(".sentence").evaluate("node => node.getBoundingClientRect().bottom") < 330
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            by_cost, *by_turn = page.evaluate(CHARTS)
            assert assert_labels_are_true(by_cost) == {tip for tip, _ in by_cost["dots"]}
            assert [sum(tip.endswith("turn 3") for tip in assert_labels_are_true(c)) for c in by_turn] == [
                10,
                10,
            ]

        page.locator(".ranking .scroll").evaluate("node => node.scrollLeft = 1000")
        assert 0 < page.locator(".ranking tbody .key").first.bounding_box()["x"] < 30

        page.evaluate(
            "document.querySelectorAll('main > :not(.answer), footer').forEach(node => node.remove())"
        )
        assert b"/Count 1\n" in page.pdf(format="Letter")
