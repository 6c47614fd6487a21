"""Walks a run from its manifest down, and does not repeat work that rests on a file already at fault."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from agentloop.audit.findings import Audit, FindingLog
from agentloop.audit.hashes import Hashes
from agentloop.audit.recompute import Recomputer
from agentloop.audit.scores import ScoresAudit
from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.render.browser.find import NoBrowserError
from agentloop.render.requirements import picture_identity
from agentloop.runner.plan import package_versions
from agentloop.runner.progress import Progress, Watcher, seconds_left
from agentloop.runner.resources import Hooks, Resources
from agentloop.scenario.files import files_in
from agentloop.scenario.library import Selector, select
from agentloop.scenario.schema import Scenario
from agentloop.scoring.scorer import describe_scorer
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import DrawingEvent, RenderEvent
from agentloop.trace.manifest import EpisodeKey, Manifest
from agentloop.trace.run import MANIFEST_NAME, TRACES, NewerFormatError, Run, RunLike
from agentloop.trace.scorecard import Scorecard
from agentloop.trace.scores import Scorer, ScoreStore
from agentloop.workers.local import Workers

_EPISODES_AT_ONCE = 8
_DECISIVE_PACKAGES = ("agentloop-bench", "resvg-py", "pillow", "playwright")
"""The others only carry requests to a model."""
_Cards = list[tuple[ScoresAudit, dict[Path, Scorecard]]]


def audit(
    run: RunLike, *, repeat: bool = True, scenarios: Sequence[Selector] = (), hooks: Hooks | None = None
) -> Audit:
    """Check every hash, repeat the rendering and scoring, and recompute the boards, for every scorer.

    It calls no model and writes nothing. With `repeat=False`, nothing is rendered or measured again.
    A `python` check is repeated only if its scenario's own file is among `scenarios`.
    """
    findings = FindingLog(_folder(run))
    hashes = Hashes(findings)
    if manifest := hashes.sealed(Manifest, findings.folder / MANIFEST_NAME):
        opened = Run(findings.folder, manifest)
        opened.allow_code_of(select(scenarios))
        watcher = (hooks and hooks.watcher) or (lambda progress: None)
        Resources(None, hooks).run(
            lambda workers: _Auditor(opened, hashes, findings, workers if repeat else None).carry_out(watcher)
        )
    return findings.close()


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
    def __init__(self, run: Run, hashes: Hashes, findings: FindingLog, workers: Workers | None) -> None:
        self._run, self._hashes, self._findings = run, hashes, findings
        self._scenarios = self._frozen_scenarios()
        self._scores = [ScoresAudit(run, store, hashes, findings) for store in self._intact_scorers()]
        self._recomputer: Recomputer | None = None
        self._same_checks: dict[str, bool] = {}
        if workers:
            options = run.manifest.settings.render
            self._recomputer = Recomputer(workers, options, findings, self._has_same_renderer())
            self._same_checks = {each.store.id: self._has_same_checks(each.store) for each in self._scores}

    async def carry_out(self, watcher: Watcher) -> None:
        self._hashes.log(self._run.folder / "preflight", [])
        waiting, total = iter(self._run.manifest.episodes), len(self._run.manifest.episodes)
        started, finished = time.monotonic(), 0

        def report() -> None:
            left = seconds_left(started, finished, total)
            watcher(Progress(self._run.folder, total, finished, 0, Usage(), left))

        async def lane() -> None:
            nonlocal finished
            for key in waiting:
                await self._episode(key)
                finished += 1
                report()

        report()
        await asyncio.gather(*(lane() for _ in range(_EPISODES_AT_ONCE)))
        for scores in self._scores:
            scores.close()

    async def _episode(self, key: EpisodeKey) -> None:
        scorers = [each for each in self._scores if key.scenario in each.store.scorer.rubrics]
        results = [result for scores in scorers for result in scores.results.get(key, ())]
        log = self._hashes.log(self._run.episode_folder(key), results)
        cards = [(scores, scores.cards(key, log)) for scores in scorers]
        if log is None or self._findings.faults_any(log.path):
            return
        for scores in scorers:
            scores.recompute(key, log)
        drawings = [event for event in log.events if isinstance(event, RenderEvent)]
        files = [log.file(file) for drawing in drawings for file in drawing.files]
        if not self._recomputer or key.scenario not in self._scenarios or self._findings.faults_any(*files):
            return
        await asyncio.gather(*(self._drawing(self._recomputer, key, log, each, cards) for each in drawings))

    async def _drawing(
        self, recomputer: Recomputer, key: EpisodeKey, log: EpisodeLog, drawing: RenderEvent, cards: _Cards
    ) -> None:
        await recomputer.drawing(log, drawing, self._scenarios[key.scenario])
        if not isinstance(drawing, DrawingEvent):  # a preview has no scorecard
            return
        for scores, intact in cards:
            store = scores.store
            rubric, same = store.scorer.rubrics[key.scenario], self._same_checks[store.id]
            if not self._has_its_inputs(rubric, "scorer.json"):
                continue
            for path in {store.card_path(key, drawing.arm, drawing.turn, judged=j) for j in (True, False)}:
                if path in intact and not intact[path].unscored:
                    await recomputer.card(path, intact[path], log, drawing, rubric, store, same_checks=same)

    def _frozen_scenarios(self) -> dict[str, Scenario]:
        scenarios = {}
        for name, task in self._run.manifest.tasks.items():
            path = self._run.scenario_path(name)
            self._hashes.expect(path, task.sha256, MANIFEST_NAME)
            try:
                if not self._findings.faults_any(path):
                    scenarios[name] = self._run.scenario(name)
            except InputError as error:
                self._findings.note(path, "not-repeated", f"it is intact, but does not load here: {error}")
        return {name: each for name, each in scenarios.items() if self._has_its_inputs(each, "its scenario")}

    def _has_its_inputs(self, scenario: Scenario, source: str) -> bool:
        paths = {self._run.input_path(file): file.sha256 for file in files_in(scenario)}
        for path, digest in paths.items():
            self._hashes.expect(path, digest, source)
        return not self._findings.faults_any(*paths)

    def _intact_scorers(self) -> list[ScoreStore]:
        scores, manifest, stores = self._run.folder / "scores", self._run.manifest, []
        begun = {path.parent for path in scores.glob("*/scorer.json")}
        begun |= {path.parent for path in scores.glob("*/results.jsonl") if path.stat().st_size}
        prompts = {name: task.fingerprint for name, task in manifest.tasks.items()}
        for folder in sorted(begun | {scores / Path(manifest.scorer).name}):
            if scorer := self._hashes.sealed(Scorer, folder / "scorer.json"):
                # `extend` adds scenarios, which the scorers before it never had.
                if {
                    (name, each.task_fingerprint) for name, each in scorer.rubrics.items()
                } <= prompts.items():
                    stores.append(self._run.score_store(folder))
                    for rubric in scorer.rubrics.values():
                        self._has_its_inputs(rubric, "scorer.json")
                else:
                    self._findings.note(folder / "scorer.json", "differs", "its prompts are not this run's")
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
        self._findings.versions += [
            f"{prefix}{name} was {then[name]}, and is {now[name]} here" for name in changed
        ]
        return set(changed)
