"""Where resvg's filters part from a browser's."""

import math

from agentloop.render.lengths import length
from agentloop.render.tree import LOCAL_URL, Element, by_id, name_of, named


def match_browser_filters(root: Element) -> None:
    _ignore_missing(root)
    for displacement in named(root, "feDisplacementMap"):
        scale = length(displacement.get("scale", "")) or 0.0
        displacement.set("scale", str(math.sqrt(abs(scale))))  # resvg multiplies by the scale twice


def _ignore_missing(root: Element) -> None:
    """A browser draws the element unfiltered, where resvg would hide it."""
    if filtered := [element for element in root.iter("*") if "url(" in element.get("filter", "")]:
        filters = {id_ for id_, element in by_id(root).items() if name_of(element) == "filter"}
        for element in filtered:
            if not filters.issuperset(LOCAL_URL.findall(element.get("filter", ""))):
                del element.attrib["filter"]
