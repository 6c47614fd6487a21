"""Whether all the text of a picture can be read."""

import copy
import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy import ndimage

from agentloop.scenario.graded import Readable
from agentloop.scoring.geometry.all_text import MOST_PIECES, AllText, Unseen, read_drawing
from agentloop.scoring.geometry.browser_layers import take_apart
from agentloop.scoring.geometry.layers import BEYOND
from agentloop.scoring.geometry.lettering import AT_THE_EDGE
from agentloop.scoring.geometry.scene import Run
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.geometry.text_checks import ROUNDING, quoted
from agentloop.scoring.graded.drawn import Drawn
from agentloop.scoring.graded.evidence import texts_picture
from agentloop.scoring.graded.reading import Reading

SIZE = 1000
"""The longer side, in pixels, at which a drawing is read."""
_SIDEWAYS = 0.25
"""Scrolling sideways counts as this share of the texts."""
_MOST_NAMED = 3
# These are in font sizes.
_LETTER_GAP = 0.4
_GRAZE = 0.04
"""The area that two texts may share, as where a descender meets the next line. A letter is about 0.3."""
_OVERHANG = 0.15
"""How far a text may run over the edge and lose only the rim of a letter."""


def text_of(drawn: Drawn) -> AllText:
    drawing, layers = take_apart(copy.deepcopy(drawn.tree), (), drawn.additions, drawn.renderer, size=SIZE)
    return read_drawing(drawing, layers, layers.picture(drawing.shapes))


def read_readable(check: Readable, text: AllText) -> Reading:
    runs, unseen = list(filter(_has_words, text.runs)), list(filter(_has_words, text.unseen))
    height, width = text.picture.shape[:2]
    met = dict(_collisions(runs))
    judged = [(run, _fault(check, run, met.get(run), width, height)) for run in runs]
    faulty: list[tuple[Run | Unseen, str]] = [(run, fault) for run, fault in judged if fault]
    faulty += [(each, _why_unseen(each, width, height)) for each in unseen]
    sound = [run.shape for run, fault in judged if not fault]
    picture = texts_picture(
        text.picture, sound, [each.shape for each, _ in faulty if each.shape], text.sideways > 0
    )
    if not (count := len(runs) + len(unseen)):
        reason = f"it has over {MOST_PIECES:,} pieces of text" if text.too_much else "it has no text"
        return Reading(None, reason, evidence=picture)
    share, reason = len(faulty) / count, _summary(faulty, count)
    if text.sideways:
        share, reason = share + _SIDEWAYS, f"the page scrolls {text.sideways} pixels sideways, and {reason}"
    return Reading(math.sqrt(min(share, 1)), reason, evidence=picture)


def _has_words(piece: Run | Unseen) -> bool:
    """A bullet or a bar between two links is decoration."""
    return any(character.isalnum() for character in piece.text)


def _fault(check: Readable, run: Run, met: Run | None, width: int, height: int) -> str | None:
    shape = run.shape
    overhang = max(-shape.left, -shape.top, shape.right - width, shape.bottom - height)
    if overhang > min(_OVERHANG * run.size, BEYOND / 2):  # large letters are not followed all the way out
        return AT_THE_EDGE
    if met:
        return f"runs into {quoted(met.text)}"
    if run.size < check.size * (1 - ROUNDING):
        return f"has a font size of {run.size:.1f} pixels"
    if run.fault:
        return run.fault
    if run.contrast < check.contrast * (1 - ROUNDING) and not run.disabled:
        return f"has a contrast of {run.contrast:.1f} to 1"
    return None


def _why_unseen(piece: Unseen, width: int, height: int) -> str:
    shape = piece.shape
    if shape is None or min(shape.right, shape.bottom, width - shape.left, height - shape.top) <= 0:
        return "is out of view"
    return "is hidden, or in the colour of what is behind it"


def _collisions(runs: Sequence[Run]) -> Iterator[tuple[Run, Run]]:
    """Each run that lies across another, with the first such."""
    boxes = np.array([(run.shape.left, run.shape.top, run.shape.right, run.shape.bottom) for run in runs])
    body = cache(_body)
    for run, box in zip(runs, boxes, strict=True):
        near = np.flatnonzero(((boxes[:, :2] < box[2:]) & (boxes[:, 2:] > box[:2])).all(axis=1)).tolist()
        for other in (runs[index] for index in near if runs[index] is not run):
            both = body(run).shared(body(other))
            if both and both.area > _GRAZE * min(run.size, other.size) ** 2:
                yield run, other
                break


def _body(run: Run) -> Shape:
    """The words as solid patches, since the strokes of two can interleave and hardly touch."""
    reach = max(1, round(_LETTER_GAP * run.size / 2))
    grown = ndimage.maximum_filter(np.pad(run.shape.mask, reach), 2 * reach + 1)
    closed = ndimage.minimum_filter(grown, 2 * reach + 1)[reach:-reach, reach:-reach]
    return Shape(closed, run.shape.left, run.shape.top)


def _summary(faulty: Sequence[tuple[Run | Unseen, str]], count: int) -> str:
    if not faulty:
        return f"all {count} texts can be read" if count > 1 else "its text can be read"
    named = "; ".join(f"{quoted(each.text)} {fault}" for each, fault in faulty[:_MOST_NAMED])
    more = f"; and {len(faulty) - _MOST_NAMED} more" if faulty[_MOST_NAMED:] else ""
    return f"{len(faulty)} of {count} texts cannot be read: {named}{more}"
