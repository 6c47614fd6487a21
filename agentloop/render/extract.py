"""Takes from a reply the drawing that the model meant."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from agentloop.languages.language import Language
from agentloop.models.thinking import with_think_tags
from agentloop.render.code_blocks import extract_code, has_tagged_block, holds_code
from agentloop.render.rendering import DrawingError
from agentloop.render.spans import Span, scan

MAX_REPLY_CHARACTERS = 8_000_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SVG = re.compile(r'\\u003[cC]svg|<svg\s[^<>"]{0,200}\\"|<svg\b[^"]{0,2000}?>\\n')
_JSON_VALUE = re.compile(r'(?:(?<=[:\[,])\s*+|\A\s*+)"(?:[^"\\]++|\\.)*+"', re.S)
_ELEMENT = re.compile(r"<[A-Za-z]")
_VIEW_BOX = re.compile(r"viewBox\s*=\s*[\"']([^\"']*)")
_ELISION = re.compile(
    r"^[ \t]*+(?:\.\.\.|…)[ \t]*+$|<!--\s*+(?:\.\.\.|…|(?:the )?rest\b[^<>]{0,60}(?:same|unchanged))",
    re.M | re.I,
)
_OLD = re.compile(r"\b(?:original|previous|old|earlier|before|for (?:reference|comparison))\b", re.I)
_NEW = re.compile(
    r"\b(?:new|now|after|final|better|revis|updat|improv|correct|fix|chang|redr[ae]w|refin|kept|keep)", re.I
)
_PROLOG = re.compile(
    r"(?:[\s\ufeff]++|<\?[^<>]*+>|<!--.*?-->|<!DOCTYPE\s+svg[^\[>]*+(?:\[.*?\]\s*+)?>)*+", re.S | re.I
)


@dataclass(frozen=True)
class _Candidate:
    span: Span
    text: str
    elements: int
    view_box: str | None
    standalone: bool
    """It declares a namespace or a size, as a whole drawing does."""
    fragment: bool
    """It is inline code, or says that parts are left out."""
    called_old: bool
    """The line that introduces it calls it the old version."""
    lead_start: int


def extract_answer(reply: str, language: Language, previous: str | None = None) -> str:
    """The source that a reply holds. Raises `DrawingError`."""
    if language.compile is None:
        return extract_svg(reply, previous)
    _check_length(reply)
    return extract_code(_SURROGATE.sub("\ufffd", reply), language, previous)


def holds_answer(reply: str, language: Language) -> bool:
    """It has an answer in it, or the start of one, and is not only prose."""
    return "<svg" in reply if language.compile is None else holds_code(reply, language)


def as_reply(source: str, language: Language) -> str:
    """A reply from which this very source is extracted."""
    return source if language.compile is None else language.quoted(source)


def reply_in(file: Path, text: str, language: Language) -> str:
    """A file with the language's suffix is all answer, unless it is a raw reply that was saved so."""
    is_source = language.writes(file) and not has_tagged_block(text, language)
    return as_reply(text, language) if is_source else text


def _check_length(reply: str) -> None:
    if len(reply) > MAX_REPLY_CHARACTERS:
        raise DrawingError("too-large", f"The reply is over {MAX_REPLY_CHARACTERS:,} characters long.")


def extract_svg(reply: str, previous: str | None = None) -> str:
    """The last whole drawing of the answer proper. Raises `DrawingError`: no-svg, truncated or too-large.

    A verbatim quotation of `previous`, the drawing being revised, loses to any other drawing.
    """
    _check_length(reply)
    reply = with_think_tags(_unescaped(reply))
    reply = _SURROGATE.sub("\ufffd", reply)  # JSON can carry half a pair, but no file can
    found = scan(reply)
    if not found.spans:
        if found.still_thinking:
            raise DrawingError("truncated", "The reply ended during its thinking, before any answer.")
        where = " outside its thinking" if found.drafts else ""
        raise DrawingError("no-svg", f"The reply holds no SVG{where}. Send one complete <svg>...</svg>.")
    starts = [0, *(span.end for span in found.spans)]
    candidates = [_describe(reply, span, start) for span, start in zip(found.spans, starts, strict=False)]
    chosen = _choose(candidates, previous, len(reply))
    span = chosen.span
    if not span.complete:
        message = "The SVG stops before its closing </svg>. Send the whole drawing, shorter if need be."
        raise DrawingError("truncated", message, chosen.text.rstrip())
    if span.page in found.styles and span.body < span.end:
        css = "\n".join(found.styles[span.page]).replace("<![CDATA[", "").replace("]]>", "")
        return f"{reply[span.start : span.body]}<style><![CDATA[{css}]]></style>{reply[span.body : span.end]}"
    return _prolog(reply[chosen.lead_start : span.start], chosen.lead_start == 0) + chosen.text


def _unescaped(reply: str) -> str:
    """With each JSON string that holds an SVG, as a tool call does, written out on its own lines."""
    if not _ESCAPED_SVG.search(reply):
        return reply

    def written_out(string: re.Match[str]) -> str:
        try:
            return (
                f"\n{json.loads(string[0], strict=False)}\n" if _ESCAPED_SVG.search(string[0]) else string[0]
            )
        except ValueError:
            return string[0]

    return _JSON_VALUE.sub(written_out, reply)


def _describe(reply: str, span: Span, lead_start: int) -> _Candidate:
    text, tag = reply[span.start : span.end], reply[span.start : span.body]
    lead = reply[max(lead_start, span.start - 400) : span.start]
    lines = [
        line for line in lead.splitlines() if line.strip() and not line.lstrip().startswith(("```", "<"))
    ]
    introduction = re.split(r"[.!?]\s", lines[-1].strip())[-1] if lines else ""
    view_box = _VIEW_BOX.search(tag)
    return _Candidate(
        span,
        text,
        elements=len(_ELEMENT.findall(text)) - 1,
        view_box=view_box[1] if view_box else None,
        standalone=any(name in tag for name in ("xmlns", "viewBox", "width")),
        fragment=(lead.endswith("`") and not lead.endswith("``")) or bool(_ELISION.search(text)),
        called_old=bool(_OLD.search(introduction)) and not _NEW.search(introduction),
        lead_start=lead_start,
    )


def _choose(candidates: list[_Candidate], previous: str | None, reply_end: int) -> _Candidate:
    old = _squeeze(previous[max(0, previous.find("<svg")) :]) if previous else ""
    quotes = {c for c in candidates if _squeeze(c.text) == old} if old else set()
    last = candidates[-1]
    if not last.span.complete and last.span.end == reply_end and not last.fragment:
        answered = any(c.span.complete and c not in quotes and not c.called_old for c in candidates)
        if not (answered and (last.called_old or (last.elements and old.startswith(_squeeze(last.text))))):
            return last  # cut off while drawing: whatever came before was not the answer
        candidates = candidates[:-1]
    candidates = _largest_of_each_page(candidates)
    candidates = [c for c in candidates if c.elements] or candidates
    largest = max(candidates, key=lambda c: (not c.fragment or c.standalone, c.elements))
    outdated = largest.called_old or largest in quotes
    candidates = [c for c in candidates if c is largest or not _is_snippet(c, largest, outdated)]
    candidates = [c for c in candidates if c not in quotes] or candidates
    return ([c for c in candidates if not c.called_old] or candidates)[-1]


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _largest_of_each_page(candidates: list[_Candidate]) -> list[_Candidate]:
    """The SVGs of an HTML page that are under half the size of its largest are icons."""
    largest: dict[int | None, int] = {}
    for c in candidates:
        largest[c.span.page] = max(largest.get(c.span.page, 0), c.elements)
    return [c for c in candidates if c.span.page is None or 2 * c.elements >= largest[c.span.page]]


def _is_snippet(candidate: _Candidate, largest: _Candidate, largest_is_old: bool) -> bool:
    if candidate.fragment or (largest.standalone and not candidate.standalone):
        return candidate.elements < largest.elements or not largest.fragment
    if largest_is_old and candidate.span.complete:
        return False
    if not candidate.span.complete or candidate.view_box != largest.view_box:
        return 2 * candidate.elements < largest.elements
    # On the same canvas it may be a much simpler redrawing, so it has to be tiny.
    return candidate.elements <= 3 and 4 * candidate.elements <= largest.elements


def _prolog(lead: str, starts_reply: bool) -> str:
    """The declarations just before a drawing: its entities are defined there, and a file keeps its lines."""
    starts = [0] if starts_reply else []
    starts += sorted(at for mark in ("<?xml ", "<!DOCTYPE") if (at := lead.rfind(mark)) >= 0)
    return next((lead[at:] for at in starts if lead.strip() and _PROLOG.fullmatch(lead, at)), "")
