"""A run's folder."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from agentloop.errors import InputError
from agentloop.records import Record, validated
from agentloop.scenario.files import InputFile, Origin, files_in
from agentloop.scenario.schema import Scenario
from agentloop.textfile import read_toml
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.files import read_bytes, read_record, write_file, write_record
from agentloop.trace.manifest import FORMAT, EpisodeKey, Manifest, scenario_stem
from agentloop.trace.scores import SCENARIOS, Scorer, ScoreStore

TRACES = Path("traces")
MANIFEST_NAME = "run.json"


class NewerFormatError(InputError):
    """A later agentloop wrote this run."""


class _Unanswered(Record):
    dollars: float


class Run:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.given = folder
        """Its folder as the user named it, for messages."""
        self.manifest = manifest
        self._named: dict[str, Scenario] = {}

    @classmethod
    def open(cls, run: "RunLike") -> Self:
        """`run` is a folder, or the name of one in traces/."""
        folder = run.folder if isinstance(run, Run) else Path(run)
        if folder.name == MANIFEST_NAME:
            folder = folder.parent
        for candidate in (folder, TRACES / folder):
            if (candidate / MANIFEST_NAME).is_file():
                return cls(candidate, _read_manifest(candidate / MANIFEST_NAME))
        raise InputError(
            f"{folder} is not a run: " + ("it has no run.json" if folder.exists() else "not found")
        )

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """Meanwhile a change of the working folder moves none of its files."""
        self.folder = self.given.absolute()
        try:
            yield
        finally:
            self.folder = self.given

    def save_manifest(self, manifest: Manifest) -> None:
        write_record(self.folder / MANIFEST_NAME, manifest)
        self.manifest = manifest

    def scenario_path(self, scenario_id: str) -> Path:
        return self.folder / SCENARIOS / f"{scenario_stem(scenario_id)}.toml"

    def scenario(self, scenario_id: str) -> Scenario:
        """As it was frozen."""
        path = self.scenario_path(scenario_id)
        return validated(Scenario, read_toml(path), path, Origin(path.parent, stored=True))

    def input_path(self, file: InputFile) -> Path:
        return self.folder / SCENARIOS / file.frozen_path

    def freeze_inputs(self, scenarios: Iterable[Scenario]) -> None:
        """A file is stored once, however many scenarios and scorers name it."""
        for file in files_in(tuple(scenarios)):
            if not self.input_path(file).exists():
                write_file(self.input_path(file), file.data)

    def allow_code_of(self, scenarios: Iterable[Scenario]) -> None:
        """Lets the checks and compilers of scenarios that the user named run. A run's own copies never do."""
        for scenario in scenarios:
            if any(not file.frozen for file in scenario.code):
                self._named[scenario.id] = scenario

    def score_store(self, folder: Path) -> ScoreStore:
        return ScoreStore(folder, self._named)

    def episode_folder(self, key: EpisodeKey) -> Path:
        return self.folder / "episodes" / key.folder

    def episode(self, key: EpisodeKey) -> EpisodeLog:
        return EpisodeLog(self.episode_folder(key))

    def preflight_log(self) -> EpisodeLog:
        return EpisodeLog(self.folder / "preflight")

    def unanswered_cost(self) -> float:
        """The most that can have been billed, under a cap, for calls whose replies never came."""
        path = self.folder / "unanswered.json"
        return read_record(_Unanswered, path).dollars if path.exists() else 0.0

    def note_unanswered_cost(self, dollars: float) -> None:
        write_record(self.folder / "unanswered.json", _Unanswered(dollars=dollars))

    def scorers(self) -> list[ScoreStore]:
        """Oldest first."""
        stores = [self.score_store(path.parent) for path in self.folder.glob("scores/*/scorer.json")]
        return sorted(stores, key=lambda store: (store.scorer.created, store.id))

    def scores(self, name: str | None = None) -> ScoreStore:
        """The scorer with this id, judge or start of an id; with no name, the newest."""
        stores = self.scorers()
        if not stores:
            raise InputError(f"{self.folder} has no scores; make them with `agentloop score`")
        if name is None:
            return stores[-1]
        found = [store for store in stores if store.id == name] or [
            store for store in stores if store.id.startswith(name) or name in _judge_names(store.scorer)
        ]
        if len(found) != 1:
            problem = "more than one scorer matches" if found else "no scorer matches"
            raise InputError(f'{self.folder}: {problem} "{name}"; it has {", ".join(s.id for s in stores)}')
        return found[0]

    def add_scorer(self, scorer: Scorer) -> ScoreStore:
        self.freeze_inputs(scorer.rubrics.values())
        self.allow_code_of(scorer.rubrics.values())
        store = self.score_store(self.folder / "scores" / scorer.id)
        if not (store.folder / "scorer.json").exists():
            if not store.results_path.exists():
                write_file(store.results_path, b"")  # so that an audit can tell lost from not begun
            write_record(store.folder / "scorer.json", scorer)
        return store


RunLike = str | Path | Run


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Holds a run for one process. The system drops the lock if that process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder} is locked: another agentloop process is using it") from None
    try:
        yield
    finally:
        lock.release()


def _judge_names(scorer: Scorer) -> tuple[str, ...]:
    return (scorer.judge.name, scorer.judge.title) if scorer.judge else ("none",)


def _read_manifest(path: Path) -> Manifest:
    data = read_bytes(path)
    try:
        version = json.loads(data)["format"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: not an agentloop run, or damaged") from None
    if isinstance(version, int) and version > FORMAT:
        raise NewerFormatError(
            f"{path}: this run has format {version}, which is newer than format {FORMAT} "
            "that this agentloop reads; upgrade agentloop-bench"
        )
    return validated(Manifest, data, path)
