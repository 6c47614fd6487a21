"""Chooses where jobs run."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.util import find_spec

from agentloop.errors import InputError, install_hint
from agentloop.workers.local import LocalWorkers, Workers


@asynccontextmanager
async def select_workers(
    given: Workers | None, cluster: str | None, identify: Callable[[], dict[str, str]]
) -> AsyncIterator[Workers]:
    """A Python caller's own workers, or else the cluster, or else processes on this machine."""
    if given:
        yield given
    elif cluster is not None:
        if find_spec("distributed") is None:
            raise InputError(f"--cluster needs Dask: {install_hint('cluster')}")
        from agentloop.workers.cluster import connect

        async with connect(cluster, identify) as workers:
            yield workers
    else:
        with LocalWorkers() as processes:
            yield processes
