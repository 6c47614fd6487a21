"""How one arm of an episode came out, from its line in results.jsonl."""

from dataclasses import dataclass
from typing import Literal, Self

from agentloop.boards.row_data import Pair
from agentloop.compare.turns import fails_a_measurement
from agentloop.trace.events import Arm, Ending
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import EpisodeResult


@dataclass(frozen=True, slots=True)
class ArmOutcome:
    """One arm of an episode, or with no arm its first shot."""

    key: EpisodeKey
    arm: Arm | None
    reported: bool = False
    """False until results.jsonl has a line for the episode."""
    first: float | None = None
    task: float | None = None
    gain: float | None = None
    final: int | None = None
    turns: int | None = None
    tokens: int | None = None
    cost: float | None = None
    ending: Ending | None = None
    refuted_by: Literal["measurement", "judge"] | None = None
    """What found fault with a drawing that the model had called done."""
    unrendered: int = 0
    problem: str | None = None
    failed: tuple[str, ...] = ()
    """The items that the scored drawing did not pass."""

    @classmethod
    def of(cls, result: EpisodeResult, arm: Arm | None) -> Self:
        before, after, usage = result.score(None), result.score(arm), result.usage(arm)
        played = result.arms.get(arm) if arm else None
        drawings = result.turns(arm) if arm else [result.first] if result.first else []
        refuted_by: Literal["measurement", "judge"] | None = None
        if played and played.ending == "done" and after:
            judged_short = after.task is not None and after.task < 1
            refuted_by = "measurement" if fails_a_measurement(after) else "judge" if judged_short else None
        items = after.items if after else {}
        return cls(
            result.key,
            arm,
            reported=True,
            first=before.task if before else None,
            task=after.task if after else None,
            gain=Pair(result, before, after).gain() if arm and before and after else None,
            final=played.final if played else None,
            turns=len(played.revisions) if played else None,
            tokens=usage.tokens if usage.calls else None,
            cost=usage.cost if usage.calls else None,
            ending=played.ending if played else None,
            refuted_by=refuted_by,
            unrendered=sum(not each.rendered for each in drawings),
            problem=None if after else "; ".join(result.problems) or "not finished",
            failed=tuple(item for item, status in items.items() if status not in ("pass", "skipped")),
        )
