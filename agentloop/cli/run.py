from pathlib import Path
from typing import Annotated

from typer import Option

from agentloop.cli import gates, options


def run(
    models: options.ModelsOption = None,
    scenarios: options.ScenariosOption = None,
    judge: Annotated[
        str | None,
        Option(metavar="MODEL", help="Who answers the rubric, or `none`. Default: the first model."),
    ] = None,
    turns: Annotated[int | None, Option(metavar="N", help="The most revisions. Default: 3.")] = None,
    repeats: Annotated[int | None, Option(metavar="R", help="Episodes for each model and scenario.")] = None,
    arms: options.ArmsOption = None,
    out: Annotated[Path | None, Option(metavar="RUN", help="A new folder. Default: one in traces/.")] = None,
    config: options.ConfigOption = None,
    temperature: options.TemperatureOption = None,
    reasoning_effort: options.EffortOption = None,
    max_tokens: options.MaxTokensOption = None,
    base_url: options.BaseUrlOption = None,
    labels: options.LabelsOption = None,
    size: options.SizeOption = None,
    renderer: options.RendererOption = None,
    every_turn: options.EveryTurnOption = False,
    concurrency: options.ConcurrencyOption = None,
    cluster: options.ClusterOption = None,
    retries: Annotated[int | None, Option(metavar="N", help="Retries of a failed call. Default: 7.")] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="A call's deadline. Default: 900.")
    ] = None,
    max_cost: options.MaxCostOption = None,
    dry_run: options.DryRunOption = False,
    no_preflight: options.NoPreflightOption = False,
    fail_under: gates.FailUnderOption = None,
    baseline: gates.BaselineOption = None,
    max_drop: gates.MaxDropOption = None,
    gate_on: gates.GateOnOption = None,
    form: options.BoardFormatOption = "table",
    levels: options.LevelsOption = None,
    samples: options.SamplesOption = None,
    seed: options.SeedOption = None,
    watch: options.WatchOption = False,
    until_decided: Annotated[
        bool,
        Option(
            "--until-decided",
            help="Run in rounds until each contrast is decided, up to --samples or --repeats.",
        ),
    ] = False,
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", help="With --until-decided, a difference too small to matter. Default: 2."),
    ] = None,
) -> None:
    """Have models draw, look and revise, then print both boards.

    With no model, the embedded one draws and judges, and needs no key. With no scenario, it is the
    starter suite.
    """
    from agentloop.cli.estimate import print_estimate
    from agentloop.cli.progress import hooks_for, run_with_progress
    from agentloop.cli.settings import DrawerFlags, load_config, parse_arms
    from agentloop.commands.run import check_gates, run
    from agentloop.models.spec import EMBEDDED
    from agentloop.runner.estimate import estimate

    base = load_config(config)
    flags = DrawerFlags(temperature, reasoning_effort, max_tokens, base_url, labels)
    wanted = base.changed(
        models=flags.apply(models or base.models or [EMBEDDED], base),
        helpers=[*base.helpers, *(base.models if models else ())],
        scenarios=scenarios,
        levels=levels,
        samples=samples,
        seed=seed,
        judge=judge and base.configured_judge(judge),
        turns=turns,
        repeats=repeats,
        arms=parse_arms(arms),
        size=size,
        renderer=renderer,
        every_turn=every_turn or None,
        concurrency=concurrency,
        cluster=cluster,
        retries=retries,
        timeout=timeout,
        max_cost=max_cost,
        until_decided=until_decided or None,
        margin=margin,
    )
    gated = gates.gates_from(fail_under, baseline, max_drop, gate_on)
    check_gates(wanted, gated)
    if dry_run:
        print_estimate(estimate(wanted), form)
        return
    outcome = run_with_progress(
        lambda watcher: run(wanted, out=out, preflight=not no_preflight, hooks=hooks_for(watcher)),
        form,
        in_app=watch,
        config=config,
    )
    gates.enforce([outcome.folder], gated, outcome.scorer)
