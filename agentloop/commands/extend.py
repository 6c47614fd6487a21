"""`agentloop extend`: adds to a run's plan, and finishes whatever the plan then lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agentloop.commands.score import allow_configured_code
from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.models.spec import ModelSpec
from agentloop.records import validated
from agentloop.render.requirements import needs_browser
from agentloop.runner.budget import spent_on
from agentloop.runner.config import RunConfig
from agentloop.runner.estimate import CostEstimate, Work, estimate_for
from agentloop.runner.finish import finish
from agentloop.runner.head_start import give_head_start
from agentloop.runner.mending import check_mends
from agentloop.runner.plan import add_scenarios, conditions, planned_episodes
from agentloop.runner.preflight import record
from agentloop.runner.progress import RunOutcome
from agentloop.runner.resources import Hooks, Resources
from agentloop.runner.rounds import check_limit, next_round, with_newcomers
from agentloop.runner.schedule import unfinished
from agentloop.runner.workflows import carried_on, load_workflows
from agentloop.scenario.generated.suite import SUITE_OF
from agentloop.scenario.library import Selector, select
from agentloop.scenario.schema import Scenario
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Manifest, Settings
from agentloop.trace.run import Run, RunLike, writing
from agentloop.workers.local import Workers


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
    scenarios: Sequence[Selector] = (),
    levels: Sequence[int] = (),
    samples: int | None = None,
    seed: int | None = None,
) -> RunOutcome:
    """Add models, arms or scenarios to a run. New arms reuse its first shots.

    `repeats` and `samples` are the new totals. With no `scenarios`, `levels` and `samples` apply to the
    generated families that the run has. In an `until_decided` run, the one that its rounds add is the limit.
    """
    config, folder = config or RunConfig(), Run.open(run).folder
    wanted = _Additions(models, arms, scenarios, levels, samples, seed, repeats, max_cost, concurrency)
    with writing(folder):
        opened = Run.open(folder)
        allow_configured_code(opened, config)
        opened.allow_code_of(select(scenarios))
        own = opened.scores(opened.manifest.scorer)
        manifest, added = wanted.applied_to(opened, config)
        settings, rubrics = manifest.settings, [*own.scorer.rubrics.values(), *added]
        if not unfinished(manifest, own, every_turn=settings.every_turn) and not next_round(
            Run(folder, manifest)
        ):
            return RunOutcome(folder, own.id, incomplete=0, problems={}, usage=Usage())

        described = {arm.name: carried_on(arm, config, opened) for arm in settings.arm_specs}
        settings = settings.model_copy(update={"workflows": described})
        workflows = load_workflows(settings, config, hooks.warn if hooks else None)
        resources = Resources(config.changed(**dict(settings.calls), max_cost=settings.max_cost), hooks)

        async def carry_out(workers: Workers) -> RunOutcome:
            give_head_start(workers, rubrics, len(manifest.episodes))
            protocol = conditions(settings, rubrics)
            _require_same_protocol(opened, protocol.model_dump())
            await check_mends(opened, settings, workflows, workers)
            specs = {spec.title: spec for spec in reversed(settings.askable)}
            spent = 0.0 if settings.max_cost is None else spent_on(opened, specs, settings.judge)
            connected = resources.models_of(settings, spent)
            with connected.ledger.noting_unanswered(opened):
                if preflight:
                    exchanges = await connected.preflight(settings.arm_specs, settings.turns, rubrics)
                    record(exchanges, opened.preflight_log())
                changes = {"settings": settings} | ({"protocol": protocol} if added else {})
                add_scenarios(opened, manifest.model_copy(update=changes), added)
                return await finish(opened, connected, workers, workflows, resources.hooks.watcher)

        return resources.run(carry_out, browser=needs_browser(settings.render, rubrics))


def estimate_extension(
    run: RunLike,
    *,
    models: Sequence[str | ModelSpec] = (),
    arms: Sequence[Arm] = (),
    repeats: int | None = None,
    max_cost: float | None = None,
    config: RunConfig | None = None,
    scenarios: Sequence[Selector] = (),
    levels: Sequence[int] = (),
    samples: int | None = None,
    seed: int | None = None,
) -> CostEstimate:
    """What `extend` would add to the cost. An arm that was begun and not finished is counted whole."""
    opened = Run.open(run)
    wanted = _Additions(models, arms, scenarios, levels, samples, seed, repeats, max_cost)
    manifest, added = wanted.applied_to(opened, config or RunConfig())
    own = opened.scores(opened.manifest.scorer)
    rubrics, results, work = own.scorer.rubrics | {each.id: each for each in added}, own.results(), []
    settings = manifest.settings
    for key in planned_episodes(settings, list(rubrics)):
        result = results.get(key)
        if left := tuple(arm for arm in settings.arms if not (result and result.final(arm))):
            work.append(Work(key.model, rubrics[key.scenario], left, not (result and result.first)))
    return estimate_for(settings, list(rubrics.values()), work).model_copy(update={"first_round": None})


@dataclass(frozen=True)
class _Additions:
    models: Sequence[str | ModelSpec]
    arms: Sequence[Arm]
    scenarios: Sequence[Selector]
    levels: Sequence[int]
    samples: int | None
    seed: int | None
    repeats: int | None
    max_cost: float | None
    concurrency: int | None = None

    def applied_to(self, run: Run, config: RunConfig) -> tuple[Manifest, list[Scenario]]:
        """The run's new plan, and the scenarios that are new in it. Nothing is written."""
        settings, present = run.manifest.settings, run.scores(run.manifest.scorer).scorer.rubrics
        require_a_loop(settings)
        totals = {"samples": self.samples, "repeats": self.repeats}
        if (rule := settings.until_decided) and (limit := totals.pop(rule.adds)) is not None:
            if limit < rule.limit:
                raise InputError(f"the run may already go to {rule.limit} {rule.adds}; give a higher limit")
            settings = settings.model_copy(update={"until_decided": rule.model_copy(update={"limit": limit})})
        models = [config.spec(model) for model in self.models]
        settings = _widened(settings, config, models, self.arms, totals.get("repeats"))
        settings = _with_limits(settings, config, self.max_cost, self.concurrency)
        added = _new_scenarios(present, self.scenarios, self.levels, totals.get("samples"), self.seed)
        scenarios = [*present.values(), *added]
        check_limit(settings, scenarios)
        episodes = planned_episodes(settings, [each.id for each in scenarios])
        manifest = run.manifest.model_copy(update={"settings": settings, "episodes": episodes})
        return with_newcomers(run, manifest, scenarios), added


def _widened(
    settings: Settings,
    config: RunConfig,
    models: Sequence[ModelSpec],
    arms: Sequence[Arm],
    repeats: int | None,
) -> Settings:
    if repeats is not None and repeats < settings.repeats:
        raise InputError(f"the run already has {settings.repeats} repeats; give the new total")
    arms = config.arms_named(arms)
    present = {(spec.title, spec.fingerprint) for spec in settings.models}
    added = [spec for spec in models if (spec.title, spec.fingerprint) not in present]
    helpers = {
        spec.title: spec for spec in (*config.helper_specs(arms), *map(config.reconnected, settings.helpers))
    }
    changes = {
        "models": [*map(config.reconnected, settings.models), *added],
        "judge": settings.judge and config.reconnected(settings.judge, judging=True),
        "arms": list(dict.fromkeys([*settings.arms, *arms])),
        "workflows": settings.workflows
        | {name: config.arm(name) for name in arms if name not in settings.arms},
        "helpers": list(helpers.values()),
        "repeats": repeats or settings.repeats,
    }
    return validated(Settings, dict(settings) | changes, "settings")


def _new_scenarios(
    present: Mapping[str, Scenario],
    named: Sequence[Selector],
    levels: Sequence[int],
    samples: int | None,
    seed: int | None,
) -> list[Scenario]:
    """What is not stated of a generated task is as in those that the run has."""
    if not (named or levels or samples or seed is not None):
        return []
    generated = [each for each in present.values() if each.family in SUITE_OF and each.level]
    if not (named or generated):
        raise InputError("the run has no generated tasks; add them with -s unseen or -s replica")
    seeds = {each.seed or 0 for each in generated}
    wanted = RunConfig().changed(
        scenarios=named or list(dict.fromkeys(each.family for each in generated)),
        levels=levels or sorted({each.level or 1 for each in generated}) or None,
        samples=samples or len(seeds) or None,
        seed=min(seeds, default=None) if seed is None else seed,
    )
    selected = wanted.selected()
    for each in selected:
        if each.task_fingerprint != present.get(each.id, each).task_fingerprint:
            raise InputError(
                f"the run already has another scenario called {each.id}; rename this one's family"
            )
    return [each for each in selected if each.id not in present]


def _with_limits(
    settings: Settings, config: RunConfig, max_cost: float | None, concurrency: int | None
) -> Settings:
    calls = dict(settings.calls) | ({} if concurrency is None else {"concurrency": concurrency})
    cap = next((each for each in (max_cost, settings.max_cost) if each is not None), config.max_cost)
    return validated(Settings, dict(settings) | {"calls": calls, "max_cost": cap}, "settings")


def require_a_loop(settings: Settings) -> None:
    if any(spec.origin == "imported" for spec in settings.models):
        raise InputError("imported drawings have no loop to carry on; `agentloop score` scores them")
    if any(spec.origin == "recorded" for spec in settings.models):
        raise InputError(
            "this run is a recording, so its model cannot draw any more; "
            "make a run of your own, and name both in `agentloop compare`"
        )


def _require_same_protocol(run: Run, now: dict[str, dict[str, str]]) -> None:
    for part, then in run.manifest.protocol.model_dump().items():
        if changed := [name for name, value in then.items() if now[part].get(name) != value]:
            raise InputError(
                f"{run.folder} was started under another protocol ({', '.join(changed)} changed), so new "
                f"drawings would not be comparable; use the package versions that its run.json lists"
            )
