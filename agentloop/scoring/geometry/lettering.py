"""Reads a part's text: the words come from the source, and whether they show from the finished picture."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from lxml import etree
from numpy.typing import NDArray
from scipy import ndimage

from agentloop.render.lengths import length
from agentloop.render.tree import Element, inherited, name_of, tag
from agentloop.render.typefaces import FALLBACK, bundled_family, coverage
from agentloop.scoring.geometry import paint
from agentloop.scoring.geometry.layers import Layers
from agentloop.scoring.geometry.masks import Mask, Pixels, difference, grow, label, window
from agentloop.scoring.geometry.scene import Run
from agentloop.scoring.geometry.shape import Shape

_SPANS = ("text", "tspan", "textPath", "a")
_NOT_INHERITED = ("dominant-baseline", "alignment-baseline", "textLength", "lengthAdjust", "display")
_MOST_RUNS = 60
_LETTER_SHOWN = 0.7
"""With less of its ink in view, a letter is covered."""
_NOTHING_SHOWN = 0.05
_SMALLEST = 4
"""A font size in pixels, under which letters are only a smudge."""
_BOLDEST_STROKE = 0.2
"""As a share of the font size. A wider one closes up the letters."""
_SIZE_WORDS = {
    "xx-small": 9,
    "x-small": 10,
    "small": 13,
    "medium": 16,
    "large": 18,
    "x-large": 24,
    "xx-large": 32,
}
_RELATIVE_SIZES = {"smaller": 1 / 1.2, "larger": 1.2}


def read_lettering(shapes: Sequence[Element], layers: Layers, picture: Pixels) -> tuple[Run, ...]:
    """`picture` is the finished drawing at full size. Text of which nothing shows is left out."""
    texts = [shape for shape in shapes if name_of(shape) == "text"]
    stretches = [(text, *each) for text in texts for each in _worded(text)]
    runs: list[Run] = []
    for text, number, span, words in stretches[:_MOST_RUNS]:
        ink = layers.ink(text, partial(_show_only, number))
        if ink and (run := _read(span, words, *ink, layers, picture)):
            runs = [*(under for under in runs if not _is_copy(run, under)), run]
    if runs and stretches[_MOST_RUNS:]:
        runs[-1] = replace(runs[-1], fault=f"is in over {_MOST_RUNS} pieces")
    return tuple(runs)


def _worded(text: Element) -> Iterator[tuple[int, Element, str]]:
    """The numbered stretches that are not blank. One that follows a space or starts a line gets a space."""
    spaced, begun = True, set()
    for number, (span, words) in enumerate(_stretches(text)):
        spaced |= span not in begun and any(map(span.get, ("x", "y", "dx", "dy")))
        begun.add(span)
        if words.strip():
            yield number, span, re.sub(r"\s+", " ", " " * spaced + words)
        spaced = not words.strip() and (spaced or bool(words))


def _stretches(span: Element) -> Iterator[tuple[Element, str]]:
    """Each text node in the order written, with the element that styles it."""
    yield span, span.text or ""
    for child in span:
        if isinstance(child.tag, str) and name_of(child) in _SPANS:
            yield from _stretches(child)
        yield span, child.tail or ""


def _show_only(wanted: int, text: Element) -> None:
    """Paints one stretch of a `<text>` plain black, and leaves the others their room but no paint."""
    number = 0

    def wrapped(words: str | None, span: Element) -> Element:
        nonlocal number
        piece = etree.Element(tag("tspan"), visibility="visible" if number == wanted else "hidden")
        piece.text, number = words, number + 1
        fill, stroke = inherited(span, "fill", "black"), inherited(span, "stroke", "none")
        piece.attrib.update({"fill-opacity": "1", "stroke-opacity": "1", "stroke-dasharray": "none"})
        piece.set("fill", "none" if fill == "none" and stroke != "none" else "black")
        piece.set("stroke", "black" if stroke != "none" and fill in ("none", stroke) else "none")  # no halo
        for name in _NOT_INHERITED:
            if value := span.get(name):
                piece.set(name, value)
        return piece

    def visit(span: Element) -> None:
        children = list(span)
        span.insert(0, wrapped(span.text, span))
        span.text = None
        for child in children:
            if isinstance(child.tag, str) and name_of(child) in _SPANS:
                visit(child)
            tail, child.tail = child.tail, None
            child.addnext(wrapped(tail, span))

    visit(text)


def _read(
    span: Element, words: str, alpha: Pixels, left: int, top: int, layers: Layers, picture: Pixels
) -> Run | None:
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
    size = _font_size(span) * float(np.linalg.svd(to_pixels, compute_uv=False)[-1])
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
    return is_ink and (width is None or width > _BOLDEST_STROKE * _font_size(span))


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


def _font_size(span: Element) -> float:
    size = 16.0
    for element in reversed([span, *span.iterancestors()]):
        stated = element.get("font-size", "").strip().lower()
        if re.fullmatch(r"[\d.]+em", stated):
            size *= (length(stated) or 0.0) / 16
        elif (absolute := _SIZE_WORDS.get(stated, length(stated, size))) is not None:
            size = absolute
        else:
            size *= _RELATIVE_SIZES.get(stated, 1)
    return size


def _lacks_characters(span: Element, words: str) -> bool:
    """Only letters and digits matter: a missing emoji beside a label does not change what it says."""
    unusual = {ord(c) for c in words if c.isalnum() and not c.isascii()}
    family = bundled_family(inherited(span, "font-family"))
    return bool(unusual and unusual - coverage(family) - coverage(FALLBACK))


def _is_copy(run: Run, other: Run) -> bool:
    """The same words drawn again in almost the same place, as a shadow or an outline."""
    shift = max(abs(run.shape.left - other.shape.left), abs(run.shape.top - other.shape.top))
    return run.text == other.text and shift < run.size / 4
