"""How fast a workflow gets there: its score at each turn, and the turns and cost to reach 90."""

from statistics import fmean
from typing import NamedTuple

from agentloop.boards.row_data import RowData
from agentloop.boards.stats import ROUNDING, mean
from agentloop.records import Record
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult, TurnResult

GOAL = 0.9


class Pace(Record):
    """By rules and geometry alone, since a judge may not have seen the turns in between."""

    pace: float | None = None
    """The mean score over the revisions allowed. An episode that stopped is carried forward."""
    reached_90: int | None = None
    """How many episodes ended on 90 or more."""
    turns_to_90: float | None = None
    """The mean over those episodes."""
    cost_to_90: float | None = None
    """US dollars for each of them: all that was spent short of 90, by the failures too, over `reached_90`."""
    paced: int | None = None
    """How many episodes these are of: those with a measured item."""


class Climb(NamedTuple):
    """One episode's way up."""

    pace: float
    turn: int | None
    """The first that scored 90, if it also ended on 90."""
    cost: float | None
    """Up to that turn, or in all if there was none."""


def standing(result: EpisodeResult, arm: Arm, limit: int) -> list[TurnResult]:
    """At each turn up to `limit`, the last drawing that rendered. The one handed in stands from when it was
    first made, whatever was tried after it."""
    turns, final = result.turns(arm), result.final(arm)
    drawings: list[TurnResult] = []
    for turn in turns:
        drawings.append(turn if turn.rendered or not drawings else drawings[-1])
    if final:
        made = final
        while made.from_turn is not None:
            made = turns[made.from_turn]
        drawings[made.turn :] = [
            made if turn < final.turn else final for turn in range(made.turn, len(turns))
        ]
    return drawings + drawings[-1:] * (limit + 1 - len(drawings))


def climbs(entry: RowData) -> dict[EpisodeKey, Climb]:
    """A workflow whose draws do not build on each other has none. First shots stand where they are."""
    if entry.workflow and not entry.workflow.revises:
        return {}
    arm, found = entry.arm, {}
    limit = entry.workflow.turns(entry.source.manifest.settings.turns) if entry.workflow else 0
    for result, _ in entry.scored:
        drawings = standing(result, arm, limit) if arm else [result.first]
        scores = [s.measured for each in drawings if each and (s := each.score) and s.measured is not None]
        if len(scores) == len(drawings):
            there = [score >= GOAL - ROUNDING for score in scores]
            turn = there.index(True) if there[-1] else None
            cost = result.cost_up_to(arm, turn) if arm and turn is not None else result.usage(arm).cost
            found[result.key] = Climb(fmean(scores[1:] or scores), turn, cost)
    return found


def pace_of(entry: RowData) -> Pace:
    found = climbs(entry)
    if not (entry.arm and found):
        return Pace()
    turns = [each.turn for each in found.values() if each.turn is not None]
    costs = [each.cost for each in found.values() if each.cost is not None]
    return Pace(
        pace=mean(entry.observations((key, each.pace) for key, each in found.items())),
        reached_90=len(turns),
        turns_to_90=fmean(turns) if turns else None,
        cost_to_90=sum(costs) / len(turns) if turns and len(costs) == len(found) else None,
        paced=len(found),
    )
