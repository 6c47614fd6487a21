"""The words of a drawing as its source has them, in stretches of one style."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lxml import etree

from agentloop.render.lengths import length
from agentloop.render.tree import Element, inherited, is_html, name_of, tag

_SPANS = ("text", "tspan", "textPath", "a")
_HTML_LINES = ("br", "div", "p", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6")
_NOT_INHERITED = ("dominant-baseline", "alignment-baseline", "textLength", "lengthAdjust", "display")
_SIZE_WORDS = {
    "xx-small": 9,
    "x-small": 10,
    "small": 13,
    "medium": 16,
    "large": 18,
    "x-large": 24,
    "xx-large": 32,
}
_RELATIVE_SIZES = {"smaller": 1 / 1.2, "larger": 1.2}


@dataclass(frozen=True)
class Stretch:
    text: Element
    """The `<text>`, or the outermost HTML element, that holds it."""
    number: int
    """Which of that element's text nodes it is."""
    span: Element
    """The element that styles it."""
    words: str

    @property
    def is_painted(self) -> bool:
        """Not if its author has switched it off, as a chart does with labels that have no room."""
        around = (self.span, *self.span.iterancestors())
        paints = (
            inherited(self.span, name, default) not in ("none", "transparent")
            and length(inherited(self.span, f"{name}-opacity", "1")) != 0
            for name, default in (("fill", "black"), ("stroke", "none"))
        )
        return (
            any(paints)
            and font_size_of(self.span) > 0
            and inherited(self.span, "visibility", "visible") == "visible"
            and not any(
                each.get("display") == "none" or length(each.get("opacity", "1")) == 0 for each in around
            )
        )

    def show_alone(self, text: Element) -> None:
        """In a copy of its `<text>`, paints it plain black, and leaves the rest its room but no paint."""
        number = 0

        def wrapped(words: str | None, span: Element) -> Element:
            nonlocal number
            piece = etree.Element(tag("tspan"), plain_ink(span))
            piece.set("visibility", "visible" if number == self.number else "hidden")
            piece.text, number = words, number + 1
            for name in _NOT_INHERITED:
                if value := span.get(name):
                    piece.set(name, value)
            return piece

        def visit(span: Element) -> None:
            children = list(span)
            span.insert(0, wrapped(span.text, span))
            span.text = None
            for child in children:
                if _is_span(child):
                    visit(child)
                tail, child.tail = child.tail, None
                child.addnext(wrapped(tail, span))

        visit(text)


def is_lettering(shape: Element) -> bool:
    return name_of(shape) in ("text", "foreignObject") or is_html(shape)


def stretches_of(shapes: Sequence[Element]) -> Iterator[Stretch]:
    """Those that are not blank. One that follows a space or starts a line gets a space."""
    own = set(filter(is_lettering, shapes))
    for text in shapes:
        if text not in own or (is_html(text) and text.getparent() in own):
            continue
        spaced, begun = True, set()
        for number, (span, words) in enumerate(_text_nodes(text)):
            spaced |= span not in begun and _starts_a_line(span)
            begun.add(span)
            if words.strip() and (span in own or not is_html(span)):
                yield Stretch(text, number, span, re.sub(r"\s+", " ", f" {words}" if spaced else words))
            spaced = not words.strip() and (spaced or bool(words))


def _text_nodes(span: Element) -> Iterator[tuple[Element, str]]:
    """In the order written, each with the element that styles it."""
    yield span, span.text or ""
    for child in span:
        if _is_span(child):
            yield from _text_nodes(child)
        yield span, child.tail or ""


def _is_span(node: Element) -> bool:
    return isinstance(node.tag, str) and (name_of(node) in _SPANS or is_html(node))


def _starts_a_line(span: Element) -> bool:
    return name_of(span) in _HTML_LINES or any(map(span.get, ("x", "y", "dx", "dy")))


def plain_ink(span: Element) -> dict[str, str]:
    """The paint that makes its letters solid black, with no halo."""
    fill, stroke = inherited(span, "fill", "black"), inherited(span, "stroke", "none")
    return {
        "fill": "none" if fill == "none" and stroke != "none" else "black",
        "stroke": "black" if stroke != "none" and fill in ("none", stroke) else "none",
        "fill-opacity": "1",
        "stroke-opacity": "1",
        "stroke-dasharray": "none",
    }


def font_size_of(span: Element) -> float:
    size = 16.0
    for element in reversed([span, *span.iterancestors()]):
        stated = element.get("font-size", "").strip().lower()
        if re.fullmatch(r"[\d.]+em", stated):
            size *= (length(stated) or 0.0) / 16
        elif (absolute := _SIZE_WORDS.get(stated, length(stated, size))) is not None:
            size = absolute
        else:
            size *= _RELATIVE_SIZES.get(stated, 1)
    return size
