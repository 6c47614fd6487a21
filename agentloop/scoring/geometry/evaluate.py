"""Reads a check off a scene. It is pure and renders nothing, so it can run on every frame of an animation."""

from collections.abc import Callable
from typing import Any

from agentloop.scenario import geometry as checks
from agentloop.scoring.geometry import contact, form, layout
from agentloop.scoring.geometry.reading import Reading, refusal
from agentloop.scoring.geometry.scene import Scene

_READERS: dict[type[checks.Measure], Callable[[Any, Scene], Reading]] = {
    checks.Visible: form.visible,
    checks.Touches: contact.touches,
    checks.Apart: contact.apart,
    checks.Connected: contact.connected,
    checks.Inside: contact.inside,
    checks.Position: layout.position,
    checks.Count: form.count,
    checks.Size: form.size,
    checks.SizeRatio: form.size_ratio,
    checks.Distance: layout.distance,
    checks.Round: form.roundness,
    checks.Rectangular: form.rectangular,
    checks.Aligned: layout.aligned,
    checks.Balanced: layout.balanced,
    checks.Angle: layout.angle,
    checks.Mirrored: layout.mirrored,
    checks.WithinCanvas: layout.within_canvas,
}


def evaluate(check: checks.Measure, scene: Scene) -> Reading:
    return obstacle(check, scene) or _READERS[type(check)](check, scene)


def obstacle(check: checks.Measure, scene: Scene) -> Reading | None:
    """What keeps a check from being measured: a missing id, or a part that is unseen or the wrong size."""
    parts = scene.named(check.names)
    names = tuple(part.name for part in parts)
    if missing := [name for name in check.names if not scene.named([name])]:
        return Reading("unlabelled", f"nothing has the id {' or '.join(missing)}", None, float("-inf"), names)
    if isinstance(check, checks.Count):  # it counts the sound ones
        return None
    for part in parts:
        if fault := scene.fault(part):
            return refusal(fault, names)
    if isinstance(check, checks.Apart | checks.Connected | checks.Aligned) and len(parts) < 2:
        return refusal(f"there is only {names[0]}", names)
    return None
