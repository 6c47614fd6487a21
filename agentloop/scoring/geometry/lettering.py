"""Reads a part's text: the words come from the source, and whether they show from the finished picture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from agentloop.render.lengths import length
from agentloop.render.tree import Element, inherited
from agentloop.render.typefaces import FALLBACK, bundled_family, coverage
from agentloop.scoring.geometry import paint
from agentloop.scoring.geometry.layers import Layers
from agentloop.scoring.geometry.masks import Mask, Pixels, difference, grow, label, window
from agentloop.scoring.geometry.scene import Run
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.geometry.stretches import Stretch, font_size_of, stretches_of

_MOST_RUNS = 60
_LETTER_SHOWN = 0.7
"""With less of its ink in view, a letter is covered."""
_NOTHING_SHOWN = 0.05
_SMALLEST = 4
"""A font size in pixels, under which letters are only a smudge."""
_BOLDEST_STROKE = 0.2
"""As a share of the font size. A wider one closes up the letters."""


def read_lettering(shapes: Sequence[Element], layers: Layers, picture: Pixels) -> tuple[Run, ...]:
    """`picture` is the finished drawing at full size. Text of which nothing shows is left out."""
    stretches = list(stretches_of(shapes))
    runs: list[Run] = []
    for stretch in stretches[:_MOST_RUNS]:
        ink = layers.ink(stretch)
        if ink and (run := _read(stretch, *ink, layers, picture)):
            runs = [*(under for under in runs if not _is_copy(run, under)), run]
    if runs and stretches[_MOST_RUNS:]:
        runs[-1] = replace(runs[-1], fault=f"is in over {_MOST_RUNS} pieces")
    return tuple(runs)


def _read(
    stretch: Stretch, alpha: Pixels, left: int, top: int, layers: Layers, picture: Pixels
) -> Run | None:
    span, words = stretch.span, stretch.words
    core = paint.painted(alpha) & (alpha > alpha.max() // 4)  # not the faint fringe of a serif
    around = window(picture, left, top, *alpha.shape[::-1])
    ink, ground = around[core], _grounds(around, core, alpha)
    # A thin stroke only partly covers its pixels, so they show only that share of the ink's colour.
    strength = alpha[core, None] / 255
    full_ink = np.clip(ground + (ink.astype(float) - ground) / strength, 0, 255)
    shows = (ink[:, 3] > 0) & (difference(full_ink.astype(np.uint8), ground) >= paint.PLAIN_CONTRAST)
    if (shape := Shape.of(core, left, top)) is None or shows.mean() <= _NOTHING_SHOWN:
        return None
    to_pixels = layers.to_pixels(span)
    size = layers.font_size(span) * float(np.linalg.svd(to_pixels, compute_uv=False)[-1])
    letters = label(core)[0][core]
    shown = np.bincount(letters, weights=shows)[1:] / np.bincount(letters)[1:]
    faults = {
        "is too small to read": size < _SMALLEST * layers.zoom,
        "is blotted out by its stroke": _is_blotted(span),
        "is mirrored": np.linalg.det(to_pixels) < 0,
        "is partly hidden": shown.min() < _LETTER_SHOWN,
        "has characters that the fonts lack": _lacks_characters(span, words),
    }
    ratios = _contrast_ratios(full_ink[shows], ground[shows])
    contrast = float(np.percentile(ratios, 25))  # on a mixed ground, the harder stretch counts
    fault = next((fault for fault, holds in faults.items() if holds), None)
    return Run(words, shape, size, contrast, fault, bundled_family(inherited(span, "font-family")))


def _is_blotted(span: Element) -> bool:
    """A stroke in another colour is a halo, or else it covers the fill, and the picture shows which."""
    fill, stroke = inherited(span, "fill", "black"), inherited(span, "stroke", "none")
    width = length(inherited(span, "stroke-width", "1"))
    is_ink = stroke != "none" and fill in ("none", stroke)
    return is_ink and (width is None or width > _BOLDEST_STROKE * font_size_of(span))


def _grounds(around: Pixels, core: Mask, alpha: Pixels) -> Pixels:
    """For each pixel of ink, the colour of the nearest one that is clear of the letters."""
    taken = grow(core) | (alpha > 0)
    rows, columns = ndimage.distance_transform_edt(taken, return_distances=False, return_indices=True)
    grounds: Pixels = around[rows[core], columns[core]]
    return grounds


def _contrast_ratios(one: NDArray[np.float64], other: Pixels) -> NDArray[np.float64]:
    """As WCAG 2 defines them."""
    colours = np.stack([one[:, :3], other[:, :3]]) / 255
    linear = np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    luminance = linear @ (0.2126, 0.7152, 0.0722) + 0.05
    ratios: NDArray[np.float64] = luminance.max(axis=0) / luminance.min(axis=0)
    return ratios


def _lacks_characters(span: Element, words: str) -> bool:
    """Only letters and digits matter: a missing emoji beside a label does not change what it says."""
    unusual = {ord(c) for c in words if c.isalnum() and not c.isascii()}
    family = bundled_family(inherited(span, "font-family"))
    return bool(unusual and unusual - coverage(family) - coverage(FALLBACK))


def _is_copy(run: Run, other: Run) -> bool:
    """The same words drawn again in almost the same place, as a shadow or an outline."""
    shift = max(abs(run.shape.left - other.shape.left), abs(run.shape.top - other.shape.top))
    return run.text == other.text and shift < run.size / 4
