"""How far a part, or a marked point of an asset, is from its place."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from agentloop.render.bounds import fill_box
from agentloop.render.tree import Element
from agentloop.scenario.graded import Lands, Point
from agentloop.scoring.geometry import paint
from agentloop.scoring.geometry.masks import Mask, difference, grow
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.graded import untamper
from agentloop.scoring.graded.drawn import SOLID
from agentloop.scoring.graded.reading import Reading
from agentloop.scoring.graded.sight import Sight, Unmeasurable, asset_around, corners_of, from_host

_MOST_COPIES = 40
"""Of one asset, from the top. Each costs a render."""
_SPOT = 2
"""How many pixels from a marker its asset must show."""
_SHOWN, _HALF = 0.7, 0.5
_MAIN_COLOUR = 0.03
"""The share of an asset from which a colour is one of its features."""
_RESTYLED = 64
"""A channel that differs by more is another colour, and not the same one under a sheen or a shadow."""


@dataclass(frozen=True)
class _Copy:
    """One of the places where a part is drawn."""

    element: Element
    shapes: list[Element]
    on_top: Mask
    """Where it shows, or would but for a different thing in front. Later copies hide it."""


def read_lands(check: Lands, sight: Sight) -> Reading:
    # An asset that must show whole is placed once, so windows cannot pick a lucky copy out of many.
    tried = 1 if check.intact and not check.circle else _MOST_COPIES
    chosen = {name: _clearest_copy(name, tried, sight) for name in check.points}
    centres = {name: sight.drawn.unit(*_centre(name, each, sight)) for name, each in chosen.items()}
    gaps = {name: math.dist(centres[name], point) for name, point in check.points.items()}
    errors = [(gap, f"{name} is {gap:.1f} units from its place") for name, gap in gaps.items()]
    for name in {each.element: name for name, each in reversed(chosen.items())}.values():
        errors += _other_errors(check, name, chosen[name], sight)
        if check.intact and max(errors)[0] < check.zero and not _is_intact(name, chosen[name], check, sight):
            raise Unmeasurable(f"{sight.seen(name).name} is cut, covered or restyled")
    error, reason = max(errors, key=lambda each: each[0])
    lines = [line for name, point in check.points.items() for line in ((point,), (centres[name], point))]
    return Reading(error, reason, tuple(lines))


def _other_errors(check: Lands, name: str, copy: _Copy, sight: Sight) -> Iterator[tuple[float, str]]:
    asset = sight.seen(name).name
    if check.intact:
        error = _distortion(check, copy, sight)
        yield error, f"{asset} is mirrored or squashed by {error:.1f} units"
    if check.circle:
        error = _unfilled(check.circle, copy, sight)
        yield error, f"{asset} leaves {error:.1f} units of the circle bare"
    if check.only_in:
        error = _stray(check, name, sight)
        yield error, f"{asset} shows {error:.1f} units outside its place"


def _clearest_copy(name: str, tried: int, sight: Sight) -> _Copy:
    """The largest that shows the part. Where it should be has no say, so a spray of guesses gains nothing."""
    there, found = sight.mask(sight.seen(name).shape), []
    for element, shapes in list(sight.copies(name).items())[::-1][:tried]:
        own = sight.alpha(shapes) >= SOLID // 2
        each, there = _Copy(element, shapes, there & own), there & ~own
        if name not in sight.markers:
            found.append((float(each.on_top.sum()), each))
        elif _shows_at(_centre(name, each, sight), each.on_top):
            scale = np.linalg.det(sight.layers.to_pixels(_marker(name, each, sight)))
            found.append((float(np.float32(abs(scale))), each))  # so that of equals, the top one wins
    size, clearest = max(found, key=lambda each: each[0], default=(0.0, None))
    if clearest is None or not size:
        raise Unmeasurable(f"{name} cannot be seen")
    return clearest


def _marker(name: str, copy: _Copy, sight: Sight) -> Element:
    return next(shape for shape in sight.shapes(name) if asset_around(shape) is copy.element)


def _centre(name: str, copy: _Copy, sight: Sight) -> Point:
    """In pixels. It is that of the whole part, so that no clip can move it."""
    if name in sight.markers:
        box = fill_box(marker := _marker(name, copy, sight), sight.drawn.canvas)
        if box is None:
            raise Unmeasurable(f"{name} cannot be seen")
        return sight.layers.pixel_at(marker, box.x + box.width / 2, box.y + box.height / 2)
    if not (name in sight.of_assets or from_host(copy.element, "transform")):
        shape = sight.seen(name).shape
        assert shape
        return shape.centre
    whole = paint.painted(sight.alpha(copy.shapes, untamper.uncut))
    if (shape := Shape.of(whole)) is None or copy.on_top.sum() < _HALF * shape.area:
        raise Unmeasurable(f"most of {name} is cut off")
    return shape.centre


def _shows_at(point: Point, mask: Mask) -> bool:
    if not all(0 <= at < side for at, side in zip(point, mask.shape[::-1], strict=True)):
        return False
    x, y = map(int, point)
    return bool(mask[max(0, y - _SPOT) : y + _SPOT + 1, max(0, x - _SPOT) : x + _SPOT + 1].mean() >= _HALF)


def _distortion(check: Lands, copy: _Copy, sight: Sight) -> float:
    """How far a mirror or an uneven stretch moves paint that lies as far out as the points do."""
    outside = copy.element.getparent()
    (a, c), (b, d) = sight.layers.to_pixels(copy.element if outside is None else outside).tolist()
    even, uneven = math.hypot(a + d, b - c), math.hypot(a - d, b + c)
    span = max(math.dist(one, other) for one in check.points.values() for other in check.points.values())
    return uneven / ((even + uneven) or 1) * max(span, 2 * check.zero)


def _disc(circle: tuple[float, float, float], sight: Sight) -> Mask:
    x, y, radius = circle
    turns = np.linspace(0, 2 * math.pi, 48)
    return sight.inside(list(zip(x + radius * np.cos(turns), y + radius * np.sin(turns), strict=True)))


def _unfilled(circle: tuple[float, float, float], copy: _Copy, sight: Sight) -> float:
    disc = Shape.of(_disc(circle, sight))
    if disc is None or not (filled := Shape(copy.on_top, 0, 0).over(disc)).any():
        return 2 * circle[2]
    widest = float(np.asarray(ndimage.distance_transform_edt(~filled))[disc.mask].max()) / sight.drawn.scale
    # Many fine gaps count as the one bare rim that has their area.
    return max(widest, circle[2] * (1 - math.sqrt(filled[disc.mask].mean())))


def _stray(check: Lands, name: str, sight: Sight) -> float:
    """How far the asset shows outside the boxes, or outside the circle in the box that has it."""
    shown = sight.mask(sight.seen(name).uncovered)
    points, boxes = sight.points(shown), np.array(check.only_in)
    past = np.maximum(boxes[:, None, :2] - points, points - (boxes[:, :2] + boxes[:, 2:])[:, None])
    stray = float(np.maximum(past[..., 0], past[..., 1]).min(axis=0).max(initial=0))
    for x, y, width, height in check.only_in:
        if check.circle and x < check.circle[0] < x + width and y < check.circle[1] < y + height:
            beside = sight.points(shown & sight.inside(corners_of((x, y, width, height))))
            farthest = float(np.hypot(*(beside - check.circle[:2]).T).max(initial=0))
            stray = max(stray, farthest - check.circle[2])
    return stray


def _is_intact(name: str, copy: _Copy, check: Lands, sight: Sight) -> bool:
    if (key := (copy.element, check.circle)) not in sight.intact:
        sight.intact[key] = _shows_as_in_its_file(name, copy, check, sight)
    return sight.intact[key]


def _shows_as_in_its_file(name: str, copy: _Copy, check: Lands, sight: Sight) -> bool:
    """Most of it must be in the picture, and half of each of its colours. Other assets may lie in front."""
    original = sight.paint(copy.shapes, untamper.unstyled if check.circle else untamper.as_in_its_file)
    alpha, part = np.ascontiguousarray(original[..., 3]), sight.seen(name)
    asked = alpha >= max(1, int(alpha.max() * 0.9))
    if check.circle:
        asked &= _disc(check.circle, sight)
    others = [each for each in sight.parts.values() if each is not part and each.name in sight.of_assets]
    if others:
        asked &= ~grow(np.logical_or.reduce([sight.mask(each.uncovered) for each in others]))
    if not len(at := np.flatnonzero(asked)):
        return True
    own, page, picture = (each.reshape(-1, 4)[at] for each in (original, sight.page, sight.picture))
    colours = paint.laid_on(own, page)
    alike = difference(colours, page) < paint.LEAST_CONTRAST  # as where its outline lies on the page's
    there = (copy.on_top & sight.in_view(name)).ravel()[at] | alike
    shows = there & (difference(colours, picture) <= _RESTYLED)
    kinds = (colours[:, :3] >> 5).astype(np.intp) @ (64, 8, 1)
    areas, shown = np.bincount(kinds), np.bincount(kinds, weights=shows)
    return shows.mean() >= _SHOWN and bool((shown >= _HALF * areas)[areas >= _MAIN_COLOUR * len(at)].all())
