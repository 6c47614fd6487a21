import textwrap

import pytest
from scipy import stats

from agentloop import api
from tests.boards.drawers import BAD, DONE, FAILS, GOOD, NOTHING, RED, RESTING, Drawer, Judge, hooks, make_run

ALL_ARMS = ("look", "blind", "resample")


def mostly_good(family):
    return GOOD if family < 4 else RED


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    drawers = {
        "needs-eyes": Drawer(look=(mostly_good,)),
        "improves-anyway": Drawer(look=(mostly_good,), blind=(mostly_good,)),
        "erratic": Drawer(RED, look=(lambda family: [GOOD, GOOD, BAD, RED, RED, RED][family],), blind=(RED,)),
    }
    return make_run(tmp_path_factory.mktemp("runs") / "trial", drawers, 6, arms=ALL_ARMS)


@pytest.fixture(scope="module")
def compared(trial):
    return api.compare(trial)


def contrast(comparison, model, name):
    (found,) = [each for each in comparison.contrasts if (each.model, each.contrast) == (model, name)]
    return found


def test_a_drawer_that_needs_the_picture_shows_a_positive_look_blind(compared):
    found = contrast(compared, "needs-eyes", "look-blind")

    reference = stats.ttest_rel([1, 1, 1, 1, 0.5, 0.5], [0] * 6)
    assert found.low < reference.confidence_interval().low and found.high == 1
    assert compared.headlines[0].sentence == (
        "looking added 83.3 points (95% CI 39.4 to 100.0) over blind revision, for 1.0 times the cost."
    )


def test_a_drawer_that_improves_anyway_gains_on_its_first_shot_but_not_on_blind(compared):
    assert contrast(compared, "improves-anyway", "look-first").low > 0
    assert contrast(compared, "improves-anyway", "look-blind").mean == 0
    assert contrast(compared, "improves-anyway", "look-blind").finding == "undecided"
    assert "scored the same as blind revision in 6 episodes" in compared.headlines[1].sentence


def test_noise_is_called_undecided_with_something_that_the_user_can_do(compared):
    found = contrast(compared, "erratic", "look-blind")

    assert (found.improved, found.unchanged, found.worsened, found.finding) == (2, 3, 1, "undecided")
    assert compared.headlines[2].sentence.startswith("the data cannot tell whether looking beats blind")
    assert round(found.more_families, -1) == 160
    assert compared.headlines[2].caveats[0].startswith("To settle it, start a run with `--until-decided`.")


def test_a_gain_is_split_by_dimension_and_measured_alone(compared):
    found = contrast(compared, "needs-eyes", "look-first")

    by_dimension = {name: each.mean for name, each in found.dimensions.items()}
    assert by_dimension == pytest.approx({"subject": 1, "relation": 4 / 6})
    assert found.measured.mean == pytest.approx(4 / 6)


def test_drawing_and_judging_are_billed_apart_and_shared_calls_once(compared, trial):
    bill = compared.bills[1]

    assert {part: each.calls for part, each in bill.drawing.items()} == {
        "first": 6,
        "look": 12,
        "blind": 12,
        "resample": 12,
    }
    assert contrast(compared, "needs-eyes", "look-first").cost_ratio == pytest.approx(3)
    assert bill.judging.cost == 3 + 12  # three pictures are asked about once, and rated once for each prompt


def test_matches_are_paired_and_corrected(compared):
    looks = {(m.ahead.model, m.behind.model): m for m in compared.matches if m.arm == "look"}

    found = looks["needs-eyes", "erratic"]
    assert (found.mean, found.p_holm) == pytest.approx((0.25, 3 * found.p))
    assert not any(match.clear for match in looks.values())


def test_json_has_the_three_contrasts_of_each_model(cli, trial):
    contrasts = cli("compare", trial, "--format", "json").json["contrasts"]

    assert [each["contrast"] for each in contrasts] == ["look-first", "look-blind", "look-resample"] * 3
    assert all(each.keys() >= {"model", "mean", "low", "high"} for each in contrasts)


def test_three_models_take_one_screen_that_opens_with_the_ranking(cli, trial):
    lines = cli("compare", trial).out.splitlines()

    assert " ".join(lines[1].split()) == "# model workflow first final gain 95% CI pace cost"
    assert " ".join(lines[3].split()) == "1-6 improves-anyway look 0.0 83.3 +83.3 39.4 to 100.0 66.7 $0.18"
    assert lines[13].startswith("needs-eyes: looking added 83.3 points")
    assert "Fixed most often: rests in ball-0 (3), rests in ball-1 (3), 8 others (2 each)." in lines
    assert "Broken most often: red in ball-2 (1)." in lines
    assert "Where needs-eyes with look won over blind: in 6 of 6 families." in lines
    assert sum(len(textwrap.wrap(line, 80)) or 1 for line in lines) <= 30
    assert len([line for line in lines if line]) == len(set(lines) - {""})


def test_detail_adds_the_other_tables_within_80_columns(cli, trial):
    lines = cli("compare", trial, "--detail").out.splitlines()

    assert max(len(line) for line in lines if set(line.strip()) == {"─"}) <= 80
    assert "| look-blind | +83.3 |" in cli("compare", trial, "--detail", "--format", "markdown").out


def test_under_five_families_there_is_no_interval_and_no_claim(tmp_path):
    comparison = api.compare(make_run(tmp_path, {"m": Drawer(look=(GOOD,), cost=None)}, 2))

    (found,) = comparison.contrasts
    assert (found.mean, found.low, found.high, found.more_families) == (1, None, None, 3)
    assert comparison.headlines[0].sentence == (
        "the data cannot tell whether the loop beats the first shot: +100.0 points on 2 families, "
        "for 3.0 times the tokens."
    )
    assert "--arms blind" in comparison.headlines[0].caveats[-1]


def test_families_that_all_agree_get_no_interval_of_zero_width(cli, tmp_path):
    out = cli("compare", make_run(tmp_path / "run", {"m": Drawer(look=(RED,))}, 5)).out

    assert "added 50.0 points (95% CI 6.6 to 71.7)" in out
    assert "50.0 to 50.0" not in out + cli("board", tmp_path / "run").out


def test_repair_and_refinement_add_up(tmp_path):
    drawer = Drawer(lambda family: RED if family else NOTHING, look=(GOOD,))

    (found,) = api.compare(make_run(tmp_path, {"m": drawer}, 2)).contrasts

    assert (found.mean, found.repair.mean, found.refinement.mean) == (0.75, 0.5, 0.25)


def test_missing_episodes_are_left_out_of_both_sides_and_bounded(tmp_path):
    drawer = Drawer(lambda family: RED if family else BAD, look=(lambda family: FAILS if family else RED,))

    comparison = api.compare(make_run(tmp_path, {"m": drawer}, 2))

    (found,) = comparison.contrasts
    assert (found.mean, found.episodes, found.missing, found.bounds) == (0.5, 1, 1, (0, 0.5))
    assert comparison.headlines[0].caveats[0].startswith("Provisional: 1 of 2 episodes is missing")


def test_a_curve_keeps_to_one_scale_and_carries_stopped_episodes_forward(tmp_path):
    drawer = Drawer(look=(RESTING, RED, NOTHING), blind=(RED, DONE))
    run = make_run(tmp_path, {"m": drawer}, turns=3, arms=["look", "blind"])

    def curves():
        return {(each.arm, each.scale): each.steps for each in api.compare(run).curves}

    assert [step.score for step in curves()["look", "task"]] == [0, None, 0.5, 0.5]
    assert "--every-turn" in api.compare(run).notes[-1]
    measured = [
        (step.score, step.fixed, step.broken, step.unrendered) for step in curves()["look", "measured"]
    ]
    assert measured == [(0, 0, 0, 0), (1, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    assert [(step.score, step.drawn) for step in curves()["blind", "task"]] == [
        (0, 1),
        (0.5, 1),
        (0.5, 0),
        (0.5, 0),
    ]
    assert [(each.done, each.premature) for each in api.compare(run).stops] == [(0, 0), (1, 1)]

    api.score(run, every_turn=True, hooks=hooks(**{"scripted/judge": Judge()}))

    task = [(step.score, step.fixed, step.broken) for step in curves()["look", "task"]]
    assert task == [(0, 0, 0), (0.5, 1, 0), (0.5, 1, 1), (0.5, 0, 0)]


def test_an_arm_added_later_is_paired_with_the_same_first_shots(tmp_path):
    run = make_run(tmp_path, {"m": Drawer(look=(GOOD,))})
    later = {"scripted/0": Drawer(first=FAILS, blind=(RED,)), "scripted/judge": Judge()}

    api.extend(run, arms=["blind"], preflight=False, hooks=hooks(**later))

    assert [(each.contrast, each.mean) for each in api.compare(run).contrasts] == [
        ("look-first", 1),
        ("look-blind", 0.5),
    ]


def test_a_run_without_look_reports_its_controls(tmp_path):
    comparison = api.compare(make_run(tmp_path, {"m": Drawer(blind=(GOOD,))}, arms=["blind"]))

    assert comparison.contrasts == ()
    assert [(each.contrast, each.mean) for each in comparison.controls] == [("blind-first", 1)]


def test_runs_of_another_protocol_are_paired_only_with_that_said(cli, tmp_path):
    one = make_run(tmp_path / "a" / "run", {"m": Drawer(look=(RED, GOOD))})
    two = make_run(tmp_path / "b" / "run", {"m": Drawer(look=(RED, GOOD))}, turns=2)

    first, look = api.compare([one, two]).matches

    assert (first.differs, look.differs) == ((), ("protocol (turns)",))
    assert (look.ahead.run, look.mean) == ("b/run", 0.5)
    assert "These differ too: protocol (turns)." in cli("compare", one, two).out


@pytest.mark.parametrize(
    ("label", "other", "why"),
    [
        ("m", {"judge": "none"}, "scorer (judge"),
        ("m", {"vendor": "acme"}, "scripted drawers"),
        ("another", {"size": 64}, "protocol (size)"),
    ],
)
def test_rows_that_cannot_be_compared_are_not_paired(tmp_path, label, other, why):
    runs = [make_run(tmp_path / "a", {"m": Drawer()}), make_run(tmp_path / "b", {label: Drawer()}, **other)]

    comparison = api.compare(runs)

    assert comparison.matches == ()
    assert f"not paired, because these differ: {why}" in comparison.notes[0]


def test_a_lead_that_missing_episodes_could_overturn_is_no_finding(tmp_path):
    drawer = Drawer(RED, look=(lambda family: GOOD if family > 1 else FAILS,))

    comparison = api.compare(make_run(tmp_path, {"m": drawer}, 8))

    (found,) = comparison.contrasts
    assert found.low > 0 and (found.finding, found.bounds) == ("undecided", (0.25, 0.5))
    assert comparison.headlines[0].sentence.endswith("but the missing episodes could overturn that.")
