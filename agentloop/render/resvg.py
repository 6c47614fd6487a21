"""The one call to resvg."""

import copy

import resvg_py

from agentloop.font_names import MONO, SANS, SERIF
from agentloop.render.canvas import Canvas
from agentloop.render.font_fallback import mark_fallbacks
from agentloop.render.rendering import DrawingError
from agentloop.render.tree import Element, may_have_text, serialise
from agentloop.render.typefaces import font_files


def rasterise(root: Element, canvas: Canvas, size: int, background: str | None) -> bytes:
    width, height = canvas.pixels(size)
    framed = copy.deepcopy(root)
    framed.attrib.update({"viewBox": canvas.view_box, "width": str(width), "height": str(height)})
    framed.set("preserveAspectRatio", "none")  # rounding to whole pixels must not leave a pale edge
    mark_fallbacks(framed)
    try:
        return resvg_py.svg_to_bytes(
            svg_string=serialise(framed),
            background=background,
            dpi=96,
            skip_system_fonts=True,
            font_files=font_files() if may_have_text(root) else None,
            font_family=SERIF,
            sans_serif_family=SANS,
            serif_family=SERIF,
            monospace_family=MONO,
            cursive_family=SANS,
            fantasy_family=SANS,
            languages=["en", "en-US"],
        )
    except ValueError as error:
        raise DrawingError("unrenderable", f"The renderer refused the SVG: {error}") from None
