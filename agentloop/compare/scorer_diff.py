"""`agentloop compare --scorers`: what a change of scorer did to the verdicts on the same drawings."""

from collections.abc import Iterator
from dataclasses import replace

from agentloop.boards.board import boards_of
from agentloop.boards.difference import Difference, Finding
from agentloop.boards.item_changes import item_changes, settled_in_both
from agentloop.boards.row_data import RowData, entries_of
from agentloop.boards.row_scores import RowScores
from agentloop.boards.scored_run import ScoredRun
from agentloop.compare.contrasts import Contrast, contrasts_among
from agentloop.compare.scorer_changes import Change, changes_between
from agentloop.errors import InputError
from agentloop.plaintext import counted
from agentloop.records import Record
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult, Score
from agentloop.trace.run import RunLike
from agentloop.trace.scorecard import Status


class Flip(Record):
    """An item that passes under one scorer and not under the other."""

    model: str
    scenario: str
    repeat: int
    arm: Arm | None
    turn: int
    item: str
    before: Status
    after: Status
    reason_before: str | None
    reason_after: str | None


class RowShift(Record):
    model: str
    arm: Arm | None
    task_before: float | None
    task_after: float | None
    change: Difference
    rank_before: int | None
    rank_after: int | None
    unseen: bool = False


class GainShift(Record):
    model: str
    contrast: str
    before: Difference
    after: Difference
    finding_before: Finding
    finding_after: Finding
    unseen: bool = False


class Drift(Record):
    run: str
    before: str
    after: str
    """The scorers' ids."""
    changes: tuple[Change, ...]
    drawings: int
    verdicts: int
    """Those that both scorers settled."""
    flips: tuple[Flip, ...]
    rows: tuple[RowShift, ...]
    gains: tuple[GainShift, ...]
    contrasts: tuple[Contrast, ...]
    """As the second scorer has them."""
    notes: tuple[str, ...]


def compare_scorers(run: RunLike, before: str, after: str) -> Drift:
    """Hold two of a run's scorers against each other, on the episodes that both have scored."""
    old, new = ScoredRun.open(run, before), ScoredRun.open(run, after)
    if old.scores.id == new.scores.id:
        known = ", ".join(store.id for store in old.run.scorers())
        raise InputError(f"--scorers: both names mean {old.scores.id}; {old.run.folder} has {known}")
    shared = [key for key, each in old.results.items() if _scored(each) == _scored(new.results.get(key))]
    left_out = len(old.results.keys() | new.results.keys()) - len(shared)
    old, new = (replace(each, results={key: each.results[key] for key in shared}) for each in (old, new))
    drawings = [drawing for key in shared for drawing in _drawings(old, new, key)]
    rows = _side_by_side(old, new)
    was, now = (contrasts_among([pair[side] for pair in rows]) for side in (0, 1))
    note = f"Left out: {counted(left_out, 'episode')} that one scorer has not finished."
    return Drift(
        run=old.name,
        before=old.scores.id,
        after=new.scores.id,
        changes=tuple(changes_between(old, new)),
        drawings=len(drawings),
        verdicts=sum(len(settled_in_both(first.items, second.items)) for *_, first, second in drawings),
        flips=tuple(flip for drawing in drawings for flip in _flips(old, new, drawing)),
        rows=tuple(_rows(old, new)),
        gains=tuple(_gain(first, second) for first, second in zip(was, now, strict=True)),
        contrasts=tuple(each for each in now if not each.control),
        notes=(note,) if left_out else (),
    )


_Drawing = tuple[EpisodeKey, Arm | None, int, Score, Score]


def _scored(result: EpisodeResult | None) -> set[Arm | None] | None:
    return {arm for arm in (None, *result.arms) if result.score(arm)} if result else None


def _drawings(old: ScoredRun, new: ScoredRun, key: EpisodeKey) -> Iterator[_Drawing]:
    """A turn that one scorer's judge saw and the other's did not is no evidence about the scorers."""

    def whole(source: ScoredRun, score: Score) -> bool:
        return score.judged or source.scores.scorer.judge is None

    later = {(arm, turn.turn): turn.score for arm, turn in new.results[key].drawings()}
    for arm, turn in old.results[key].drawings():
        first, second = turn.score, later.get((arm, turn.turn))
        if first and second and whole(old, first) == whole(new, second):
            yield key, arm, turn.turn, first, second


def _flips(old: ScoredRun, new: ScoredRun, drawing: _Drawing) -> Iterator[Flip]:
    key, arm, turn, first, second = drawing
    flipped = item_changes(first.items, second.items)
    if not flipped:
        return
    cards = (source.scores.card(key, arm, turn) for source in (old, new))
    was, now = ({each.id: each.reason for each in card.items} if card else {} for card in cards)
    for name in flipped:
        yield Flip(
            **dict(key),
            arm=arm,
            turn=turn,
            item=name,
            before=first.items[name],
            after=second.items[name],
            reason_before=was.get(name),
            reason_after=now.get(name),
        )


def _side_by_side(old: ScoredRun, new: ScoredRun) -> list[tuple[RowData, RowData]]:
    later = {(each.model, each.arm, each.unseen): each for each in entries_of(new)}
    return [
        (each, later[key])
        for each in entries_of(old)
        if (key := (each.model, each.arm, each.unseen)) in later
    ]


def _rows(old: ScoredRun, new: ScoredRun) -> Iterator[RowShift]:
    was, now = (
        {
            (row.model, getattr(row, "arm", None), row.unseen): row
            for row in (*boards.one_shot, *boards.looped)
        }
        for boards in (boards_of([old]), boards_of([new]))
    )
    for first, second in _side_by_side(old, new):
        before, after = (rows[first.model, first.arm, first.unseen] for rows in (was, now))
        yield RowShift(
            model=first.model,
            arm=first.arm,
            task_before=before.task,
            task_after=after.task,
            change=RowScores.of(second, "task").minus(RowScores.of(first, "task")),
            rank_before=before.rank,
            rank_after=after.rank,
            unseen=first.unseen,
        )


def _gain(before: Contrast, after: Contrast) -> GainShift:
    return GainShift(
        model=before.model,
        contrast=before.contrast,
        before=before.task,
        after=after.task,
        finding_before=before.finding,
        finding_after=after.finding,
        unseen=before.unseen,
    )
