"""The lines of results.jsonl: each episode boiled down, so that a board reads one file."""

from collections.abc import Collection
from typing import Self

from agentloop.models.protocol import Usage
from agentloop.records import Record
from agentloop.scenario.schema import Dimension
from agentloop.trace.checksum import Sealed
from agentloop.trace.events import Arm, Ending
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.scorecard import Quality, Status


def is_of_the_cap(problem: str) -> bool:
    """It tells of a call or an episode that `max_cost` refused."""
    return "budget: " in problem


class Score(Record):
    """The numbers of one scorecard."""

    task: float | None
    measured: float | None
    dimensions: dict[Dimension, float]
    qualities: dict[Quality, float] | None
    items: dict[str, Status]
    judged: bool
    asked: int
    """How many items a judge answered."""
    unclear: int
    """How many of those it could not tell, blocked ones included."""
    sha256: str
    """Of the scorecard's file."""


class TurnResult(Record):
    turn: int
    rendered: bool
    score: Score | None
    """None while the drawing is unscored."""
    from_turn: int | None = None
    """The earlier turn that this one goes back to."""


class ArmResult(Record):
    ending: Ending | None
    """None while the arm is unfinished."""
    final: int | None
    revisions: tuple[TurnResult, ...]
    """Turn 1 onwards."""
    usage: Usage
    """Without the first shot."""
    refused: bool = False
    """It asked for a turn, a call or a preview that it did not have."""
    restarted: bool = False
    """On a resume it departed from its log, and began again. `usage` is that of the last attempt."""

    @property
    def stopped_by_limit(self) -> bool:
        """It had more to do. One that only used all its turns had not."""
        return self.refused or self.ending == "call-limit"


class EpisodeResult(Sealed):
    key: EpisodeKey
    first: TurnResult | None
    first_usage: Usage
    arms: dict[Arm, ArmResult]
    judge_usage: Usage
    """The judge calls that this episode's scores rest on, each counted once, whoever paid for them."""
    served_by: tuple[str, ...]
    judged_by: tuple[str, ...]
    """The model names that the providers returned, for the drawer and for the judge."""
    problems: tuple[str, ...]
    """Why something is missing. Empty when the episode is complete."""
    log_lines: int
    log_sha256: str
    """Of the first `log_lines` lines of events.jsonl, which only ever grows."""
    cut_off: tuple[Arm | None, ...] = ()
    """The arms in which a token limit ended a reply. None is the first shot."""
    costs: dict[Arm, tuple[float | None, ...]] = {}
    """US dollars that each arm had spent by each of its drawings, from the first shot on."""
    pictures: dict[Arm, int] = {}
    """How many each arm's own calls carried, for those that made a call through the run."""

    @property
    def ran_dry(self) -> bool:
        """The cap refused one of its calls."""
        return any(map(is_of_the_cap, self.problems))

    def without_scores(self, arms: Collection[Arm | None]) -> Self:
        """As if these arms, or with None the first shot, had not been finished. What they spent stays."""
        unfinished = {"ending": None, "final": None}
        own = {arm: each.model_copy(update=unfinished) for arm, each in self.arms.items() if arm in arms}
        first = self.first.model_copy(update={"score": None}) if self.first and None in arms else self.first
        return self.model_copy(update={"first": first, "arms": self.arms | own})

    def turns(self, arm: Arm) -> list[TurnResult]:
        """The first shot, then the arm's own drawings."""
        return [self.first, *self.arms[arm].revisions] if self.first and arm in self.arms else []

    def drawings(self) -> list[tuple[Arm | None, TurnResult]]:
        """Each once, with its arm, which is None for the first shot."""
        revisions = [(arm, turn) for arm, result in self.arms.items() for turn in result.revisions]
        return [(None, self.first), *revisions] if self.first else []

    def final(self, arm: Arm) -> TurnResult | None:
        result = self.arms.get(arm)
        return None if result is None or result.final is None else self.turns(arm)[result.final]

    def score(self, arm: Arm | None) -> Score | None:
        """Of the arm's final drawing, or with None of the first shot. None if it is missing."""
        turn = self.final(arm) if arm else self.first
        return turn.score if turn else None

    def cost_up_to(self, arm: Arm, turn: int) -> float | None:
        costs = self.costs.get(arm, ())
        return costs[turn] if turn < len(costs) else None

    def usage(self, arm: Arm | None) -> Usage:
        """What it took to reach that drawing, first shot included."""
        return Usage.total([self.first_usage, *([self.arms[arm].usage] if arm and arm in self.arms else [])])
