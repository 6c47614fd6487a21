"""`agentloop score`: scores stored drawings again, beside the scores that they have."""

from collections.abc import Sequence

from agentloop.errors import InputError
from agentloop.models.spec import ModelSpec
from agentloop.render.requirements import needs_browser, require_browser
from agentloop.runner.config import RunConfig
from agentloop.runner.plan import save_plan
from agentloop.runner.preflight import record
from agentloop.runner.progress import RunOutcome
from agentloop.runner.resources import Hooks, Resources
from agentloop.scenario.generated.rubrics import up_to_date
from agentloop.scenario.library import Selector, select
from agentloop.scenario.schema import Scenario
from agentloop.scoring.scorer import describe_scorer
from agentloop.trace.run import Run, RunLike, writing
from agentloop.workers.local import Workers


def score(
    run: RunLike,
    *,
    judge: str | ModelSpec | None = None,
    scenarios: Sequence[Selector] = (),
    every_turn: bool = False,
    max_cost: float | None = None,
    concurrency: int | None = None,
    config: RunConfig | None = None,
    preflight: bool = False,
    hooks: Hooks | None = None,
) -> RunOutcome:
    """Score a run's drawings with no drawing call, and with no call at all for a verdict that is on disk.

    With no `judge`, the run's own is used. `scenarios` are edited rubrics that replace the frozen ones.
    `max_cost` caps this scoring alone.
    """
    opened = Run.open(run)
    settings = opened.manifest.settings
    config = (config or RunConfig()).changed(**dict(settings.calls))
    resources = Resources(config.changed(concurrency=concurrency, max_cost=max_cost), hooks)
    allow_configured_code(opened, config)
    scorer = describe_scorer(_rubrics(opened, select(scenarios)), judge_for(opened, config, judge))

    async def carry_out(workers: Workers) -> RunOutcome:
        if any(rubric.kind == "animated" or rubric.is_a_page for rubric in scorer.rubrics.values()):
            require_browser()
        models = resources.models((), scorer.judge)
        known = {store.scorer.judge_fingerprint for store in opened.scorers()}
        if preflight and scorer.judge_fingerprint not in known:
            record(await models.preflight(()), opened.preflight_log())
        save_plan(opened, opened.manifest, scorer.rubrics.values())
        return await models.work(opened, opened.add_scorer(scorer), workers, every_turn=every_turn)

    with writing(opened.folder):
        return resources.run(carry_out, browser=needs_browser(settings.render, scorer.rubrics.values()))


def allow_configured_code(run: Run, config: RunConfig) -> None:
    """The scenarios in the user's settings are read only if the run has code to ask about."""
    rubrics = (rubric for store in run.scorers() for rubric in store.scorer.rubrics.values())
    if any(rubric.code for rubric in rubrics):
        run.allow_code_of(select(config.scenarios))


def judge_for(run: Run, config: RunConfig, judge: str | ModelSpec | None) -> ModelSpec | None:
    """A name that the run already has a judge for means that judge, with its settings."""
    own = run.manifest.settings.judge
    if judge is None and config.judge is None:
        return own and config.reconnected(own, judging=True)
    asked = config.judge_spec(judge or config.judge or "")
    if asked and asked == ModelSpec(name=asked.name):
        earlier = [store.scorer.judge for store in run.scorers()]
        return next((each for each in earlier if each and asked.name in (each.name, each.title)), asked)
    return asked


def _rubrics(run: Run, edited: Sequence[Scenario]) -> list[Scenario]:
    rubrics = {name: up_to_date(run.scenario(name)) for name in run.manifest.tasks}
    if edited and not any(scenario.id in rubrics for scenario in edited):
        raise InputError(f"{run.folder} has no drawings of {edited[0].id}; it has {', '.join(rubrics)}")
    rubrics |= {scenario.id: scenario for scenario in edited if scenario.id in rubrics}
    for name, scenario in rubrics.items():
        if scenario.task_fingerprint != run.manifest.tasks[name].fingerprint:
            raise InputError(
                f"{name}: the prompt has changed since these drawings were made, or one of its files has. "
                "They cannot be scored against a task that the model never saw; restore it or start a new run"
            )
    return list(rubrics.values())
