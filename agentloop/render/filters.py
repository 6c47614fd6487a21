"""Where resvg's filters part from a browser's."""

import copy
import math
from functools import cached_property

from lxml import etree

from agentloop.render.bounds import fill_box, grown, paint_box
from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.css.compute import viewport_inside
from agentloop.render.css.filter_functions import effect_of
from agentloop.render.css.tokens import words
from agentloop.render.lengths import length, numbers
from agentloop.render.tree import LOCAL_URL, Element, by_id, inherited, name_of, named, tag

_SHIFTING = ("feOffset", "feDropShadow")
_ALWAYS_UPRIGHT = ("feTile", "feImage", "feConvolveMatrix", "feDistantLight")
_FILLING = ("feFlood", "feTurbulence", "feDiffuseLighting", "feSpecularLighting")
_ASKEW = 0.01
_REGION = ("x", "y", "width", "height")
_TURNED = "agentloop-turned"


def match_browser_filters(root: Element, viewport: Canvas | None = None) -> list[str]:
    """Returns warnings of what still differs."""
    for displacement in named(root, "feDisplacementMap"):
        scale = length(displacement.get("scale", "")) or 0.0
        displacement.set("scale", str(math.sqrt(abs(scale))))  # resvg multiplies by the scale twice
    for frame in named(root, "svg", "symbol"):
        if frame is not root and frame.get("filter", "none") != "none":
            _filter_inside(frame)
    filtered = [element for element in root.iter("*") if element.get("filter", "none") != "none"]
    if not filtered:
        return []
    rewriter = _Rewriter(root, viewport or Canvas(0.0, 0.0, 300.0, 150.0))
    for element in reversed(filtered):  # a group must have room for its children's shadows
        rewriter.rewrite(element)
    return rewriter.warnings


def _filter_inside(frame: Element) -> None:
    """A browser crops a nested `<svg>` first, and then filters it in the units of its viewBox."""
    content = etree.Element(tag("svg"), overflow=frame.get("overflow", "hidden"))
    if box := view_box_of(frame):
        content.attrib.update({name: str(getattr(box, name)) for name in _REGION})
        content.set("viewBox", box.view_box)
    content.extend(frame)
    etree.SubElement(frame, tag("g"), filter=frame.attrib.pop("filter", "")).append(content)
    frame.set("overflow", "visible")


class _Rewriter:
    def __init__(self, root: Element, viewport: Canvas) -> None:
        self.warnings: list[str] = []
        self._root, self._viewport, self._ids = root, viewport, by_id(root)

    def rewrite(self, element: Element) -> None:
        try:
            filters = self._filters(element)
        except ValueError:
            del element.attrib["filter"]  # a browser draws the element unfiltered, where resvg may hide it
            return
        spreads = any(next(named(each, *_SHIFTING, "feGaussianBlur"), None) is not None for each in filters)
        if spreads and len({tuple(map(each.get, _REGION)) for each in filters}) > 1:
            self.warnings.append(
                "Filters with different regions are cropped in one list. Nest them in groups."
            )
        element.set("filter", " ".join(f"url(#{self._turned(each, element).get('id')})" for each in filters))

    def _filters(self, element: Element) -> list[Element]:
        """resvg gives a CSS function room by the element's outline alone, and so crops thick strokes. Each
        becomes a `<filter>` with room for all of the paint."""
        steps = words(element.get("filter", ""))
        colour = inherited(element, "color", "black")
        effects = {step: effect_of(step, colour) for step in steps if not LOCAL_URL.fullmatch(step)}
        made = {}
        if effects and (box := paint_box(element, self._viewport_at(element), self._ids)):
            box = grown(box, sum(effects[step].reach for step in steps if step in effects))
            region = {name: str(getattr(box, name)) for name in _REGION}
            for step, effect in effects.items():
                made[step] = etree.Element(tag("filter"), region, filterUnits="userSpaceOnUse")
                made[step].set("color-interpolation-filters", "sRGB")
                made[step].extend(effect.primitives)
                self._define(made[step], "agentloop-filter")
        return [made[step] if step in made else self._named_by(step) for step in steps]

    def _named_by(self, url: str) -> Element:
        found = self._ids.get(LOCAL_URL.sub(r"\1", url))
        if found is None or name_of(found) != "filter":
            raise ValueError
        return found

    def _turned(self, original: Element, element: Element) -> Element:
        """resvg filters along the picture's axes, and a browser along the element's. This is the filter with
        its offsets turned to match."""
        from agentloop.render.matrices import to_root  # only a drawing with filters pays for numpy

        (a, c), (b, d) = to_root(element, self._viewport)[:2, :2].tolist()
        across, down = math.hypot(a, c), math.hypot(b, d)
        upright = math.isclose(a, across) and math.isclose(d, down)
        if upright or not across * down or original.get("id", "").startswith(_TURNED):
            return original
        if kind := _cannot_turn(original, mirrored_only=math.isclose(abs(a), across)):
            self.warnings.append(f"<{kind}> does not turn or flip with the element that it filters.")
        askew = min(abs(a), abs(b)) > _ASKEW * across or min(abs(c), abs(d)) > _ASKEW * down
        if askew and (kind := _fills_its_region(original)):
            self.warnings.append(f"<{kind}> fills an upright box, which does not turn with its element.")
        if next(named(original, *_SHIFTING), None) is None:
            return original
        width = height = 1.0
        if original.get("primitiveUnits") == "objectBoundingBox":
            box = fill_box(element, self._viewport_at(element))
            width, height = (box.width or 1.0, box.height or 1.0) if box else (1.0, 1.0)
        turned = copy.deepcopy(original)
        turned.set(
            "color-interpolation-filters", inherited(original, "color-interpolation-filters", "linearRGB")
        )
        for shift in named(turned, *_SHIFTING):
            default = "2" if name_of(shift) == "feDropShadow" else "0"
            dx, dy = (length(shift.get(name, default)) or 0.0 for name in ("dx", "dy"))
            shift.set("dx", str((a * dx * width + c * dy * height) / across / width))
            shift.set("dy", str((b * dx * width + d * dy * height) / down / height))
        self._define(turned, _TURNED)
        return turned

    def _viewport_at(self, element: Element) -> Canvas:
        viewport = self._viewport
        for above in reversed(list(element.iterancestors())):
            viewport = viewport_inside(above, viewport)
        return viewport

    def _define(self, new: Element, prefix: str) -> None:
        number = len(self._ids)
        while (name := f"{prefix}-{number}") in self._ids:
            number += 1
        new.set("id", name)
        self._ids[name] = new
        self._defs.append(new)

    @cached_property
    def _defs(self) -> Element:
        return etree.SubElement(self._root, tag("defs"))


def _cannot_turn(filter_: Element, mirrored_only: bool) -> str | None:
    for primitive in filter_.iterdescendants("*"):
        spreads = numbers(primitive.get("stdDeviation", primitive.get("radius", "")))
        if name_of(primitive) in _ALWAYS_UPRIGHT or (len(set(spreads)) > 1 and not mirrored_only):
            return name_of(primitive)
    return None


def _fills_its_region(filter_: Element) -> str | None:
    """The primitive whose paint reaches the edges of the result, as a shadow's flood does not."""
    results: dict[str, str | None] = {"SourceGraphic": None, "SourceAlpha": None}
    last = None
    for primitive in filter_.iterchildren("*"):
        first, second = (results.get(primitive.get(name, ""), last) for name in ("in", "in2"))
        kind, operator = name_of(primitive), primitive.get("operator", "over")
        if kind in _FILLING:
            last = kind if length(primitive.get("flood-opacity", "1"), 1.0) != 0 else None
        elif kind == "feMerge":
            merged = (results.get(node.get("in", ""), last) for node in primitive.iterchildren("*"))
            last = next(filter(None, merged), None)
        elif kind == "feComposite" and operator in ("in", "atop", "out"):
            last = {"in": first and second, "atop": second, "out": first}[operator]
        elif kind == "feComposite" and operator == "arithmetic":
            k1, k2, k3 = (length(primitive.get(name, "0")) for name in ("k1", "k2", "k3"))
            last = (first if k2 else None) or (second if k3 else None) or (first and second if k1 else None)
        else:
            last = first or second if kind in ("feComposite", "feBlend") else first
        if name := primitive.get("result"):
            results[name] = last
    return last
