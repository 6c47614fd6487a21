"""Draws a lowered tree with resvg. It can kill the process, so call it from a worker's job."""

import copy
import hashlib
import io
import math

from PIL import Image

from agentloop.render import data_urls
from agentloop.render.bounds import fill_box
from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.lengths import length
from agentloop.render.parse import parse
from agentloop.render.rendering import DrawingError, png_size
from agentloop.render.resvg import rasterise
from agentloop.render.tree import TEXT_TAGS, XLINK_HREF, Element, href_of, name_of, named, remove

_BROWSER_DEFAULT = (300.0, 150.0)


def canvas_of(root: Element) -> Canvas:
    """The viewBox; failing that the width and height; failing that, room for the shapes."""
    if box := view_box_of(root):
        return box
    width, height = length(root.get("width", "")), length(root.get("height", ""))
    if width is None or height is None:
        right, bottom = _reach(root)
        width, height = right if width is None else width, bottom if height is None else height
    if not (1e-30 < width < 1e30 and 1e-30 < height < 1e30):
        raise DrawingError(
            "empty-canvas", f"The SVG is {width:g} by {height:g}. Give it a viewBox with an area."
        )
    return Canvas(0.0, 0.0, width, height)


def _reach(root: Element) -> tuple[float, float]:
    """A browser gives a drawing with no size its whole window, so nothing may be cropped."""
    box = fill_box(root, Canvas(0.0, 0.0, *_BROWSER_DEFAULT))
    if box is None or min(box.x + box.width, box.y + box.height) <= 0:
        return _BROWSER_DEFAULT
    return _with_margin(box.x, box.width), _with_margin(box.y, box.height)


def _with_margin(start: float, extent: float) -> float:
    return float(math.ceil(start + extent + max(0.0, min(start, extent / 10))))


def draw(root: Element, size: int, background: str | None = "white") -> bytes:
    """A PNG of the canvas, `size` pixels on its longer side. With no background it is transparent."""
    return rasterise(root, canvas_of(root), size, background)


def summarise(png: bytes) -> tuple[str, bool]:
    """A hash of the picture's size and pixels, and whether it is one flat colour."""
    with Image.open(io.BytesIO(png)) as picture:
        pixels = (picture if picture.mode == "RGBA" else picture.convert("RGBA")).tobytes()
        digest = hashlib.sha256(f"{picture.width}x{picture.height}:".encode())
    digest.update(pixels)
    return digest.hexdigest(), pixels == pixels[:4] * (len(pixels) // 4)


def pixels_hash(picture: Image.Image) -> str:
    return hashlib.sha256(f"{picture.width}x{picture.height}:".encode() + picture.tobytes()).hexdigest()


def summarise_own(png: bytes) -> tuple[str, bool]:
    """`summarise` for what `draw` made, mostly without decoding it, which costs a tenth of a render.

    resvg writes the same pixels as the same bytes, and one flat colour in under a hundredth of their size.
    """
    width, height = png_size(png)
    could_be_flat = len(png) < 200 + 8 * height + 4 * width * height / 100
    return hashlib.sha256(png).hexdigest(), could_be_flat and summarise(png)[1]


def without_text(root: Element) -> Element:
    """A copy on the same canvas with no text, so that a caption cannot say what the picture shows."""
    bare = copy.deepcopy(root)
    bare.set("viewBox", canvas_of(root).view_box)
    _strip_text(bare)
    return bare


def _strip_text(root: Element) -> None:
    for element in named(root, *TEXT_TAGS):
        if name_of(element) in ("text", "foreignObject"):
            remove(element)
        elif (url := href_of(element)).startswith(data_urls.SVG_PREFIX):
            inner = parse(data_urls.decode(url).decode()).root
            _strip_text(inner)
            element.attrib.pop(XLINK_HREF, "")
            element.set("href", data_urls.svg_url(inner))
