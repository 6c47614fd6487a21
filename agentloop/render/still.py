"""Draws a lowered tree with resvg. It can kill the process, so call it from a worker's job."""

import copy
import hashlib
import io
import math
import struct
from dataclasses import dataclass

import resvg_py
from PIL import Image

from agentloop.render import data_urls
from agentloop.render.lengths import length, numbers
from agentloop.render.parse import parse
from agentloop.render.rendering import DrawingError
from agentloop.render.tree import XLINK_HREF, Element, href_of, name_of, named, remove, serialise
from agentloop.render.typefaces import MONO, SANS, SERIF, font_files

_BROWSER_DEFAULT = (300.0, 150.0)
_BEARS_TEXT = ("text", "foreignObject", "image", "feImage")


@dataclass(frozen=True)
class Canvas:
    """The part of user space that the picture shows."""

    x: float
    y: float
    width: float
    height: float

    def pixels(self, size: int) -> tuple[int, int]:
        """The picture's width and height when its longer side is `size`."""
        longer = max(self.width, self.height)
        return max(1, round(size * self.width / longer)), max(1, round(size * self.height / longer))

    @property
    def view_box(self) -> str:
        return f"{self.x!r} {self.y!r} {self.width!r} {self.height!r}"


def view_box_of(element: Element) -> Canvas | None:
    box = numbers(element.get("viewBox", ""))
    valid = len(box) == 4 and all(abs(n) < 1e30 for n in box) and min(box[2:]) > 1e-30
    return Canvas(*box) if valid else None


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
    from agentloop.render.bounds import fill_box  # it draws, so it imports this module

    box = fill_box(root, Canvas(0.0, 0.0, *_BROWSER_DEFAULT))
    if box is None or min(box.x + box.width, box.y + box.height) <= 0:
        return _BROWSER_DEFAULT
    return _with_margin(box.x, box.width), _with_margin(box.y, box.height)


def _with_margin(start: float, extent: float) -> float:
    return float(math.ceil(start + extent + max(0.0, min(start, extent / 10))))


def draw(root: Element, size: int, background: str | None = "white") -> bytes:
    """A PNG of the canvas, `size` pixels on its longer side. With no background it is transparent."""
    canvas = canvas_of(root)
    width, height = canvas.pixels(size)
    framed = copy.deepcopy(root)
    framed.attrib.update({"viewBox": canvas.view_box, "width": str(width), "height": str(height)})
    framed.set("preserveAspectRatio", "none")  # rounding to whole pixels must not leave a pale edge
    try:
        return resvg_py.svg_to_bytes(
            svg_string=serialise(framed),
            background=background,
            dpi=96,
            skip_system_fonts=True,
            font_files=font_files() if may_have_text(root) else None,
            font_family=SANS,
            sans_serif_family=SANS,
            serif_family=SERIF,
            monospace_family=MONO,
            cursive_family=SANS,
            fantasy_family=SANS,
            languages=["en", "en-US"],
        )
    except ValueError as error:
        raise DrawingError("unrenderable", f"The renderer refused the SVG: {error}") from None


def summarise(png: bytes) -> tuple[str, bool]:
    """A hash of the picture's size and pixels, and whether it is one flat colour."""
    with Image.open(io.BytesIO(png)) as picture:
        pixels = (picture if picture.mode == "RGBA" else picture.convert("RGBA")).tobytes()
        digest = hashlib.sha256(f"{picture.width}x{picture.height}:".encode())
    digest.update(pixels)
    return digest.hexdigest(), pixels == pixels[:4] * (len(pixels) // 4)


def summarise_own(png: bytes) -> tuple[str, bool]:
    """`summarise` for what `draw` made, mostly without decoding it, which costs a tenth of a render.

    resvg writes the same pixels as the same bytes, and one flat colour in under a hundredth of their size.
    """
    width, height = struct.unpack(">II", png[16:24])
    could_be_flat = len(png) < 200 + 8 * height + 4 * width * height / 100
    return hashlib.sha256(png).hexdigest(), could_be_flat and summarise(png)[1]


def may_have_text(root: Element) -> bool:
    return next(named(root, *_BEARS_TEXT), None) is not None


def without_text(root: Element) -> Element:
    """A copy on the same canvas with no text, so that a caption cannot say what the picture shows."""
    bare = copy.deepcopy(root)
    bare.set("viewBox", canvas_of(root).view_box)
    _strip_text(bare)
    return bare


def _strip_text(root: Element) -> None:
    for element in named(root, *_BEARS_TEXT):
        if name_of(element) in ("text", "foreignObject"):
            remove(element)
        elif (url := href_of(element)).startswith(data_urls.SVG_PREFIX):
            inner = parse(data_urls.decode(url).decode()).root
            _strip_text(inner)
            element.attrib.pop(XLINK_HREF, "")
            element.set("href", data_urls.svg_url(inner))
