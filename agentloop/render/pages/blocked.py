"""Tells the model what its page asks for and does not get. The browser does the blocking.

Only the page's own source is read, so that no warning can give away the host's style sheet.
"""

import re
from collections.abc import Collection, Iterator
from html.parser import HTMLParser
from itertools import islice
from urllib.parse import unquote

from agentloop.render.rendering import Notice, excerpt
from agentloop.render.typefaces import missing_characters

_MOST_OF_A_KIND = 5
_FRAMES = ("iframe", "frame", "object", "embed", "video", "audio")
_LOADED_LINKS = {"stylesheet", "preload", "modulepreload"}
_CSS_URL = re.compile(r"""(?:\burl\(\s*+|@import\s*+(?=["']))("[^"]*+"|'[^']*+'|[^\s)]*+)""", re.I)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)


def blocked_in(html: str, files: Collection[str]) -> tuple[Notice, ...]:
    reader = _Reader(files)
    reader.feed(html)
    reader.close()
    return tuple(reader.notices())


class _Reader(HTMLParser):
    def __init__(self, files: Collection[str]) -> None:
        super().__init__()
        self._files = files
        self._found: dict[str, dict[str, None]] = {}
        self._text: list[str] = []
        self._inside = ""

    def notices(self) -> Iterator[Notice]:
        for code, messages in self._found.items():
            yield from (
                Notice(code=code, message=excerpt(each)) for each in islice(messages, _MOST_OF_A_KIND)
            )
            if (more := len(messages) - _MOST_OF_A_KIND) > 0:
                yield Notice(code=code, message=f"The same goes for {more} more.")
        if missing := missing_characters("".join(self._text)):
            yield Notice(code="missing-glyph", message=excerpt(f"No font here has {' '.join(missing)}"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, self._inside = {name: value or "" for name, value in attrs}, tag
        if tag == "script":
            if "json" not in given.get("type", "").lower():  # that is data
                self._script(f"<script src={excerpt(given['src'], 100)}>" if "src" in given else "<script>")
        elif tag in _FRAMES or (tag == "meta" and given.get("http-equiv", "").lower() == "refresh"):
            self._note("external-dropped", f"Other pages and media are never loaded: blocked <{tag}>")
        elif tag in ("image", "use", "feimage") or (
            tag == "link" and _LOADED_LINKS & set(given.get("rel", "").lower().split())
        ):
            self._load(given.get("href") or given.get("xlink:href", ""))
        else:
            candidates = re.findall(r"(?:^|,\s+)\s*(\S+)", given.get("srcset", ""))
            for url in (given.get("src", ""), given.get("background", ""), *candidates):
                self._load(url.rstrip(","))
        for handler in (name for name in given if name.startswith("on")):
            self._script(f"the {handler} handler")
        self._css(given.get("style", ""))

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""

    def handle_data(self, data: str) -> None:
        if self._inside == "style":
            self._css(data)
        elif self._inside not in ("script", "title"):
            self._text.append(data)

    def _css(self, css: str) -> None:
        uncommented = _CSS_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), css)
        for number, line in enumerate(uncommented.split("\n")):
            for url in _CSS_URL.findall(line):
                self._load(url.strip("\"'"), number)

    def _load(self, url: str, lines_on: int = 0) -> None:
        url = url.strip()
        name = unquote(re.split("[?#]", url)[0]).removeprefix(".").removeprefix("/")
        if re.match(r"data:image/(?!svg)", url, re.I):
            self._note("raster-image", "The page embeds a bitmap", lines_on)
        elif name and name not in self._files and not url.lower().startswith("data:"):
            self._note(
                "external-dropped", f"Outside files are never loaded: blocked {excerpt(url, 100)}", lines_on
            )

    def _script(self, what: str) -> None:
        self._note("script-dropped", f"Scripts are never run: blocked {what}")

    def _note(self, code: str, message: str, lines_on: int = 0) -> None:
        self._found.setdefault(code, {})[f"{message} (line {self.getpos()[0] + lines_on})."] = None
