"""`agentloop replay` as a function."""

import gc
from pathlib import Path

from agentloop.errors import AgentloopError
from agentloop.trace.run import MANIFEST_NAME, TRACES, Run, RunLike
from agentloop_tui.graphics import Pictures, graphics_widget


def replay(
    run: RunLike | None = None, *, scorer: str | None = None, pictures: Pictures = "auto", light: bool = False
) -> None:
    """Browse a run in the terminal until the user quits. With a folder of runs, or none, choose one first."""
    from agentloop_tui.app import ReplayApp

    start = _starting_point(run)
    scores = start.scores(scorer) if isinstance(start, Run) and scorer else None
    app = ReplayApp(start, scores, light=light, graphics=graphics_widget(pictures))
    try:
        app.run()
    finally:
        gc.unfreeze()  # what reading a large run froze
    if app.return_code:
        raise AgentloopError("the app stopped on the error above")


def _starting_point(run: RunLike | None) -> Run | Path:
    if run is None:
        return TRACES
    if not isinstance(run, Run) and (folder := Path(run)).is_dir() and not (folder / MANIFEST_NAME).exists():
        holds_runs = any(folder.glob(f"*/{MANIFEST_NAME}"))
        if holds_runs or not (TRACES / folder / MANIFEST_NAME).exists():
            return folder
    return Run.open(run)
