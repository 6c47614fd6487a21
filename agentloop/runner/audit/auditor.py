"""Walks a run from its manifest down, and does not repeat work that rests on a file already at fault."""

import asyncio
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.render.browser.find import NoBrowserError
from agentloop.render.needs import picture_identity
from agentloop.render.workers import LocalWorkers, Workers
from agentloop.runner.audit.books import Books
from agentloop.runner.audit.findings import Audit, Notebook
from agentloop.runner.audit.hashes import Hashes
from agentloop.runner.audit.repeat import Repeater
from agentloop.runner.crew import Hooks
from agentloop.runner.plan import package_versions
from agentloop.scenario.library import load_scenario
from agentloop.scenario.schema import Scenario
from agentloop.scoring.scorer import describe_scorer
from agentloop.trace.events import DrawingEvent
from agentloop.trace.manifest import EpisodeKey, Manifest
from agentloop.trace.run import MANIFEST_NAME, TRACES, NewerFormatError, Run, RunLike
from agentloop.trace.scores import Scorer, ScoreStore

_EPISODES_AT_ONCE = 8
_DECISIVE_PACKAGES = ("agentloop-bench", "resvg-py", "pillow", "playwright")
"""The others only carry requests to a model."""


def audit(run: RunLike, *, repeat: bool = True, hooks: Hooks | None = None) -> Audit:
    """Check every hash, repeat the rendering and scoring, and recompute the boards, for every scorer.

    It calls no model and writes nothing. With `repeat=False`, nothing is rendered or measured again.
    """
    notebook = Notebook(_folder(run))
    hashes = Hashes(notebook)
    if manifest := hashes.sealed(Manifest, notebook.folder / MANIFEST_NAME):
        with ExitStack() as stack:
            workers = ((hooks or Hooks()).workers or stack.enter_context(LocalWorkers())) if repeat else None
            wait_for(_Auditor(Run(notebook.folder, manifest), hashes, notebook, workers).carry_out())
    return notebook.close()


def _folder(run: RunLike) -> Path:
    """A run whose run.json is damaged or gone does not open, and that is a finding."""
    try:
        return Run.open(run).folder
    except NewerFormatError:
        raise
    except InputError:
        given = run.folder if isinstance(run, Run) else Path(run)
        given = given.parent if given.name == MANIFEST_NAME else given
        for folder in (given, TRACES / given):
            if (folder / "scores").is_dir() and (folder / "scenarios").is_dir():
                return folder
        raise


class _Auditor:
    def __init__(self, run: Run, hashes: Hashes, notebook: Notebook, workers: Workers | None) -> None:
        self._run, self._hashes, self._notebook = run, hashes, notebook
        self._scenarios = self._frozen_scenarios()
        self._books = [Books(run, store, hashes, notebook) for store in self._intact_scorers()]
        self._repeater: Repeater | None = None
        self._same_checks: dict[str, bool] = {}
        if workers:
            options = run.manifest.settings.render
            self._repeater = Repeater(workers, options, notebook, self._has_same_renderer())
            self._same_checks = {each.store.id: self._has_same_checks(each.store) for each in self._books}

    async def carry_out(self) -> None:
        self._hashes.log(self._run.folder / "preflight", [])
        waiting = iter(self._run.manifest.episodes)

        async def lane() -> None:
            for key in waiting:
                await self._episode(key)

        await asyncio.gather(*(lane() for _ in range(_EPISODES_AT_ONCE)))
        for books in self._books:
            books.close()

    async def _episode(self, key: EpisodeKey) -> None:
        results = [result for books in self._books for result in books.results.get(key, ())]
        log = self._hashes.log(self._run.episode_folder(key), results)
        cards = [(books, books.cards(key)) for books in self._books]
        if log is None or self._notebook.faults_any(log.path):
            return
        for books in self._books:
            books.recompute(key, log)
        drawings = [event for event in log.events if isinstance(event, DrawingEvent)]
        files = [log.file(file) for drawing in drawings for file in drawing.files]
        if not self._repeater or key.scenario not in self._scenarios or self._notebook.faults_any(*files):
            return
        for drawing in drawings:
            await self._repeater.drawing(log, drawing, self._scenarios[key.scenario])
            for books, intact in cards:
                store = books.store
                rubric, same = store.scorer.rubrics[key.scenario], self._same_checks[store.id]
                for path in {
                    store.card_path(key, drawing.arm, drawing.turn, judged=j) for j in (True, False)
                }:
                    if path in intact and not intact[path].unscored:
                        await self._repeater.card(
                            path, intact[path], log, drawing, rubric, store, same_checks=same
                        )

    def _frozen_scenarios(self) -> dict[str, Scenario]:
        scenarios = {}
        for name, task in self._run.manifest.tasks.items():
            path = self._run.scenario_path(name)
            self._hashes.expect(path, task.sha256, MANIFEST_NAME)
            try:
                if not self._notebook.faults_any(path):
                    scenarios[name] = load_scenario(path)
            except InputError as error:
                self._notebook.note(path, "not-repeated", f"it is intact, but does not load here: {error}")
        return scenarios

    def _intact_scorers(self) -> list[ScoreStore]:
        scores, manifest, stores = self._run.folder / "scores", self._run.manifest, []
        begun = {path.parent for path in scores.glob("*/scorer.json")}
        begun |= {path.parent for path in scores.glob("*/results.jsonl") if path.stat().st_size}
        prompts = {name: task.fingerprint for name, task in manifest.tasks.items()}
        for folder in sorted(begun | {scores / Path(manifest.scorer).name}):
            if scorer := self._hashes.sealed(Scorer, folder / "scorer.json"):
                if {name: each.task_fingerprint for name, each in scorer.rubrics.items()} == prompts:
                    stores.append(ScoreStore(folder))
                else:
                    self._notebook.note(folder / "scorer.json", "differs", "its prompts are not this run's")
        return stores

    def _has_same_checks(self, store: ScoreStore) -> bool:
        now = describe_scorer(list(store.scorer.rubrics.values()), store.scorer.judge)
        return not self._note_changes(store.scorer.versions, now.versions, f"{store.id}: ")

    def _has_same_renderer(self) -> bool:
        manifest = self._run.manifest
        changed = self._note_changes(manifest.packages, package_versions())
        try:
            now = picture_identity(manifest.settings.render, list(self._scenarios.values()))
        except NoBrowserError:
            now = {}
        then = {name: value for name, value in manifest.protocol.picture.items() if name in now}
        return not self._note_changes(then, now) and not changed.intersection(_DECISIVE_PACKAGES)

    def _note_changes(self, then: Mapping[str, str], now: Mapping[str, str], prefix: str = "") -> set[str]:
        changed = sorted(name for name in then.keys() & now.keys() if then[name] != now[name])
        self._notebook.versions += [
            f"{prefix}{name} was {then[name]}, and is {now[name]} here" for name in changed
        ]
        return set(changed)
