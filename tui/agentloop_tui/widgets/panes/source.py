"""SVG source in colour, and its difference from an earlier turn's."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from textual.content import Content, Span

from agentloop.plaintext import printable
from agentloop_tui.widgets.words import joined, phrase

LONGEST = 60_000
"""Characters. Wrapping more than this would make a step to the next turn drag."""
_MOST_LINES = 3000
_SYNTAX = re.compile(
    r"""(?P<comment><!--.*?(?:-->|\Z))|(?P<tag></?[\w:.-]+|/?>)|(?P<name>(?<=\s)[\w:.-]+=)""", re.S
)
_COLOURS = {"comment": "italic $muted", "tag": "$primary", "name": "$secondary"}
_WORDS = re.compile(r"[\w.#-]+|.")


def shortened(text: str) -> tuple[str, Content | None]:
    """Plain text of a length that can be shown, and a note if that is not all."""
    rest = len(text) - LONGEST
    note = (
        phrase(f"… {rest:,} more characters are in the episode's folder.", "$warning") if rest > 0 else None
    )
    return printable(text[:LONGEST]).expandtabs(2), note


def highlighted(source: str) -> Content:
    text, note = shortened(source)
    spans = [Span(*found.span(), _COLOURS[found.lastgroup or ""]) for found in _SYNTAX.finditer(text)]
    return joined([Content(text, spans), note])


def difference(before: str, after: str) -> Content:
    """Empty if they differ in spacing alone."""
    (old, old_cut), (new, new_cut) = _elements(before), _elements(after)
    hunks = SequenceMatcher(None, old, new).get_grouped_opcodes(1)
    blocks = [
        joined(line for kind, a, b, c, d in hunk for line in _lines(kind, old[a:b], new[c:d]))
        for hunk in hunks
    ]
    cut = (
        phrase("… only the start of so long a source is compared.", "$warning")
        if old_cut or new_cut
        else None
    )
    return joined([*blocks, cut], "\n⋯\n")


def _elements(source: str) -> tuple[list[str], bool]:
    """A tag to a line, so that a drawing written on one line has a diff worth reading.

    Other lines keep their indentation, which may have meaning.
    """
    text, note = shortened(source)
    lines = [
        line.strip() if line.lstrip().startswith("<") else line.rstrip()
        for line in re.sub(r">\s*<", ">\n<", text).split("\n")
        if line.strip()
    ]
    return lines[:_MOST_LINES], note is not None or len(lines) > _MOST_LINES


def _lines(kind: str, old: list[str], new: list[str]) -> Iterator[Content]:
    if kind == "equal":
        yield from (Content.styled(f"  {line}", "$muted") for line in old)
    elif len(old) == len(new):
        for was, now in zip(old, new, strict=True):
            yield _edited("-", was, now, "$error")
            yield _edited("+", now, was, "$success")
    else:
        yield from (Content.styled(f"- {line}", "$error") for line in old)
        yield from (Content.styled(f"+ {line}", "$success") for line in new)


def _edited(sign: str, line: str, other: str, colour: str) -> Content:
    """With the words that `other` lacks picked out."""
    own = _WORDS.findall(line)
    edits = SequenceMatcher(None, own, _WORDS.findall(other)).get_opcodes()
    marked = f"bold {colour} on {colour} 20%"
    parts = (("".join(own[a:b]), colour if kind == "equal" else marked) for kind, a, b, _, _ in edits)
    return Content.assemble((f"{sign} ", colour), *parts)
