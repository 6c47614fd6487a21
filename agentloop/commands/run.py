"""`agentloop run`."""

from pathlib import Path

from agentloop.boards.cohorts import Cohort
from agentloop.boards.gates import Gates, baseline_for, covered_by
from agentloop.errors import InputError
from agentloop.render.browser.find import using_browser
from agentloop.render.requirements import needs_browser
from agentloop.runner.config import RunConfig
from agentloop.runner.finish import finish
from agentloop.runner.head_start import give_head_start
from agentloop.runner.plan import conditions, free_folder, new_run, planned_episodes
from agentloop.runner.preflight import record
from agentloop.runner.progress import RunOutcome
from agentloop.runner.resources import Hooks, Resources
from agentloop.runner.rounds import first_plan
from agentloop.runner.workflows import load_workflows
from agentloop.scoring.scorer import describe_scorer
from agentloop.workers.local import Workers


def run(
    config: RunConfig | None = None,
    *,
    out: str | Path | None = None,
    preflight: bool = True,
    hooks: Hooks | None = None,
) -> RunOutcome:
    """Draw and score every episode into a new run. Nothing is written until preflight has passed."""
    resources = Resources(config, hooks)
    settings, scenarios = first_plan(resources.config)
    free_folder(out)
    workflows = load_workflows(settings, resources.config, resources.hooks.warn)
    episodes = planned_episodes(settings, [scenario.id for scenario in scenarios])

    async def carry_out(workers: Workers) -> RunOutcome:
        give_head_start(workers, scenarios, len(episodes))
        protocol, models = conditions(settings, scenarios), resources.models_of(settings)
        exchanges = await models.preflight(settings.arm_specs, settings.turns, scenarios) if preflight else []
        with (
            new_run(free_folder(out), settings, scenarios, protocol, episodes) as created,
            models.ledger.noting_unanswered(created),
        ):
            record(exchanges, created.preflight_log())
            return await finish(created, models, workers, workflows, resources.hooks.watcher)

    return resources.run(carry_out, browser=needs_browser(settings.render, scenarios))


def check_gates(config: RunConfig, gates: Gates) -> None:
    """Finds a gate that the run could never be held to, before it has cost anything."""
    settings = config.settings()
    arms = gates.held_to_baseline(settings)
    if gates.baseline is None:
        return
    settings, scenarios = first_plan(config)
    if settings.until_decided and settings.until_decided.adds == "samples":
        raise InputError(
            "--fail-on-regression needs the baseline's own tasks, and --until-decided draws as many samples "
            "as it needs; set its limit with --repeats instead"
        )
    with using_browser(config.browser):
        protocol, scorer = conditions(settings, scenarios), describe_scorer(scenarios, settings.judge)
    for unseen in {scenario.is_unseen for scenario in scenarios}:
        prompts = {each.id: each.task_fingerprint for each in scenarios if each.is_unseen == unseen}
        for model in covered_by(gates.baseline, [spec.title for spec in settings.models]):
            for arm in arms:
                cohort = Cohort.under(prompts, protocol, scorer, settings.model(model), arm)
                baseline_for(gates.baseline, model, cohort)
