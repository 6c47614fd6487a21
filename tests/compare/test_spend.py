"""Workflows at equal spend, and the buyer's question. Every call costs the same, and a revision takes two."""

import pytest

from agentloop import api
from tests.boards.drawers import BAD, DONE, GOOD, RED, RESTING, Drawer, make_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    drawers = {
        "cheap": Drawer(look=(RED, GOOD), blind=(RESTING, BAD)),
        "dear": Drawer(RED, look=(GOOD, DONE), blind=(DONE,), cost=0.2),
    }
    folder = tmp_path_factory.mktemp("runs") / "run"
    return make_run(folder, drawers, 6, turns=2, arms=["look", "blind", "resample"], every_turn=True)


def finals(comparison):
    return {(row.title, row.arm): row.final for row in comparison.summaries[0].rows}


@pytest.mark.parametrize(("calls", "look", "blind"), [(1, 0, 0), (2, 0, 0), (3, 0.5, 0.5), (5, 1, 0)])
def test_each_arm_is_scored_as_it_stood_after_so_many_calls(run, calls, look, blind):
    found = finals(api.compare(run, at_calls=calls))

    assert (found["cheap", "look"], found["cheap", "blind"]) == (look, blind)


def test_a_spend_that_cuts_nothing_changes_nothing(run):
    assert api.compare(run, at_cost=100).contrasts == api.compare(run).contrasts


def test_a_first_shot_that_is_too_dear_scores_nothing_and_the_cut_is_explained(cli, run):
    found = api.compare(run, at_cost=0.03)

    assert (finals(found)["cheap", "look"], finals(found)["dear", "look"]) == (0.5, 0)
    assert found.contrasts[0].spent.cost == pytest.approx(6 * 0.03)
    assert "not the same as telling it its budget" in found.notes[0]
    assert found.notes[1] == "In 6 episodes the first shot alone took more, which scores 0."
    assert "at $0.0300 an episode" in cli("compare", run, "--at-cost", 0.03).out


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        (["--at-cost", 0.001], "the cheapest took $0.0100"),
        (["--at-cost", "nan"], "not an amount above 0"),
        (["--at-calls", 0], "not an amount above 0"),
        (["--at-calls", 2, "--at-cost", 1], "not both"),
        (["--at-calls", 2, "--fail-under", 5], "gates read whole episodes"),
        (["--margin", -1], "not between 0 and 100"),
    ],
)
def test_bad_amounts_are_refused(cli, run, flags, error):
    assert error in cli("compare", run, *flags, status=2).err


def test_unjudged_turns_and_unknown_prices_are_never_guessed(tmp_path):
    drawers = {"priced": Drawer(look=(RESTING, RED)), "free": Drawer(cost=None)}
    run = make_run(tmp_path, drawers, turns=2)

    with pytest.raises(api.InputError, match="--every-turn"):
        api.compare(run, at_calls=3)
    found = api.compare(run, at_cost=0.03, metric="measured")
    assert finals(found) == {("priced", "look"): 1}
    assert found.summaries[0].rows[0].on_board.task is None
    assert "Left out, with unknown cost: free with look." in found.notes

    opened = api.Run.open(run)
    opened.episode(opened.manifest.episodes[0]).path.unlink()
    with pytest.raises(api.InputError, match="has lost drawings"):
        api.compare(run, at_calls=3, metric="measured")


def test_the_buyer_is_told_what_the_cheap_model_reaches_and_for_how_much(run):
    (bargain,) = api.compare(run).summaries[0].bargains

    assert (bargain.cheap.arm, bargain.dear.model, bargain.answer) == ("look", "dear", "beats")
    assert bargain.sentence.startswith("cheap with look beat the first shot of dear (+50.0 points, 95% CI")
    assert bargain.sentence.endswith("for 25% of its cost.")


def test_a_tie_in_a_few_episodes_is_not_said_to_reach_the_dear_model(run):
    drawers = {"cheap": Drawer(look=(GOOD,)), "dear": Drawer(GOOD, cost=0.2)}
    tied = make_run(run.parent / "tied", drawers, 5)

    found = [api.compare(tied, margin=each).summaries[0].bargains[0] for each in (0.02, 0.5)]
    assert [(each.gap.mean, each.answer) for each in found] == [(0, "undecided"), (0, "reaches")]


def test_a_cheaper_row_within_the_margin_is_recommended(tmp_path):
    drawers = {"dear": Drawer(look=(GOOD,), cost=1), "cheap": Drawer(look=(lambda n: GOOD if n else RED,))}
    run = make_run(tmp_path, drawers, 6)

    assert [api.compare(run, margin=each).summaries[0].cheapest for each in (0.1, 0.6)] == [0, 1]


def test_a_win_is_traced_to_families_turns_and_habits(run):
    found = api.compare(run)

    assert found.summaries[0].won == (
        "Where cheap with look won over blind: in 6 of 6 families. Its lead grew most at turn 2 (+100.0).",
        "Revisions that made a drawing worse: look 0 of 12, blind 6 of 12.",
    )
    assert [each.early for each in found.stops if each.model == "dear"] == [6, 6]


def test_pace_and_the_cost_to_90_have_paired_tests(cli, tmp_path):
    drawer = Drawer(look=(GOOD, DONE), blind=(RED, lambda family: GOOD if family else BAD))
    run = make_run(tmp_path / "run", {"m": drawer}, 6, turns=2, arms=["look", "blind"])

    found, by_pace = (api.compare(run, metric=metric).contrasts[1] for metric in ("task", "pace"))
    assert (found.finding, found.pace.finding, by_pace.finding) == ("undecided", "better", "better")
    assert by_pace.mean == found.pace.mean == pytest.approx(1 - 5 / 12)
    costs = {row.arm: row.cost_to_90 for row in api.board(run).looped}
    assert costs == pytest.approx({"look": 0.03, "blind": 6 * 0.05 / 5})
    assert found.cost_to_90.mean == pytest.approx(costs["look"] - costs["blind"])
    assert "Cost to 90" in cli("compare", run, "--detail").out


def test_every_arm_can_be_gated_and_those_that_were_not_are_named(cli, run):
    assert "Not gated: blind, resample." in cli("board", run, "--fail-under", 90).err
    err = cli("board", run, "--fail-under", 90, "--gate-on", "all", status=1).err
    assert "FAILED for cheap, blind" in err and "Not gated" not in err


def test_an_arm_that_the_baseline_lacks_is_skipped(tmp_path):
    before = make_run(tmp_path / "before", {"m": Drawer(blind=(GOOD,))}, arms=["blind"])
    after = make_run(tmp_path / "after", {"m": Drawer()}, arms=["look", "blind"])

    found = api.gate(after, api.Gates(baseline=before, on="all"))
    assert [(each.arm, each.skipped, each.passed) for each in found] == [
        ("look", True, True),
        ("blind", False, False),
    ]
