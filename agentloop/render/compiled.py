"""What an answer compiled to, as the SVG that is drawn and measured."""

from base64 import b64encode
from collections.abc import Iterable
from io import BytesIO
from typing import TYPE_CHECKING

from agentloop.languages.language import Compiled
from agentloop.render.rendering import DrawingError, Notice

if TYPE_CHECKING:
    from PIL import Image

_LONGEST_SIDE, _MOST_BYTES = 2048, 1_400_000
"""Of a bitmap, so that the SVG that holds it keeps within `limits.MAX_CHARACTERS`."""


def svg_of(source: str, compiled: Compiled | None) -> str:
    if compiled is None:
        return source
    if compiled.form != "png":
        return compiled.text
    from agentloop.bitmaps import on_white, open_bitmap  # only workers pay for loading Pillow

    try:
        return holding_bitmap(on_white(open_bitmap(compiled.data)))
    except OSError:
        raise DrawingError("unrenderable", "It compiled to a PNG that cannot be read.") from None


def holding_bitmap(picture: "Image.Image") -> str:
    """An SVG of an RGB picture, with a unit for each pixel."""
    return svg_around(bitmap_element(picture), picture.size)


def svg_around(elements: str, size: tuple[int, int]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size[0]} {size[1]}">{elements}</svg>'


def bitmap_element(picture: "Image.Image", left: int = 0, top: int = 0) -> str:
    small = picture.copy()
    small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    for form in ("png", "jpeg"):
        small.save(file := BytesIO(), form, quality=90, compress_level=3)
        if file.tell() <= _MOST_BYTES or picture.mode == "RGBA":
            break
    place = f'x="{left}" y="{top}" width="{picture.width}" height="{picture.height}"'
    url = f"data:image/{form};base64,{b64encode(file.getvalue()).decode()}"
    return f'<image {place} preserveAspectRatio="none" href="{url}"/>'


def of_the_answer(warnings: Iterable[Notice], compiled: Compiled | None) -> tuple[Notice, ...]:
    """A compiler may make a bitmap, as of a heat map. That is not the model's doing."""
    own = compiled is None or compiled.form == "html"
    return tuple(each for each in warnings if own or each.code != "raster-image")
