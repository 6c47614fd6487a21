"""Folds each element's CSS transforms, origin and reference box into its `transform` attribute."""

import contextlib

from agentloop.render.bounds import fill_box, grown
from agentloop.render.canvas import Canvas
from agentloop.render.css.compute import viewport_inside
from agentloop.render.css.tokens import set_style, style_of
from agentloop.render.css.transforms import PROPERTIES, position, svg_transform
from agentloop.render.lengths import length
from agentloop.render.tree import Element, inherited, name_of

_ATTRIBUTE = {
    "linearGradient": "gradientTransform",
    "radialGradient": "gradientTransform",
    "pattern": "patternTransform",
}


def place(root: Element, viewport: Canvas) -> None:
    inside = viewport_inside(root, viewport)
    for child in root.iterchildren("*"):
        place(child, inside)  # a group's box depends on where its children end up
        if "style" in child.attrib or "transform-origin" in child.attrib:
            _place(child, inside)


def _place(element: Element, viewport: Canvas) -> None:
    style, origin = style_of(element), element.attrib.pop("transform-origin", "")
    attribute = _ATTRIBUTE.get(name_of(element), "transform")
    written = element.get(attribute, "")
    if not written and not any(name in style for name in PROPERTIES):
        return
    # Left in the style, they would move the element again whenever resvg is asked for its box.
    set_style(element, {name: value for name, value in style.items() if name not in PROPERTIES})
    box = _reference_box(element, style.get("transform-box", "view-box").lower(), viewport)
    steps = {"transform": written}
    for name in PROPERTIES:
        if name in style:
            with contextlib.suppress(ValueError):
                steps[name] = svg_transform(name, style[name], box, viewport)
    transform = " ".join(steps[name] for name in PROPERTIES if steps.get(name))
    x, y = position(str(origin) or "0 0", box, viewport)
    if transform and (x or y):
        transform = f"translate({x} {y}) {transform} translate({-x} {-y})"
    if transform:
        element.set(attribute, transform)
    elif written:
        del element.attrib[attribute]


def _reference_box(element: Element, kind: str, viewport: Canvas) -> Canvas:
    if kind == "view-box" or (box := fill_box(element, viewport)) is None:
        return Canvas(0.0, 0.0, viewport.width, viewport.height)
    if kind in ("stroke-box", "border-box") and inherited(element, "stroke", "none") != "none":
        return grown(box, (length(inherited(element, "stroke-width", "1")) or 0.0) / 2)
    return box
