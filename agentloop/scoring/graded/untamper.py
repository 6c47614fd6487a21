"""Takes off what a drawing wraps round an asset, or round a part that the page places or filters.

A clip or a filter there works in the page's coordinates and colours, so it can give the right look without
the hidden fact. Checks measure what lies inside it, and then ask that the picture agrees.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from agentloop.render.assets import ASSET_ID, INHERITED
from agentloop.render.css.tokens import style_of
from agentloop.render.tree import Element, name_of
from agentloop.scoring.geometry.layers import without_filters
from agentloop.scoring.graded.sight import Sight, from_host

_SHRUNK = 0.5
"""The share of its area under which a part is no longer where the page put it."""


def uncut(tree: Element) -> None:
    without_filters(tree)
    for wrapper in _wrappers(tree, "transform"):
        _take_off(wrapper, ("clip-path", "mask"))
        if name_of(wrapper) == "svg":
            wrapper.set("overflow", "visible")
    for element in tree.iter("*"):  # a pattern that comes from outside would cut it too
        element.attrib.update(
            {key: "black" for key, value in element.items() if str(value).startswith("context-")}
        )


def unstyled(tree: Element) -> None:
    without_filters(tree)
    for wrapper in _wrappers(tree):
        _take_off(wrapper, INHERITED - {"shape-rendering"})


def as_in_its_file(tree: Element) -> None:
    unstyled(tree)
    uncut(tree)


def unfiltered(tree: Element) -> None:
    """The page's own filters stay. After lowering, a `style` holds only how an element blends."""
    for wrapper in _wrappers(tree, "filter"):
        _take_off(wrapper, ("filter", "style"))


def is_shrunk(name: str, sight: Sight) -> bool:
    """Shrunk from outside and enlarged within, a part loses the unknown shift that the page gives it."""
    (part,) = sight.copies(name)
    around = list(part.iterancestors())
    areas = [abs(np.linalg.det(sight.layers.to_pixels(each))) for each in around]
    steps = zip(around, areas, areas[1:], strict=False)
    kept = np.prod([inner / outer for each, inner, outer in steps if not from_host(each, "transform")])
    return bool(kept < _SHRUNK) or any(  # these two apply after `transform`, and a turn may foreshorten
        style_of(each).get(key, "none") not in ("none", "1", "0deg") and not from_host(each, key)
        for each in sight.drawn.tree.iter("*")
        if each.get("id") == name
        for key in ("scale", "rotate")
    )


def _wrappers(element: Element, hosted: str = "") -> Iterator[Element]:
    """What lies outside the assets, and outside any element that has this property from the host."""
    if ASSET_ID not in element.attrib and name_of(element) != "defs" and not from_host(element, hosted):
        yield element
        for child in element.iterchildren("*"):
            yield from _wrappers(child, hosted)


def _take_off(element: Element, names: Iterable[str]) -> None:
    for name in names:
        if name in element.attrib and not from_host(element, name):
            del element.attrib[name]
