"""Writes on each shape of a browser's page which part it belongs to, by the same rules as for a still."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from lxml import etree

from agentloop.render.browser.document import page_document
from agentloop.render.canvas import Canvas
from agentloop.render.tree import Element, is_html, name_of, tag
from agentloop.scoring.geometry.labels import find_labels
from agentloop.scoring.geometry.stretches import is_lettering
from agentloop.scoring.geometry.twins import NUMBER, Twins, number_elements

OWNER = "data-agentloop-owner"
"""A part's name, or else one of the next two, which no part can be called."""
BEHIND, IN_FRONT = "-behind", "-in-front"
"""Unnamed shapes that are painted before every part, and the rest."""


@dataclass(frozen=True)
class TaggedPage:
    page: Element
    canvas: Canvas
    order: dict[str, tuple[int, int] | None]
    """Each id that is there, with the places of its first and last shapes in the painting order."""
    lettering: frozenset[str]
    """The parts that are only text, and so are meant to be in pieces."""
    repeated: tuple[str, ...]
    respelt: tuple[tuple[str, str], ...] = ()


def tag_parts(root: Element, patterns: Sequence[str]) -> TaggedPage:
    """Takes a cleaned tree, and changes it."""
    etree.strip_attributes(root, OWNER)
    number_elements(root)
    labelled = find_labels(copy.deepcopy(root), patterns)
    page, canvas = page_document(root, inline=True)
    twins = Twins(page)
    owners = {shape: name for name, shapes in labelled.parts.items() for shape in shapes}
    order: dict[str, tuple[int, int] | None] = dict.fromkeys(labelled.parts)
    unnamed = BEHIND
    for place, shape in enumerate(labelled.shapes):
        if name := owners.get(shape):
            order[name], unnamed = ((order[name] or (place,))[0], place), IN_FRONT
        if is_html(shape) and not name:
            continue
        # A frame shows a <foreignObject> whole or not at all.
        whole = next(shape.iterancestors(tag("foreignObject")), shape) if is_html(shape) else shape
        twin = twins.of(whole)
        if twin is not None and name_of(twin) in (name_of(whole), "use"):
            twin.set(OWNER, name or unnamed)
    etree.strip_attributes(page, NUMBER)
    lettering = {name for name, shapes in labelled.parts.items() if all(map(is_lettering, shapes))}
    return TaggedPage(page, canvas, order, frozenset(lettering), labelled.repeated, labelled.respelt)
