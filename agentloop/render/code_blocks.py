"""Takes from a reply the answer that the model meant, in any language but SVG."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentloop.languages.language import Language
from agentloop.models.thinking import without_thinking
from agentloop.render.rendering import DrawingError

_FENCE = re.compile(r"([ \t]*+)(`{3,}+|~{3,}+)[ \t]*+([^\s`]*+)[^`]*+")


@dataclass(frozen=True)
class _Block:
    tag: str
    text: str
    closed: bool


def extract_code(reply: str, language: Language, previous: str | None = None) -> str:
    """The last whole answer outside the model's thinking. Raises `DrawingError`: no-answer or truncated.

    A verbatim quotation of `previous`, the answer being revised, loses to any other.
    """
    text = _answer_proper(reply)
    blocks = _candidates(text, language)
    if not blocks:
        if bare := _bare(text, language):
            return bare
        advice = f"Send it whole, in one ```{language.fences[0]} block."
        raise DrawingError("no-answer", f"The reply holds no {language.noun}. {advice}")
    if not blocks[-1].closed:
        message = f"The {language.noun} stops before its code block ends. Send it whole, shorter if need be."
        raise DrawingError("truncated", message, blocks[-1].text)
    blocks = [each for each in blocks if _is_whole(each.text, language)] or blocks
    blocks = [each for each in blocks if not language.is_same(each.text, previous or "")] or blocks
    longest = max(len(each.text) for each in blocks)
    # What follows an answer and is far shorter shows a part of it, or how to use it.
    return next(each.text for each in reversed(blocks) if 3 * len(each.text) >= longest)


def holds_code(reply: str, language: Language) -> bool:
    """It has an answer in it, or the start of one, and is not only prose."""
    text = _answer_proper(reply)
    return bool(_candidates(text, language) or (language.whole and _bare(text, language)))


def has_tagged_block(text: str, language: Language) -> bool:
    return any(each.tag in language.fences for each in _blocks(text))


def without_code(text: str, language: Language) -> str:
    """Without the blocks that hold a whole answer."""
    return re.sub(r"(?s)```.*?```", lambda block: "" if _is_whole(block[0], language) else block[0], text)


def _answer_proper(reply: str) -> str:
    return without_thinking(reply.removeprefix("\ufeff").replace("\r\n", "\n"))


def _candidates(text: str, language: Language) -> list[_Block]:
    """The blocks with the language's tag, and any other that holds a whole answer."""
    blocks = [each for each in _blocks(text) if each.text.strip()]
    found = [each for each in blocks if each.tag in language.fences or _is_whole(each.text, language)]
    return found if found or language.whole else blocks


def _is_whole(text: str, language: Language) -> bool:
    return language.whole is not None and re.search(language.whole, text) is not None


def _bare(text: str, language: Language) -> str | None:
    found = re.search(language.whole or r"(?s)\A.*\S", text)
    return found[0].strip("\n").rstrip() if found else None


def _blocks(text: str) -> Iterator[_Block]:
    """As Markdown reads them: a block loses the indentation of its fence, which in a list has some."""
    lines = iter(text.split("\n"))
    for line in lines:
        if opening := _FENCE.fullmatch(line):
            indent, fence, tag = opening.groups()
            body, closed = [], False
            for inner in lines:
                if closed := inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                    break
                body.append(inner.removeprefix(indent))
            yield _Block(tag.lower(), "\n".join(body).strip("\n").rstrip(), closed)
