"""The check that an arrow runs from one part to another."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import ndimage

from agentloop.scenario.diagrams import Points
from agentloop.scenario.geometry import Connected
from agentloop.scoring.geometry.arrowheads import Head, find_head
from agentloop.scoring.geometry.contact_checks import connected
from agentloop.scoring.geometry.masks import label, window
from agentloop.scoring.geometry.result import Mark, Result
from agentloop.scoring.geometry.scene import Scene
from agentloop.scoring.geometry.shape import Point, Shape

_LONGEST_BREAK = "5%"
"""Room for a word on the line, or the space between dashes."""
_BARB_IN_VIEW = 3


def points(check: Points, scene: Scene) -> Result:
    chain = Connected(type="connected", parts=(check.from_, check.part, check.to), gap=check.gap)
    joined = connected(chain, scene)
    if joined.status != "pass":
        return joined
    arrow, gap = scene.shape(check.part), scene.ruler.pixels(check.gap)
    start, end = scene.shape(check.from_), scene.shape(check.to)
    backward, forward = (_head_at(each, check.part, scene, gap) for each in (start, end))
    marks = tuple(Mark("arrow", head.base, head.tip) for head in (backward, forward) if head)
    if not _joins(arrow, start, end, scene.ruler.pixels(_LONGEST_BREAK)):
        fault = f"has a gap between {check.from_} and {check.to}"
    elif backward:
        fault = "has a head at both ends" if forward else f"points to {check.from_}, not to {check.to}"
    elif not forward:
        fault = f"has no head that can be seen pointing to {check.to}"
    else:
        return replace(joined, reason=f"{check.part} points from {check.from_} to {check.to}", marks=marks)
    return replace(joined, status="fail", reason=f"{check.part} {fault}", margin=-1, marks=marks)


def _head_at(target: Shape, name: str, scene: Scene, gap: float) -> Head | None:
    """A head whose tip is at or in the target, and whose barbs are in view."""
    edge, solid, uncovered = scene.shape(name).edge, target.filled, scene.parts[name].uncovered
    columns, rows = (edge - (solid.left - 1, solid.top - 1)).astype(int).T
    framed = window(solid.mask, -1, -1, solid.width + 2, solid.height + 2)
    within = framed[rows.clip(0, solid.height + 1), columns.clip(0, solid.width + 1)]
    near = np.isfinite(target.tree.query(edge, distance_upper_bound=gap + 2)[0])
    head = find_head(edge, within | near)
    if (
        head is None
        or uncovered is None
        or max(_distance(uncovered, barb) for barb in head.barbs) > _BARB_IN_VIEW * head.precision
    ):
        return None
    return head if within.any() or _distance(target, head.tip) < _distance(target, head.base) else None


def _distance(shape: Shape, point: Point) -> float:
    return float(shape.tree.query(point)[0])


def _joins(arrow: Shape, start: Shape, end: Shape, longest_break: float) -> bool:
    """Its pixels nearest to each of the two belong to one line."""
    if label(arrow.mask)[1] == 1:
        return True
    lines, _ = label(ndimage.maximum_filter(arrow.mask, max(1, round(longest_break))))
    ends = (min(arrow.gap(each)[1:], key=partial(_distance, arrow)) for each in (start, end))
    return len({lines[int(y) - arrow.top, int(x) - arrow.left] for x, y in ends}) == 1
