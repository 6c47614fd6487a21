"""How much a picture differs from the one that it should match, or should have left alone."""

import numpy as np
from PIL import Image, ImageOps

from agentloop.bitmaps import on_white, open_bitmap, size_within
from agentloop.render.composite import composite, picture_of
from agentloop.render.requirements import artwork
from agentloop.scenario.files import InputFile
from agentloop.scenario.graded import Box, Matches, Unchanged
from agentloop.scoring.graded.drawn import SIZE, Drawn
from agentloop.scoring.graded.evidence import differences_picture
from agentloop.scoring.graded.reading import Reading
from agentloop.scoring.likeness.differences import Differences

_SAME = 0.01
"""An answer that takes no work, and has an error below this, is simply the right one."""


def read_matches(check: Matches, drawn: Drawn, start: Drawn | None, *, flows: bool = False) -> Reading:
    """The error is 1 for an answer that takes no work: a flat colour, the bare page, or `start`.

    A page `flows`: its height varies, so the two are compared from the top, at the same width.
    """
    wanted = on_white(picture_of(artwork(check.picture), "picture", SIZE))
    # A region is in the drawing's units. Without one, a drawing of another shape is fitted in, unstretched.
    frame = drawn.picture.size if check.region else wanted.size
    if flows and not check.region:
        taller = min(wanted, drawn.picture, key=lambda each: each.width / each.height)
        frame = taller.size
    left, top, right, bottom = _in_pixels(check.region, drawn) if check.region else (0, 0, *frame)
    if left == right or top == bottom:
        return Reading(None, "the region lies outside the canvas")

    def framed(picture: Image.Image) -> Image.Image:
        picture = _from_the_top(picture, frame) if flows else picture
        return ImageOps.pad(picture, frame, Image.Resampling.LANCZOS, "white").crop(
            (left, top, right, bottom)
        )

    def differences(picture: Image.Image) -> Differences:
        return Differences.between(framed(_no_sharper_than(check.picture, picture)), framed(wanted))

    idle = [start.picture] if start else []
    if drawn.additions and (drawn.additions.under or drawn.additions.over):
        idle.append(composite(Image.new("RGBA", drawn.layer.size), drawn.additions))
    baseline = min((error for each in idle if (error := differences(each).overall) > _SAME), default=1)
    found = differences(drawn.picture)
    error = found.overall / baseline
    reason = f"it differs from {check.picture.name} by {error:.0%} of what drawing nothing would"
    return Reading(error, reason, evidence=differences_picture(framed(wanted), found.marks / check.zero))


def read_unchanged(check: Unchanged, drawn: Drawn, start: Drawn) -> Reading:
    """The error is that of the patch that changed most, so that a busy picture cannot hide a change."""
    if drawn.picture.size != start.picture.size:
        return Reading(None, "the canvas has another shape than at the start")
    free = np.zeros((drawn.picture.height, drawn.picture.width), bool)
    for left, top, right, bottom in (_in_pixels(box, drawn) for box in check.apart_from):
        free[top:bottom, left:right] = True
    if free.all():
        return Reading(None, "`apart_from` leaves nothing to compare")
    found = Differences.between(drawn.picture, start.picture, free)
    reason = f"what had to stay differs by {found.worst:.0%} where it changed most"
    return Reading(found.worst, reason, evidence=differences_picture(start.picture, found.marks / check.zero))


def _from_the_top(picture: Image.Image, frame: tuple[int, int]) -> Image.Image:
    """As wide as the frame. Below its end, the colour of its last row carries on."""
    height = max(1, round(picture.height * frame[0] / picture.width))
    scaled = picture.convert("RGB").resize((frame[0], height), Image.Resampling.LANCZOS)
    laid = Image.new("RGB", frame, tuple(np.median(np.asarray(scaled)[-1], axis=0).astype(int).tolist()))
    laid.paste(scaled)
    return laid


def _no_sharper_than(file: InputFile, picture: Image.Image) -> Image.Image:
    """A small bitmap is soft once it is enlarged, and a perfect copy must not lose by being crisp."""
    side = SIZE if file.suffix == ".svg" else max(open_bitmap(file.data).size)
    if side >= SIZE:
        return picture
    small = picture.resize(size_within(picture, side), Image.Resampling.BOX)
    return small.resize(picture.size, Image.Resampling.LANCZOS)


def _in_pixels(box: Box, drawn: Drawn) -> tuple[int, int, int, int]:
    """Its left, top, right and bottom, within the picture."""
    x, y, width, height = box
    corners = np.rint((*drawn.pixel(x, y), *drawn.pixel(x + width, y + height)))
    left, top, right, bottom = map(int, corners.clip(0, drawn.picture.size * 2))
    return left, top, right, bottom
