"""Finds the code and the emphasis in a message, without losing or running any of it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FENCED = r"^[ \t]*+(?P<fence>`{3,}+|~{3,}+)[^\n`]*+\n(?P<block>.*?)(?:(?P=fence)|\Z)"
# Prose mentions `<svg ` too. A drawing goes on with another tag, and is closed.
_BARE_SVG = r"<svg\s[^<>]*+>\s*+<(?:(?!<svg\s)[^`])*?</svg>"
_CODE = re.compile(f"{_FENCED}|{_BARE_SVG}", re.DOTALL | re.MULTILINE)
_LONG, _EDIT = 400, "<<<<<"


class Piece(NamedTuple):
    text: str
    code: str | None = None
    """If it is long code, which is better folded away: that code, without its fences."""


class Span(NamedTuple):
    text: str
    tags: tuple[str, ...] = ()
    """Any of strong, em and code."""


def pieces(text: str) -> Iterator[Piece]:
    """Joined, they are the text. Edits are short enough to read, and stay in the prose."""
    start = 0
    for found in _CODE.finditer(text):
        code = (found["block"] if found["fence"] else found[0]).strip()
        if _EDIT not in code and (len(code) > _LONG or code.endswith("</svg>")):
            if found.start() > start:
                yield Piece(text[start : found.start()])
            yield Piece(found[0], code)
            start = found.end()
    if text[start:]:
        yield Piece(text[start:])


def prose_of(text: str, in_place_of_code: str = "") -> str:
    return "".join(in_place_of_code if each.code else each.text for each in pieces(text))


def emphasised(text: str) -> Iterator[Span]:
    """Markdown's emphasis, code and headings. Its links, pictures and HTML stay as they were written."""
    fenced = False
    for line in text.splitlines(keepends=True):
        fence = line.lstrip().startswith("```")
        fenced ^= fence
        if fenced or fence or not re.search("[*_`#]", line):
            yield Span(line)
            continue
        heading = re.match(r"#{1,6} +", line)
        tags = ["strong"] if heading else []
        yield from _spans(line[heading.end() :] if heading else line, tags)


def _spans(line: str, tags: list[str]) -> Iterator[Span]:
    for token in _markdown().parseInline(line)[0].children or ():
        if token.nesting > 0:
            tags.append(token.tag)
        elif token.nesting < 0:
            tags.pop()
        elif token.content:
            yield Span(token.content, (*tags, "code") if token.type == "code_inline" else tuple(tags))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "backticks"])
