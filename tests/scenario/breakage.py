"""Breaks a reference drawing in the way that one geometric check exists to catch."""

import math
from dataclasses import replace
from itertools import islice

from agentloop.exam.editor import Editor
from agentloop.render.clean import clean
from agentloop.render.still import canvas_of
from agentloop.render.tree import by_id, named, serialise
from agentloop.scenario import diagrams
from agentloop.scenario import geometry as checks
from agentloop.scenario.parts import is_pattern
from agentloop.scoring.geometry.evaluate import evaluate, instances
from agentloop.scoring.geometry.find import find_parts
from agentloop.scoring.geometry.shape import Shape

STEPS = (20, 40, 80, 160, 280, 420)
"""In the scene's pixels."""
LEEWAY = ((3, 0), (-3, 0), (0, 3), (0, -3))
"""A break that this would mend comes last, since an outline or a tilt can truly mend it too."""
HEADINGS = [(math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in (6, 0, 2, 4, 1, 3, 5, 7)]


def read(source, scenario, check):
    """Measures only the parts that this check names, which is quicker, and all of them if that passes."""
    quick = evaluate(check, find_parts(clean(source).root, scenario, only=check.names).scene)
    return (
        quick if quick.status == "fail" else evaluate(check, find_parts(clean(source).root, scenario).scene)
    )


def caught(source, scenario, check, scene):
    """The first broken drawing that fails by the check's own measurement, and its reading.

    One that fails only because a part went out of sight or out of size would not show that the check works.
    """
    for broken in islice(breakages(source, scenario, check, scene), 8):
        reading = read(broken, scenario, check)
        if reading.status == "fail" and (
            reading.measurement is not None or isinstance(check, checks.Visible)
        ):
            return broken, reading
    return None


def breakages(source, scenario, check, scene):
    """Broken copies of `source`, whose scene is `scene`. The id always stays."""
    check = instances(check, scene)[-1]
    parts = scene.named(check.names)
    subject = parts[0].name

    canvas = canvas_of(clean(source).root)
    unit = canvas.width / scene.ruler.width

    def edit():
        return Editor(source, scenario.part_names)

    def point(pixels):
        return canvas.x + pixels[0] * unit, canvas.y + pixels[1] * unit

    def units(dx, dy):
        return dx * unit, dy * unit

    match check:
        case checks.Visible():
            yield edit().remove(subject).source
        case diagrams.Says():
            yield reworded(source, subject)
        case diagrams.Legible():
            yield (
                edit()
                .scale(subject, 0.9 * scene.ruler.pixels(check.size) / parts[0].lettering[0].size)
                .source
            )
        case diagrams.Points():  # turned end for end about the middle of its two contacts
            ends = [scene.shape(name).gap(parts[0].shape)[1] for name in (check.from_, check.to)]
            middle = point([(one + other) / 2 for one, other in zip(*ends, strict=True)])
            yield edit().scale(subject, 1, -1, middle).source
            yield edit().rotate(subject, 180, middle).source
        case checks.Count():
            if is_pattern(check.part):
                yield edit().remove(subject).source
            for dx, dy in HEADINGS:
                yield edit().duplicate(subject, *units(90 * dx, 90 * dy)).source
        case checks.Size(by="width" | "height"):  # stretched one way, a thin part keeps its length
            for factor in (2, 0.5, 4, 0.75, 1.33):
                yield edit().scale(subject, *((factor, 1) if check.by == "width" else (1, factor))).source
        case checks.Size() | checks.SizeRatio():
            for factor in (0.75, 1.33, 0.5, 2, 0.25, 4):
                yield edit().scale(subject, factor).source
        case checks.Inside() if parts[
            0
        ].lettering:  # pale text may vanish on the page, but not on a dark part
            for other in islice((each for each in scene.parts.values() if each.name not in check.names), 3):
                (x, y), (to_x, to_y) = parts[0].shape.centre, other.shape.centre
                yield edit().move(subject, *units(to_x - x, to_y - y)).source
        case checks.Round():
            for factor in (0.7, 0.4):
                yield edit().scale(subject, 1, factor).source
        case checks.Rectangular():
            for factor in (0.6, 0.3):  # turned and then squashed, it is a parallelogram
                yield edit().rotate(subject, 40).scale(subject, 1, factor).source
                yield edit().rotate(subject, 40).scale(subject, factor, 1).source
        case checks.Angle(to=None):
            pivot = point(scene.shape(check.pivot).centre) if check.pivot else None
            for degrees in (check.within * 2 + 15, -check.within * 2 - 15, 90, 180):
                yield edit().rotate(subject, degrees, pivot).source
        case checks.Mirrored(about=None) | checks.Mirrored(of=None):
            for degrees in (25, 60, -40):
                yield edit().rotate(subject, degrees).source
    for part in parts:
        for dx, dy in islice(failing_moves(check, scene, part), 3):
            yield edit().move(part.name, *units(dx, dy)).source


def reworded(source, name):
    root = clean(source).root
    next(named(by_id(root)[name], "text")).text = "Lorem"
    return serialise(root)


def failing_moves(check, scene, part):
    """Shifts of one part that should fail the check, shortest first. Trying them on masks costs no render."""
    if part.shape is None:
        return
    shape, (x, y) = part.shape, part.shape.centre
    width, height = scene.ruler.width, scene.ruler.height
    others = [other.shape for other in scene.named(check.names) if other is not part and other.shape]
    targets = [(x + step * dx, y + step * dy) for step in STEPS for dx, dy in HEADINGS]
    targets += [(1, y), (width - 1, y), (x, 1), (x, height - 1)]
    for other in others:  # onto its rim, onto its centre, and beyond it
        targets += [other.gap(shape)[1], other.gap(shape)[2], other.centre]
        targets.append((2 * other.centre[0] - x, 2 * other.centre[1] - y))

    def fails(dx, dy):
        moved = replace(part, shape=Shape(shape.mask, shape.left + dx, shape.top + dy))
        return evaluate(check, replace(scene, parts={**scene.parts, part.name: moved})).status == "fail"

    narrow = []
    for to_x, to_y in targets:
        dx, dy = round(to_x - x), round(to_y - y)
        if 0 <= to_x <= width and 0 <= to_y <= height and fails(dx, dy):
            if all(fails(dx + across, dy + down) for across, down in LEEWAY):
                yield dx, dy
            else:
                narrow.append((dx, dy))
    yield from narrow
