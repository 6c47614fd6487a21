"""`agentloop import`: makes a run of drawings that were made elsewhere."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from agentloop.commands.score import allow_configured_code, judge_for
from agentloop.errors import InputError
from agentloop.importing.earlier import check_fits, new_attempts
from agentloop.importing.episodes import record, render_all
from agentloop.importing.folder import Attempt, Collection, read_collection
from agentloop.importing.manifest import SUFFIXES, read_manifest
from agentloop.models.spec import ModelSpec
from agentloop.plaintext import counted, listed
from agentloop.records import validated
from agentloop.render.requirements import compiler_identity, needs_browser, picture_identity
from agentloop.runner.config import NO_JUDGE, RunConfig
from agentloop.runner.plan import free_folder, freeze, new_run, save_plan
from agentloop.runner.progress import RunOutcome
from agentloop.runner.resources import Hooks, Resources
from agentloop.scenario.library import Selector, select
from agentloop.scenario.schema import Scenario
from agentloop.scoring.scorer import describe_scorer
from agentloop.trace.arms import DEFAULT_ARM
from agentloop.trace.manifest import Conditions, EpisodeKey, Settings
from agentloop.trace.run import MANIFEST_NAME, Run, RunLike, writing
from agentloop.workers.local import Workers

_ELSEWHERE = {"origin": "imported"}
"""Nobody knows what these drawers were told, so they are never ranked with those that ran the loop."""


def import_drawings(
    folder: str | Path,
    scenario: Selector | Sequence[Selector] = (),
    *,
    out: str | Path | None = None,
    into: RunLike | None = None,
    judge: str | ModelSpec | None = None,
    model: str | None = None,
    one_shot: bool = False,
    config: RunConfig | None = None,
    hooks: Hooks | None = None,
    tell: Callable[[str], None] | None = None,
) -> RunOutcome:
    """Turn a folder of drawings, or a CSV file that lists them, into a scored run.

    Unless `scenario` is a single one, the paths or the CSV say which each drawing is of. `into` adds to an
    earlier import, with its picture size and judge. `model` names the maker of them all, and `one_shot` takes
    no file for a revision of another. `config` gives the picture size, `every_turn` and the judge's limits.
    `tell` hears how the drawings were read.
    """
    given = select([scenario] if isinstance(scenario, Selector) else scenario)
    source, config, tell = Path(folder), config or RunConfig(), tell or (lambda _: None)
    if into is None:
        _require_free(out)
    elif out is not None:
        raise InputError("give --out for a new run or --into for an earlier one, and not both")
    if source.suffix.lower() in SUFFIXES and not source.is_dir():
        collection = read_manifest(source, given, model=model, one_shot=one_shot)
    else:
        collection = read_collection(source, model=model, one_shot=one_shot, scenarios=given)
    for line in _account(collection, given):
        tell(line)
    if into is None:
        spec = None if judge is None else config.judge_spec(judge)
        return _make(collection, out, spec, Resources(config, hooks))
    with writing(Run.open(into).folder):
        run = Run.open(into)
        return _add(collection, run, judge_for(run, config, judge), Resources(config, hooks), tell)


def _require_free(out: str | Path | None) -> None:
    if out is not None and Path(out, MANIFEST_NAME).exists():
        raise InputError(f"{out} already holds a run; `--into {out}` adds to an earlier import")
    free_folder(out)


def _make(
    collection: Collection, out: str | Path | None, judge: ModelSpec | None, resources: Resources
) -> RunOutcome:
    keys, scenarios = _keys(collection.attempts, ()), list(collection.scenarios.values())
    empty = resources.config.changed(
        models=_models(keys), judge=judge or NO_JUDGE, turns=0, arms=[DEFAULT_ARM]
    )
    settings = _covering(empty.settings(), collection.attempts, keys)

    async def carry_out(workers: Workers) -> RunOutcome:
        protocol, models = _protocol(settings, scenarios), resources.models((), judge)
        # Rendering comes first: an import that is interrupted now leaves no half of a run.
        rendered = await render_all(collection, collection.attempts, workers, settings.render)
        with new_run(free_folder(out, "imported-"), settings, scenarios, protocol, keys) as run:
            for key, attempt, renderings in zip(keys, collection.attempts, rendered, strict=True):
                record(run.episode(key), collection, attempt, renderings)
            return await models.work(run, run.scores(), workers, every_turn=settings.every_turn)

    return resources.run(carry_out, browser=needs_browser(settings.render, scenarios))


def _add(
    collection: Collection,
    run: Run,
    judge: ModelSpec | None,
    resources: Resources,
    tell: Callable[[str], None],
) -> RunOutcome:
    allow_configured_code(run, resources.config)
    run.allow_code_of(collection.scenarios.values())
    manifest, own = run.manifest, run.scores(run.manifest.scorer).scorer
    added = [each for name, each in collection.scenarios.items() if name not in manifest.tasks]
    scenarios, before = [*own.rubrics.values(), *added], manifest.settings

    async def carry_out(workers: Workers) -> RunOutcome:
        check_fits(run, list(collection.scenarios.values()), _protocol(before, scenarios).picture)
        attempts, models = new_attempts(run, collection), resources.models((), judge)
        known = len(collection.attempts) - len(attempts)
        tell(f"Adding {counted(len(attempts), 'episode')} to {run.folder}; {known} were already there.")
        keys = _keys(attempts, manifest.episodes)
        settings = _covering(before, attempts, (*manifest.episodes, *keys))
        rendered = await render_all(collection, attempts, workers, settings.render)
        for key, attempt, renderings in zip(keys, attempts, rendered, strict=True):
            shutil.rmtree(run.episode_folder(key), ignore_errors=True)  # left by an import that was cut short
            record(run.episode(key), collection, attempt, renderings)
        # With new scenarios this is a new scorer, which reuses the verdicts.
        scores = run.add_scorer(describe_scorer(scenarios, judge))
        changes = {
            "settings": settings.model_copy(update={"judge": judge}),
            "tasks": manifest.tasks | freeze(run, added),
            "protocol": _protocol(settings, scenarios),
            "scorer": scores.id,
            "episodes": (*manifest.episodes, *keys),
        }
        save_plan(run, manifest.model_copy(update=changes), scenarios)
        return await models.work(
            run, scores, workers, every_turn=before.every_turn or resources.config.every_turn
        )

    return resources.run(carry_out, browser=needs_browser(before.render, scenarios))


def _keys(attempts: Sequence[Attempt], earlier: Sequence[EpisodeKey]) -> tuple[EpisodeKey, ...]:
    repeats, keys = Counter((key.model, key.scenario) for key in earlier), []
    for each in attempts:
        keys.append(
            EpisodeKey(model=each.model, scenario=each.scenario, repeat=repeats[each.model, each.scenario])
        )
        repeats[each.model, each.scenario] += 1
    return tuple(keys)


def _models(episodes: Sequence[EpisodeKey]) -> list[ModelSpec]:
    names = dict.fromkeys(key.model for key in episodes)
    return [ModelSpec(name=f"imported/{name}", label=name) for name in names]


def _covering(settings: Settings, attempts: Sequence[Attempt], episodes: Sequence[EpisodeKey]) -> Settings:
    changes = {
        "models": _models(episodes),
        "turns": max([settings.turns, *(len(attempt.files) - 1 for attempt in attempts)]),
        "repeats": 1 + max(key.repeat for key in episodes),
    }
    return validated(Settings, dict(settings) | changes, "settings")


def _protocol(settings: Settings, scenarios: Sequence[Scenario]) -> Conditions:
    compilers = compiler_identity(each.written_in for each in scenarios)
    picture = picture_identity(settings.render, scenarios) | compilers | _ELSEWHERE
    return Conditions(picture=picture, loop=_ELSEWHERE if settings.turns else {})


def _account(collection: Collection, given: Sequence[Scenario]) -> Iterator[str]:
    details = [each for attempt in collection.attempts for each in attempt.details]
    drawings, models = counted(len(details), "drawing"), counted(len(collection.models), "model")
    if collection.looped:
        sequences = counted(len(collection.attempts), "sequence")
        yield f"Read {drawings} as {sequences} of iterations by {models}; --one-shot takes each by itself."
    else:
        yield f"Read {drawings} as first shots by {models}."
    if len(given) != 1:
        names = list(collection.scenarios)
        yield f"They are of {counted(len(names), 'scenario')}: {listed(names, 8)}."
    critiques, costs = (
        sum(bool(getattr(each, name)) for each in details) for name in ("critique", "reported")
    )
    if critiques:
        yield f"Found {counted(critiques, 'critique')}."
    if costs:
        yield f"Found tokens or cost for {counted(costs, 'drawing')}."
    if absent := [each.id for each in given if each.id not in collection.scenarios]:
        yield f"There is no drawing of {listed(absent, 8)}."
    for files, why in ((collection.of_other_scenarios, " of other scenarios"), (collection.left_out, "")):
        if files:
            yield f"Left out {counted(len(files), 'file')}{why}: {listed([*map(collection.name, files)], 8)}."
    yield from collection.notes
