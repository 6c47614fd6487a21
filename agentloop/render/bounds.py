"""Where elements lie, found by drawing them, since resvg offers no geometry."""

import copy
import io

from lxml import etree
from PIL import Image

from agentloop.render.still import Canvas, draw
from agentloop.render.tree import SVG, Element, tag

_SIZE = 512
_WIDEST = 8192.0


def ink_box(root: Element, elements: list[Element], viewport: Canvas) -> Canvas | None:
    """The box around the paint of `elements`, to about 0.2% of its size. None if they paint nothing."""
    probe = etree.Element(tag("svg"), nsmap={None: SVG})  # type: ignore[dict-item]
    # An inner viewport keeps percentages meaning what they did while the outer one moves.
    inner = etree.SubElement(probe, tag("svg"), width=str(viewport.width), height=str(viewport.height))
    inner.set("overflow", "visible")
    inner.extend(copy.deepcopy(element) for element in elements)
    etree.SubElement(probe, tag("defs")).extend(copy.deepcopy(child) for child in root)
    reach = max(_WIDEST, 4 * viewport.width, 4 * viewport.height)
    box = Canvas(-reach, -reach, 2 * reach, 2 * reach)
    for margin in (2, 2, 0):  # each look is framed by the one before
        probe.set("viewBox", box.view_box)
        with Image.open(io.BytesIO(draw(probe, _SIZE, None))) as picture:
            ink = picture.getbbox()
            across, down = box.width / picture.width, box.height / picture.height
        if ink is None and box.width == 2 * reach:  # too small to see from so far away
            box = Canvas(-viewport.width, -viewport.height, 3 * viewport.width, 3 * viewport.height)
            continue
        if ink is None:
            return None
        left, top, right, bottom = ink[0] - margin, ink[1] - margin, ink[2] + margin, ink[3] + margin
        box = Canvas(
            box.x + left * across, box.y + top * down, (right - left) * across, (bottom - top) * down
        )
    return box
