"""The front page says no more than the data do."""

import csv

import pytest
from lxml import html

from agentloop import api
from tests.boards.drawers import BAD, GOOD, RED, Drawer, Judge, hooks, make_run, scenario


def front_of(run, tmp_path):
    return html.parse(api.report(run, tmp_path / "site").index).getroot()


@pytest.mark.parametrize(
    ("families", "arms", "blind", "answer"),
    [
        (8, ["look", "blind"], BAD, "Yes."),
        (8, ["look"], BAD, "Revising helped, but no control shows that looking is why."),
        (2, ["look", "blind"], BAD, "The data cannot tell."),
        (8, ["look", "blind"], GOOD, "The data cannot tell."),
    ],
)
def test_the_title_is_answered_first(tmp_path, families, arms, blind, answer):
    run = make_run(tmp_path / "run", {"m": Drawer(look=(GOOD,), blind=(blind,))}, families, arms=arms)

    assert front_of(run, tmp_path).find(".//h1").getnext().text_content() == answer


def test_the_answer_is_not_no_when_a_workflow_without_a_control_beats_look(tmp_path):
    async def flow(ctx):
        await ctx.draw(GOOD)

    settings = {"arms": ["look", "blind", "mine"], "workflows": {"mine": api.Workflow(code=flow)}}
    run = make_run(tmp_path / "run", {"m": Drawer(blind=(RED,))}, 8, **settings)

    assert (
        front_of(run, tmp_path).find(".//h1").getnext().text_content() == "One way of looking beat another."
    )


def test_models_have_an_answer_and_a_marker_each_and_costs_are_explained(tmp_path):
    drawers = {"eyes": Drawer(look=(GOOD,)), "worse": Drawer(RED, look=(BAD,), blind=(GOOD,))}
    front = front_of(make_run(tmp_path / "run", drawers, 8, arms=["look", "blind"]), tmp_path)

    assert front.find_class("sentence")[0].text_content() == "Yes for eyes. No for worse."
    assert front.find_class("best")[0].findtext("p/small") == "Highest"
    assert "share its first shots ($0.16)" in front.text_content()
    (chart,) = front.xpath("//*[@class='wide']/svg[@aria-label='Score by turn: blind']")
    assert [each.get("class") for each in chart.find_class("series")] == ["series arm-1"] * 2
    key = {each.text_content(): len(each[0].get("points").split()) for each in chart.find_class("entry")}
    dots = {(a[0].text.partition(":")[0], len(a[1].get("points").split())) for a in chart.iter("a")}
    assert dots == set(key.items()) and len(set(key.values())) == 2


def test_a_chart_counts_the_scenarios_that_it_covers(tmp_path):
    judged_only = api.Scenario(**dict(scenario(1)) | {"items": scenario(1).items[:1]})
    backends = {"scripted/m": Drawer(look=(RED, GOOD)), "scripted/judge": Judge()}
    settings = {"models": ["scripted/m"], "judge": "scripted/judge", "turns": 2, "size": 48}
    config = api.RunConfig(scenarios=[scenario(0), judged_only], **settings)
    run = api.run(config, out=tmp_path / "run", preflight=False, hooks=hooks(**backends)).folder

    captions = {each[0].text: each[1].text for each in front_of(run, tmp_path).iter("figcaption")}

    assert "It covers 1 scenario." in captions["Measured score by turn"]
    assert "It covers 2 scenarios." in captions["Score against cost"]
    (saved,) = tmp_path.glob("site/charts/*/measured-score-by-turn.svg")
    assert "2 scenarios" not in saved.read_text()
    headings = next(csv.reader((tmp_path / "site/boards.csv").read_text().splitlines()))
    assert len(headings) == len(set(headings))
