from pathlib import Path
from typing import Annotated

from typer import Option

from agentloop.cli import options

_SAMPLES = 4
"""With fewer, a held-out run of two families could give no interval."""


def tune(
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="A new folder, or a tuning to carry on.")],
    workflow: Annotated[str, Option(metavar="NAME", help="The workflow to improve.")] = "look",
    models: options.ModelsOption = None,
    scenarios: options.ScenariosOption = None,
    config: options.ConfigOption = None,
    tuner: Annotated[
        str | None, Option(metavar="MODEL", help="Who writes the new texts. Default: the first model.")
    ] = None,
    rounds: Annotated[int, Option(metavar="N", help="How many new texts to ask for.")] = 10,
    texts: Annotated[
        list[str] | None,
        Option(
            "--text", metavar="NAME", help="Only this: inspect, revise, system or params.NAME. Repeatable."
        ),
    ] = None,
    max_cost: Annotated[
        float | None, Option(metavar="USD", help="Never spend more than this, on drawers and tuner together.")
    ] = None,
    turns: Annotated[int | None, Option(metavar="N", help="The most revisions. Default: 3.")] = None,
    levels: options.LevelsOption = None,
    samples: Annotated[
        int | None,
        Option(metavar="N", help=f"Tasks for each generated family and level. Default: {_SAMPLES}."),
    ] = None,
    seed: options.SeedOption = None,
    repeats: Annotated[int | None, Option(metavar="R", help="Episodes for each model and scenario.")] = None,
    base_url: options.BaseUrlOption = None,
    concurrency: options.ConcurrencyOption = None,
    no_preflight: options.NoPreflightOption = False,
) -> None:
    """Improve a workflow's prompts on the training families, and test that on the held-out ones."""
    from agentloop.cli.compare import compare
    from agentloop.cli.progress import hooks_for, showing_progress
    from agentloop.cli.settings import DrawerFlags, load_config
    from agentloop.cli.streams import prints_to_stderr
    from agentloop.cli.terminal import say, tell
    from agentloop.training.tuning.tune import tune

    base = load_config(config)
    wanted = base.changed(
        models=DrawerFlags(None, None, None, base_url, None).apply(models or base.models, base),
        helpers=[*base.helpers, *(base.models if models else ())],
        scenarios=scenarios,
        levels=levels,
        samples=_SAMPLES if samples is None and base.samples == 1 else samples,
        seed=seed,
        turns=turns,
        repeats=repeats,
        concurrency=concurrency,
        max_cost=max_cost,
    )
    with prints_to_stderr(), showing_progress(lambda _: "The same command carries it on.") as watcher:
        tuned = tune(
            wanted,
            workflow,
            out,
            tuner=tuner,
            rounds=rounds,
            texts=texts or (),
            preflight=not no_preflight,
            hooks=hooks_for(watcher),
            tell=tell,
        )
    if tuned.held_out is None:
        say(f"No new text beat {workflow} on the training tasks, so {tuned.settings} has it unchanged.")
        return
    tell(f"{tuned.settings} has {tuned.arm}. `agentloop compare {tuned.held_out} --against {workflow}`:")
    compare([tuned.held_out], against=workflow)
