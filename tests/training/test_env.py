import asyncio
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agentloop import api
from agentloop.demo.recorded import REPLICA, recorded_replies, recorded_run
from agentloop.demo.replies import RecordedModel, read_replies
from agentloop.errors import InputWarning
from agentloop.scenario.generated.suite import SUITES
from agentloop.trace.calls_made import calls_made
from agentloop.trace.events import DrawingEvent
from agentloop.training import grading
from agentloop.workers.local import LocalWorkers, WorkerLost
from tests.training.badges import badge, badge_task

HAZARDS = Path(__file__).parents[1] / "cases/hazards"
DONE = "Nothing is worth changing."


@pytest.fixture
def env(workers):
    def started(scenario=None, **settings):
        made = api.Env(scenario or badge_task(), workers=workers, **settings)
        made.reset(seed=0)
        return made

    return started


def replayed(run, key, arm, workers):
    """Steps an arm's drawings as the model wrote them, holding each score to the run's. Gives the count."""
    log, scores = run.episode(key), run.scores()
    env = api.Env(scores.scorer.rubrics[key.scenario], workers=workers)
    env.reset()
    drawings, total = [*log.of(DrawingEvent, None), *log.of(DrawingEvent, arm)], 0
    for each in drawings:
        if each.composed and not each.source:  # an edit that did not apply
            continue
        earlier = log.events[: log.events.index(each)]
        said = [event.reply.text for event in earlier if event.type == "reply" and event.arm == each.arm][-1]
        _, reward, _, _, info = env.step(log.load_drawing(each).source if each.composed else said)
        assert info["card"].task == scores.card(key, arm, each.turn).task
        total += reward
    assert total == pytest.approx(scores.card(key, arm, log.ending(arm).turn).task)
    return len(drawings)


@pytest.mark.library
def test_every_recorded_unseen_reply_gets_its_runs_score(workers, tmp_path):
    """The recording was scored by an earlier version of the checks, so it is first scored by today's."""
    shutil.copytree(recorded_run(), tmp_path / "run")
    api.score(tmp_path / "run", hooks=api.Hooks(workers=workers))
    run = api.Run.open(tmp_path / "run")
    arms = [(key, arm) for key in run.manifest.episodes for arm in run.manifest.settings.arms]
    assert sum(replayed(run, key, arm, workers) for key, arm in arms) > 100


@pytest.mark.library
def test_recorded_replica_replies_get_their_runs_scores(workers, tmp_path):
    """Of one task, since the whole recording takes minutes."""
    config = REPLICA.changed(scenarios=["brush-lettering"], samples=1, arms=["overlay", "one_fix"])
    model = RecordedModel(read_replies(recorded_replies()), config.selected())
    hooks = api.Hooks(backends={"recorded/strong": model}, workers=workers)
    run = api.Run.open(api.run(config, out=tmp_path, preflight=False, hooks=hooks).folder)
    assert sum(replayed(run, *run.manifest.episodes, arm, workers) for arm in config.arms) > 4


def test_it_shows_what_the_chat_workflow_sent_and_pays_the_recorded_score(env):
    run = api.Run.open(recorded_run())
    key = next(key for key in run.manifest.episodes if key.scenario == "paint-match/unseen@3.0")
    log, played = run.episode(key), env(key.scenario)
    last = [each for each in calls_made(log.events) if each.request.arm == "chat"][-1]
    sent = last.request.conversation

    steps = [played.step(each.text) for each in sent if each.role == "assistant"]
    seen = steps[-1][0].conversation
    assert [(each.role, each.text) for each in seen] == [(each.role, each.text) for each in sent]
    assert [len(each.pictures) for each in seen] == [len(each.pictures) for each in sent]
    assert steps[-1][4]["card"].pixels == log.drawing("chat", len(steps) - 1).pixels
    steps.append(played.step(last.outcome.reply.text))
    recorded = run.scores().card(key, "chat", log.ending("chat").turn).task
    assert sum(step[1] for step in steps) == pytest.approx(recorded) and recorded > 0.9


@pytest.mark.parametrize(("reward", "paid"), [("change", [0.5, 0.5, 0, -0.25]), ("final", [0, 0, 0, 0.75])])
def test_rewards_add_up_to_what_check_gives_the_last_drawing_that_rendered(
    env, reward, paid, workers, tmp_path
):
    played = env(reward=reward)
    steps = [played.step(reply) for reply in (badge(14), badge(0), "<svg><g></svg>", badge(9))]
    assert [step[1] for step in steps] == pytest.approx(paid, abs=0.02)
    assert [step[2:4] for step in steps] == [(False, False)] * 3 + [(False, True)]
    assert "could not be rendered" in steps[2][0].text and not steps[2][0].pictures
    (tmp_path / "last.svg").write_text(steps[-1][4]["source"])
    (checked,) = api.check(tmp_path / "last.svg", badge_task(), hooks=api.Hooks(workers=workers))
    assert sum(step[1] for step in steps) == pytest.approx(checked.task) == steps[-1][4]["score"]


def test_prose_ends_an_episode_only_after_a_drawing_that_rendered(env):
    played = env(reward="final")
    assert played.step(DONE)[1:4] == (0, False, False)
    played.step(badge(0))
    assert played.step(DONE)[1:4] == (1, True, False)
    with pytest.raises(api.InputError, match="call `reset`"):
        played.step(badge(0))


def test_the_shaped_reward_has_a_slope_where_the_score_is_flat(env):
    steps = [env(reward="shaped").step(badge(off)) for off in (200, 100, 40, 14, 0)]
    rewards = [step[1] for step in steps]
    assert [step[4]["score"] for step in steps[:3]] == [0, 0, 0]
    assert rewards == sorted(set(rewards)) and 0 < rewards[0] < 0.05 and rewards[-1] == 1
    assert rewards == [step[4]["shaped"] for step in steps]


def test_shaping_pays_nothing_past_a_broken_rule_or_for_a_missing_part(env):
    for reply in (badge(40).replace("0 0 400 300", "0 0 400 301"), badge(40).replace("badge", "other")):
        assert env(reward="shaped").step(reply)[1] == 0


def test_reasons_are_in_info_and_never_in_the_observation(env):
    near, far = env().step(badge(9)), env().step(badge(100))
    assert "100.0 units from its place" in far[4]["card"].items[-1].reason
    assert near[0].text == far[0].text and near[0].pictures != far[0].pictures
    assert [part["type"] for part in far[0].messages()[-1]["content"]] == ["image_url", "text"]


@pytest.mark.parametrize("suite", SUITES)
def test_the_splits_share_no_family_and_leave_none_out(suite):
    def families(split, count):
        env = api.Env(suite, split=split)
        return {env.reset(seed=seed)[1]["scenario"].split("/")[0] for seed in range(count)}

    train, test = families("train", 5), families("test", len(SUITES[suite]) - 5)
    assert not train & test and train | test == set(SUITES[suite])


def test_a_seed_gives_its_task_and_those_after_it():
    def ids(env):
        return [env.reset(seed=7)[1]["scenario"], *(env.reset()[1]["scenario"] for _ in range(3))]

    env = api.Env("map-pins", levels=[1, 3])
    assert ids(env) == ids(pickle.loads(pickle.dumps(env)))
    assert ids(env)[0] == "map-pins/unseen@3.7" and len(set(ids(env))) == 4


def test_a_users_own_split_and_family_are_kept(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from tests.training.badges import badge_task\n"
        "def family(level, seed): return badge_task('mine', split='test')"
    )
    tasks = [f"{tmp_path}/mine.py:family", badge_task("listed", split="train")]
    assert api.Env(tasks, split="test").reset(seed=5)[1]["scenario"] == "mine/constrained@1.5"
    assert api.Env(tasks, split="train").reset(seed=5)[1]["scenario"] == "listed/constrained"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: api.Env("pelican-bicycle/open"), "only a judge can score 1 scenario"),
        (lambda: api.Env("map-pins", split="train"), 'no task has the split "train", only "test"'),
        (lambda: api.Env("unseem"), "did you mean unseen"),
        (lambda: api.Env([]), "at least one scenario"),
        (lambda: api.Env(levels=[4]), "no level 4"),
        (lambda: api.Env(reward="best"), "choose from change, final, shaped"),
        (lambda: api.Env(turns=-1), "0 or more"),
        (lambda: api.Env().reset(options={"level": 2}), '"level" is not an option'),
        (lambda: api.Env(split="train").reset(options={"scenario": "map-pins"}), 'has the split "test"'),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(api.InputError, match=message):
        make()


def test_scenarios_that_need_a_judge_are_left_out_with_a_warning():
    with pytest.warns(InputWarning, match="such as pelican-bicycle/open"):
        env = api.Env(["pelican-bicycle/open", "map-pins"])
    assert env.reset(seed=1)[1]["scenario"] == "map-pins/unseen@1.1"


def test_forks_run_at_once_and_one_env_does_not(env):
    played = env()
    played.step(badge(14))

    async def both(one, other):
        return await asyncio.gather(one.astep(badge(0)), other.astep(badge(100)))

    assert [step[1] for step in asyncio.run(both(played.fork(), played.fork()))] == pytest.approx(
        [0.5, -0.5], abs=0.02
    )
    with pytest.raises(api.InputError, match="`fork` one for each"):
        asyncio.run(both(played, played))


def test_another_language_is_asked_for_and_scored(env):
    task = {"family": "flow", "kind": "constrained", "language": "dot", "prompt": "Draw it, readable."}
    item = {"id": "text", "dimension": "presentation", "quote": "readable", "check": {"type": "readable"}}
    played = env(api.Scenario(**task, items=[item]))
    seen, reward, *_ = played.step("```dot\ndigraph { cart -> paid }\n```")
    assert reward == 1 and seen.pictures and "SVG" not in seen.text


def test_a_drawing_that_cannot_be_measured_ends_its_episode_unscored(workers):
    class Failing:
        async def run(self, job, *arguments):
            if job in (grading._draw_and_measure, grading.measure):
                raise WorkerLost("crashed")
            return await workers.run(job, *arguments)

    env = api.Env(badge_task(), workers=Failing())
    env.reset()
    _, reward, terminated, truncated, info = env.step(badge(0))
    assert (reward, terminated, truncated, info["score"]) == (0, False, True, None)
    assert "measuring failed" in info["card"].unscored


@pytest.mark.library
def test_no_reply_takes_the_trainer_down():
    replies = [file.read_text() for file in HAZARDS.glob("*.svg")] + [
        "",
        "\ud800<svg>\0",
        "<svg " * 2_000_000,
    ]
    with LocalWorkers(1, seconds=3) as workers:
        env = api.Env(badge_task(), workers=workers)
        for reply in replies:
            env.reset()
            env.step(badge(100))
            assert env.step(reply)[1] == 0
        env.reset()
        assert env.step(badge(0))[1] == 1


@pytest.mark.library
def test_it_needs_no_model_library_writes_no_file_and_leaves_no_process(tmp_path):
    script = """import os, sys, psutil
from agentloop import api
with api.Env("unseen") as env:
    seen = set()
    for seed in range(4):
        with env.fork() as fork:
            _, info = fork.reset(seed=seed)
            assert fork.step(api.solve_scenario(info["scenario"]))[1] == 1
        seen |= set(psutil.Process().children())
assert 1 <= len(seen) <= min(os.cpu_count(), 3) and not psutil.Process().children()
assert not {"litellm", "langgraph", "agentloop.models.hosted"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
