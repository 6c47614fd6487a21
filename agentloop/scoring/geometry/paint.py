"""What a person can make out of paint, and which of it is one part. These take arrays from any renderer.

A mark is judged by its contrast and its width together: slightly blurred, it must still differ from its
ground. So a thin line needs more contrast than a broad patch, whichever way it runs.

Figures are for a canvas of `scene.SIZE` pixels; `zoom` is how many times larger the one at hand is.
"""

import numpy as np
from scipy import ndimage

from agentloop.scenario.parts import PartSpec
from agentloop.scoring.geometry.masks import Labels, Mask, Pixels, blur, difference, fill, grow, label, shrink
from agentloop.scoring.geometry.scene import Part
from agentloop.scoring.geometry.shape import Shape

LEAST_CONTRAST = 8
"""Out of 255, in the channel that differs most, once blurred."""
PLAIN_CONTRAST = 2 * LEAST_CONTRAST
"""A part must reach this somewhere, for its fainter paint to be noticed."""
_BLUR = 2.4
"""A deviation. It leaves a line of one pixel a sixth of its contrast."""
_LEAST_WEIGHT = 0.1
"""Paint under this share of the part's boldest does not count, so a faint line bridges no gap."""
_SPECK = 20
"""A piece of fewer square pixels is dropped."""
_LEAST_ATTACHMENT = 60
"""The area of a piece that belongs to a part without being joined to it."""
_REACH = 8
_LEAST_SEEN = 15
_LEAST_DASHES = 6
_LONGEST_BREAK = 0.15
"""In a dashed outline, as a share of the distance across it."""


def painted(alpha: Pixels) -> Mask:
    """Leaves out the outer half of a soft edge."""
    most = grow(alpha)
    return alpha > (most >> 1) - (most >> 3)  # a little under half, so that a slanting line stays whole


def made_out(contrast: Pixels, zoom: float = 1) -> Mask:
    """Where a mark with this contrast can be seen."""
    return (contrast >= LEAST_CONTRAST) & grow(blur(contrast, _BLUR * zoom) >= LEAST_CONTRAST)


def contrast_of(paint: Pixels, ground: Pixels) -> Pixels:
    """How much RGBA paint changes the ground."""
    return ((difference(paint, ground).astype(np.uint16) * paint[..., 3] + 255) >> 8).astype(np.uint8)


def stands_out(paint: Pixels, backdrop: Pixels, zoom: float = 1) -> Mask:
    return made_out(contrast_of(paint, backdrop), zoom)


def laid_on(paint: Pixels, ground: Pixels) -> Pixels:
    alpha = paint[..., 3:].astype(np.uint16)
    mixed: Pixels = ((paint * alpha + ground * (255 - alpha) + 127) // 255).astype(np.uint8)
    return mixed


def without_hairlines(mask: Mask, alpha: Pixels, zoom: float = 1) -> Mask:
    """The mask without what is lost beside the part's boldest paint, for being far thinner or clearer."""
    return mask & grow(blur(alpha, _BLUR * zoom) >= _LEAST_WEIGHT * float(alpha.max()))


def assemble(
    name: str, spec: PartSpec, mask: Mask, seen: Mask, left: int = 0, top: int = 0, zoom: float = 1
) -> Part:
    """A part from its pixels, without specks, wholly hidden pieces, or pieces that lie off by themselves."""
    labels, count = label(mask)
    areas = np.bincount(labels[mask], minlength=count + 1) / zoom**2
    shown = np.bincount(labels[seen & mask], minlength=count + 1) / zoom**2
    in_sight = (areas > 0) & (shown >= np.minimum(_LEAST_SEEN, areas / 2))
    dotted = areas.max() < 0.15 * areas.sum()  # a dashed line or small lettering is all specks
    kept = in_sight & (areas >= (np.clip(areas.max() / 4, 4, _SPECK) if dotted else _SPECK))
    if shown[in_sight if spec.scattered else kept].sum() < _LEAST_SEEN:
        return Part(name, None, spec, in_view=0)
    pieces = tuple(
        Shape(labels[rows, columns] == number, left + columns.start, top + rows.start)
        for number, (rows, columns) in enumerate(ndimage.find_objects(labels), start=1)
        if kept[number]
    )
    body = mask if in_sight[1:].all() else in_sight[labels]
    outline = None if spec.scattered else _dashed_outline(body, labels, int(in_sight.sum()))
    if not spec.scattered and outline is None and count > 1:
        attached = kept if dotted else kept & (areas >= min(_LEAST_ATTACHMENT, areas[kept].max()))
        body = attached[labels] if attached.sum() == 1 else _main_cluster(attached[labels], body, zoom)
    in_view = np.count_nonzero(body & seen) / np.count_nonzero(body)
    shape = Shape.of(body if outline is None else body | outline, left, top)
    return Part(name, shape, spec, pieces, in_view, Shape.of(body & seen, left, top))


def _main_cluster(mask: Mask, with_specks: Mask, zoom: float) -> Mask:
    """The one that covers most with its holes filled in, so that a thin outline outweighs what is in it."""
    lines, _ = label(grow(with_specks))  # a line under a pixel wide falls into specks where it slants
    mask = with_specks & np.isin(lines, np.unique(lines[mask]))
    solid = fill(mask)
    clusters, _ = label(ndimage.maximum_filter(solid, max(1, round(_REACH * zoom))))
    main: Mask = mask & (clusters == np.bincount(clusters[solid]).argmax())
    return main


def crossings(pale: Mask, marked: Mask, zoom: float = 1) -> Mask:
    """The pieces of `pale` that are so short that the eye carries the marked paint on through them."""
    pieces, count = label(pale)
    near = ndimage.maximum_filter(marked, 2 * round(_REACH * zoom) + 1)
    short: Mask = pale & (np.bincount(pieces[pale & ~near], minlength=count + 1) == 0)[pieces]
    return short


def _dashed_outline(mask: Mask, labels: Labels, pieces: int) -> Mask | None:
    """The unbroken line that a person sees, if many pieces lie close together all the way round the part."""
    if pieces < _LEAST_DASHES or (whole := Shape.of(mask)) is None:
        return None
    hull, frame = whole.hull, Shape(mask, 0, 0)
    area = hull.over(frame)
    if len(np.unique(labels[mask & ~shrink(shrink(area))])) < _LEAST_DASHES:
        return None
    strays = np.max(whole.tree.query(hull.edge)[0])
    return area & ~shrink(area) if 2 * strays <= _LONGEST_BREAK * whole.length else None
