"""A Vega-Lite specification. The marks of a view that has a `name` have it as their id."""

from functools import cache
from pathlib import Path

from agentloop.blocking import wait_for
from agentloop.languages.language import Compiled, CompileError, Language, installed
from agentloop.workers.local import LocalWorkers, WorkerLost, bare_environment
from agentloop.workers.process import restart_clock


def draw_chart(source: str, folder: Path) -> Compiled:
    from agentloop.languages.vega.convert import convert

    restart_clock(10)  # the engine keeps the time
    try:
        return wait_for(_engine().run(convert, source, folder))
    except WorkerLost as lost:
        raise CompileError(f"Vega-Lite {lost.reason} on this chart.") from None
    finally:
        restart_clock(1)


@cache
def _engine() -> LocalWorkers:
    """V8 reserves 35 GB of addresses, which no plain worker may, and it keeps its own limit on memory."""
    return LocalWorkers(1, seconds=45, memory_mb=2**20, environment=bare_environment())


def ready() -> str:
    installed("charts", "json-source-map")
    return installed("charts", "vl-convert-python")


VEGA_LITE = Language(
    name="vega-lite",
    noun="Vega-Lite specification",
    fences=("json", "vega-lite", "vegalite", "vl"),
    suffix=".json",
    whole=r'(?ms)^\{(?=.*"(?:mark|layer|[hv]?concat)"\s*:)(?:.*\}|.*)',
    compile=draw_chart,
    ready=ready,
)
