"""Runs a language's compiler on an answer. Only a new answer comes here, and never a stored run's."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from agentloop.errors import InputError
from agentloop.languages.language import Compiled, CompileError, Language
from agentloop.render.rendering import DrawingError, Files, excerpt

_SVG_ROOT = re.compile(r"(?:[\s\ufeff]++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE\s+svg[^>]*+>)*+<svg\b", re.S | re.I)


def compile_source(source: str, language: Language, files: Files) -> Compiled | None:
    """None for SVG. Raises `DrawingError`: compile-error."""
    if language.compile is None:
        return None
    with TemporaryDirectory(prefix="agentloop-", ignore_cleanup_errors=True) as folder:
        for name, data in files:
            Path(folder, name).write_bytes(data)
        try:
            made = language.compile(source, Path(folder))
        except ValueError as error:
            # The folder's name is new each time, and the same answer must get the same message.
            message = str(error).replace(f"{folder}/", "").replace(folder, ".")
            line = error.line if isinstance(error, CompileError) else None
            raise DrawingError("compile-error", _at_line(message, line, source), source) from None
    return _as_compiled(made, language)


def _at_line(message: str, line: int | None, source: str) -> str:
    lines = source.split("\n")
    if line is None or not 1 <= line <= len(lines):
        return message or "The compiler refused it."
    return f"Line {line}, `{excerpt(lines[line - 1].strip(), 80)}`: {message}"


def _as_compiled(made: object, language: Language) -> Compiled:
    match made:
        case Compiled():
            return made
        case str():
            return Compiled("svg" if _SVG_ROOT.match(made) else "html", made.encode(errors="replace"))
        case bytes() if made.startswith(b"\x89PNG"):
            return Compiled("png", made)
    got = "bytes that are no PNG" if isinstance(made, bytes) else type(made).__name__
    raise InputError(f"{language.name} must return SVG or HTML as text, or a PNG as bytes, not {got}")
