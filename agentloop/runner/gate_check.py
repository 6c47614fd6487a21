"""Finds a gate that a run could never be held to, before the run has cost anything."""

from agentloop.boards.cohorts import Cohort
from agentloop.boards.gates import Gates, baseline_for
from agentloop.runner.config import RunConfig
from agentloop.runner.plan import conditions
from agentloop.scenario.library import select
from agentloop.scoring.scorer import describe_scorer


def check_gates(config: RunConfig, gates: Gates) -> None:
    settings = config.settings()
    arm = gates.arm_in(settings)
    if gates.baseline is None:
        return
    scenarios = select(config.scenarios)
    prompts = {scenario.id: scenario.task_fingerprint for scenario in scenarios}
    protocol, scorer = conditions(settings, scenarios), describe_scorer(scenarios, settings.judge)
    for spec in settings.models:
        baseline_for(gates.baseline, spec.title, Cohort.under(prompts, protocol, scorer, spec, arm))
