"""One scorer's folder under audit: its seals, and whether its results follow from its scorecards."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from agentloop.audit.findings import FindingLog
from agentloop.audit.hashes import Hashes
from agentloop.boards.board import boards_of
from agentloop.boards.scored_run import ScoredRun
from agentloop.plaintext import counted, one_line
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import Arm, RestartEvent
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.order import Order
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import Run
from agentloop.trace.scorecard import JudgeCall, Scorecard
from agentloop.trace.scores import ScoreStore
from agentloop.trace.summarise import summarise

_Place = tuple[Arm | None, int]


class ScoresAudit:
    def __init__(self, run: Run, store: ScoreStore, hashes: Hashes, findings: FindingLog) -> None:
        self.store = store
        self._order = Order(run.manifest)
        self.results: defaultdict[EpisodeKey, list[EpisodeResult]] = defaultdict(list)
        """Each episode's lines, oldest first."""
        self._run, self._hashes, self._findings = run, hashes, findings
        self._recomputed: dict[EpisodeKey, EpisodeResult] = {}
        self._unfinished: Counter[str] = Counter()
        for result in hashes.sealed_lines(EpisodeResult, store.results_path):
            self.results[result.key].append(result)
        for path in store.calls.paths():
            hashes.sealed(JudgeCall, path)
        if (failures := store.folder / "failures.jsonl").exists():
            hashes.sealed_lines(JudgeCall, failures)

    def cards(self, key: EpisodeKey, log: EpisodeLog | None = None) -> dict[Path, Scorecard]:
        """An episode's scorecards that are intact and rest on intact verdicts."""
        folder, cards = self.store.evidence_folder(key), {}
        for path in sorted(folder.rglob("turn-*.json")):
            if card := self._hashes.sealed(Scorecard, path):
                self._hashes.expect_files_of(card, folder, path)
                calls = {self.store.calls.path(call.key): call.sha256 for call in card.calls}
                for call, digest in calls.items():
                    self._hashes.expect(call, digest, "a scorecard")
                if not self._findings.faults_any(*calls):
                    cards[path] = card
        for result in self.results.get(key, ()):
            restarted = _restarted_since(result, log) if log else set()
            for (arm, _), (path, digest) in self._cited(result).items():
                if arm not in restarted:
                    self._hashes.expect(path, digest, "results.jsonl")
        return {path: card for path, card in cards.items() if not self._findings.faults_any(path)}

    def recompute(self, key: EpisodeKey, log: EpisodeLog) -> None:
        """Derives the episode's last line again, from the log and the scorecards as they were then."""
        if key not in self.results:
            if not self._findings.faults_any(self.store.results_path):
                self._unfinished["not finished" if log.events else "not begun"] += 1
            return
        stored = self.results[key][-1]
        if _restarted_since(stored, log):
            self._unfinished["not finished"] += 1
            return
        cited = {place: path for place, (path, _) in self._cited(stored).items()}
        if self._findings.faults_any(*cited.values()):
            return
        again = summarise(key, log.up_to(stored.log_lines), _AsCited(self.store, cited), stored.arms)
        # Hashes has checked the log's own hash, and an unscored card is replaced when it is judged again.
        taken = ["log_lines", "log_sha256", *EpisodeResult.model_fields.keys() - stored.model_fields_set]
        if any(turn.score is None for _, turn in stored.drawings()):
            taken += ["problems", "judge_usage", "judged_by"]
        self._recomputed[key] = again = again.model_copy(
            update={name: getattr(stored, name) for name in taken}
        )
        if differing := [name for name, value in again if value != getattr(stored, name)]:
            reason = f"the line for {key.folder} does not follow from its log and scorecards: {differing[0]}"
            self._findings.note(self.store.results_path, "differs", reason)
        unplayed = [f"{arm} not finished" for arm in self._order.arms(key) if arm not in stored.arms]
        self._unfinished.update(one_line(problem, 120) for problem in (*stored.problems, *unplayed))

    def close(self) -> None:
        """Builds the boards from the stored results and from the recomputed ones."""
        for problem, episodes in self._unfinished.most_common():
            self._findings.unfinished.append(f"{self.store.id}: {counted(episodes, 'episode')}: {problem}")
        path = self.store.results_path
        if unplanned := self.results.keys() - set(self._run.manifest.episodes):
            self._findings.note(path, "differs", f"run.json does not plan {unplanned.pop().folder}")
        if self._findings.findings or self._recomputed.keys() != self.results.keys():
            return
        source = ScoredRun(self._run, self.store, self.store.results())
        shown, again = (boards_of([each]) for each in (source, replace(source, results=self._recomputed)))
        self._findings.checked["rows"] += len(again.one_shot) + len(again.looped)
        if (shown.one_shot, shown.looped) != (again.one_shot, again.looped):
            self._findings.note(path, "differs", "its boards are not those that the scorecards give")

    def _cited(self, result: EpisodeResult) -> dict[_Place, tuple[Path, str]]:
        return {
            (arm, turn.turn): (
                self.store.card_path(result.key, arm, turn.turn, judged=score.judged),
                score.sha256,
            )
            for arm, turn in result.drawings()
            if (score := turn.score)
        }


def _restarted_since(result: EpisodeResult, log: EpisodeLog) -> set[Arm | None]:
    """The arms whose scorecards have gone since, with the drawings that they were of."""
    return {each.arm for each in log.logged[result.log_lines :] if isinstance(each, RestartEvent)}


class _AsCited(ScoreStore):
    """Hides the scorecards that were written after a result, by work that was then interrupted."""

    def __init__(self, store: ScoreStore, cited: dict[_Place, Path]) -> None:
        super().__init__(store.folder)
        self.scorer = store.scorer
        self._cited = cited

    def best_card_path(self, key: EpisodeKey, arm: Arm | None, turn: int) -> Path | None:
        return self._cited.get((arm, turn))
