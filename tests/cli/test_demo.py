import pytest


def scores(rows, arm=None):
    return {row["model"].removeprefix("scripted/"): row for row in rows if row.get("arm") == arm}


def test_the_demo_tells_its_story_with_no_browser(cli, monkeypatch):
    monkeypatch.setenv("AGENTLOOP_BROWSER", "no-such-browser")
    boards = cli("demo", "--out", "demo", "--format", "json").json
    first, look = scores(boards["one_shot"]), scores(boards["looped"], "look")
    assert len(first) == 4 and all(cohort["scripted"] for cohort in boards["cohorts"])
    assert first["rough-riding"]["task"] == 1 > first["pretty-hovering"]["task"]
    assert first["fixes-its-feet"]["task"] < look["fixes-its-feet"]["task"] == 1
    assert look["breaks-its-feet"]["task"] < first["breaks-its-feet"]["task"] == 1
    for arm in ("blind", "resample"):
        assert all(row["task"] == first[name]["task"] for name, row in scores(boards["looped"], arm).items())
    cli("audit", "demo", "--quick")


@pytest.mark.browser
def test_with_a_browser_one_pelican_is_fine_as_a_still_and_drifts_when_played(cli):
    kinds = scores(cli("demo", "--format", "json").json["one_shot"])["drifts-when-played"]["kinds"]
    assert kinds["constrained"] == 1 > kinds["animated"] > 0
