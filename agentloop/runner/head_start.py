"""Importing litellm keeps one core busy for seconds, so the workers start on the others meanwhile."""

from collections.abc import Sequence

from agentloop.scenario.measure import Measure
from agentloop.scenario.schema import Scenario
from agentloop.workers.local import LocalWorkers, Workers


def give_head_start(workers: Workers, scenarios: Sequence[Scenario], episodes: int) -> None:
    if isinstance(workers, LocalWorkers):
        geometry = any(isinstance(item.check, Measure) for each in scenarios for item in each.items)
        for _ in range(min(workers.count, episodes)):
            workers.start(_load_libraries, geometry)


def _load_libraries(geometry: bool) -> None:
    import agentloop.render.additions
    import agentloop.render.resvg_compat
    import agentloop.render.still
    import agentloop.scoring.measurements

    if geometry:
        import agentloop.scoring.geometry.measure_still  # noqa: F401
