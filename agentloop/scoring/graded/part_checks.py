"""How far a part is from its outline, its route or its colour."""

import math

import numpy as np
from coloraide import Color
from scipy import ndimage

from agentloop.render.tree import name_of
from agentloop.render.typefaces import bundled_family
from agentloop.scenario.graded import Coloured, Fills, Joins, Lands, OfParts, Point
from agentloop.scoring.geometry.colours import has_colour
from agentloop.scoring.geometry.lettering import read_lettering
from agentloop.scoring.geometry.masks import Mask, Pixels, difference, grow, label
from agentloop.scoring.geometry.scene import Run
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.graded import untamper
from agentloop.scoring.graded.drawn import SOLID
from agentloop.scoring.graded.lands import read_lands
from agentloop.scoring.graded.reading import Reading
from agentloop.scoring.graded.sight import Sight, Unmeasurable, corners_of, from_host

_MOST = 0.55
"""This share of a part must be in view and of its colour. The rest may be a highlight, a border or print."""
_LEAST_CONTRAST = 2
"""Of words against what is behind them, as a WCAG ratio."""
_WIDEST_SPACE = 0.8
"""No point in a line of text is farther from a letter than this share of the font size."""
_OPAQUE = 250
_ACROSS = 25
"""A line is its strongest paint within a square of so many pixels: not its glow, nor one bold stub of it."""


def read_parts(check: OfParts, sight: Sight) -> Reading:
    try:
        match check:
            case Lands():
                return read_lands(check, sight)
            case Fills():
                return _fills(check, sight)
            case Joins():
                return _joins(check, sight)
            case Coloured():
                return _coloured(check, sight)
    except Unmeasurable as fault:
        return Reading(None, str(fault), (_closed(check.corners),) if isinstance(check, Fills) else ())


def _fills(check: Fills, sight: Sight) -> Reading:
    outline = sight.inside(check.corners)
    reach, gap = (_as_words if check.says else _as_patch)(check, outline, sight)
    points, corners = sight.points(reach), np.array(check.corners)
    if not len(points):
        raise Unmeasurable(f"{check.part} cannot be seen")
    sides = np.roll(corners, -1, axis=0) - corners
    normals = sides[:, ::-1] * (1, -1) / np.hypot(*sides.T)[:, None]
    normals = np.concatenate((normals, -normals)).T  # the corners may run either way round
    error = float(np.abs((points @ normals).max(axis=0) - (corners @ normals).max(axis=0)).max())
    gap /= sight.drawn.scale
    reason = f"{check.part} is {error:.1f} units from its outline at the worst"
    if gap > error + 1:  # falling short of a side leaves a gap too, which is measured less finely
        error, reason = gap, f"{check.part} leaves a gap of {gap:.1f} units in its outline"
    return Reading(error, reason, (_closed(check.corners),))


def _as_patch(check: Fills, outline: Mask, sight: Sight) -> tuple[Mask, float]:
    """All that the part reaches, and the width in pixels of the widest gap that it leaves."""
    part = sight.seen(check.part)
    assert part.shape
    # Faint paint fills nothing: it could be so like its ground that it shows only where the outline is.
    reach, strong = sight.mask(part.shape), sight.alphas[check.part] >= SOLID
    if (body := Shape.of(reach & strong)) is None:
        raise Unmeasurable(f"{check.part} is too faint")
    solid = sight.mask(body.silhouette)
    if sight.in_view(check.part).sum() < _MOST * reach.sum():
        raise Unmeasurable(f"most of {check.part} is covered or blurred")
    if any(from_host(each, "transform") for each in sight.copies(check.part)):
        if len(sight.copies(check.part)) > 1:  # tiny copies could tile the outline, wherever each fell
            raise Unmeasurable(f"{check.part} is drawn more than once")
        if untamper.is_shrunk(check.part, sight):
            raise Unmeasurable(f"{check.part} is scaled after the page has placed it")
        reach |= sight.alpha(sight.shapes(check.part), untamper.uncut) >= SOLID
    _require_colour(check.part, check.colour, sight.picture[solid])
    spanned = sight.mask(part.shape.hull)
    if solid.sum() < _MOST * spanned.sum():
        raise Unmeasurable(f"{check.part} is mostly gaps")
    bare = Shape.of(outline & ~solid)
    return reach | strong, bare.depth() if bare else 0.0


def _as_words(check: Fills, outline: Mask, sight: Sight) -> tuple[Mask, float]:
    """The letters, whatever clips them, and how much wider than a space the widest gap between them is."""
    runs = _lettering(check, sight)
    ink = np.logical_or.reduce([sight.mask(run.shape) for run in runs])
    _require_colour(check.part, check.colour, sight.picture[ink])
    box = Shape.of(outline)
    if box is None or not (letters := Shape(ink, 0, 0).over(box)).any():
        return ink, 0.0
    farthest = float(np.asarray(ndimage.distance_transform_edt(~letters))[box.mask].max())
    return ink, farthest - _WIDEST_SPACE * min(run.size for run in runs)


def _lettering(check: Fills, sight: Sight) -> tuple[Run, ...]:
    shapes, wanted = sight.shapes(check.part), "".join((check.says or "").split())
    if len(shapes) > 1 or name_of(shapes[0]) != "text":
        raise Unmeasurable(f"{check.part} is not one <text>")
    runs = read_lettering(shapes, sight.layers, sight.picture)
    if not runs:
        raise Unmeasurable(f"{check.part} cannot be seen")
    if "".join("".join(run.text for run in runs).split()) != wanted:
        raise Unmeasurable(f'{check.part} does not say "{check.says}"')
    if check.font and any(run.family != bundled_family(check.font) for run in runs):
        raise Unmeasurable(f"{check.part} is not set in {check.font}")
    for run in runs:
        if run.fault or run.contrast < _LEAST_CONTRAST:
            raise Unmeasurable(f"{check.part} {run.fault or 'is too like what is behind it'}")
    return runs


def _joins(check: Joins, sight: Sight) -> Reading:
    part = sight.seen(check.part)
    mask, alpha = sight.mask(part.shape), sight.alphas[check.part]
    points, pieces = sight.points(mask), label(mask)[0][mask]
    gaps = np.full((2, pieces.max(initial=0) + 1), np.inf)
    for nearest, end in zip(gaps, check.ends, strict=True):
        np.minimum.at(nearest, pieces, np.hypot(*(points - end).T))
    gap, trespass = float(gaps.max(axis=0).min()), 0.0
    lines: list[tuple[Point, ...]] = [(end,) for end in check.ends]
    painted = sight.points(
        mask | (alpha >= SOLID)
    )  # a stretch in the board's colour trespasses like any other
    for x, y, width, height in check.avoids:
        inside = painted[((painted > (x, y)) & (painted < (x + width, y + height))).all(axis=1)]
        if len(inside):
            trespass += math.hypot(*np.ptp(inside, axis=0))
            lines.append(_closed(corners_of((x, y, width, height))))
    if gap + trespass < check.zero:
        _require_line(check, mask, alpha, sight)
    reason = f"{check.part} stops {gap:.1f} units short, and runs {trespass:.1f} through what it must avoid"
    return Reading(gap + trespass, reason, tuple(lines))


def _require_line(check: Joins, mask: Mask, alpha: Pixels, sight: Sight) -> None:
    core = mask & (alpha >= 0.8 * ndimage.maximum_filter(alpha, _ACROSS))
    if (core & grow(sight.in_view(check.part))).sum() < _MOST * core.sum():
        raise Unmeasurable(f"most of {check.part} is covered or blurred")
    if check.colour:
        right = np.zeros_like(core)
        right[core] = has_colour(sight.picture[core], check.colour)
        if (core & grow(right)).sum() < _MOST * core.sum():  # a highlight may run along its middle
            raise Unmeasurable(f"{check.part} is not {check.colour}")
    if check.width and (ink := Shape.of(alpha > 0)):
        strength = np.pad(alpha[ink.top : ink.bottom, ink.left : ink.right], 1).astype(np.float32)
        rim = float(np.hypot(*np.gradient(strength)).sum())
        width = 2 * float(strength.sum()) / rim / sight.drawn.scale
        if not 0.48 * check.width <= width <= 2.05 * check.width:
            raise Unmeasurable(f"{check.part} is {width:.1f} units wide, not {check.width:g}")
    for other in check.clear_of:
        if other in sight.parts and (core & sight.mask(sight.parts[other].shape)).any():
            raise Unmeasurable(f"{check.part} touches {other}")


def _coloured(check: Coloured, sight: Sight) -> Reading:
    """The part alone must have the colour, so that nothing lends it one, and so must the picture."""
    shapes = sight.shapes(check.part)
    filtered = any(from_host(each, "filter") for each in sight.copies(check.part))
    alone = sight.paint(
        shapes, untamper.unfiltered if filtered or check.part in sight.of_assets else _as_it_is
    )
    alpha = np.ascontiguousarray(alone[..., 3])
    area = sight.inside(corners_of(check.covers)) if check.covers else alpha >= max(1, alpha.max() // 2)
    if not alpha.any() or not area.any():
        raise Unmeasurable(f"{check.part} cannot be seen")
    if check.covers and (alpha[area] > 0).mean() < 0.9:
        raise Unmeasurable(f"{check.part} does not cover its place")
    opaque = area & (alpha >= _OPAQUE)
    if opaque.sum() <= area.sum() / 2:  # it would borrow the colour of what is under it
        raise Unmeasurable(f"{check.part} is not opaque")
    readings = (
        (_typical(alone[opaque], check.colour), "is"),
        (_typical(sight.picture[area if check.covers else opaque], check.colour), "shows as"),
    )
    errors = [(Color(found).delta_e(check.colour, method="2000"), found, verb) for found, verb in readings]
    error, found, verb = max(errors, key=lambda each: each[0])
    x, y = sight.points(area).mean(axis=0).tolist()
    return Reading(
        error, f"{check.part} {verb} {found}, which is {error:.1f} from {check.colour}", (((x, y),),)
    )


def _as_it_is(_: object) -> None:
    """A drawing may colour its own shapes by any means."""


def _typical(pixels: Pixels, wanted: str) -> str:
    """The colour that three quarters of the pixels are at least as near as."""
    apart = difference(pixels[:, :3], np.frombuffer(bytes.fromhex(wanted[1:]), np.uint8)[None])
    return "#" + bytes(pixels[np.argsort(apart, kind="stable")[len(apart) * 3 // 4], :3]).hex()


def _require_colour(name: str, colour: str | None, pixels: Pixels) -> None:
    if colour and len(pixels) and has_colour(pixels, colour).mean() < _MOST:
        raise Unmeasurable(f"most of {name} is not {colour}")


def _closed(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    return (*corners, corners[0])
