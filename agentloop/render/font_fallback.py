"""A browser takes only the characters that a font lacks from another font. resvg takes the whole line."""

from itertools import groupby

from lxml import etree

from agentloop.font_names import FALLBACK, MONO, SANS, SERIF
from agentloop.render.lengths import numbers
from agentloop.render.tree import Element, inherited, named, tag
from agentloop.render.typefaces import bundled_family, coverage

_IN_NO_FONT = "\ufdd0"
"""resvg keeps a line's own font only if the other font cannot draw all of the line either."""
_UNSEEN = {"font-size": "0.001", "letter-spacing": "0", "visibility": "hidden"}


def mark_fallbacks(root: Element) -> None:
    """Puts each run of characters that its font lacks in a `<tspan>` of the fallback font, in place."""
    for text in named(root, "text"):
        spans = list(named(text, "text", "tspan", "textPath", "a"))
        if not any(map(places_each_character, spans)):  # an extra character would take another's place
            for span in spans:
                _mark(span)


def places_each_character(span: Element) -> bool:
    return any(len(numbers(span.get(name, ""))) > 1 for name in ("x", "y", "dx", "dy", "rotate"))


def _mark(span: Element) -> None:
    family = bundled_family(inherited(span, "font-family"))
    for child in list(span):
        child.tail, after = _split(child.tail or "", family)
        for piece in reversed(after):
            span.insert(span.index(child) + 1, piece)
    span.text, after = _split(span.text or "", family)
    span[:0] = after


def _split(text: str, family: str) -> tuple[str, list[Element]]:
    """The text before the first lacking character, and elements for the rest."""
    if family == FALLBACK or (text.isascii() and family in (SANS, SERIF, MONO)):
        return text, []
    own, other = coverage(family), coverage(FALLBACK)
    before, pieces = "", []
    for lacking, run in groupby(text, lambda c: c.isprintable() and ord(c) not in own and ord(c) in other):
        if lacking:
            pieces.append(etree.Element(tag("tspan"), {"font-family": FALLBACK}))
            pieces[-1].text = "".join(run)
            etree.SubElement(pieces[-1], tag("tspan"), _UNSEEN).text = _IN_NO_FONT
        elif pieces:
            pieces[-1].tail = "".join(run)
        else:
            before = "".join(run)
    return before, pieces
