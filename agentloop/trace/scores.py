"""One scorer's folder in scores/: what it is, its scorecards, and the results that boards read."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pydantic import Field, TypeAdapter

from agentloop.models.spec import ModelSpec
from agentloop.plaintext import file_name
from agentloop.records import fingerprint, validated
from agentloop.scenario.files import Origin
from agentloop.scenario.schema import Scenario
from agentloop.trace.calls import CallStore
from agentloop.trace.checksum import Sealed
from agentloop.trace.episode import turn_stem
from agentloop.trace.events import Arm, now
from agentloop.trace.files import (
    append_line,
    parse_lines,
    read_bytes,
    read_record,
    whole_lines,
    write_file,
    write_record,
)
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult
from agentloop.trace.scorecard import Scorecard

SCENARIOS = "scenarios"
"""The folder in which a run freezes its scenarios and their files."""


class Scorer(Sealed):
    """scorer.json: everything that decides a verdict. Fingerprints are stored, never recomputed."""

    created: datetime = Field(default_factory=now)
    judge: ModelSpec | None
    judge_fingerprint: str | None
    versions: dict[str, str]
    """Of the checks and of the judge's prompts."""
    rubric_fingerprints: dict[str, str]
    rubrics: dict[str, Scenario]
    """Both by scenario id."""

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.judge_fingerprint, self.versions, self.rubric_fingerprints)

    @property
    def id(self) -> str:
        name = self.judge.name.rpartition("/")[2] if self.judge else "measured"
        return file_name(f"{name[:32].lower()}-{self.fingerprint[:8]}")

    def scores_like(self, other: "Scorer") -> bool:
        """On a rubric that both have. Each lists only the versions of the checks that it needs."""
        shared = self.versions.keys() & other.versions.keys()
        same_checks = all(self.versions[name] == other.versions[name] for name in shared)
        return same_checks and self.judge_fingerprint == other.judge_fingerprint

    def includes(self, other: "Scorer") -> bool:
        """It is the same, but for the scenarios that `extend` may have added."""
        return (
            self.scores_like(other) and self.rubric_fingerprints.items() >= other.rubric_fingerprints.items()
        )

    def can_score(self, scenario_id: str) -> bool:
        """Without a judge, a scenario whose items are all questions has no score."""
        return self.judge is not None or self.rubrics[scenario_id].measurable


class ScoreStore:
    def __init__(self, folder: Path, named: Mapping[str, Scenario] | None = None) -> None:
        """`named` are scenarios that the user named, by id. Only their code may be run."""
        self._named = named or {}
        self.folder = folder
        self.id = folder.name
        self.results_path = folder / "results.jsonl"

    @cached_property
    def scorer(self) -> Scorer:
        path, origin = self.folder / "scorer.json", Origin(self.folder.parent.parent / SCENARIOS, stored=True)
        stored = validated(Scorer, read_bytes(path), path, origin)
        own = {
            name: scenario
            for name, scenario in self._named.items()
            if name in stored.rubrics
            and scenario.rubric_fingerprint == stored.rubrics[name].rubric_fingerprint
            and scenario.task_fingerprint == stored.rubrics[name].task_fingerprint
        }
        return stored.model_copy(update={"rubrics": stored.rubrics | own})

    @cached_property
    def calls(self) -> CallStore:
        return CallStore(self.folder, [path for path in self.folder.parent.iterdir() if path != self.folder])

    def card_path(self, key: EpisodeKey, arm: Arm | None, turn: int, *, judged: bool) -> Path:
        """A turn that a judge has not seen has a name of its own, so judging it overwrites nothing."""
        suffix = ".json" if judged or self.scorer.judge is None else ".measured.json"
        return self.folder / key.folder / f"{turn_stem(arm, turn)}{suffix}"

    def best_card_path(self, key: EpisodeKey, arm: Arm | None, turn: int) -> Path | None:
        paths = (self.card_path(key, arm, turn, judged=judged) for judged in (True, False))
        return next((path for path in paths if path.exists()), None)

    def early_card_path(self, key: EpisodeKey, arm: Arm | None, turn: int) -> Path:
        """Holds a turn's measurements until its episode is scored. No result cites it."""
        return self.folder / key.folder / f"{turn_stem(arm, turn)}.early.json"

    def latest_card_path(self, key: EpisodeKey, arm: Arm | None, turn: int) -> Path | None:
        """The best, or else the early one."""
        early = self.early_card_path(key, arm, turn)
        return self.best_card_path(key, arm, turn) or (early if early.exists() else None)

    def card(self, key: EpisodeKey, arm: Arm | None, turn: int) -> Scorecard | None:
        path = self.best_card_path(key, arm, turn)
        return read_record(Scorecard, path) if path else None

    def evidence_folder(self, key: EpisodeKey) -> Path:
        """What the `evidence` paths of this episode's verdicts are relative to."""
        return self.folder / key.folder

    def save_card(self, path: Path, key: EpisodeKey, card: Scorecard, evidence: Mapping[str, bytes]) -> None:
        for name, picture in evidence.items():
            write_file(self.evidence_folder(key) / name, picture)
        write_record(path, card)

    def drop_cards(self, key: EpisodeKey, arm: Arm) -> None:
        """Of an arm that starts again, whose turns will be other drawings."""
        for path in (self.folder / key.folder / arm).glob("turn-*.json"):
            path.unlink()

    def append_result(self, result: EpisodeResult) -> None:
        append_line(self.results_path, result)

    def each_result(self) -> Iterator[EpisodeResult]:
        """In the order written, so an episode may come more than once."""
        return parse_lines(TypeAdapter(EpisodeResult), whole_lines(self.results_path)[0], self.results_path)

    def results(self) -> dict[EpisodeKey, EpisodeResult]:
        """An episode's last line replaces its earlier ones."""
        return {result.key: result for result in self.each_result()}
