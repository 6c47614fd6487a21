"""Where an `--until-decided` run stands: which contrasts are settled, and which arms must go on.

It follows from the scores alone, so the run and `compare` always agree.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from agentloop.boards.difference import Difference, Finding, corrected
from agentloop.boards.row_data import RowData
from agentloop.boards.row_scores import RowScores
from agentloop.boards.scored_run import ScoredRun
from agentloop.records import Record
from agentloop.trace.events import FIRST, Arm
from agentloop.trace.manifest import Settings

Question = tuple[Arm, Arm | None]
"""An arm and what it is held against. None is the first shot."""
Gap = Callable[[Arm, Arm | None], Difference]


class Decision(Record):
    """A contrast that the run set out to decide, in `task` and on these tasks."""

    model: str
    run: str
    contrast: str
    arm: Arm
    over: Arm | None
    finding: Finding
    difference: Difference
    episodes: int
    lost_to: Arm | None
    """A workflow that clearly beat `arm`. The contrast is then dropped, decided or not."""
    open: bool
    """More episodes are wanted."""
    unseen: bool = False


@dataclass(frozen=True)
class Standings:
    answers: Mapping[Question, Difference]
    lost_to: Mapping[Arm, Arm]

    @property
    def open(self) -> list[Question]:
        return [
            (arm, over)
            for (arm, over), answer in self.answers.items()
            if answer.finding == "undecided" and arm not in self.lost_to
        ]

    def going_on(self, settings: Settings) -> set[Arm]:
        """The arms of the open contrasts. One that is in no contrast runs for as long as they do."""
        wanted = {arm for question in self.open for arm in question if arm}
        asked = {arm for question in self.answers for arm in question}
        return wanted and wanted | {arm for arm in settings.arms if arm not in asked}


def standings(settings: Settings, gap: Gap, mean: Callable[[Arm], float | None]) -> Standings:
    """Workflows are held against their baselines, or else against the leader, or a lone one's first shot."""
    gap = cache(gap)
    workflows = [arm.name for arm in settings.arm_specs if not arm.control] or list(settings.arms)
    answers: dict[Question, Difference] = {}
    for over in settings.arms:
        own = [arm for arm in workflows if over in settings.baselines(arm)]
        answers |= zip([(arm, over) for arm in own], corrected([gap(arm, over) for arm in own]), strict=True)

    # Any workflow could have come out ahead, so the correction is for every pair.
    pairs = [(later, earlier) for earlier, later in combinations(workflows, 2)]
    tests = dict(zip(pairs, corrected([gap(*pair) for pair in pairs]), strict=True))
    clear = [pair if test.finding == "worse" else pair[::-1] for pair, test in tests.items() if test.is_clear]
    lost_to = dict(sorted(clear, key=lambda pair: mean(pair[1]) or 0.0))

    if set(workflows) <= {arm for question in answers for arm in question}:
        return Standings(answers, lost_to)
    leader = max(workflows, key=lambda arm: (arm not in lost_to, mean(arm) or 0.0))
    if not pairs:
        return Standings({(leader, None): corrected([gap(leader, None)])[0]}, lost_to)
    for arm in workflows:
        if test := tests.get((arm, leader)) or tests.get((leader, arm)):
            correction = {"p_holm": test.p_holm, "tasks_p_holm": test.tasks_p_holm}
            answers.setdefault((arm, leader), gap(arm, leader).model_copy(update=correction))
    return Standings(answers, lost_to)


def decisions_of(source: ScoredRun) -> list[Decision]:
    """Empty unless it is an `--until-decided` run."""
    decisions = []
    for part in source.parts if source.manifest.settings.until_decided else ():
        for model in part.planned:
            rows = _rows(part, model)
            found = _standings(rows)
            decisions += [
                Decision(
                    model=model,
                    run=source.name,
                    contrast=f"{arm}-{over or FIRST}",
                    arm=arm,
                    over=over,
                    finding=answer.finding,
                    difference=answer,
                    episodes=len(rows[arm].paired_with(rows[over])),
                    lost_to=found.lost_to.get(arm),
                    open=(arm, over) in found.open,
                    unseen=bool(part.unseen),
                )
                for (arm, over), answer in found.answers.items()
            ]
    return decisions


def arms_going_on(source: ScoredRun, model: str) -> set[Arm]:
    found = (_standings(_rows(part, model)) for part in source.parts)
    return {arm for each in found for arm in each.going_on(source.manifest.settings)}


def _rows(part: ScoredRun, model: str) -> dict[Arm | None, RowScores]:
    arms = (None, *part.manifest.settings.arms)
    return {arm: RowScores.of(RowData(part, model, arm), "task") for arm in arms}


def _standings(rows: Mapping[Arm | None, RowScores]) -> Standings:
    settings = rows[None].entry.source.manifest.settings
    return standings(settings, lambda arm, over: rows[arm].minus(rows[over]), lambda arm: rows[arm].mean)
