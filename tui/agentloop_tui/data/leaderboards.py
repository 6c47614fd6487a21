"""The boards, exactly as `agentloop board` and `agentloop compare` work them out."""

from dataclasses import dataclass

from agentloop.boards.board import boards_of
from agentloop.boards.compare.contrasts import contrasts_of
from agentloop.boards.compare.sentences import sentence
from agentloop.boards.entry import entries_of
from agentloop.boards.layout import sheet
from agentloop.boards.sheet import Sheet
from agentloop.boards.source import ScoredRun
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import Run
from agentloop.trace.scores import ScoreStore


@dataclass(frozen=True)
class Leaderboards:
    sheets: tuple[tuple[Arm | None, Sheet], ...]
    findings: dict[tuple[str, Arm | None], tuple[str, ...]]
    """What each looped row's contrasts show, in sentences, by model and arm."""
    notes: tuple[str, ...]


def leaderboards_of(run: Run, scores: ScoreStore, results: dict[EpisodeKey, EpisodeResult]) -> Leaderboards:
    source = ScoredRun(run, scores, results)
    boards = boards_of([source])
    return Leaderboards(
        sheets=tuple((cohort.arm, sheet(boards, cohort)) for cohort in boards.cohorts),
        findings={
            (entry.model, entry.arm): tuple(map(sentence, contrasts_of(entry)))
            for entry in entries_of(source)
        },
        notes=boards.notes,
    )
