from collections import Counter

import pytest

from agentloop import api
from agentloop.boards.scored_run import ScoredRun
from agentloop.compare.decisions import decisions_of
from agentloop.runner import rounds
from tests.runner.drawers import DRAWER, Drawer, aiming_for, balls, config, hooks


def race(means, **settings):
    workflows = {name: aiming_for(mean) for name, mean in means.items()}
    return config(**{"workflows": workflows, "arms": list(means), "until_decided": True} | settings)


def decided(folder):
    return {each.contrast: (each.finding, each.episodes) for each in decisions_of(ScoredRun.open(folder))}


def test_a_loser_is_paid_for_no_further_and_every_reader_agrees(tmp_path):
    drawer, seen = Drawer(), []
    settings = race({"bad": 0.55, "same": 0.7}, arms=["look", "bad", "same"], repeats=8, margin=0.5)
    assert api.run(settings, out=tmp_path, preflight=False, hooks=hooks(drawer, seen.append)).complete

    assert decided(tmp_path) == {"bad-look": ("worse", 8), "same-look": ("undecided", 16)}
    assert drawer.aims.count(0.55) == 8 and (seen[-1].finished, seen[-1].total) == (16, 16)
    contrasts = {each.contrast: each for each in api.compare(tmp_path).contrasts}
    assert {
        name: (contrasts[name].finding, contrasts[name].episodes) for name in decided(tmp_path)
    } == decided(tmp_path)
    assert contrasts["same-look"].standard.looks == 12
    rows = {row.arm: row for row in api.board(tmp_path).looped}
    assert rows["bad"].rank_range == (3, 3) and rows["same"].rank_range == (1, 2)
    assert (rows["bad"].missing, rows["bad"].episodes) == (0, 8) and "stopped after 8" in rows["bad"].marks
    assert all(each.passed for each in api.gate(tmp_path, api.Gates(fail_under=0.1, on="bad")))
    assert Counter(each.arm for each in api.episode_records(tmp_path)) == {"look": 16, "bad": 8, "same": 16}

    calls = len(drawer.aims)
    assert api.resume(tmp_path, config=settings, hooks=hooks(drawer)).complete and len(drawer.aims) == calls


def test_workflows_with_no_baseline_are_held_against_the_leader_until_within_the_margin(tmp_path):
    api.run(race({"one": 0.7, "two": 0.7}, margin=20), out=tmp_path, preflight=False, hooks=hooks())
    assert list(decided(tmp_path).values()) == [("negligible", 8)]


def test_a_cap_ends_it_with_a_whole_run_and_more_money_or_a_higher_limit_carries_on(tmp_path):
    drawer, settings = Drawer(), race({"one": 0.7, "two": 0.7}, repeats=6, margin=0.1, max_cost=0.315)
    assert api.run(settings, out=tmp_path, preflight=False, hooks=hooks(drawer)).capped
    assert list(decided(tmp_path).values()) == [("undecided", 10)]
    assert [(row.missing, bool(row.rank)) for row in api.board(tmp_path).looped] == [(0, True)] * 2

    assert api.resume(tmp_path, max_cost=1, config=settings, hooks=hooks(drawer)).complete
    assert len(drawer.aims) == 3 * 12
    assert api.estimate_extension(tmp_path, repeats=8, config=settings).episodes == 4
    api.extend(tmp_path, repeats=8, config=settings, preflight=False, hooks=hooks(drawer))
    assert len(drawer.aims) == 3 * 16


@pytest.mark.library
def test_each_model_stops_by_itself_and_a_new_arm_begins_with_a_first_round(tmp_path):
    other = DRAWER.model_copy(update={"name": "other"})
    settings = race(
        {"one": 0.7, "two": 0.9, "bad": 0.55}, arms=["one", "two"], models=[DRAWER, other], repeats=6
    )
    api.run(settings, out=tmp_path, preflight=False, hooks=hooks(Drawer(deviation=2)))
    assert Counter(key.model for key in api.Run.open(tmp_path).manifest.episodes) == {
        "drawer": 12,
        "other": 8,
    }

    api.extend(tmp_path, arms=["bad"], config=settings, preflight=False, hooks=hooks(Drawer(deviation=2)))
    rows = {(row.model, row.arm): row for row in api.board(tmp_path).looped}
    assert rows["other", "bad"].episodes == 8 and not any(row.missing for row in rows.values())


@pytest.mark.library
def test_samples_are_generated_round_by_round_and_an_interruption_between_rounds_loses_nothing(
    tmp_path, monkeypatch
):
    settings = race({"one": 0.7, "two": 0.7}, scenarios=["map-pins", "robot-pose"], samples=8)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("agentloop.runner.plan.save_plan", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        api.run(settings, out=tmp_path, preflight=False, hooks=hooks(drawer := Drawer()))
    assert len(api.Run.open(tmp_path).manifest.tasks) == 8

    assert api.resume(tmp_path, config=settings, hooks=hooks(drawer)).complete
    run = api.Run.open(tmp_path)
    assert len(run.manifest.tasks) == 16 and len(drawer.aims) == 3 * 16
    assert len(run.scorers()) == 1 and len(list(run.scores().each_result())) == 16
    audit = api.audit(tmp_path, hooks=hooks())
    assert not audit.findings and not audit.unfinished


def test_a_dry_run_gives_the_limit_the_first_round_and_what_they_can_see():
    planned = api.estimate(config(scenarios=balls(8), until_decided=True))
    assert (planned.episodes, planned.first_round) == (256, 16)
    assert planned.can_see == pytest.approx(0.035, abs=0.001)
    assert api.estimate(config(scenarios=balls(8), repeats=32)).can_see == pytest.approx(0.026, abs=0.001)
    assert api.estimate(config()).can_see is None


def test_an_arm_that_is_in_doubt_again_catches_up_before_the_run_grows():
    lengths = rounds.Rounds(limit=32, each_time=8).next_lengths({"a": 16, "b": 48, "c": 24}, {"a", "b"})
    assert lengths == {"a": 24, "b": 48, "c": 24}


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("-s unseen --samples 100000", "at most 5,000"),
        ("-s replica --samples 100000 --until-decided", "at most 5,000"),
        ("-s unseen --samples 300 --level 1 --level 2 --level 3", "8 families at 3 levels make 7,200 tasks"),
        ("--repeats 1000000000", "at most 100,000"),
        ("--repeats 1000000000 --dry-run", "at most 100,000"),
        ("-s red-circle --repeats 90000 --arms look,blind,resample,chat,patch,tools", "run fewer arms"),
        ("--repeats 5000 --until-decided", "at most 1,000 repeats"),
        ("-s map-pins -s red-circle --samples 9 --until-decided", "is not of a bundled generated family"),
        ("--margin 3", "needs --until-decided"),
        ("--until-decided --margin nan", "margin"),
    ],
)
def test_a_run_that_is_too_large_or_cannot_grow_is_refused_before_it_begins(cli, tmp_path, flags, said):
    assert said in cli("run", "-m", "openai/gpt-4o", *flags.split(), status=2).err
    assert not list(tmp_path.iterdir())
