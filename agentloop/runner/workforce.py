"""Chooses where a run's rendering and measuring happen."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib.util import find_spec

from agentloop.errors import InputError
from agentloop.render.needs import options_for
from agentloop.render.rendering import RenderOptions
from agentloop.render.workers import LocalWorkers, Workers
from agentloop.scenario.schema import Scenario


@asynccontextmanager
async def workforce(
    given: Workers | None, cluster: str | None, options: RenderOptions, scenarios: Iterable[Scenario]
) -> AsyncIterator[Workers]:
    """A Python caller's own workers, or else the cluster, or else processes on this machine."""
    if given:
        yield given
    elif cluster is not None:
        if find_spec("distributed") is None:
            raise InputError("--cluster needs Dask: pip install 'agentloop-bench[cluster]'")
        from agentloop.render.cluster import connect

        browser = any(options_for(scenario, options).renderer == "chromium" for scenario in scenarios)
        async with connect(cluster, browser=browser) as workers:
            yield workers
    else:
        with LocalWorkers() as processes:
            yield processes
