"""Splitting CSS values, and the `style` attribute in which lowering's passes hand on unfinished work."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import tinycss2

from agentloop.render.tree import Element

Token: TypeAlias = Any
"""tinycss2 ships no types."""
_LONGEST_KEPT = 1000


class Declaration(NamedTuple):
    name: str
    value: str
    important: bool


def tokenise(css: str) -> list[Token]:
    """The tokens may be shared, so never change one."""
    return list((_tokens if len(css) <= _LONGEST_KEPT else _tokens.__wrapped__)(css))


@lru_cache(maxsize=256)  # a drawing is lowered three times, and a host's style sheet with every drawing
def _tokens(css: str) -> tuple[Token, ...]:
    return tuple(tinycss2.parse_component_value_list(css, skip_comments=True))


def text_of(tokens: list[Token]) -> str:
    return str(tinycss2.serialize(tokens)).strip()


def words(css: str) -> list[str]:
    """Split at spaces, but not inside brackets or quotes."""
    return [token.serialize() for token in tokenise(css) if token.type != "whitespace"]


def split_commas(css: str) -> list[str]:
    parts: list[list[Token]] = [[]]
    for token in tokenise(css):
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return [text_of(part) for part in parts]


def call(word: str) -> tuple[str, list[str]]:
    """A function's lower-case name and its arguments. Anything else has no name."""
    name, bracket, rest = word.partition("(")
    return (name.lower(), split_commas(rest.removesuffix(")"))) if bracket else ("", [])


def declarations_in(nodes: list[Token]) -> tuple[Declaration, ...]:
    return tuple(
        Declaration(
            node.name if node.name.startswith("--") else node.lower_name, text_of(node.value), node.important
        )
        for node in nodes
        if node.type == "declaration" and not _is_broken(node.value)
    )


def _is_broken(tokens: list[Token]) -> bool:
    """Written out again, a string that never ends would swallow the declarations after it."""
    return any(
        token.type == "error"
        or _is_broken(getattr(token, "arguments", None) or getattr(token, "content", None) or [])
        for token in tokens
    )


@lru_cache(maxsize=1024)
def parse_style(style: str) -> tuple[Declaration, ...]:
    return declarations_in(tinycss2.parse_blocks_contents(style, skip_comments=True))


def style_of(element: Element) -> dict[str, str]:
    style = element.get("style")
    return {name: value for name, value, _ in parse_style(style)} if style else {}


_escaped = lru_cache(maxsize=1024)(tinycss2.serialize_identifier)


def set_style(element: Element, style: dict[str, str]) -> None:
    if style:
        # A variable's name can hold any character, and unescaped it could spell another declaration.
        element.set("style", ";".join(f"{_escaped(name)}:{value}" for name, value in style.items()))
    elif "style" in element.attrib:
        del element.attrib["style"]
