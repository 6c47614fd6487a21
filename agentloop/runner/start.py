"""`agentloop run`."""

from pathlib import Path

from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.render.browser.find import use_browser
from agentloop.runner.config import RunConfig
from agentloop.runner.crew import Crew, Hooks
from agentloop.runner.ledger import Ledger
from agentloop.runner.plan import conditions, free_folder, new_run, planned_episodes
from agentloop.runner.preflight import record
from agentloop.runner.progress import RunOutcome
from agentloop.runner.workforce import workforce
from agentloop.scenario.library import select


def run(
    config: RunConfig | None = None,
    *,
    out: str | Path | None = None,
    preflight: bool = True,
    hooks: Hooks | None = None,
) -> RunOutcome:
    """Draw and score every episode into a new run. Nothing is written until preflight has passed."""
    config, hooks = config or RunConfig(), hooks or Hooks()
    settings, scenarios = config.settings(), select(config.scenarios)
    if not scenarios:
        raise InputError("name at least one scenario")
    free_folder(out)
    use_browser(config.browser)
    protocol = conditions(settings, scenarios)
    episodes = planned_episodes(settings, [scenario.id for scenario in scenarios])
    ledger = Ledger(settings.max_cost)
    crew = Crew(settings.models, settings.judge, settings.calls, ledger, hooks)

    async def carry_out() -> RunOutcome:
        async with workforce(hooks.workers, config.cluster, settings.render, scenarios) as workers:
            exchanges = await crew.preflight(settings.arms) if preflight else []
            with (
                new_run(free_folder(out), settings, scenarios, protocol, episodes) as created,
                ledger.noting_unanswered(created),
            ):
                record(exchanges, created.preflight_log())
                return await crew.work(created, created.scores(), workers, every_turn=settings.every_turn)

    return wait_for(carry_out())
