"""Puts the demo's drawers through a real run, with all three arms and no judge."""

from dataclasses import replace
from pathlib import Path

from agentloop.blocking import wait_for
from agentloop.models.scripted import ScriptedModel
from agentloop.render.needs import has_browser
from agentloop.runner.config import NO_JUDGE, RunConfig
from agentloop.runner.crew import Crew, Hooks
from agentloop.runner.demo.cast import animated_drawers, still_drawers
from agentloop.runner.ledger import Ledger
from agentloop.runner.plan import conditions, free_folder, new_run, planned_episodes
from agentloop.runner.progress import RunOutcome
from agentloop.runner.workforce import workforce
from agentloop.scenario.library import select
from agentloop.trace.events import ARMS

STILL, ANIMATED = "pelican-bicycle/constrained", "pelican-bicycle/animated"


def demo(*, out: str | Path | None = None, animation: bool = True, hooks: Hooks | None = None) -> RunOutcome:
    """Needs no key, download or browser. Where a browser is found, one more drawer is also played."""
    folder = free_folder(out, "demo-")
    played = animated_drawers() if animation and has_browser() else {}
    drawers = still_drawers() | played
    settings = RunConfig(models=list(drawers), judge=NO_JUDGE, turns=2, arms=ARMS).settings()
    scenarios = select([STILL, ANIMATED] if played else [STILL])
    planned = planned_episodes(settings, [scenario.id for scenario in scenarios])
    episodes = tuple(key for key in planned if key.scenario == STILL or key.model in played)
    hooks = replace(hooks or Hooks(), backends={name: ScriptedModel(each) for name, each in drawers.items()})
    crew, protocol = (
        Crew(settings.models, None, settings.calls, Ledger(), hooks),
        conditions(settings, scenarios),
    )

    async def carry_out() -> RunOutcome:
        async with workforce(hooks.workers, None, settings.render, scenarios) as workers:
            with new_run(folder, settings, scenarios, protocol, episodes) as run:
                return await crew.work(run, run.scores(), workers, every_turn=False)

    return wait_for(carry_out())
