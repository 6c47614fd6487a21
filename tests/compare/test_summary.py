"""The table and the sentences that `compare` opens with."""

import pytest

from agentloop import api
from agentloop.tables.summary import summary_sentences
from tests.boards.drawers import BAD, FAILS, GOOD, RED, RESTING, Drawer, make_run


def nearly(family):
    return RED if family == 0 else GOOD


def test_a_cheaper_row_is_recommended_only_if_it_is_shown_to_be_close(tmp_path):
    drawers = {
        "dear": Drawer(look=(GOOD,), cost=1.0),
        "close": Drawer(look=(nearly,), cost=0.1),
        "poor": Drawer(look=(BAD,), cost=0.01),
    }
    (summary,) = api.compare(make_run(tmp_path, drawers, 6)).summaries

    assert summary_sentences(summary)[3] == (
        "Highest: dear with look, 100.0 for $18.00. The data cannot tell it from close with look. "
        "No cheaper row is shown to be within 2 points of it."
    )


@pytest.mark.parametrize(("families", "cost"), [(2, 0.01), (6, None)])
def test_no_row_is_called_cheapest_without_a_test_or_a_price(tmp_path, families, cost):
    drawers = {"one": Drawer(look=(GOOD,)), "other": Drawer(look=(nearly,), cost=cost)}
    (summary,) = api.compare(make_run(tmp_path, drawers, families)).summaries

    assert (summary.best, summary.cheapest) == (0, None)


def test_no_row_is_called_best_when_nothing_tells_them_apart(tmp_path):
    (summary,) = api.compare(
        make_run(tmp_path, {name: Drawer(RED, (RED,), cost=None) for name in "ab"})
    ).summaries
    assert summary_sentences(summary)[-1] == "All 2 rows are level, at 50.0."


def test_a_row_is_called_best_only_if_the_ranking_leaves_it_no_other_place(tmp_path):
    drawers = {"good": Drawer(look=(GOOD,)), "poor": Drawer(look=(BAD,))}
    (summary,) = api.compare(make_run(tmp_path, drawers, 8)).summaries

    assert summary.rows[0].on_board.rank_range == (1, 1)
    assert summary_sentences(summary)[2].startswith("Best: good with look")
    assert summary_sentences(summary)[-1] == "Fixed most often: a tie of 16 items (1 each)."


def test_an_incomplete_rows_first_shot_is_of_the_episodes_that_it_finished(tmp_path):
    drawer = Drawer(lambda family: [BAD, RED][family], look=(lambda family: [FAILS, GOOD][family],))
    (row,) = api.compare(make_run(tmp_path, {"m": drawer}, 2)).summaries[0].rows

    assert (row.first, row.final, row.gain.mean) == (0.5, 1, 0.5)


def test_what_holds_for_many_models_is_said_once(cli, tmp_path):
    out = cli("compare", make_run(tmp_path / "many", {f"m{n}": Drawer(look=(RED,)) for n in range(5)})).out

    assert out.count("cannot tell") == out.count("With no blind arm") == 1
    assert "for m0 (+50.0), m1 (+50.0), m2 (+50.0) and 2 more." in out


@pytest.mark.parametrize(
    ("metric", "gain"), [("task", 0.5), ("measured", 1), ("preference", 0), ("blend", 0.15)]
)
def test_any_score_can_be_compared(cli, tmp_path, metric, gain):
    run = make_run(tmp_path / "run", {"m": Drawer(look=(RESTING,))})
    found = cli("compare", run, "--metric", metric, "--format", "json").json

    assert found["contrasts"][0]["mean"] == pytest.approx(gain)
    assert found["summaries"][0]["rows"][0]["gain"]["mean"] == pytest.approx(gain)


def test_a_score_that_the_run_lacks_is_explained(cli, tmp_path):
    run = make_run(tmp_path / "run", {"m": Drawer()}, judge="none")
    assert "--judge" in cli("compare", run, "--metric", "preference", status=2).err


def test_first_shots_at_the_ceiling_point_to_the_unseen_suite(tmp_path):
    caveats = api.compare(make_run(tmp_path, {"m": Drawer(GOOD, look=(GOOD,))})).caveats
    assert "little to gain" in caveats[0] and "-s replica" in caveats[0]
