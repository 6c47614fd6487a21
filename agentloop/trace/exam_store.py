"""Where a judge's exams are kept: exams/<judge>/<prompts>/, in traces/ and again inside a run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from agentloop.errors import InputError
from agentloop.trace.exams import Exam, Sitting, Taste
from agentloop.trace.files import inside, read_record, write_record
from agentloop.trace.run import MANIFEST_NAME, TRACES, Run
from agentloop.trace.scores import Scorer

S = TypeVar("S", bound=Sitting)
EXAMS = "exams"
_FILES: dict[type[Sitting], str] = {Exam: "exam.json", Taste: "votes.json"}


@dataclass(frozen=True)
class ExamStore:
    judge_folder: Path
    """It holds the verdict cache, which outlives a change of prompts."""
    prompts: str

    @classmethod
    def of(cls, home: Path, judge_name: str, judge_fingerprint: str, prompts: str) -> Self:
        name = re.sub(r"[^a-z0-9]+", "-", judge_name.rpartition("/")[2].lower())[:32]
        return cls(inside(home / EXAMS, f"{name}-{judge_fingerprint[:8]}"), prompts)

    @property
    def folder(self) -> Path:
        return inside(self.judge_folder, self.prompts[:8])

    def path(self, kind: type[Sitting]) -> Path:
        return self.folder / _FILES[kind]

    def read(self, kind: type[S]) -> S | None:
        return read_record(kind, self.path(kind)) if self.path(kind).is_file() else None

    def write(self, result: Exam | Taste) -> None:
        write_record(self.path(type(result)), result)


def stores_for(run: Run, scorer: Scorer, home: Path = TRACES) -> list[ExamStore]:
    """Inside the run first, then beside it, then in traces/. A scorer with no judge has none."""
    prompts = scorer.versions.get("judge prompts")
    if not (scorer.judge and scorer.judge_fingerprint and prompts):
        return []
    homes = (run.folder, run.folder.resolve().parent, home)
    return [ExamStore.of(each, scorer.judge.name, scorer.judge_fingerprint, prompts) for each in homes]


def find_exam(run: Run, scorer: Scorer, home: Path = TRACES) -> Exam | None:
    best = None
    for exam in _oldest_first(Exam, stores_for(run, scorer, home)):
        best = exam if best is None or exam.supersedes(best) else best
    return best


def find_taste(run: Run, scorer: Scorer, home: Path = TRACES) -> Taste | None:
    return next(reversed(_oldest_first(Taste, stores_for(run, scorer, home))), None)


def copy_exams_into(run: Run, scorer: Scorer, home: Path = TRACES) -> None:
    """So that the run keeps its judge's standing when it is zipped and sent away."""
    for found in (find_exam(run, scorer, home), find_taste(run, scorer, home)):
        if found and (own := stores_for(run, scorer)[0]).read(type(found)) != found:
            own.write(found)


def runs_in(folder: Path) -> Iterator[Run]:
    for manifest in sorted(folder.glob(f"*/{MANIFEST_NAME}")):
        with suppress(InputError):
            yield Run.open(manifest)


def _oldest_first(kind: type[S], stores: list[ExamStore]) -> list[S]:
    found = (store.read(kind) for store in stores)
    return sorted(filter(None, found), key=lambda each: each.at)
