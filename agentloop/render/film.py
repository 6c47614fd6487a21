"""The frames of an animated drawing, as files and as a filmstrip. This needs Pillow and no browser."""

import io
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Literal

from PIL import Image, ImageDraw, ImageFont, ImageSequence

from agentloop.font_names import FOLDER

FRAMES = 40
ON_THE_STRIP = (0, 3, 7, 10, 13, 17, 24, 31, 39)
"""Six frames of the first period and three of the second. Even steps could make a wheel look still."""
_COLUMNS = 3
_LARGEST_CELL = 1024
_FILM, _LETTERING = "#20242b", "white"


def frame_times(seconds: float) -> tuple[float, ...]:
    return tuple(round(seconds * number / FRAMES, 3) for number in range(FRAMES))


def filmstrip(frames: Sequence[Image.Image], times: Sequence[float]) -> Image.Image:
    """Nine of the frames in reading order, each under its time."""
    scale = min(1.0, _LARGEST_CELL / max(frames[0].size))
    width, height = (max(1, round(side * scale)) for side in frames[0].size)
    caption = max(14, max(width, height) // 16)
    bold = font(caption * 2 // 3, "DejaVuSans-Bold")
    labels = {number: f"t = {times[number]:g} s" for number in ON_THE_STRIP}
    gutter = caption // 4
    across = max(width, *(math.ceil(bold.getlength(label)) for label in labels.values())) + gutter
    down = caption + height
    strip = Image.new("RGB", (_COLUMNS * across + gutter, len(labels) // _COLUMNS * down + gutter), _FILM)
    pen = ImageDraw.Draw(strip)
    for place, (number, label) in enumerate(labels.items()):
        left, top = gutter + place % _COLUMNS * across, place // _COLUMNS * down
        pen.text((left, top + caption // 2), label, _LETTERING, bold, anchor="lm")
        strip.paste(frames[number].resize((width, height)), (left, top + caption))
    return strip


def write_frames(
    frames: Sequence[Image.Image], times: Sequence[float], form: Literal["WEBP", "GIF"] = "WEBP"
) -> bytes:
    """A file that loops. The WebP is lossless."""
    steps = [max(1, round(1000 * (later - earlier))) for earlier, later in pairwise(times)]
    settings = {"lossless": True, "quality": 25, "method": 0} if form == "WEBP" else {}
    file = io.BytesIO()
    frames[0].save(
        file, form, save_all=True, append_images=frames[1:], duration=[*steps, steps[-1]], loop=0, **settings
    )
    return file.getvalue()


def read_frames(webp: bytes, times: Sequence[float]) -> list[Image.Image]:
    """One picture for each time, although the file holds a run of equal frames only once."""
    frames: list[Image.Image] = []
    ends = 0
    with Image.open(io.BytesIO(webp)) as film:
        for stored in ImageSequence.Iterator(film):
            picture = stored.convert("RGB")
            ends += stored.info.get("duration", 0)
            frames += [picture for time in times[len(frames) :] if round(1000 * time) < ends]
    return frames + [picture] * (len(times) - len(frames))


def as_png(picture: Image.Image, **settings: Any) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", **{"compress_level": 3} | settings)
    return file.getvalue()


@cache
def font(size: int, face: str = "DejaVuSans") -> ImageFont.FreeTypeFont:
    """For captions."""
    return ImageFont.truetype(FOLDER / f"{face}.ttf", size, layout_engine=ImageFont.Layout.BASIC)
