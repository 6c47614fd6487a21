from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agentloop.cli import options


def import_drawings(
    folder: Annotated[
        Path,
        Argument(metavar="SOURCE", help="A folder of answers or raw replies, or a CSV file that lists them."),
    ],
    scenario: Annotated[
        list[str] | None,
        Option(
            "--scenario",
            "-s",
            metavar="SCENARIO",
            help="An id, family, suite or file. Repeatable. Default: those that the paths or the CSV name.",
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="RUN", help="A new folder. Default: one in traces/.")] = None,
    judge: options.OptionalJudgeOption = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="NAME", help="Who made them all, for a single row.")
    ] = None,
    one_shot: Annotated[
        bool, Option("--one-shot", help="Take every file as a first shot, even if they are numbered.")
    ] = False,
    size: options.SizeOption = None,
    every_turn: options.EveryTurnOption = False,
    config: options.ConfigOption = None,
    concurrency: options.ConcurrencyOption = None,
    max_cost: Annotated[float | None, Option(metavar="USD", help="A cap on the judge's cost.")] = None,
    form: options.BoardFormatOption = "table",
    into: Annotated[Path | None, Option(metavar="RUN", help="Add to this earlier import.")] = None,
) -> None:
    """Make a run of drawings that were made elsewhere.

    Numbered files are one agent's iterations: the first is its first shot, and the last that renders is
    its final drawing. Other files are first shots. With several scenarios, a path says which one its
    drawing is of, as in gpt-5/seesaw-open/01.svg.
    """
    from agentloop.cli.progress import hooks_for, run_with_progress
    from agentloop.cli.settings import load_config
    from agentloop.cli.terminal import tell
    from agentloop.commands.import_drawings import import_drawings

    known = load_config(config).changed(
        size=size, every_turn=every_turn or None, concurrency=concurrency, max_cost=max_cost
    )
    run_with_progress(
        lambda watcher: import_drawings(
            folder,
            scenario or (),
            out=out,
            into=into,
            judge=judge,
            model=model,
            one_shot=one_shot,
            config=known,
            hooks=hooks_for(watcher),
            tell=tell,
        ),
        form,
        carry_on="The drawings are imported; `agentloop score` on the run scores what is left.",
    )
