"""Makes a drawing safe for any renderer: well-formed, bounded, with no script and no outside reference."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tinycss2

from agentloop.render import data_urls
from agentloop.render.limits import MAX_CHARACTERS, check_length, check_shape, within_python_limits
from agentloop.render.parse import parse
from agentloop.render.rendering import DrawingError, Notice, excerpt
from agentloop.render.tree import ANIMATIONS, SVG, Element, by_id, name_of, remove

__all__ = ["Cleaned", "DrawingError", "clean"]

_MAX_EMBEDDING = 3
_MAX_CSS_NESTING = 32
_MAX_WARNINGS_OF_A_KIND = 5
_SCRIPTS = {"script", "handler", "listener"}
_LOADERS = {"iframe", "frame", "object", "embed", "applet", "link", "base", "meta"}
_URL_ATTRIBUTES = {
    "href",
    "src",
    "srcset",
    "data",
    "poster",
    "background",
    "action",
    "formaction",
    "ping",
    "base",
}
_MAY_LOAD = re.compile(r"url\((?!#[\w-]*\))|@import|image-set\(|src\(|\\", re.I)
_SCRIPT_URL = re.compile(r"(?:javascript|vbscript):", re.I)
_NOWHERE = "#dropped"


@dataclass(frozen=True)
class Cleaned:
    root: Element
    """Animation and CSS are as they were written."""
    mends: tuple[Notice, ...]
    warnings: tuple[Notice, ...]


def clean(
    source: str, prepare: Callable[[Element], None] | None = None, limit: int = MAX_CHARACTERS
) -> Cleaned:
    """Raises `DrawingError`: malformed, too-large, too-deep or unrenderable.

    `prepare` changes the tree as soon as it is parsed. `limit` is in characters.
    """
    check_length(source, limit)
    with within_python_limits():
        return _clean(source, 0, prepare)


def _clean(source: str, embedding: int, prepare: Callable[[Element], None] | None = None) -> Cleaned:
    root, mends, warnings = parse(source)
    if prepare:
        prepare(root)
    looped = check_shape(root)
    cleaner = _Cleaner(root, warnings, embedding)
    if looped:
        cleaner.warn("unsupported", "A <use> that refers to itself was not drawn.")
    for instruction in root.getroottree().xpath("//processing-instruction()"):  # type: ignore[union-attr]
        cleaner.drop_instruction(instruction)  # type: ignore[arg-type]
    for element in list(root.iter("*")):
        cleaner.visit(element)
    # A copy has no DOCTYPE or instruction beside it that could be written out with it.
    return Cleaned(copy.deepcopy(root), tuple(mends), tuple(cleaner.warnings))


class _Cleaner:
    def __init__(self, root: Element, warnings: list[Notice], embedding: int) -> None:
        self.warnings = warnings
        self._ids = by_id(root)
        self._embedding = embedding

    def warn(self, code: str, message: str) -> None:
        notice = Notice(code=code, message=excerpt(message))
        if (
            notice not in self.warnings
            and sum(w.code == code for w in self.warnings) < _MAX_WARNINGS_OF_A_KIND
        ):
            self.warnings.append(notice)

    def _outside(self, what: str) -> None:
        self.warn("external-dropped", f"Outside resources are never loaded: dropped {excerpt(what, 100)}")

    def _script(self, what: str) -> None:
        self.warn("script-dropped", f"Scripts are never run: dropped {what}.")

    def drop_instruction(self, instruction: Element) -> None:
        if getattr(instruction, "target", "") == "xml-stylesheet":
            self._outside("<?xml-stylesheet?>")
        remove(instruction)

    def visit(self, element: Element) -> None:
        name = name_of(element)
        animated = element.get("attributeName", "").rpartition(":")[2].strip() if name in ANIMATIONS else ""
        values = [
            v.strip() for key in ("from", "to", "by", "values") for v in element.get(key, "").split(";")
        ]
        if name.lower() in _SCRIPTS or element.get("srcdoc") or animated.lower().startswith("on"):
            self._script(f"<{name}>")
            remove(element)
        elif name.lower() in _LOADERS:
            if any(element.get(key) for key in (*_URL_ATTRIBUTES, "http-equiv")):
                self._outside(f"<{name}>")
            remove(element)
        elif animated in _URL_ATTRIBUTES and any(value and not value.startswith("#") for value in values):
            (self._script if any(map(_SCRIPT_URL.match, values)) else self._outside)(
                f"an animated {animated}"
            )
            remove(element)
        else:
            for key, value in element.items():
                self._attribute(element, str(key), str(value))
            if name.lower() == "style":
                for child in list(element):  # renderers disagree on whether the text after it is CSS
                    remove(child)
                element.text = self._css(element.text or "") or None

    def _attribute(self, element: Element, key: str, value: str) -> None:
        local = key.rpartition("}")[2].lower()
        kept: str | None = value
        if local.startswith("on"):
            self._script(f"the {local} handler")
            kept = None
        elif local in _URL_ATTRIBUTES and (local in ("href", "src", "base") or SVG not in element.tag):
            kept = self._reference(name_of(element), value.strip())
        elif not local.startswith(("data-", "aria-")) and local not in ("id", "class"):
            kept = self._css(value)
        if kept is None:
            del element.attrib[key]
        elif kept != value:
            element.set(key, kept)

    def _reference(self, name: str, url: str) -> str | None:
        if _SCRIPT_URL.match(re.sub(r"\s", "", url[:200])):
            self._script("a javascript: link")
            return None
        if url.startswith("#"):
            # resvg takes what it cannot find in the drawing for the name of a file.
            found = url[1:] in self._ids and re.fullmatch(r"#[\w.:-]+", url)
            return None if name == "image" or (name == "feImage" and not found) else url
        if name == "a" or not url:
            return None  # a link loads nothing and draws nothing
        if url[:5].lower() == "data:" and name in ("image", "feImage", "img"):
            return self._embedded(url)
        self._outside(url)
        return None

    def _embedded(self, url: str) -> str | None:
        content = data_urls.decode(url)
        if bitmap := data_urls.bitmap_url(content):
            self.warn("raster-image", "The drawing embeds a bitmap instead of drawing with shapes.")
            return bitmap
        if self._embedding < _MAX_EMBEDDING:
            try:
                inner = _clean(content.decode(errors="replace"), self._embedding + 1)
            except DrawingError:
                pass
            else:
                for warning in inner.warnings:
                    self.warn(warning.code, warning.message)
                return data_urls.svg_url(inner.root)
        self.warn("unsupported", "Embedded data that is not a readable picture was not drawn.")
        return None

    def _css(self, css: str) -> str:
        if not _MAY_LOAD.search(css):
            return css
        tokens = tinycss2.parse_component_value_list(css)
        return str(tinycss2.serialize(tokens)) if self._rewrite(tokens, 0) else css

    def _rewrite(self, tokens: list[Any], depth: int, strings_load: bool = False) -> bool:
        """Disarm CSS tokens in place, and say whether any changed."""
        if depth > _MAX_CSS_NESTING:
            raise DrawingError("too-deep", f"The SVG's CSS nests more than {_MAX_CSS_NESTING} deep.")
        kept, changed, importing, naming = [], False, False, False
        for token in tokens:
            if token.type == "at-keyword" and token.lower_value == "import":
                self._outside("a CSS @import")
                changed = importing = True
            if importing:
                importing = token != ";"
                continue
            if naming or (depth == 0 and token.type == "at-keyword" and token.lower_value == "namespace"):
                naming = token != ";" and token.type != "{} block"  # a namespace's URL is only a name
                if token.type == "{} block":
                    changed |= self._rewrite(token.content, depth + 1)
            elif token.type == "url" or (token.type == "string" and strings_load):
                if not token.value.strip().startswith("#"):
                    url = self._css_url(token.value.strip())
                    token.representation = f"url({url})" if token.type == "url" else f'"{url}"'
                    changed = True
            elif token.type == "function":
                loads = token.lower_name.endswith(("url", "src", "image-set", "image"))
                changed |= self._rewrite(token.arguments, depth + 1, loads)
            elif token.type.endswith("block"):
                changed |= self._rewrite(token.content, depth + 1)
            kept.append(token)
        tokens[:] = kept
        return changed

    def _css_url(self, url: str) -> str:
        if url[:5].lower() == "data:":
            return self._embedded(url) or _NOWHERE
        self._outside(url)
        return _NOWHERE
