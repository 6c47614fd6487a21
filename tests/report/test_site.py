import csv
import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from lxml import etree, html
from PIL import Image

from agentloop import api
from agentloop.render.browser.find import installed_browser
from agentloop.report import gallery
from tests.boards.drawers import BAD, FAILS, GOOD, NOTHING, RED, Drawer, Judge, make_run
from tests.tui import sample

OUTSIDE = "outside.invalid"
NAME = '=HYPERLINK("x") </title><script>window.ran=1</script>'
CRITIQUE = f'</p><img src="https://{OUTSIDE}/a.png" onerror="window.ran=1"> {{{{ 7 * 7 }}}} \x1b[31m'
LIVE = GOOD.replace("</svg>", '<script>window.ran=1</script><g id="from-the-model"/></svg>')


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    drawers = {
        NAME: Drawer(look=(LIVE,), critique=CRITIQUE),
        "shaky": Drawer(lambda family: [FAILS, NOTHING, BAD, RED, RED][family], look=(GOOD,), cost=None),
    }
    judge = Judge(evidence="@SUM(1)\n=2+2 <b>bold</b>")
    run = make_run(folder / "run", drawers, 5, judge=judge, arms=["look", "blind", "resample"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gallery, "STRIPS_PER_PAGE", 4)
        return api.report(run, folder / "site").index.parent


@pytest.fixture(scope="module")
def pages(site):
    return {path: html.parse(path).getroot() for path in site.rglob("*.html")}


def follow(page, href):
    parts = urlsplit(href)
    assert not parts.scheme and not parts.netloc, href
    return (page.parent / unquote(parts.path)).resolve() if parts.path else page, parts.fragment


def test_every_link_and_picture_is_there(pages):
    for page, tree in pages.items():
        for href in set(tree.xpath("//@href | //@src | //@srcset")) - {"data:,"}:
            target, fragment = follow(page, href)
            assert target.is_file(), (page, href)
            assert not fragment or pages[target].xpath("//*[@id=$id]", id=fragment), (page, href)


def test_every_page_can_be_reached_from_the_front(site, pages):
    reached, waiting = set(), [site / "index.html"]
    while waiting:
        if (page := waiting.pop()) in pages and page not in reached:
            reached.add(page)
            waiting += [follow(page, href)[0] for href in pages[page].xpath("//a/@href")]

    assert reached == pages.keys()
    assert max(len(tree.find_class("slot")) for tree in pages.values()) == 4


def test_numbers_and_chart_points_lead_to_their_drawings(site, pages):
    front = pages[site / "index.html"]
    assert not front.xpath("//td[normalize-space() and not(a)] | //circle[not(parent::a)]")
    titles = [each.text for each in front.xpath("//figcaption/h3")]
    assert titles == [
        "Score against cost",
        "Score at equal spend",
        "Score by turn: look",
        "Score by turn: blind",
    ]

    board = pages[site / "boards.html"].find_class("sheet")[0]
    column = [each.text for each in board.xpath(".//thead//th")].index("unrenderable")
    (href,) = board.xpath(f".//tbody/tr/*[{column + 1}]/a[.='1']/@href")
    page, fragment = follow(site / "index.html", href)

    assert "ball-1/constrained" in pages[page].get_element_by_id(fragment).text_content()


def test_any_drawing_is_two_clicks_from_the_front_page(site, pages):
    def clicks(page):
        return {follow(page, href) for href in pages[page].xpath("//a/@href")}

    scenarios = {page for page, _ in clicks(site / "index.html") if page.parent.name == "scenarios"}
    drawings = {
        (page, card.get("id")) for page, tree in pages.items() for card in tree.find_class("scorecard")
    }

    assert len(scenarios) == 5 and len(drawings) == 9 * 4
    assert drawings <= set().union(*map(clicks, scenarios))


def test_episodes_are_linked_both_ways_with_their_models_and_scenarios(site, pages):
    leads = {
        page: {follow(page, href)[0] for href in tree.xpath("//main//a/@href")}
        for page, tree in pages.items()
    }

    for episode in site.glob("episodes/**/*.html"):
        parents = [page for page in leads[episode] if page in pages and page != episode]
        assert sorted(page.relative_to(site).parts[0] for page in parents) == ["models", "scenarios"]
        assert all(episode in leads[page] for page in parents)


def test_the_keyboard_reaches_whatever_a_row_leads_to_and_a_term_is_explained_once(site, pages):
    for tree in pages.values():
        for row in tree.xpath("//tbody/tr | //article"):
            assert set(row.xpath(".//a[not(@tabindex)]/@href")) == set(row.xpath(".//a/@href"))
        terms = tree.xpath("//dfn/text()")
        assert len(terms) == len(set(terms))
    assert {"first", "gain", "95% CI", "look"} <= set(pages[site / "index.html"].xpath("//dfn/text()"))


def test_the_total_cost_counts_a_shared_verdict_once_and_owns_up_to_unknown_prices(site, pages):
    # One drawer is priced: 5 episodes of 7 calls, at a cent each. Each of the judge's calls costs a dollar.
    judging = len(list((site.parent / "run").glob("scores/*/verdicts/*.json")))

    assert pages[site / "index.html"].find_class("cost")[0].text == (
        f"Total cost: at least ${judging}.35 ($0.35 for drawing and ${judging}.00 for judging), "
        "since some calls have no price."
    )


def test_charts_are_saved_as_pictures_that_carry_their_caveats(site):
    (svg,) = site.glob("charts/*/score-against-cost.svg")
    root = etree.parse(svg).getroot()

    assert "scripted" in "".join(root.itertext()) and not root.xpath("//*[local-name()='script' or @href]")
    picture = Image.open(svg.with_suffix(".png")).convert("RGB")
    assert picture.width > 1500 and (0x14, 0x63, 0xC6) in {colour for _, colour in picture.getcolors(10**6)}


def test_an_episode_shows_its_critiques_verdicts_and_evidence(site, pages):
    (page,) = site.glob("episodes/*/shaky/ball-2*/0.html")

    assert "It could be better." in pages[page].text_content()
    rests = [pages[page].get_element_by_id(f"{turn}.rests") for turn in ("first", "look-1")]
    assert [each.find_class("status")[0].text for each in rests] == ["fail", "pass"]
    assert all(each.xpath(".//img") for each in rests)


def test_model_svg_is_only_ever_a_picture_or_text(site, pages):
    holders = [
        path for path in site.rglob("*.*") if path.is_file() and b"from-the-model" in path.read_bytes()
    ]

    assert {path.suffix for path in holders} == {".txt", ".html"}
    for tree in pages.values():
        assert not tree.xpath("//*[@id='from-the-model']")
        assert not tree.xpath("//script | //iframe | //object | //@style | //@*[starts-with(name(), 'on')]")
        assert tree.xpath("//meta[@http-equiv]/@content")[0].startswith("default-src 'none'")


def test_exports_have_a_row_for_each_episode_arm_turn_and_item(site):
    rows = [json.loads(line) for line in (site / "items.jsonl").read_text().splitlines()]

    keys = {
        tuple(row[name] for name in ("model", "scenario", "repeat", "arm", "turn", "item")) for row in rows
    }
    assert len(keys) == len(rows) == 9 * 3 * 2 * 2 + 3 * 2
    assert {row["status"] for row in rows if (row["model"], row["family"]) == ("shaky", "ball-0")} == {None}
    finals = [row["task"] for row in rows if row["final"] and (row["model"], row["arm"]) == (NAME, "look")]
    assert finals == [1] * 10


def test_no_cell_can_run_as_a_formula(site):
    with (site / "items.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))

    assert len(rows) == len((site / "items.jsonl").read_text().splitlines())
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+@\t\r"))]
    assert (rows[0]["model"], rows[0]["reason"]) == (f"'{NAME}", "'@SUM(1) =2+2 <b>bold</b>")


@pytest.mark.browser
def test_in_chromium_it_loads_cleanly_from_disk_and_hostile_text_stays_text(site):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=installed_browser(), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = chromium.new_page(viewport={"width": 375, "height": 700})
        complaints, requests = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda request: requests.append(request.url))

        def check():
            page.wait_for_load_state()
            assert page.evaluate("window.ran") is None
            assert page.evaluate("getComputedStyle(document.querySelector('.top')).display") == "flex"
            assert page.evaluate("document.documentElement.scrollWidth") <= 375

        page.goto((site / "index.html").as_uri())
        check()
        assert page.inner_text(".ranking tbody .key a") == NAME
        for link in (".ranking tbody .key a", ".finding .chart a circle", ".strip .frame >> nth=1"):
            page.click(link)
            check()
        assert CRITIQUE.replace("\x1b", "") in page.inner_text("main")
        page.wait_for_function("() => document.querySelector(':target img').naturalWidth === 48")
        page.click(":target >> text=Source, as text")
        page.wait_for_url("**/*.txt")
        assert page.evaluate("[document.contentType, window.ran]") == ["text/plain", None]

    assert complaints == []
    assert all(Path(unquote(urlsplit(url).path)).is_relative_to(site) for url in requests)


def test_an_animated_drawing_plays_and_keeps_its_filmstrip(tmp_path):
    site = api.report(sample.build(tmp_path / "run"), tmp_path / "site").index.parent

    (page,) = site.glob("episodes/*/alpha/*.animated/0.html")
    picture = html.parse(page).find(".//picture")
    assert Image.open(follow(page, picture.xpath(".//img/@src")[0])[0]).n_frames == 4
    assert picture.xpath(".//source/@srcset")[0].endswith(".png")
