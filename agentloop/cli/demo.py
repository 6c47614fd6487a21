import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from agentloop.cli import options
from agentloop.errors import AgentloopError

_AGAIN = "`agentloop demo` starts again."


def demo(
    out: Annotated[
        Path | None, Option(metavar="RUN", help="A new folder for the scripted run. Default: one in traces/.")
    ] = None,
    animation: Annotated[bool, Option(help="Also play an animated pelican, if a browser is found.")] = True,
    form: Annotated[
        options.BoardFormat,
        Option("--format", help="Any but `table` prints the scripted run's boards alone."),
    ] = "table",
) -> None:
    """Open a real model's run, and check that the loop works here.

    The model's recorded replies are drawn and scored again in traces/demo, and its run on the unseen suite is
    copied to traces/demo-unseen. Then scripted drawers go through the real graph, renderer and geometry. It
    needs no key, download or browser.
    """
    from agentloop.boards.board import board
    from agentloop.cli.board import print_boards
    from agentloop.cli.progress import hooks_for, showing_progress
    from agentloop.cli.terminal import tell
    from agentloop.demo.run import demo
    from agentloop.runner.plan import free_folder

    free_folder(out)
    recorded = _show_recorded_run() if form == "table" else None
    if recorded:
        tell("Next, a scripted run checks that the loop works here.")
    with showing_progress(lambda _: _AGAIN) as watcher:
        outcome = demo(out=out, animation=animation, hooks=hooks_for(watcher))
    if out or not recorded:
        print_boards(board(outcome.folder), form)
    if not outcome.complete:
        raise AgentloopError(f"the demo is incomplete: {next(iter(outcome.problems))}")
    run = shlex.quote(str(recorded or outcome.folder))
    tell(f"Step through the drawings: agentloop replay {run}")
    tell(f"See every contrast: agentloop compare {run} --detail")
    tell(f"Write a site: agentloop report {run} -o report")


def _show_recorded_run() -> Path:
    from agentloop.cli.document import Paragraph, print_document
    from agentloop.cli.progress import showing_progress
    from agentloop.cli.terminal import tell
    from agentloop.commands.rebuild import rebuild
    from agentloop.demo import recorded
    from agentloop.tables.summary import summary_sheet

    found = recorded.recorded_summary()
    unseen = (
        f"{recorded.copy_recorded_run()} has the same model on unseen tasks. "
        "There looking helps by construction, and it finishes them."
    )
    blocks = recorded.ABOUT, summary_sheet(found), Paragraph(found.findings), recorded.READING, unseen
    print_document(blocks, as_markdown=False)
    if not (folder := recorded.place_of("demo", recorded.REPLICA.arms)).exists():
        tell("Drawing and scoring its replies for replay. This is done once: 2 to 3 minutes on 2 cores.")
        with showing_progress(lambda _: _AGAIN) as watcher:
            rebuild(folder, recorded.REPLICA, watcher)
    return folder
