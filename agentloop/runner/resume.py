"""`agentloop resume` and `agentloop extend`: both finish whatever a run's plan still lacks."""

from collections.abc import Sequence

from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.models.spec import ModelSpec
from agentloop.records import validated
from agentloop.render.browser.find import use_browser
from agentloop.runner.config import RunConfig
from agentloop.runner.crew import Crew, Hooks
from agentloop.runner.ledger import Ledger
from agentloop.runner.plan import conditions, planned_episodes
from agentloop.runner.preflight import record
from agentloop.runner.progress import RunOutcome
from agentloop.runner.schedule import unfinished
from agentloop.runner.spending import spent_on
from agentloop.runner.workforce import workforce
from agentloop.scoring.scorer import describe_scorer
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Manifest, Settings
from agentloop.trace.run import Run, RunLike, writing


def resume(
    run: RunLike,
    *,
    max_cost: float | None = None,
    concurrency: int | None = None,
    config: RunConfig | None = None,
    hooks: Hooks | None = None,
) -> RunOutcome:
    """Finish a run, repeating no call whose reply is on disk.

    The run's cap still holds, unless `max_cost` replaces it. `config` gives base URLs and prices again.
    """
    return extend(
        run, max_cost=max_cost, concurrency=concurrency, config=config, preflight=False, hooks=hooks
    )


def extend(
    run: RunLike,
    *,
    models: Sequence[str | ModelSpec] = (),
    arms: Sequence[Arm] = (),
    repeats: int | None = None,
    max_cost: float | None = None,
    concurrency: int | None = None,
    config: RunConfig | None = None,
    preflight: bool = True,
    hooks: Hooks | None = None,
) -> RunOutcome:
    """Add models or arms to a run, or raise its repeats to `repeats`. New arms reuse its first shots."""
    config, hooks, folder = config or RunConfig(), hooks or Hooks(), Run.open(run).folder
    with writing(folder):
        opened = Run.open(folder)
        settings = _widened(opened.manifest.settings, config, [config.spec(m) for m in models], arms, repeats)
        settings = _with_limits(settings, max_cost, concurrency)
        manifest = _replanned(opened.manifest, settings)
        own = opened.scores(manifest.scorer)
        if not unfinished(manifest, own, every_turn=settings.every_turn):
            return RunOutcome(folder, own.id, incomplete=0, problems={}, usage=Usage())

        scenarios = list(own.scorer.rubrics.values())
        use_browser(config.browser)
        _require_same_protocol(opened, conditions(settings, scenarios).model_dump())
        specs = {spec.title: spec for spec in settings.models}
        spent = 0.0 if settings.max_cost is None else spent_on(opened, specs, settings.judge)
        ledger = Ledger(settings.max_cost, spent)
        crew = Crew(settings.models, settings.judge, settings.calls, ledger, hooks)

        async def carry_out() -> RunOutcome:
            async with workforce(hooks.workers, config.cluster, settings.render, scenarios) as workers:
                record(await crew.preflight(settings.arms) if preflight else [], opened.preflight_log())
                # After an upgrade that changed a check, this is a new scorer, which reuses the verdicts.
                scores = opened.add_scorer(describe_scorer(scenarios, own.scorer.judge))
                opened.save_manifest(manifest.model_copy(update={"scorer": scores.id}))
                return await crew.work(opened, scores, workers, every_turn=settings.every_turn)

        with ledger.noting_unanswered(opened):
            return wait_for(carry_out())


def _widened(
    settings: Settings,
    config: RunConfig,
    models: Sequence[ModelSpec],
    arms: Sequence[Arm],
    repeats: int | None,
) -> Settings:
    if repeats is not None and repeats < settings.repeats:
        raise InputError(f"the run already has {settings.repeats} repeats; give the new total")
    present = {(spec.title, spec.fingerprint) for spec in settings.models}
    added = [spec for spec in models if (spec.title, spec.fingerprint) not in present]
    changes = {
        "models": [*map(config.reconnected, settings.models), *added],
        "judge": settings.judge and config.reconnected(settings.judge, judging=True),
        "arms": list(dict.fromkeys([*settings.arms, *arms])),
        "repeats": repeats or settings.repeats,
    }
    return validated(Settings, dict(settings) | changes, "settings")


def _with_limits(settings: Settings, max_cost: float | None, concurrency: int | None) -> Settings:
    calls = dict(settings.calls) | ({} if concurrency is None else {"concurrency": concurrency})
    cap = settings.max_cost if max_cost is None else max_cost
    return validated(Settings, dict(settings) | {"calls": calls, "max_cost": cap}, "settings")


def _replanned(manifest: Manifest, settings: Settings) -> Manifest:
    if any(spec.origin == "imported" for spec in settings.models):
        raise InputError("imported drawings have no loop to carry on; `agentloop score` scores them")
    episodes = planned_episodes(settings, list(manifest.tasks))
    return manifest.model_copy(update={"settings": settings, "episodes": episodes})


def _require_same_protocol(run: Run, now: dict[str, dict[str, str]]) -> None:
    for part, then in run.manifest.protocol.model_dump().items():
        if changed := [name for name, value in then.items() if now[part].get(name) != value]:
            raise InputError(
                f"{run.folder} was started under another protocol ({', '.join(changed)} changed), so new "
                f"drawings would not be comparable; use the package versions that its run.json lists"
            )
