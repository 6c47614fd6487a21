"""Reads text: the words come from the source, and whether they show from the finished picture."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from agentloop.font_names import FALLBACK
from agentloop.languages.language import SHORTENED
from agentloop.render.lengths import length
from agentloop.render.tree import Element, inherited
from agentloop.render.typefaces import bundled_family, coverage
from agentloop.scoring.geometry import paint
from agentloop.scoring.geometry.layers import Cutout, Layers
from agentloop.scoring.geometry.masks import Mask, Pixels, difference, grow, label, window
from agentloop.scoring.geometry.scene import Run
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.geometry.stretches import Stretch, font_size_of, stretches_of

MIRRORED, AT_THE_EDGE = "is mirrored", "is cut off by the edge"
_MOST_RUNS = 60
_LETTER_SHOWN = 0.7
"""With less of its ink in view, a letter is covered."""
_NOTHING_SHOWN = 0.05
_SMALLEST = 4
"""A font size in pixels, under which letters are only a smudge."""
_BOLDEST_STROKE = 0.2
"""As a share of the font size. A wider one closes up the letters."""


@dataclass(frozen=True, eq=False)
class Ink:
    """Some words by themselves in solid ink, from any renderer."""

    words: str
    alpha: Pixels
    left: int
    top: int
    size: float
    """The font size in pixels, across the direction in which it is squashed most."""
    family: str
    fault: str | None = None
    """Why it cannot be read, if that is known without the picture."""
    ids: tuple[str, ...] = ()
    disabled: bool = False
    snaps: bool = False
    """A browser rounds each letter's place to a pixel, and not always the same way."""


def read_lettering(shapes: Sequence[Element], layers: Layers, picture: Pixels) -> tuple[Run, ...]:
    """`picture` is the finished drawing at full size. Text of which nothing shows is left out."""
    stretches = list(stretches_of(shapes))
    inks = filter(None, inks_of(stretches[:_MOST_RUNS], layers))
    runs = without_copies(filter(None, (read_ink(ink, picture, layers.zoom) for ink in inks)))
    if runs and stretches[_MOST_RUNS:]:
        runs[-1] = replace(runs[-1], fault=f"is in over {_MOST_RUNS} pieces")
    return tuple(runs)


def inks_of(stretches: Sequence[Stretch], layers: Layers) -> list[Ink | None]:
    """None for words that paint nothing on the canvas or near it."""

    def ink(stretch: Stretch, cutout: Cutout) -> Ink:
        span, to_pixels = stretch.span, layers.to_pixels(stretch.span)
        size = layers.font_size(span) * float(np.linalg.svd(to_pixels, compute_uv=False)[-1])
        faults = {
            "is blotted out by its stroke": _is_blotted(span),
            MIRRORED: np.linalg.det(to_pixels) < 0,
            "is cut short": span.get(SHORTENED) is not None,
        }
        family = bundled_family(inherited(span, "font-family"))
        return Ink(stretch.words, *cutout, size, family, _first(faults))

    cutouts = zip(stretches, layers.inks(stretches), strict=True)
    return [cutout and ink(stretch, cutout) for stretch, cutout in cutouts]


def read_ink(ink: Ink, picture: Pixels, zoom: float = 1) -> Run | None:
    """None if nothing of it shows in the picture."""
    core = core_of(ink)
    if (shape := Shape.of(core, ink.left, ink.top)) is None:
        return None
    letters = label(core)[0][core] - 1

    def shown(ratios: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(letters, weights=ratios > 0) / np.bincount(letters)

    ratios = _ratios_in(picture, ink, core, ink.left)
    for shift in (-1, 1) if ink.snaps else ():
        if (missing := shown(ratios) < _LETTER_SHOWN).any():
            beside = _ratios_in(picture, ink, core, ink.left + shift)
            ratios = np.where((missing & (shown(beside) == 1))[letters], beside, ratios)
    if (ratios > 0).mean() <= _NOTHING_SHOWN:
        return None
    faults = {
        "is too small to read": ink.size < _SMALLEST * zoom,
        ink.fault or "": ink.fault is not None,
        "is partly hidden": shown(ratios).min() < _LETTER_SHOWN,
        "has characters that the fonts lack": _lacks_characters(ink),
    }
    contrast = float(np.percentile(ratios[ratios > 0], 25))  # on a mixed ground, the harder stretch counts
    return Run(ink.words, shape, ink.size, contrast, _first(faults), ink.family, ink.ids, ink.disabled)


def _ratios_in(picture: Pixels, ink: Ink, core: Mask, left: int) -> NDArray[np.float64]:
    """The contrast of each pixel of the letters with its ground, or 0 where it does not show."""
    around = window(picture, left, ink.top, *ink.alpha.shape[::-1])
    found, ground = around[core], _grounds(around, core, ink.alpha)
    # A thin stroke only partly covers its pixels, so they show only that share of the ink's colour.
    strength = ink.alpha[core, None] / 255
    full_ink = np.clip(ground + (found.astype(float) - ground) / strength, 0, 255)
    shows = (found[:, 3] > 0) & (difference(full_ink.astype(np.uint8), ground) >= paint.PLAIN_CONTRAST)
    return np.where(shows, _contrast_ratios(full_ink, ground), 0)


def core_of(ink: Ink) -> Mask:
    """The letters, without the faint fringe of a serif."""
    core: Mask = paint.painted(ink.alpha) & (ink.alpha > ink.alpha.max() // 4)
    return core


def without_copies(runs: Iterable[Run]) -> list[Run]:
    """Of the same words drawn again in almost the same place, as a shadow or an outline, keeps the last."""
    kept: list[Run] = []
    later: dict[str, list[Run]] = {}
    for run in reversed(list(runs)):
        if not any(_is_copy(over, run) for over in later.setdefault(run.text, [])):
            kept.append(run)
        later[run.text].append(run)
    return kept[::-1]


def _first(faults: dict[str, bool]) -> str | None:
    return next((fault for fault, holds in faults.items() if holds), None)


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


def _lacks_characters(ink: Ink) -> bool:
    """Only letters and digits matter: a missing emoji beside a label does not change what it says."""
    unusual = {ord(c) for c in ink.words if c.isalnum() and not c.isascii()}
    return bool(unusual and unusual - coverage(ink.family) - coverage(FALLBACK))


def _is_copy(run: Run, other: Run) -> bool:
    shift = max(abs(run.shape.left - other.shape.left), abs(run.shape.top - other.shape.top))
    return shift < run.size / 4
