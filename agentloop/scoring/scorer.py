"""Scores one drawing against one scenario."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from agentloop.languages.language import Compiled
from agentloop.models.spec import ModelSpec
from agentloop.render.rendering import DrawingError, Rendering, RenderOptions
from agentloop.scenario.graded import Credited
from agentloop.scenario.schema import Scenario
from agentloop.scoring import rules
from agentloop.scoring.judge.client import Judge, prompts_fingerprint
from agentloop.scoring.judge.questions import Findings, ask_about
from agentloop.scoring.measurements import Measurements, measure, settled_by_rendering
from agentloop.scoring.picture import Picture
from agentloop.scoring.tally import apply_requirements, tally
from agentloop.scoring.verdicts import verdict
from agentloop.scoring.versions import GEOMETRY, GRADED, MOTION
from agentloop.trace.scorecard import QUALITIES, Rating, Scorecard, Verdict
from agentloop.trace.scores import Scorer
from agentloop.workers.local import WorkerLost, Workers

_MOST_GAPS = 3


@dataclass(frozen=True)
class Scored:
    card: Scorecard
    evidence: dict[str, bytes]
    """Pictures, by the paths that the card's verdicts give them."""


def describe_scorer(scenarios: Sequence[Scenario], judge: ModelSpec | None) -> Scorer:
    versions = {"rules": rules.VERSION, "geometry": GEOMETRY}
    if any(scenario.kind == "animated" for scenario in scenarios):
        versions["motion"] = MOTION
    if any(isinstance(item.check, Credited) for scenario in scenarios for item in scenario.items):
        versions["graded"] = GRADED
    if judge:
        versions["judge prompts"] = prompts_fingerprint()
    return Scorer(
        judge=judge,
        judge_fingerprint=judge.fingerprint if judge else None,
        versions=versions,
        rubric_fingerprints={scenario.id: scenario.rubric_fingerprint for scenario in scenarios},
        rubrics={scenario.id: scenario for scenario in scenarios},
    )


async def score_drawing(
    rendering: Rendering,
    scenario: Scenario,
    options: RenderOptions,
    workers: Workers,
    judge: Judge | None,
    measuring: Callable[[str, Compiled | None], Awaitable[Measurements]] | None = None,
) -> Scored:
    """`measuring` takes the place of `measure_source`, for a caller that may have measured it already."""
    if rendering.error or rendering.blank or rendering.source is None:
        measurements, findings = _nothing_drawn(rendering, scenario, judged=judge is not None)
    else:
        try:
            measurements = settled_by_rendering(rendering, scenario) or await (
                measuring(rendering.source, rendering.compiled)
                if measuring
                else measure_source(
                    workers, rendering.source, scenario, options, judge is not None, rendering.compiled
                )
            )
        except DrawingError as error:  # a browser can show CSS that is past the limits of measuring
            broken = replace(rendering, error=error.notice)
            measurements, findings = _nothing_drawn(broken, scenario, judged=judge is not None)
        except WorkerLost as error:
            reason = f"measuring failed twice: {error}"
            measurements = Measurements({item.id: verdict(item, "error", reason) for item in scenario.items})
            findings = Findings(error=reason)
        else:
            findings = (
                await ask_about(judge, scenario, Picture.of(rendering), measurements) if judge else Findings()
            )

    skipped = {item.id: verdict(item, "skipped", "no judge was asked") for item in scenario.items}
    measured = {name: _with_gaps(each, rendering) for name, each in measurements.verdicts.items()}
    verdicts = apply_requirements(scenario, skipped | measured | findings.verdicts)
    total = tally(verdicts)
    card = Scorecard(
        scenario=scenario.id,
        pixels=rendering.pixels,
        task=total.task,
        dimensions=total.dimensions,
        measured=tally(verdicts, measured_only=True).task if scenario.measurable else None,
        items=verdicts,
        judged=judge is not None,
        ratings=findings.ratings,
        warnings=(*rendering.warnings, *measurements.warnings),
        broken=rendering.error,
        unscored=findings.error or next((each.reason for each in verdicts if each.status == "error"), None),
        calls=tuple(findings.calls),
    )
    return Scored(card, measurements.evidence)


async def measure_source(
    workers: Workers,
    source: str,
    scenario: Scenario,
    options: RenderOptions,
    judged: bool,
    compiled: Compiled | None = None,
) -> Measurements:
    try:
        return await workers.run(measure, source, scenario, options, judged, compiled)
    except WorkerLost:
        return await workers.run(measure, source, scenario, options, judged, compiled)


def _with_gaps(found: Verdict, rendering: Rendering) -> Verdict:
    """What a check misses may be in the source, and be something that the renderer cannot draw."""
    gaps = [each.message for each in rendering.warnings if each.code == "unsupported"]
    if not gaps or found.method == "rule" or found.status == "pass":
        return found
    reason = f"{found.reason}. The renderer left something out: {' '.join(gaps[:_MOST_GAPS])}"
    return found.model_copy(update={"reason": reason})


def _nothing_drawn(
    rendering: Rendering, scenario: Scenario, *, judged: bool
) -> tuple[Measurements, Findings]:
    """Scores 0 without a call, so that no agreeable judge can find a pelican on an empty canvas."""
    reason = f"there is no picture: {rendering.error.message}" if rendering.error else "the canvas is blank"
    items = [
        item for item in scenario.items if judged or item.check.method != "judge" or not scenario.measurable
    ]
    ratings = dict.fromkeys(QUALITIES, Rating(reason=reason, rating=1)) if judged else None
    failed = {
        item.id: verdict(item, "fail", reason).model_copy(
            update={"credit": 0.0 if isinstance(item.check, Credited) else None}
        )
        for item in items
    }
    return Measurements(failed), Findings(ratings=ratings)
