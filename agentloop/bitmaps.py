"""Reads users' pictures however their camera or editor saved them."""

import io
from functools import lru_cache

from PIL import Image, ImageOps

_LONGEST_SENT = 2048
"""Providers refuse or shrink larger pictures."""


def open_bitmap(data: bytes) -> Image.Image:
    """Upright, and in RGBA."""
    with Image.open(io.BytesIO(data)) as stored:
        picture = ImageOps.exif_transpose(stored)
    if picture.mode.startswith("I"):  # converting would clip 16-bit greys to white
        picture = picture.point(lambda value: value / 257)
    return picture.convert("RGBA")


def on_white(picture: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def size_within(picture: Image.Image, side: int) -> tuple[int, int]:
    """Its size when the longer side is scaled, up or down, to `side`."""
    width, height = (max(1, round(each * side / max(picture.size))) for each in picture.size)
    return width, height


@lru_cache(maxsize=64)
def png_to_send(data: bytes, side: int | None = None) -> bytes:
    """On white, because providers differ in what they put behind a transparent picture."""
    picture = on_white(open_bitmap(data))
    if side:
        picture = picture.resize(size_within(picture, side), Image.Resampling.LANCZOS)
    picture.thumbnail((_LONGEST_SENT, _LONGEST_SENT))
    picture.save(file := io.BytesIO(), "PNG", icc_profile=None)
    return file.getvalue()
