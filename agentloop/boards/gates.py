"""Turns scores into a pass or a fail, for CI. Missing data never passes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from agentloop.boards.cohorts import Cohort
from agentloop.boards.figures import interval, points
from agentloop.boards.row_data import Metric, RowData
from agentloop.boards.row_scores import RowScores
from agentloop.boards.scored_run import ScoredRun, open_runs
from agentloop.boards.stats import ROUNDING
from agentloop.errors import InputError
from agentloop.plaintext import counted
from agentloop.records import Record
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Settings
from agentloop.trace.run import Run, RunLike
from agentloop.trace.scorecard import Weights

GatedBoard = str
"""`first`, an arm, or `all` for every arm."""


class GateResult(Record):
    gate: Literal["fail-under", "fail-on-regression"]
    model: str
    run: str
    arm: Arm | None
    passed: bool
    reason: str
    skipped: bool = False
    unseen: bool = False
    ungated: tuple[Arm, ...] = ()
    """The run's arms that the gates did not read."""


@dataclass(frozen=True)
class Gates:
    """Thresholds are scores, from 0 to 1."""

    fail_under: float | None = None
    baseline: RunLike | None = None
    max_drop: float | None = None
    """The drop from the baseline that is allowed. With None, any that noise cannot explain fails."""
    on: GatedBoard | None = None
    """Whose scores count. With None it is `look`, or the next arm that a run has."""
    metric: Metric = "task"
    weights: Weights = field(default_factory=Weights)

    def __post_init__(self) -> None:
        for name, value in (("--fail-under", self.fail_under), ("--max-drop", self.max_drop)):
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{name}: {100 * value:g} points is not between 0 and 100")
        if self.max_drop is not None and self.baseline is None:
            raise InputError("--max-drop needs --fail-on-regression BASELINE")
        if self.on and self.fail_under is None and self.baseline is None:
            raise InputError("--gate-on needs --fail-under or --fail-on-regression")

    def arm_in(self, settings: Settings) -> Arm | None:
        if self.on in (None, "all"):
            return settings.lead_arm
        if self.on == "first":
            return None
        if self.on not in settings.arms:
            raise InputError(f"--gate-on: the run has no {self.on} arm, only {', '.join(settings.arms)}")
        return self.on

    def arms_in(self, settings: Settings) -> list[Arm | None]:
        return [*settings.arms] if self.on == "all" else [self.arm_in(settings)]

    def held_to_baseline(self, settings: Settings) -> list[Arm | None]:
        """Those of the arms that the baseline has. If it has none of them, `baseline_for` says so."""
        arms = self.arms_in(settings)
        had = Run.open(self.baseline).manifest.settings.arms if self.baseline is not None else ()
        return [arm for arm in arms if arm in had] or arms

    def scores_of(self, entry: RowData) -> RowScores:
        return RowScores.of(entry, self.metric, self.weights)


def gate(runs: RunLike | Iterable[RunLike], gates: Gates, *, scorer: str | None = None) -> list[GateResult]:
    """Hold every model of these runs to the gates. A baseline that is not comparable is an `InputError`."""
    results = []
    for source in (part for run in open_runs(runs, scorer) for part in run.parts):
        gated = covered_by(gates.baseline, list(source.planned)) if gates.baseline is not None else []
        settings = source.manifest.settings
        arms, held = gates.arms_in(settings), gates.held_to_baseline(settings)
        models = (model for model, planned in source.planned.items() if planned)
        for entry in (RowData(source, model, arm) for model in models for arm in arms):
            if gates.fail_under is not None:
                results.append(_result("fail-under", entry, gates, *_reaches(entry, gates.fail_under, gates)))
            if gates.baseline is not None and entry.model in gated and entry.arm in held:
                earlier = baseline_for(gates.baseline, entry.model, entry.cohort)
                results.append(_result("fail-on-regression", entry, gates, *_holds_up(entry, earlier, gates)))
            elif gates.baseline is not None:
                why = f"the baseline does not have this {'arm' if entry.model in gated else 'model'}"
                result = _result("fail-on-regression", entry, gates, True, why)
                results.append(result.model_copy(update={"skipped": True}))
    return results


def covered_by(baseline: RunLike, models: Sequence[str]) -> Sequence[str]:
    """The models to hold to a baseline. If it has none of them, `baseline_for` says so."""
    titles = [spec.title for spec in Run.open(baseline).manifest.settings.models]
    return ([model for model in models if model in titles] if len(titles) > 1 else []) or models


def baseline_for(baseline: RunLike, model: str, cohort: Cohort) -> RowData:
    """The baseline's row for this model, or its only row, as scored by the same scorer."""
    run = Run.open(baseline)
    titles = [spec.title for spec in run.manifest.settings.models]
    if model not in titles and len(titles) > 1:
        raise InputError(f'the baseline {run.folder} has no model "{model}"; it has {", ".join(titles)}')
    if cohort.arm and cohort.arm not in run.manifest.settings.arms:
        raise InputError(f"the baseline {run.folder} has no {cohort.arm} arm; `agentloop extend` adds one")
    title = model if model in titles else titles[0]
    scorers = reversed(run.scorers() or [run.scores()])
    parts = (part for store in scorers for part in ScoredRun.open(run, store.id).parts)
    rows = [RowData(part, title, cohort.arm) for part in parts]
    closest = min(rows, key=lambda row: len(cohort.differences(row.cohort)))
    if differs := cohort.differences(closest.cohort):
        raise InputError(
            f"{run.folder} cannot be the baseline, because these differ: {'; '.join(differs)}; "
            "make a new one, or rescore it if only the scorer differs"
        )
    return closest


def _result(
    name: Literal["fail-under", "fail-on-regression"], entry: RowData, gates: Gates, passed: bool, why: str
) -> GateResult:
    if unscorable := len(entry.cohort.task.keys() - entry.families.keys()):
        why += f"; leaving out {counted(unscorable, 'scenario')} that only a judge can score"
    settings = entry.source.manifest.settings
    return GateResult(
        gate=name,
        model=entry.model,
        run=entry.source.name,
        arm=entry.arm,
        passed=passed,
        reason=why,
        unseen=entry.unseen,
        ungated=tuple(arm for arm in settings.arms if arm not in gates.arms_in(settings)),
    )


def _gaps(entries: Sequence[RowData], gates: Gates) -> str | None:
    for entry in entries:
        if entry.missing:
            share = f"{len(entry.missing):,} of {counted(len(entry.planned), 'episode')}"
            return f"{entry.source.name} is missing {share}; {entry.source.remedy}"
        if not gates.scores_of(entry).values:
            return f"{entry.source.name} has no {gates.metric} score; `agentloop score --judge` makes one"
    return None


def _reaches(entry: RowData, least: float, gates: Gates) -> tuple[bool, str]:
    if gap := _gaps([entry], gates):
        return False, gap
    score = gates.scores_of(entry).mean or 0.0
    passed = score >= least - ROUNDING
    shown = points(score) if passed or points(score) != points(least) else f"{100 * score:.4f}"
    return passed, f"{gates.metric} {shown} is {'at least' if passed else 'under'} {points(least)}"


def _holds_up(entry: RowData, earlier: RowData, gates: Gates) -> tuple[bool, str]:
    if gap := _gaps([entry, earlier], gates):
        return False, gap
    change = gates.scores_of(entry).minus(gates.scores_of(earlier))
    drop = -(change.mean or 0.0)
    low, high = change.deciding_interval
    spread = "" if low == high else f" (95% CI {interval(low, high)})"
    seen = f"{gates.metric} {change.shown} points{spread} against {earlier.model} in {earlier.source.name}"
    if drop <= 0:
        return True, seen
    if gates.max_drop is not None:
        passed = drop <= gates.max_drop + ROUNDING
        return passed, f"{seen}, {'within' if passed else 'beyond'} the {points(gates.max_drop)} allowed"
    if not change.is_tested:
        return False, f"{seen}; with too few families to rule out noise, any drop fails (see --max-drop)"
    return (False, seen) if change.finding == "worse" else (True, f"{seen}, which noise can explain")
