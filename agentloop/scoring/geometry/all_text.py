"""All the text of a picture, with no need of ids."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from agentloop.render.tree import tag
from agentloop.scoring.geometry.labels import Labelled
from agentloop.scoring.geometry.layers import Layers
from agentloop.scoring.geometry.lettering import Ink, core_of, inks_of, read_ink, without_copies
from agentloop.scoring.geometry.masks import Pixels
from agentloop.scoring.geometry.scene import Run
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.geometry.stretches import Stretch, stretches_of
from agentloop.workers.process import restart_clock

MOST_PIECES = 3000
_PIECES_A_JOB = 500
"""A heat map with a number in each cell earns more of a worker's time."""


@dataclass(frozen=True)
class Unseen:
    """Words that were painted, and of which nothing shows."""

    text: str
    shape: Shape | None
    """None if they lie far outside the picture."""


@dataclass(frozen=True, eq=False)
class AllText:
    picture: Pixels
    runs: tuple[Run, ...] = ()
    """In the order written."""
    unseen: tuple[Unseen, ...] = ()
    too_much: bool = False
    """It has over `MOST_PIECES` pieces, and none was read."""
    sideways: int = 0
    """How many pixels a page can be scrolled across."""


def read_drawing(drawing: Labelled, layers: Layers, picture: Pixels) -> AllText:
    """`picture` is the finished drawing at full size."""
    stretches = [each for each in stretches_of(drawing.shapes) if each.is_painted]
    if len(stretches) > MOST_PIECES:
        return AllText(picture, too_much=True)
    restart_clock(1 + len(stretches) / _PIECES_A_JOB)
    inks = zip(stretches, inks_of(stretches, layers), strict=True)
    pieces = (ink or Unseen(each.words, None) for each, ink in inks if ink or not _has_a_stand_in(each))
    return read_all(pieces, picture, layers.zoom)


def read_all(pieces: Iterable[Ink | Unseen], picture: Pixels, zoom: float = 1, sideways: int = 0) -> AllText:
    read = [
        each if isinstance(each, Unseen) else read_ink(each, picture, zoom) or _unseen(each)
        for each in pieces
    ]
    runs = without_copies(each for each in read if isinstance(each, Run))
    unseen = (each for each in read if isinstance(each, Unseen) and not _lies_behind(each, runs))
    return AllText(picture, tuple(runs), tuple(unseen), sideways=sideways)


def _unseen(ink: Ink) -> Unseen:
    return Unseen(ink.words, Shape.of(core_of(ink), ink.left, ink.top))


def _lies_behind(unseen: Unseen, runs: list[Run]) -> bool:
    """It is the halo or the shadow of words that do show."""
    return unseen.shape is not None and any(
        np.hypot(*np.subtract(run.shape.centre, unseen.shape.centre)) < run.size / 3
        for run in runs
        if run.text == unseen.text
    )


def _has_a_stand_in(stretch: Stretch) -> bool:
    """Diagram editors write each label twice in a <switch>, as HTML and as <text>."""
    return next(stretch.text.iterancestors(tag("switch")), None) is not None
