"""Takes off what a drawing wraps round an asset, or round a part that the page places or filters.

A clip or a filter there works in the page's coordinates and colours, so it can give the right look without
the hidden fact. Checks measure what lies inside it, and then ask that the picture agrees.
"""

from collections.abc import Iterable, Iterator

from agentloop.render.assets import ASSET_ID, INHERITED
from agentloop.render.tree import Element, name_of
from agentloop.scoring.geometry.layers import without_filters
from agentloop.scoring.graded.sight import from_host


def uncut(tree: Element) -> None:
    without_filters(tree)
    for wrapper in _wrappers(tree, "transform"):
        _take_off(wrapper, ("clip-path", "mask"))
        if name_of(wrapper) == "svg":
            wrapper.set("overflow", "visible")
    for element in tree.iter("*"):  # a pattern that comes from outside would cut it too
        element.attrib.update(
            {key: "black" for key, value in element.items() if value.startswith("context-")}
        )


def unstyled(tree: Element) -> None:
    without_filters(tree)
    for wrapper in _wrappers(tree):
        _take_off(wrapper, INHERITED)


def as_in_its_file(tree: Element) -> None:
    unstyled(tree)
    uncut(tree)


def unfiltered(tree: Element) -> None:
    """The page's own filters stay. After lowering, a `style` holds only how an element blends."""
    for wrapper in _wrappers(tree, "filter"):
        _take_off(wrapper, ("filter", "style"))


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
