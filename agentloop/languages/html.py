"""HTML with CSS. A page needs no compiling: `render/pages/` shows it in Chromium."""

from pathlib import Path

from agentloop.languages.language import Compiled, Language


def as_it_is(source: str, folder: Path) -> Compiled:
    return Compiled("html", source.encode())


HTML = Language(
    name="html",
    noun="HTML",
    fences=("html", "htm", "xhtml"),
    suffix=".html",
    whole=r"(?is)(?:<!doctype\s+html|<html[\s>])(?:.*</html\s*>|.*)|\A\s*<[a-z!].*>",
    compile=as_it_is,
)
