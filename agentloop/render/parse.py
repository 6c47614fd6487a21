"""Parses a drawing as XML, mending only the slips that have exactly one meaning."""

import re
from html.entities import html5
from typing import NamedTuple

from lxml import etree

from agentloop.render.limits import too_deep
from agentloop.render.rendering import DrawingError, Notice
from agentloop.render.tree import SVG, XLINK, Element, tag

_VERBATIM = r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
_ROOT = re.compile(
    rf"{_VERBATIM}|<svg(?=[\s/>])(?P<attributes>(?:[^<>\"']++|\"[^\"<]*+\"|'[^'<]*+')*+)", re.S
)
_ENTITY = re.compile(rf"{_VERBATIM}|&(?P<name>[A-Za-z][A-Za-z0-9]*+);", re.S)
_OUTSIDE_ENTITY = re.compile(r"<!ENTITY\s+(?:%\s+)?[^\s<>]+\s+((?:SYSTEM|PUBLIC)\s[^<>]*+)>")
_HINTS = {
    "xmlParseEntityRef": "a bare & must be written &amp;",
    "EntityRef: expecting": "a bare & must be written &amp;",
    "StartTag: invalid element name": "a bare < must be written &lt;",
    "Double hyphen": "a comment may not contain --",
}


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class Parsed(NamedTuple):
    root: Element
    mends: list[Notice]
    warnings: list[Notice]


def parse(source: str) -> Parsed:
    """Comments are left out. Raises `DrawingError`, with a line and column in `source` itself."""
    mends = _mends(source)
    outside = [_Edit(*match.span(1), '""') for match in _OUTSIDE_ENTITY.finditer(source)]
    edits = sorted([*(edit for edit, _ in mends), *outside])
    pieces, position = [], 0
    for edit in edits:
        pieces += [source[position : edit.start], edit.text]
        position = edit.end
    mended = "".join(pieces) + source[position:]
    parser = etree.XMLParser(
        encoding="utf-8",  # the text is already decoded, whatever its declaration says
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        remove_comments=True,
    )
    try:
        root = etree.fromstring(mended.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise _explain(error, source, mended, edits) from None
    if root.tag != tag("svg"):
        raise _malformed(source, max(0, source.find("<svg")), f'the root must be <svg xmlns="{SVG}">')
    dropped = Notice(code="external-dropped", message="An entity that names an outside file was dropped.")
    return Parsed(root, list(dict.fromkeys(notice for _, notice in mends)), [dropped] if outside else [])


def _mends(source: str) -> list[tuple[_Edit, Notice]]:
    found = []

    def mend(start: int, end: int, text: str, code: str, message: str) -> None:
        found.append((_Edit(start, end, text), Notice(code=code, message=message)))

    bom = len(source) - len(source.lstrip("\ufeff"))
    if bom:
        mend(0, bom, "", "bom", "Removed a byte order mark.")
    if space := re.compile(r"\s++(?=<\?xml\s)").match(source, bom):
        mend(*space.span(), "", "leading-space", "Removed the space before the XML declaration.")
    if root := next((match for match in _ROOT.finditer(source) if match.lastgroup), None):
        at, attributes = root.start("attributes"), root["attributes"]
        if not re.search(r"\sxmlns\s*=", attributes):
            mend(at, at, f' xmlns="{SVG}"', "xmlns", "Added the missing xmlns declaration.")
        if re.search(r"\sxlink:", source) and "xmlns:xlink" not in attributes:
            mend(at, at, f' xmlns:xlink="{XLINK}"', "xlink", "Added the missing xmlns:xlink declaration.")
    if "&" in source:
        known = {"amp", "lt", "gt", "quot", "apos", *re.findall(r"<!ENTITY\s+(\w+)", source)}
        for match in _ENTITY.finditer(source):
            if (name := match["name"]) and name not in known and (characters := html5.get(f"{name};")):
                numeric = "".join(f"&#{ord(c)};" for c in characters)
                mend(*match.span(), numeric, "html-entity", f"Replaced the HTML entity &{name};.")
    return found


def _explain(error: etree.XMLSyntaxError, source: str, mended: str, edits: list[_Edit]) -> DrawingError:
    reason = re.sub(r",? line \d+, column \d+.*", "", error.msg, flags=re.S).strip()
    if "Excessive depth" in reason:
        return too_deep()
    if "amplification" in reason or "entity reference loop" in reason or "entity nesting" in reason:
        return DrawingError("too-large", "The SVG's entities expand too far. Write the content out.")
    line, column = error.lineno or 1, error.position[1]
    offset = sum(len(text) + 1 for text in mended.split("\n")[: line - 1]) + max(column - 1, 0)
    for edit in edits:  # back to where it stands in the text that the model wrote
        if edit.start < offset:
            offset = max(edit.start, offset - len(edit.text) + edit.end - edit.start)
    hint = next((hint for start, hint in _HINTS.items() if reason.startswith(start)), reason[:120])
    return _malformed(source, min(offset, len(source)), hint)


def _malformed(source: str, offset: int, reason: str) -> DrawingError:
    line_start = source.rfind("\n", 0, offset) + 1
    line, column = source.count("\n", 0, offset) + 1, offset - line_start + 1
    near = source[max(line_start, offset - 50) : offset + 20].split("\n")[0].strip()
    return DrawingError("malformed", f"Malformed SVG at line {line}, column {column}: {reason}. Near: {near}")
