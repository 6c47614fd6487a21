"""Lays a drawing's pixels between what lies under and over it. Drawn apart, none can alter another."""

import io
from functools import lru_cache

from PIL import Image

from agentloop.bitmaps import on_white, open_bitmap, size_within
from agentloop.render.additions import fonts_of, scenarios_fault
from agentloop.render.clean import clean
from agentloop.render.rendering import Additions
from agentloop.render.resvg_compat import lower
from agentloop.render.still import draw
from agentloop.render.tree import Element


def layer_of(lowered: Element, size: int) -> Image.Image:
    """In RGBA, transparent where nothing is painted."""
    with Image.open(io.BytesIO(draw(lowered, size, None))) as picture:
        return picture.convert("RGBA")


def composite(layer: Image.Image, additions: Additions | None) -> Image.Image:
    """The finished picture, in RGB."""
    added = additions or Additions()
    if added.under:
        layer = Image.alpha_composite(_stretched(added.under, "under", layer.size, added.fonts), layer)
    if added.over:
        layer = Image.alpha_composite(layer, _stretched(added.over, "over", layer.size, added.fonts))
    return on_white(layer)


def picture_of(artwork: str | bytes, key: str, size: int) -> Image.Image:
    """A scenario's SVG text or bitmap in RGBA, `size` pixels on its longer side. `key` names it in errors."""
    if isinstance(artwork, bytes):
        picture = open_bitmap(artwork)
        return picture.resize(size_within(picture, size), Image.Resampling.LANCZOS)
    with scenarios_fault(key):
        root = clean(artwork).root
        lower(root)
        return layer_of(root, size)


@lru_cache(maxsize=8)  # every turn of an episode has the same ones
def _stretched(
    artwork: str | bytes, key: str, size: tuple[int, int], fonts: tuple[bytes, ...]
) -> Image.Image:
    with fonts_of(Additions(fonts=fonts)):
        return picture_of(artwork, key, max(size)).resize(size, Image.Resampling.LANCZOS)
