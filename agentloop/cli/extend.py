from typing import Annotated, Any

from typer import Option

from agentloop.cli import options
from agentloop.errors import InputError


def extend(
    run: options.RunArgument,
    models: options.ModelsOption = None,
    arms: options.ArmsOption = None,
    repeats: Annotated[int | None, Option(metavar="R", help="The new total of repeats.")] = None,
    config: options.ConfigOption = None,
    temperature: options.TemperatureOption = None,
    reasoning_effort: options.EffortOption = None,
    max_tokens: options.MaxTokensOption = None,
    base_url: options.BaseUrlOption = None,
    labels: options.LabelsOption = None,
    concurrency: options.ConcurrencyOption = None,
    cluster: options.ClusterOption = None,
    max_cost: options.MaxCostOption = None,
    no_preflight: options.NoPreflightOption = False,
    form: options.BoardFormatOption = "table",
    scenarios: options.ScenariosOption = None,
    levels: Annotated[
        list[int] | None,
        Option("--level", metavar="L", help="A level of generated tasks to add. Repeatable."),
    ] = None,
    samples: Annotated[
        int | None, Option(metavar="N", min=1, help="The new total for each generated family and level.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="S", help="The first seed. Default: the run's.")] = None,
    dry_run: options.DryRunOption = False,
) -> None:
    """Add models, arms, scenarios, samples or repeats to a run.

    A new arm forks from the first shots that the run already has.
    """
    from agentloop.cli.estimate import print_estimate
    from agentloop.cli.progress import hooks_for, run_with_progress
    from agentloop.cli.settings import DrawerFlags, load_config, parse_arms
    from agentloop.commands.extend import estimate_extension, extend

    if not (models or arms or repeats or scenarios or levels or samples or seed is not None):
        raise InputError("say what to add, with -m, -s, --arms, --level, --samples or --repeats")
    known = load_config(config).changed(cluster=cluster)
    added = DrawerFlags(temperature, reasoning_effort, max_tokens, base_url, labels).apply(
        models or [], known
    )
    wanted: dict[str, Any] = {
        "models": added,
        "arms": parse_arms(arms) or (),
        "repeats": repeats,
        "scenarios": scenarios or (),
        "levels": levels or (),
        "samples": samples,
        "seed": seed,
        "max_cost": max_cost,
        "config": known,
    }
    if dry_run:
        print_estimate(estimate_extension(run, **wanted), form)
        return
    run_with_progress(
        lambda watcher: extend(
            run, **wanted, concurrency=concurrency, preflight=not no_preflight, hooks=hooks_for(watcher)
        ),
        form,
        config=config,
    )
