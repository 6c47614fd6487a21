"""Lays a run out on disk, and changes its plan."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from importlib.metadata import PackageNotFoundError, version
from itertools import count
from pathlib import Path

from agentloop import __version__
from agentloop.errors import InputError
from agentloop.loop.templates import PROMPTS, STANDARD_TEMPLATES
from agentloop.records import sha256
from agentloop.render.requirements import compiler_identity, picture_identity
from agentloop.runner.limits import check_size
from agentloop.scenario.generated.rubrics import up_to_date
from agentloop.scenario.library import to_toml
from agentloop.scenario.schema import Scenario
from agentloop.scoring.scorer import describe_scorer
from agentloop.scoring.versions import GRADED
from agentloop.trace.files import make_folder, write_file
from agentloop.trace.manifest import FORMAT, Conditions, EpisodeKey, Manifest, Settings, Task
from agentloop.trace.order import order_of
from agentloop.trace.run import MANIFEST_NAME, TRACES, Run, writing

_CREATING = ".creating"
_PACKAGES = ("langgraph", "litellm", "resvg-py", "pillow", "pydantic", "torch", "transformers", "playwright")


def conditions(settings: Settings, scenarios: Sequence[Scenario]) -> Conditions:
    loop = {"loop prompts": PROMPTS.fingerprint(*STANDARD_TEMPLATES), "turns": str(settings.turns)}
    compilers = compiler_identity(each.written_in for each in scenarios)
    return Conditions(picture=picture_identity(settings.render, scenarios) | compilers, loop=loop)


def planned_episodes(settings: Settings, scenario_ids: Sequence[str]) -> tuple[EpisodeKey, ...]:
    check_size(settings, len(scenario_ids))
    return tuple(
        EpisodeKey(model=spec.title, scenario=scenario, repeat=repeat)
        for spec in settings.models
        for repeat in range(settings.repeats)
        for scenario in scenario_ids
    )


def free_folder(out: str | Path | None, prefix: str = "") -> Path:
    """`out` if nothing is there yet, or else a new name in traces/."""
    if out is None:
        stem = f"{prefix}{datetime.now():%Y%m%d-%H%M%S}"
        names = (TRACES / (f"{stem}-{number}" if number > 1 else stem) for number in count(1))
        return next(name for name in names if not name.exists())
    folder = Path(out)
    if (folder / MANIFEST_NAME).exists():
        raise InputError(
            f"{folder} already holds a run; `agentloop resume` finishes it and `extend` adds to it"
        )
    if folder.exists() and (not folder.is_dir() or not _is_unused(folder)):
        raise InputError(f"{folder} already exists and is not an empty folder; choose another --out")
    return folder


def _is_unused(folder: Path) -> bool:
    """It is empty, or holds only the start of a run whose creation was cut short."""
    names = {each.name for each in folder.iterdir() if not each.name.startswith(".")}
    return not names or ((folder / _CREATING).exists() and names <= {"scenarios", "scores"})


@contextmanager
def new_run(
    folder: Path,
    settings: Settings,
    scenarios: Sequence[Scenario],
    protocol: Conditions,
    episodes: tuple[EpisodeKey, ...],
) -> Iterator[Run]:
    """Creates the run and holds its lock. run.json is written last, so a run that opens is whole."""
    make_folder(folder)
    with writing(folder):
        free_folder(folder)  # another process may have taken it since it was chosen
        (folder / _CREATING).touch()
        for left_over in ("scenarios", "scores"):
            shutil.rmtree(folder / left_over, ignore_errors=True)
        scorer = describe_scorer(scenarios, settings.judge)
        manifest = Manifest(
            packages=package_versions(),
            settings=settings,
            tasks={},
            protocol=protocol,
            scorer=scorer.id,
            episodes=episodes,
            order=order_of(episodes, scenarios),
        )
        run = Run(folder, manifest)
        tasks = freeze(run, scenarios)
        run.add_scorer(scorer)
        run.save_manifest(manifest.model_copy(update={"tasks": tasks}))
        (folder / _CREATING).unlink()
        yield run


def save_plan(run: Run, manifest: Manifest, scenarios: Iterable[Scenario]) -> None:
    """With a place in the order for every episode, and in this format, so an older agentloop refuses it."""
    order = order_of(manifest.episodes, scenarios, manifest.order)
    if (planned := manifest.model_copy(update={"format": FORMAT, "order": order})) != run.manifest:
        run.save_manifest(planned)


def add_scenarios(run: Run, manifest: Manifest, added: Sequence[Scenario]) -> None:
    """Saves the plan. More scenarios, or changed checks, make another scorer, which reuses the verdicts.

    A run in rounds would measure everything again each time, so there it takes the last one's place and work.
    """
    old = run.scores(manifest.scorer)
    stored = list(old.scorer.rubrics.values())
    outdated = old.scorer.versions.get("graded", GRADED) != GRADED
    scenarios = [*(map(up_to_date, stored) if outdated else stored), *added]
    scorer = describe_scorer(scenarios, old.scorer.judge)
    succeeds = manifest.settings.until_decided and scorer.id != old.id and scorer.includes(old.scorer)
    if succeeds:  # a copy, so that the run is whole wherever this is interrupted
        own_name = shutil.ignore_patterns("scorer.json")
        shutil.copytree(old.folder, old.folder.with_name(scorer.id), ignore=own_name, dirs_exist_ok=True)
    changes = {"scorer": run.add_scorer(scorer).id, "tasks": manifest.tasks | freeze(run, added)}
    save_plan(run, manifest.model_copy(update=changes), scenarios)
    if succeeds:
        old.results_path.unlink()
        (old.folder / "scorer.json").unlink()
        shutil.rmtree(old.folder)


def freeze(run: Run, scenarios: Sequence[Scenario]) -> dict[str, Task]:
    """Stores each scenario in the run, and gives what run.json is to say of it."""
    tasks = {}
    for each in scenarios:
        write_file(run.scenario_path(each.id), text := to_toml(each).encode())
        tasks[each.id] = Task(
            family=each.family, kind=each.kind, fingerprint=each.task_fingerprint, sha256=sha256(text)
        )
    return tasks


def package_versions() -> dict[str, str]:
    versions = {"agentloop-bench": __version__}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
