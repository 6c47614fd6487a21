"""Where an element lies. resvg offers no geometry, so all but simple shapes are measured by drawing."""

import copy
import io

from lxml import etree
from PIL import Image

from agentloop.render.canvas import Canvas
from agentloop.render.lengths import length
from agentloop.render.resvg import rasterise
from agentloop.render.tree import Element, by_id, definitions_for, inherited, name_of, named, tag

_FINE, _ROUGH = 384, 64
"""The size of the pictures from which a box is read."""
_REACH = 8192.0
_MOST_LOOKS = 8
_PAINTING = (
    *("fill", "fill-opacity", "opacity", "visibility", "filter", "mask", "clip-path"),
    *("stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linejoin", "stroke-linecap"),
    *("marker-start", "marker-mid", "marker-end"),
)
_TEXT_LAYOUT = ("font-family", "font-size", "font-weight", "font-style", "text-anchor", "letter-spacing")
_STROKING = ("stroke", "stroke-width", "stroke-linecap", "marker-start", "marker-mid", "marker-end")
_HAIRLINE = {"stroke": "black", "stroke-linejoin": "round", "stroke-linecap": "round"}
"""With round ends, a shape that is far smaller than a pixel still leaves a dot."""
_SIMPLE = ("rect", "image", "circle", "ellipse")


def fill_box(element: Element, viewport: Canvas) -> Canvas | None:
    """The box around a lowered element's outlines, before its own transform. None if it has none."""

    def across(name: str) -> float:
        return length(element.get(name, ""), viewport.width) or 0.0

    def down(name: str) -> float:
        return length(element.get(name, ""), viewport.height) or 0.0

    match name_of(element):
        case "rect" | "image":
            return Canvas(across("x"), down("y"), across("width"), down("height"))
        case "circle" | "ellipse":
            rx, ry = across("r") or across("rx"), across("r") or down("ry")
            return Canvas(across("cx") - rx, down("cy") - ry, 2 * rx, 2 * ry)
    return _drawn_box(element, viewport)


def paint_box(element: Element, viewport: Canvas, ids: dict[str, Element]) -> Canvas | None:
    """A box with room for all that a lowered element paints before its own filter: strokes, markers and its
    children's shadows too. It may be a little too large."""
    if name_of(element) in _SIMPLE and (outline := fill_box(element, viewport)):
        stroke = length(inherited(element, "stroke-width", "1"), max(viewport.width, viewport.height))
        return grown(outline, abs(stroke or 0.0))
    probe, inner = _probe(element, viewport)
    painted = copy.deepcopy(element)
    for name in ("transform", "filter", "opacity", "mask", "clip-path"):
        painted.attrib.pop(name, "")
    painted.attrib.update({name: inherited(element, name, "none") for name in _STROKING})
    painted.set("stroke-width", inherited(element, "stroke-width", "1"))
    if painted.get("stroke") != "none":
        painted.set("stroke", "black")
    inner.extend([painted, definitions_for(painted, ids)])
    box: Canvas | None = _everywhere(viewport)
    for _ in range(_MOST_LOOKS):
        if box is None:
            break
        before, box = box, _ink_box(probe, box, _ROUGH, margin=2)
        if box and max(box.width, box.height) > max(before.width, before.height) / 2:
            break
    return box


def grown(box: Canvas, by: float) -> Canvas:
    return Canvas(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by)


def _drawn_box(element: Element, viewport: Canvas) -> Canvas | None:
    """Right to about 0.3% of the box's size."""
    probe, _ = _probe(element, viewport)
    box: Canvas | None = _everywhere(viewport)
    for margin in (2, 2, -1):  # each look is framed by the one before, and the last takes off the hairline
        box = box and _ink_box(probe, box, _FINE, margin)
    return box


def _probe(element: Element, viewport: Canvas) -> tuple[Element, Element]:
    """A drawing of the element's bare outlines, and the viewport in it that holds them."""
    probe = etree.Element(tag("svg"), _HAIRLINE)
    # An inner viewport keeps percentages meaning what they did while the outer one moves.
    size = {"width": str(viewport.width), "height": str(viewport.height)}
    inner = etree.SubElement(probe, tag("svg"), size, overflow="visible")
    inner.attrib.update({name: value for name in _TEXT_LAYOUT if (value := _from_above(element, name))})
    inner.append(subject := copy.deepcopy(element))
    subject.attrib.pop("transform", "")
    if element.getparent() is None:
        subject.tag = tag("g")
    elif next(named(element, "use", "textPath"), None) is not None:
        inner.append(definitions_for(subject, by_id(element.getroottree().getroot())))
    etree.strip_attributes(inner, *_PAINTING)
    for frame in named(inner, "svg", "symbol"):
        frame.set("overflow", "visible")  # cropped to less than a pixel, its outlines would be lost
    return probe, inner


def _from_above(element: Element, name: str) -> str:
    parent = element.getparent()
    return "" if parent is None else inherited(parent, name)


def _everywhere(viewport: Canvas) -> Canvas:
    reach = max(_REACH, 4 * viewport.width, 4 * viewport.height)
    return Canvas(-reach, -reach, 2 * reach, 2 * reach)


def _ink_box(probe: Element, frame: Canvas, size: int, margin: int) -> Canvas | None:
    """Around what the probe paints in a picture of `frame`, with a margin in pixels."""
    probe.set("stroke-width", str(max(frame.width, frame.height) / size))
    with Image.open(io.BytesIO(rasterise(probe, frame, size, None))) as picture:
        ink = picture.getbbox()
        dx, dy = frame.width / picture.width, frame.height / picture.height
    if ink is None:
        return None
    left, top, right, bottom = ink[0] - margin, ink[1] - margin, ink[2] + margin, ink[3] + margin
    return Canvas(
        frame.x + left * dx, frame.y + top * dy, max(0, right - left) * dx, max(0, bottom - top) * dy
    )
