import csv
from pathlib import Path

from lxml import html
from PIL import Image

from agentloop import api
from agentloop.report.verdicts import badge, despite_measurement
from agentloop.trace.scorecard import Verdict
from tests.boards.drawers import GOOD, RESTING, Drawer, Judge, hooks, scenario
from tests.previewing import previewing_run

EXAMPLES = Path(__file__).parents[2] / "examples"


def pages_of(site, pattern):
    return [html.parse(path).getroot() for path in sorted(site.glob(pattern))]


def cells(table):
    return [[cell.text_content().strip() for cell in row] for row in table.iter("tr")]


def test_turns_are_compared_like_with_like_and_an_overruled_measurement_says_so(tmp_path):
    task = api.Scenario(**dict(scenario(0)) | {"parts": {"ball": {"what": "a ball"}}})
    first, *turns = [RESTING.replace("</svg>", f"<!-- {turn} --></svg>") for turn in range(4)]
    backends = {"scripted/same": Drawer(first, look=turns), "scripted/judge": Judge(colour=None)}
    config = api.RunConfig(models=["scripted/same"], scenarios=[task], judge="scripted/judge", size=48)
    run = api.run(config, out=tmp_path / "run", preflight=False, hooks=hooks(**backends)).folder

    (page,) = pages_of(api.report(run, tmp_path / "site").index.parent, "episodes/**/0.html")

    # Every picture is the same, so nothing may seem to break or to be fixed.
    (table,) = page.find_class("matrix")
    assert cells(table)[1:] == [["red", "fail", "fail"], ["rests", "overruled", "overruled"]]
    captions = [" ".join(each.text_content().split()) for each in page.xpath("//*[@class='turns']/div/a")]
    assert captions[:2] == ["first shot 0.0 measured 100.0", "turn 1 not judged measured 100.0"]
    (evidence,) = page.get_element_by_id("first.rests").find_class("evidence")
    assert "The measurement passed, and the judge overruled it." in evidence.text_content()


def test_a_graded_item_shows_the_credit_that_it_earns():
    def verdict(status, credit, **rest):
        common = {
            "id": "pin",
            "dimension": "relation",
            "method": "geometry",
            "reason": "",
            "measured": status,
        }
        return Verdict(**common | rest, status=status, credit=credit)

    assert badge(verdict("fail", 0.47)) == ("partial", "47% credit")
    assert badge(verdict("fail", 0)) == ("fail", "0% credit")
    assert badge(blocked := verdict("blocked", 0.47)) == ("blocked", "blocked")
    assert "does not count" in despite_measurement(blocked)


def test_unseen_tasks_keep_apart_and_a_scenario_shows_what_the_model_was_given(tmp_path, workers):
    tasks = [
        "map-pins/unseen@1.0",
        *(EXAMPLES / name / "constrained.toml" for name in ("copy-logo", "edit-sign")),
    ]
    drawer = api.ScriptedModel(lambda _: (EXAMPLES / "edit-sign/start.svg").read_text())
    config = api.RunConfig(models=["scripted/idle"], scenarios=tasks, judge="none", turns=1, size=64)
    given = api.Hooks(backends={"scripted/idle": drawer}, workers=workers)

    made = api.report(api.run(config, out=tmp_path / "run", hooks=given).folder, tmp_path / "site")

    site = made.index.parent
    (front,) = pages_of(site, "index.html")
    assert [each.find("h2").text.strip() for each in front.find_class("ranking")] == [
        "Unseen tasks",
        "Other tasks",
    ]
    assert front.xpath("//figcaption/h3/text()") == ["Measured score by turn", "Score against calls"] * 2
    galleries = pages_of(site, "models/**/look/1.html")
    assert [len(each.find_class("slot")) for each in galleries] == [2, 1]
    shown = [
        src
        for page in pages_of(site, "scenarios/*")
        for src in page.xpath("//*[@class='frames inputs']//@src")
    ]
    assert [Image.open(site / "scenarios" / src).format for src in shown] == ["PNG", "PNG"] and not made.lost
    (page,) = pages_of(site, "episodes/**/copy-logo*/0.html")
    assert "Measured error" in page.text_content() and "% credit" in page.text_content()


def test_an_import_of_first_shots_alone_has_a_report_with_no_workflow(cli):
    Path("pile").mkdir()
    Path("pile/good.svg").write_text(GOOD)
    Path("pile/empty.svg").write_text("Sorry.")
    cli(
        "import",
        "pile",
        "-s",
        "red-circle/open",
        "--judge",
        "none",
        "--one-shot",
        "--out",
        "run",
        status=None,
    )

    cli("report", "run")

    (front,) = pages_of(Path("report"), "index.html")
    assert [row[1] for row in cells(front.find_class("ranking")[0])] == ["model", "good", "empty"]
    assert not any("look" in page.text_content().split() for page in pages_of(Path("report"), "**/*.html"))
    for name in ("episodes.csv", "turns.csv"):
        rows = csv.DictReader(Path("report", name).read_text().splitlines())
        assert [(row["arm"], row["cost"]) for row in rows] == [("", "")] * 2


def test_previews_are_shown_as_candidates_of_their_turn(tmp_path, workers):
    site = api.report(previewing_run(tmp_path / "run", workers), tmp_path / "site").index.parent
    (page,) = pages_of(site, "episodes/**/0.html")

    def said(turn):
        texts = turn.xpath(".//*[@class='origin'] | .//*[@class='candidates']//*[@class='caption']")
        return [each.text_content() for each in texts]

    assert list(map(said, page.find_class("turns")[0])) == [
        [],
        ["It kept preview 3.", "preview 1 kept as turn 3", "preview 2", "preview 3 kept"],
        ["It rolled back to turn 1.", "preview 4"],
        ["It kept preview 1."],
        ["It made no turn 4.", "preview 5"],
    ]
    pictures = page.xpath("//*[@class='candidates']//img/@src")
    assert len(pictures) == 4 and all((site / each.replace("../", "")).is_file() for each in pictures)
