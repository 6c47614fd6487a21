import pytest

from tests.boards.drawers import BAD, FAILS, GOOD, RED, Drawer, make_run


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    finals = {
        "good": GOOD,
        "slipped": lambda family: GOOD if family else RED,
        "regressed": lambda family: RED if family else BAD,
        "incomplete": lambda family: GOOD if family else FAILS,
    }
    return {name: make_run(folder / name, {"m": Drawer(look=(final,))}, 5) for name, final in finals.items()}


@pytest.mark.parametrize(
    ("least", "status"), [(0.9, 0), (90, 0), (0.91, 1), (91, 1), (1, 1), (101, 2), ("nan", 2)]
)
def test_fail_under_takes_a_fraction_or_points(cli, runs, least, status):
    result = cli("board", runs["slipped"], "--fail-under", least, "--format", "json", status=status)

    assert ("task 90.0 is under" in result.err) == (status == 1)
    assert status == 2 or result.json


def test_the_gate_can_be_put_on_another_board(cli, runs):
    assert "task 0.0" in cli("board", runs["good"], "--fail-under", 50, "--gate-on", "first", status=1).err
    assert (
        "no blind arm" in cli("board", runs["good"], "--fail-under", 50, "--gate-on", "blind", status=2).err
    )
    assert (
        "preference 50.0"
        in cli("board", runs["good"], "--fail-under", 60, "--rank-by", "preference", status=1).err
    )


@pytest.mark.parametrize(
    ("run", "flags", "status", "reason"),
    [
        ("good", [], 0, "task 0.0 points"),
        ("slipped", [], 0, "which noise can explain"),
        ("slipped", ["--max-drop", 5], 1, "beyond the 5.0 allowed"),
        ("regressed", [], 1, "task -60.0 points (95% CI -87.8 to -12.9)"),
        ("regressed", ["--max-drop", 60], 0, "within the 60.0 allowed"),
    ],
)
def test_a_regression_is_a_drop_beyond_noise_or_the_allowance(cli, runs, run, flags, status, reason):
    assert (
        reason in cli("compare", runs[run], "--fail-on-regression", runs["good"], *flags, status=status).err
    )


def test_with_too_few_families_any_drop_fails(cli, tmp_path):
    before = make_run(tmp_path / "before", {"old": Drawer(look=(GOOD,))})
    after = make_run(tmp_path / "after", {"new": Drawer(look=(RED,))})

    assert "against old in before" in cli("board", after, "--fail-on-regression", before, status=1).err
    cli("board", before, "--fail-on-regression", after)


def test_missing_data_never_passes(cli, runs, tmp_path):
    unjudged = make_run(tmp_path / "unjudged", {"m": Drawer()}, judge="none")
    attempts = [
        (runs["incomplete"], "--fail-under", 0),
        (runs["incomplete"], "--fail-on-regression", runs["regressed"]),
        (runs["good"], "--fail-on-regression", runs["incomplete"]),
    ]

    for arguments in attempts:
        assert "incomplete is missing 1 of 5 episodes" in cli("board", *arguments, status=1).err
    assert "no blend score" in cli("board", unjudged, "--fail-under", 0, "--rank-by", "blend", status=1).err


def test_run_is_gated_and_refuses_an_unlike_baseline_before_any_call(run, provider):
    run("--turns", 0, "--fail-under", 100, scenario="red-circle/open", out="before")
    provider.on("generate", "no")
    gated = ["--fail-on-regression", "before"]

    assert "FAILED" in run("--turns", 0, *gated, scenario="red-circle/open", out="after", status=1).err
    calls = len(provider.calls)
    assert "these differ: protocol (turns)" in run(*gated, scenario="red-circle/open", status=2).err
    assert len(provider.calls) == calls


def test_a_model_that_the_baseline_lacks_is_skipped_and_the_others_are_gated(cli, tmp_path):
    good = Drawer(look=(GOOD,))
    baseline = make_run(tmp_path / "before", {"a": good, "b": good})
    same = make_run(tmp_path / "same", {"a": good, "b": good, "new": Drawer()})
    worse = make_run(tmp_path / "worse", {"a": Drawer(), "new": good})

    assert "skipped for new" in cli("compare", same, "--fail-on-regression", baseline).err
    assert "FAILED for a" in cli("compare", worse, "--fail-on-regression", baseline, status=1).err
