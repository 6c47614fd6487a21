"""One line of a board."""

from collections.abc import Iterable
from statistics import fmean
from typing import get_args

from agentloop.boards.caveats import marks_of, undermined
from agentloop.boards.pace import Pace, pace_of
from agentloop.boards.row_data import RowData, in_dimension, measured_of, reader
from agentloop.boards.row_scores import RowScores
from agentloop.boards.stats import mean
from agentloop.models.protocol import Usage
from agentloop.records import Record
from agentloop.scenario.schema import DIMENSIONS, Dimension, Kind
from agentloop.trace.events import Arm
from agentloop.trace.scorecard import Weights


class Row(Record):
    """Scores run from 0 to 1, and are None where nothing is known."""

    rank: int | None = None
    """Within the cohort. None if too much is missing."""
    rank_range: tuple[int, int] | None = None
    """The best and worst places that the paired differences leave open."""
    model: str
    run: str
    cohort: str
    task: float | None
    low: float | None
    high: float | None
    """The 95% interval of `task`, over families."""
    dimensions: dict[Dimension, float]
    kinds: dict[Kind, float]
    measured: float | None
    """`task` by rules and geometry alone."""
    preference: float | None
    blend: float | None
    families: int
    episodes: int
    """Planned, so the missing ones are included."""
    missing: int
    coverage: float
    bounds: tuple[float, float] | None
    """Where `task` would end if every missing episode scored 0, or 1."""
    broken: int
    """Episodes scored 0 because no drawing rendered."""
    unclear: float | None
    """The share of items on which the judge said that it could not tell."""
    cost: float | None
    """US dollars for all of the row's drawings, first shots included and judging excluded."""
    tokens: int | None
    seconds: float
    """Spent waiting for the drawer, summed over calls."""
    exam: str | None = None
    """The judge's standing: "passed", "failed on contact", "inconclusive" or "unexamined"."""
    taste: str | None = None
    """The judge's agreement with human votes, or "unexamined"."""
    undermined: tuple[Dimension, ...] = ()
    """The dimensions that rest on something that the judge failed. With any, so do `task` and `blend`."""
    marks: tuple[str, ...]
    """What a reader must know before believing the row."""
    unseen: bool = False
    tasks_low: float | None = None
    tasks_high: float | None = None
    """The 95% interval of `task` on these tasks, over samples and repeats."""


class LoopedRow(Pace, Row):
    arm: Arm
    turns: float | None
    """The mean number of drawings after the first shot."""
    gain: float | None
    """In `task`, over the same episodes' first shots."""
    gain_low: float | None
    gain_high: float | None
    fell_back: int
    """Episodes whose last revision did not render, so that an earlier drawing is final."""
    gain_tasks_low: float | None = None
    gain_tasks_high: float | None = None
    calls: float | None = None
    pictures: float | None = None
    """The mean number of calls after the first shot, and of the pictures that those carried."""


def row_of(entry: RowData, weights: Weights) -> Row:
    tasks = entry.observe(reader("task", weights))
    task = RowScores.of(entry, "task").tested()
    worst, best = (mean([*tasks, *entry.suppose_missing(value)]) for value in (0.0, 1.0))
    kind_of = {name: each.kind for name, each in entry.source.manifest.tasks.items()}
    kinds = {kind: mean(each for each in tasks if kind_of[each.scenario] == kind) for kind in get_args(Kind)}
    dimensions = {dimension: mean(entry.observe(in_dimension(dimension))) for dimension in DIMENSIONS}
    finals = [result.final(entry.arm) if entry.arm else result.first for result, _ in entry.scored]
    usage = Usage.total(result.usage(entry.arm) for result in entry.results)
    standing = entry.source.standing
    row = Row(
        model=entry.model,
        run=entry.source.name,
        cohort=entry.cohort.id,
        task=task.mean,
        low=task.low,
        high=task.high,
        tasks_low=task.tasks_low,
        tasks_high=task.tasks_high,
        unseen=entry.unseen,
        dimensions={name: value for name, value in dimensions.items() if value is not None},
        kinds={name: value for name, value in kinds.items() if value is not None},
        measured=mean(entry.observe(measured_of)),
        preference=mean(entry.observe(reader("preference", weights))),
        blend=mean(entry.observe(reader("blend", weights))),
        families=task.families,
        episodes=len(entry.planned),
        missing=len(entry.missing),
        coverage=len(entry.scored) / len(entry.planned),
        bounds=(worst, best) if entry.missing and worst is not None and best is not None else None,
        broken=sum(not turn.rendered for turn in finals if turn),
        unclear=_unclear(entry),
        cost=usage.cost if usage.calls else None,
        tokens=usage.tokens if usage.calls else None,
        seconds=usage.seconds,
        exam=standing.label if standing else None,
        taste=standing.taste_label if standing else None,
        undermined=tuple(undermined(entry)),
        marks=marks_of(entry),
    )
    return _looped(row, entry, entry.arm) if entry.arm else row


def _looped(row: Row, entry: RowData, arm: Arm) -> LoopedRow:
    gain = RowScores.of(entry, "task").minus(RowScores.of(entry.first_shots, "task"))
    arms = [result.arms[arm] for result, _ in entry.scored]
    pictures = [result.pictures[arm] for result, _ in entry.scored if arm in result.pictures]
    return LoopedRow(
        **dict(row),
        arm=arm,
        turns=_mean_or_none(len(each.revisions) for each in arms),
        calls=_mean_or_none(each.usage.calls for each in arms),
        pictures=_mean_or_none(pictures),
        gain=gain.mean,
        gain_low=gain.low,
        gain_high=gain.high,
        gain_tasks_low=gain.tasks_low,
        gain_tasks_high=gain.tasks_high,
        **dict(pace_of(entry)),
        fell_back=sum(entry.fell_back(result) for result, _ in entry.scored),
    )


def _unclear(entry: RowData) -> float | None:
    asked = sum(score.asked for _, score in entry.scored)
    return sum(score.unclear for _, score in entry.scored) / asked if asked else None


def _mean_or_none(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
