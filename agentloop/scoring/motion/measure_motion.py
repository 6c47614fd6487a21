"""Settles every geometric and motion item of an animated drawing, with evidence."""

import copy
from collections.abc import Mapping
from functools import cache

import numpy as np

from agentloop.render.browser.page import open_page
from agentloop.render.tree import Element
from agentloop.scenario.diagrams import Lettered
from agentloop.scenario.measure import Measure
from agentloop.scenario.schema import Scenario
from agentloop.scoring.geometry.evidence import Evidence
from agentloop.scoring.geometry.measure_still import (
    PartMeasurements,
    claims_to_confirm,
    evidence_path,
    measure_still,
    measured_verdict,
    repeated_ids,
    respelt_ids,
)
from agentloop.scoring.geometry.part_sheet import draw_part_sheet
from agentloop.scoring.geometry.scene import SIZE
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.motion.chart import with_chart
from agentloop.scoring.motion.evaluate import evaluate_over_time
from agentloop.scoring.motion.frame_scene import SHRINK
from agentloop.scoring.motion.part_tags import TaggedPage, tag_parts
from agentloop.scoring.motion.record import record
from agentloop.scoring.motion.timeline import Timeline
from agentloop.scoring.part_claims import PartSheet
from agentloop.trace.scorecard import Verdict


def measure_motion(root: Element, scenario: Scenario, judged: bool) -> PartMeasurements:
    """Takes a cleaned tree, and changes it."""
    verdicts, evidence = _read_at_rest(root, scenario)
    owned = tag_parts(root, [name for name in scenario.part_names if not scenario.part(name).colour])
    timeline = record(owned, scenario)
    pictures = cache(lambda moment: Evidence(moment.scene, moment.picture))
    for item in scenario.items:
        if isinstance(item.check, Measure) and item.id not in verdicts:
            found = evaluate_over_time(item.check, timeline)
            png = pictures(found.moment).draw(found.reading)
            if found.series:
                png = with_chart(png, found.series, 2 * scenario.period, found.moment.time)
            verdict = measured_verdict(item, found.reading, png)
            verdicts[item.id] = verdict.model_copy(update={"at": found.moment.time})
            evidence[evidence_path(png)] = png
    part_sheet = _line_up(owned, scenario, timeline, verdicts) if judged else None
    warnings = (*repeated_ids(owned.repeated), *respelt_ids(owned.respelt))
    return PartMeasurements(verdicts, evidence, warnings, part_sheet)


def _read_at_rest(root: Element, scenario: Scenario) -> tuple[dict[str, Verdict], dict[str, bytes]]:
    """Text is measured on the still, because a frame is too small to read."""
    if not (items := tuple(item for item in scenario.items if isinstance(item.check, Lettered))):
        return {}, {}
    rules = tuple(item for item in scenario.items if item.check.method == "rule")
    parts = {name: scenario.part(name) for name in scenario.part_names}
    only_text = scenario.model_copy(update={"items": (*rules, *items), "parts": parts})
    still = measure_still(copy.deepcopy(root), only_text, judged=False)
    return still.verdicts, still.evidence


def _line_up(
    owned: TaggedPage, scenario: Scenario, timeline: Timeline, verdicts: Mapping[str, Verdict]
) -> PartSheet | None:
    """At the instant when the most hidden part is least hidden, and at a still's size."""
    moment = max(
        timeline.moments,
        key=lambda each: sorted(p.in_view for p in each.scene.parts.values() if p.shape) or [0],
    )
    if not (claims := claims_to_confirm(scenario, moment.scene, verdicts)):
        return None
    with open_page(owned.page, owned.canvas, SIZE) as stage:
        picture = np.asarray(stage.frame(moment.time))
    shapes = [
        Shape(shape.mask.repeat(SHRINK, 0).repeat(SHRINK, 1), shape.left * SHRINK, shape.top * SHRINK)
        for shape in (moment.scene.shape(claim.part) for claim in claims)
    ]
    return PartSheet(draw_part_sheet(picture, shapes), tuple(claims))
