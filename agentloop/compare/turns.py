"""What each revision did to the score and to the items."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Literal

from agentloop.boards.item_changes import item_changes, statuses_of
from agentloop.boards.pace import standing
from agentloop.boards.row_data import Pair, Reader, RowData, measured_of, task_of
from agentloop.boards.stats import mean
from agentloop.records import Record
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult, Score, TurnResult
from agentloop.trace.scorecard import Status

Scale = Literal["task", "measured"]


class Step(Record):
    turn: int
    score: float | None = None
    """What the row would have scored with this as its turn limit. Stopped episodes are carried forward.

    None on the `task` scale if the judge has not seen every drawing that stands at this turn.
    """
    drawn: int
    """Episodes that made a drawing at this turn."""
    unrendered: int
    """How many of those did not render, and so left the drawing before them standing."""
    fixed: int | None = None
    broken: int | None = None
    """Items that began to pass, and that ceased to, since the last turn that has a score."""


class Curve(Record):
    """Every turn is on the one scale, and covers the same episodes."""

    model: str
    run: str
    arm: Arm
    scale: Scale
    episodes: int
    steps: tuple[Step, ...]
    unseen: bool = False
    scenarios: int = 0
    """How many those episodes are of. The `measured` scale leaves out any that only a judge can score."""


class Stops(Record):
    """How often the model declared its drawing done, stopped early, or made it worse."""

    model: str
    run: str
    arm: Arm
    episodes: int
    done: int
    checkable: int
    """How many of the `done` were in scenarios that have measured items."""
    premature: int
    """How many of those still failed one."""
    unseen: bool = False
    early: int = 0
    """Episodes that ended with revisions to spare, and not for want of calls."""
    compared: int = 0
    worse: int = 0
    """The revisions that have a score, and those that left a lower one standing than before."""


def curves_of(entry: RowData) -> list[Curve]:
    """Resampling has none: its draws do not build on each other."""
    if not (entry.arm and entry.workflow and entry.workflow.revises):
        return []
    paths = {
        result.key: result.turns(entry.arm)
        for result, _ in entry.scored
        if result.key.scenario in entry.families and all(turn.score for turn in result.turns(entry.arm))
    }
    scorer = entry.source.scores.scorer
    measurable = {key: turns for key, turns in paths.items() if scorer.rubrics[key.scenario].measurable}
    scales: dict[Scale, dict[EpisodeKey, list[TurnResult]]] = {
        "task": paths if scorer.judge else {},
        "measured": measurable,
    }
    return [_curve(entry, entry.arm, scale, episodes) for scale, episodes in scales.items() if episodes]


def stops_of(entry: RowData) -> list[Stops]:
    if (
        not (entry.arm and entry.workflow and entry.workflow.revises)
        or not entry.scored
        or entry.spec.origin == "imported"
    ):
        return []
    done = [score for result, score in entry.scored if _said_done(result, entry.arm)]
    limit = entry.workflow.turns(entry.source.manifest.settings.turns)
    arms = [result.arms[entry.arm] for result, _ in entry.scored]
    changes = [change for result, _ in entry.scored for change in _changes(result, entry.arm)]
    return [
        Stops(
            model=entry.model,
            run=entry.source.name,
            arm=entry.arm,
            episodes=len(entry.scored),
            done=len(done),
            checkable=sum(score.measured is not None for score in done),
            premature=sum(map(fails_a_measurement, done)),
            early=sum(len(each.revisions) < limit and each.ending != "call-limit" for each in arms),
            compared=len(changes),
            worse=sum(change < 0 for change in changes),
            unseen=entry.unseen,
        )
    ]


def _changes(result: EpisodeResult, arm: Arm) -> Iterator[float]:
    """What each revision did to the score. Measured items decide where the judge saw only one side."""
    for before, after in pairwise(
        each.score for each in standing(result, arm, len(result.arms[arm].revisions))
    ):
        if before and after:
            change = Pair(result, before, after).gain(
                task_of if before.judged == after.judged else measured_of
            )
            if change is not None:
                yield change


def fails_a_measurement(score: Score) -> bool:
    return score.measured is not None and score.measured < 1


def _said_done(result: EpisodeResult, arm: Arm) -> bool:
    return result.arms[arm].ending == "done"


def _curve(entry: RowData, arm: Arm, scale: Scale, episodes: dict[EpisodeKey, list[TurnResult]]) -> Curve:
    read: Reader = task_of if scale == "task" else measured_of
    settings = entry.source.manifest.settings
    length = max(settings.arm(arm).turns(settings.turns) + 1, *map(len, episodes.values()))
    stood = {key: standing(entry.source.results[key], arm, length - 1) for key in episodes}

    def at(key: EpisodeKey, turn: int) -> TurnResult:
        return stood[key][turn]

    @cache
    def statuses(key: EpisodeKey, turn: int) -> dict[str, Status]:
        score = episodes[key][turn].score
        if score and (scale == "task" or not score.judged):
            return score.items
        card = entry.source.scores.card(key, arm, turn)  # only it has the statuses that no judge has moved
        return statuses_of(card, with_judge=False) if card else {}

    def seen(turn: int) -> bool:
        return scale == "measured" or all((s := at(key, turn).score) and s.judged for key in episodes)

    steps, previous = [], 0
    for turn in range(length):
        made = [turns[turn] for turns in episodes.values() if turn < len(turns)]
        step = Step(turn=turn, drawn=len(made), unrendered=sum(not each.rendered for each in made))
        if seen(turn):
            moves = [
                move
                for key in episodes
                if (before := at(key, previous).turn) != (after := at(key, turn).turn)
                for move in item_changes(statuses(key, before), statuses(key, after)).values()
            ]
            scores = entry.observations((key, read(s)) for key in episodes if (s := at(key, turn).score))
            found = {"score": mean(scores), "fixed": moves.count("fixed"), "broken": moves.count("broken")}
            step, previous = step.model_copy(update=found), turn
        steps.append(step)
    return Curve(
        model=entry.model,
        run=entry.source.name,
        arm=arm,
        scale=scale,
        episodes=len(episodes),
        scenarios=len({key.scenario for key in episodes}),
        steps=tuple(steps),
        unseen=entry.unseen,
    )
