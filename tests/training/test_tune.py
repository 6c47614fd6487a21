import random
from pathlib import Path

import pytest

from agentloop import api
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.spending import run_usage
from tests.runs import everything_in
from tests.training.badges import badge, badge_task

ADVICE = "Measure from the left edge."
PRICE = api.Price(input=1, output=1)
CENT = api.Usage(calls=1, input_tokens=5000, output_tokens=5000, cost=0.01)


class Scripted:
    """A drawer that lands the badge only when given the advice, and a tuner that says each idea in turn."""

    def __init__(self, ideas=("Try harder.", ADVICE), revise=None):
        self.ideas, self.requests, self.fails_after = ideas, [], None
        self.revise = revise or (lambda request: badge(0 if ADVICE in request.text else 14))

    async def complete(self, request):
        if self.fails_after == len(self.requests):
            raise api.CallError("quota", "no credit")
        self.requests.append(request)
        if request.step == "tune":
            idea = self.ideas[(len(self.asked("tune")) - 1) % len(self.ideas)]
            text = f"Here it is.\n```\n{idea}\n```"
        else:
            text = {"generate": badge(100), "inspect": "VERDICT: REVISE"}.get(request.step) or self.revise(
                request
            )
        return api.Reply(text=text, usage=CENT)

    def asked(self, step):
        return [each for each in self.requests if each.step == step]


def tasks(train=4, test=2):
    return [badge_task(f"seen-{n}", split="train") for n in range(train)] + [
        badge_task(f"secret-{n % 2}", split="test", level=1, seed=n) for n in range(test)
    ]


@pytest.fixture
def tune(workers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(
        "async def flow(ctx):\n"
        "    prompt = ctx.task.text + ctx.params['tip']\n"
        "    await ctx.draw(await ctx.ask(prompt, step='revise'))\n"
    )

    def call(model, workflow="mine", *, out="tuned", rounds=2, texts=(), news=None, **settings):
        usual = {
            "models": [api.ModelSpec(name="scripted/a", price=PRICE, max_tokens=10)],
            "scenarios": tasks(),
            "turns": 1,
            "size": 64,
            "workflows": {"mine": api.Workflow(code="mine.py:flow", params={"tip": "Be neat.", "tries": 2})},
        }
        hooks = api.Hooks(backends={"scripted/a": model}, workers=workers)
        tell = ([] if news is None else news).append
        config = api.RunConfig(**usual | settings)
        return api.tune(
            config, workflow, out, rounds=rounds, texts=texts, preflight=False, hooks=hooks, tell=tell
        )

    return call


def test_it_finds_the_one_thing_that_helps_and_no_held_out_task_reaches_the_tuner(tune):
    model, news = Scripted(), []
    tuned = tune(model, scenarios=tasks(test=6), news=news)

    assert tuned.changed == {"params.tip": ADVICE}
    (contrast,) = [each for each in tuned.comparison.contrasts if each.contrast == "mine_tuned-mine"]
    assert contrast.mean == pytest.approx(0.5, abs=0.01) and contrast.tasks_low > 0
    assert api.RunConfig.from_file(tuned.settings).arm("mine_tuned") == api.Run.open(
        tuned.held_out
    ).manifest.settings.arm("mine_tuned")
    assert "Round 2, new params.tip: 100.0 on 4 training episodes, untuned 50.1" in news

    first, _ = model.asked("tune")
    assert (
        "scored 0.0, and the one handed in 50.1" in first.text and "14.0 units from its place" in first.text
    )
    assert len(first.pictures) == 6
    first_held_out = next(place for place, each in enumerate(model.requests) if "secret" in each.text)
    assert all("secret" in each.text and each.step != "tune" for each in model.requests[first_held_out:])
    assert len(model.asked("generate")) == 10  # once for each task
    assert tuned.usage.calls == len(model.requests)
    assert len(EpisodeLog(Path("tuned/tuner")).events) == 4


def test_it_claims_nothing_of_a_model_that_ignores_its_prompts(tune):
    model = Scripted(revise=lambda request: badge(14))
    tuned = tune(model, scenarios=tasks(train=1))
    assert (tuned.changed, tuned.held_out, tuned.comparison) == ({}, None, None)
    assert len(model.asked("tune")) == 2 and not any("secret" in each.text for each in model.requests)


@pytest.mark.library
def test_a_candidate_that_won_by_luck_is_not_confirmed(tune):
    tested = []
    for seed in range(5):
        chance = random.Random(seed)
        model = Scripted(
            [f"Idea {n}." for n in range(4)], lambda _, chance=chance: badge(chance.randrange(24))
        )
        tuned = tune(model, scenarios=tasks(test=8), rounds=4, out=f"tuned-{seed}", concurrency=1)
        tested += (
            [each for each in tuned.comparison.contrasts if each.contrast == "mine_tuned-mine"]
            if tuned.changed
            else []
        )
    assert tested and all(each.tasks_low < 0 < each.tasks_high for each in tested)


@pytest.mark.library
def test_templates_are_tuned_and_one_that_is_broken_is_passed_over(tune):
    good = f'{{% include "context.jinja" %}}\n{ADVICE}'
    news = []
    tuned = tune(
        Scripted(["{{ scores }}", "{{ params.absent }}", "", good]),
        "look",
        texts=["revise"],
        rounds=4,
        news=news,
    )
    assert tuned.changed == {"revise": good} and Path("tuned/revise.jinja").read_text() == good
    assert '"scores" is not a variable' in news[1] and "revise: 0.0 on 3" in news[2] and "no new" in news[3]
    assert api.RunConfig.from_file(tuned.settings).arm("look_tuned").sources == {"revise": good}


@pytest.mark.library
def test_a_workflow_with_no_text_of_its_own_gets_a_system_prompt(tune):
    assert tune(Scripted([ADVICE]), "chat", rounds=1).changed == {"system": ADVICE}


@pytest.mark.library
@pytest.mark.parametrize("calls", [3, 8, 10, 19])
def test_it_resumes_without_repeating_a_call(tune, calls):
    whole, cut = Scripted(), Scripted()
    tune(whole, out="whole")
    cut.fails_after = calls
    with pytest.raises(api.AgentloopError, match="same command"):
        tune(cut)
    cut.fails_after = None
    assert tune(cut).changed == {"params.tip": ADVICE}
    assert sorted(each.text for each in cut.requests) == sorted(each.text for each in whole.requests)
    assert tune(cut).usage.calls == 0


@pytest.mark.library
@pytest.mark.parametrize("cap", [0.05, 0.2, 0.4])
def test_the_cap_covers_every_call_and_keeps_room_for_the_held_out_run(tune, cap):
    model, news = (
        Scripted(
            [ADVICE + "!" * n for n in range(99)],
            lambda r: badge(14 - r.text.count("!") - (ADVICE in r.text)),
        ),
        [],
    )
    spec = api.ModelSpec(name="scripted/a", price=PRICE, max_tokens=10_000)
    try:
        tuned = tune(model, models=[spec], rounds=99, max_cost=cap, news=news)
    except api.AgentloopError as error:
        assert cap < 0.35 and "higher --max-cost" in str(error)
    else:
        assert tuned.comparison and "stopped early" in news[-2]
    assert len(model.requests) * CENT.cost <= cap


def test_bad_input_is_refused_before_any_call(tune):
    model = Scripted()
    Path("other").mkdir()
    Path("other/notes.txt").touch()
    both = [badge_task(split=side, level=1, seed=seed) for seed, side in enumerate(("train", "test"))]
    for given, message in [
        ({"scenarios": tasks(test=0)}, "none of these tasks is held out"),
        ({"scenarios": both}, "badge is in both splits"),
        ({"scenarios": ["pelican-bicycle/open"]}, "only a judge can score"),
        ({"texts": ["params.tries"]}, "only params.tip, system"),
        ({"workflow": "resample"}, "no prompts of its own"),
        ({"workflow": "theirs"}, "is not an arm"),
        ({"models": []}, "needs a model"),
        ({"out": "other"}, "neither an empty folder nor a tuning"),
    ]:
        with pytest.raises(api.InputError, match=message):
            tune(model, **given)
    assert not model.requests and not Path("tuned").exists()


def test_other_settings_cannot_carry_a_tuning_on(tune):
    model = Scripted()
    model.fails_after = 0
    with pytest.raises(api.AgentloopError, match="no credit"):
        tune(model)
    with pytest.raises(api.InputError, match="begun with other tasks, turns"):
        tune(model, scenarios=tasks(test=3), turns=2)


def test_a_workflow_is_scored_on_a_runs_first_shots(workers, tmp_path):
    model = Scripted()
    hooks = api.Hooks(backends={"scripted/a": model}, workers=workers)
    config = api.RunConfig(models=["scripted/a"], scenarios=tasks(2, 1), judge="none", turns=1, arms=["chat"])
    run = api.run(config, out=tmp_path / "run", preflight=False, hooks=hooks).folder
    before, asked = everything_in(run), len(model.requests)

    def score(system):
        return api.score_workflow(
            run, api.Workflow(system=system), split="train", out=tmp_path / "trial", hooks=hooks
        )

    trials = score(ADVICE)
    assert trials.score == score(ADVICE).score == 1 and [each.first.task for each in trials.episodes] == [
        0,
        0,
    ]
    assert sorted(each.step for each in model.requests[asked:]) == ["inspect"] * 2 + ["revise"] * 2
    assert everything_in(run) == before
    assert run_usage(api.Run.open(trials.outcome.folder)).calls == 4
    assert not api.audit(trials.outcome.folder, hooks=hooks).findings
    with pytest.raises(api.InputError, match="has changed"):
        score("Something else.")
