"""Rewrites what browsers draw and resvg does not, so that a model loses nothing to the renderer's gaps."""

import re

from lxml import etree

from agentloop.render import data_urls
from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.css.background import paint_background
from agentloop.render.css.cascade import GEOMETRY, apply_cascade
from agentloop.render.css.compute import compute
from agentloop.render.css.placement import place
from agentloop.render.css.tokens import set_style, style_of
from agentloop.render.css.transforms import PROPERTIES
from agentloop.render.css.values import HARD_EDGED, PAINTS
from agentloop.render.filters import match_browser_filters
from agentloop.render.lengths import length
from agentloop.render.limits import within_python_limits
from agentloop.render.parse import parse
from agentloop.render.rendering import Notice, excerpt
from agentloop.render.still import canvas_of
from agentloop.render.text_layout import match_browser_text
from agentloop.render.tree import XLINK_HREF, Element, href_of, name_of, named, tag
from agentloop.render.unsupported import unsupported_features
from agentloop.render.uses import inline_uses

_STYLE_ONLY = ("mix-blend-mode", "isolation", "font-kerning")
"""resvg reads these from `style` and from nowhere else."""
_CASES = {"uppercase": str.upper, "lowercase": str.lower, "capitalize": str.title}
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_MIXES_CURRENT_COLOUR = re.compile(r"\(.*currentcolor", re.I)
_MAX_WARNINGS = 8


def lower(root: Element) -> list[Notice]:
    """Resolve a cleaned tree's CSS into attributes, in place, and warn of what is still not drawn.

    Afterwards there is no `<style>`, the root has a viewBox, and every id is where it was.
    Lower a tree once: a second pass would correct its filters twice.
    """
    with within_python_limits():
        messages = _lower(root)
    return [Notice(code="unsupported", message=excerpt(m)) for m in dict.fromkeys(messages)][:_MAX_WARNINGS]


def _lower(root: Element) -> list[str]:
    apply_cascade(root, _stated_viewport(root))
    viewport = _stated_viewport(root)
    if root.find(f".//{tag('use')}") is not None and (_copies_may_differ(root) or _has_placed_symbol(root)):
        inline_uses(root)
    unread = compute(root, viewport)
    undrawn = match_browser_text(root)
    place(root, viewport)
    undrawn += match_browser_filters(root, viewport)
    canvas = canvas_of(root)
    root.set("viewBox", root.get("viewBox", "") if view_box_of(root) else canvas.view_box)
    _isolate_blending(root)
    unread += paint_background(root, canvas)
    messages = [
        *unsupported_features(root),
        *undrawn,
        *(f"This CSS value was not drawn: {excerpt(value, 100)}" for value in unread),
    ]
    _finish_styles(root, case="none")
    for image in named(root, "image", "feImage"):
        if (url := href_of(image)).startswith(data_urls.SVG_PREFIX):
            inner = parse(data_urls.decode(url).decode()).root
            messages += _lower(inner)
            image.attrib.pop(XLINK_HREF, "")
            image.set("href", data_urls.svg_url(inner))
    return messages


def _copies_may_differ(root: Element) -> bool:
    """What is rewritten for these depends on where a `<use>` puts them."""
    return any(
        ("--" in element.get("style", "") and element is not root)
        or any(name in element.attrib for name in ("filter", "direction", "dominant-baseline"))
        or any(_MIXES_CURRENT_COLOUR.search(element.get(name, "")) for name in PAINTS)
        for element in root.iter("*")
    )


def _has_placed_symbol(root: Element) -> bool:
    """resvg ignores a `<symbol>`'s own transform, position and size."""
    placing = {*PROPERTIES, *GEOMETRY["image"]}
    return any(placing & {*symbol.attrib, *style_of(symbol)} for symbol in named(root, "symbol"))


def _isolate_blending(root: Element) -> None:
    """In a browser, shapes blend with one another but not with the page or the root's background."""
    if any("mix-blend-mode" in element.get("style", "") for element in root.iterdescendants("*")):
        group = etree.Element(tag("g"), style="isolation:isolate")
        group.extend(root)
        root.append(group)


def _stated_viewport(root: Element) -> Canvas:
    width, height = (length(root.get(side, "")) for side in ("width", "height"))
    return view_box_of(root) or Canvas(0.0, 0.0, min(width or 300.0, 1e30), min(height or 150.0, 1e30))


def _finish_styles(element: Element, case: str) -> None:
    style = style_of(element)
    if style.get("white-space", "").startswith("pre"):
        element.set(_XML_SPACE, "preserve")
    if (sampling := element.get("image-rendering", "inherit")) != "inherit":
        # resvg keeps a bitmap's pixels square only for this value, for which a browser smooths them.
        element.set("image-rendering", "optimizeSpeed" if sampling in HARD_EDGED else "auto")
    case = style.get("text-transform", case)
    if (recase := _CASES.get(case)) and name_of(element) in ("text", "tspan", "textPath"):
        element.text = recase(element.text or "")
        for child in element:
            child.tail = recase(child.tail or "")
    set_style(element, {name: style[name] for name in _STYLE_ONLY if name in style})
    for child in element.iterchildren("*"):
        _finish_styles(child, case)
