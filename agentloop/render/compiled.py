"""What an answer compiled to, as the SVG that is drawn and measured."""

from base64 import b64encode
from collections.abc import Iterable

from agentloop.languages.language import Compiled
from agentloop.render.rendering import Notice, png_size


def svg_of(source: str, compiled: Compiled | None) -> str:
    if compiled is None:
        return source
    return holding_bitmap(compiled.data) if compiled.form == "png" else compiled.text


def holding_bitmap(png: bytes) -> str:
    """An SVG of a picture, with a unit for each pixel."""
    width, height = png_size(png)
    image = (
        f'<image width="{width}" height="{height}" href="data:image/png;base64,{b64encode(png).decode()}"/>'
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">{image}</svg>'


def of_the_answer(warnings: Iterable[Notice], compiled: Compiled | None) -> tuple[Notice, ...]:
    """A compiler may make a bitmap, as of a heat map. That is not the model's doing."""
    return tuple(each for each in warnings if compiled is None or each.code != "raster-image")
