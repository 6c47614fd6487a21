"""Keeps text from models and users inert in a terminal, a path, a spreadsheet or Markdown."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def printable(text: str) -> str:
    """Without escape codes or direction overrides. Tabs and line feeds stay."""
    return _CONTROLS.sub("", text)


def encodable(text: str) -> str:
    """With "?" for each half of a surrogate pair, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def uncoloured(text: str) -> str:
    """Text from a terminal, without any trace of its escape codes."""
    return printable(re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", text))


def one_line(text: str, limit: int | None = None, ellipsis: str = "…") -> str:
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - len(ellipsis)] + ellipsis


def file_name(name: str) -> str:
    """A single path component that is valid everywhere, and distinct even where case is ignored."""
    safe = re.sub(r"[^a-z0-9._-]+", "-", name.lower())[:48].strip(".-")
    if _WINDOWS_DEVICES.match(safe):
        safe = f"_{safe}"
    if safe and safe == name:
        return safe
    return f"{safe or 'unnamed'}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def spreadsheet_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.startswith("\t") or text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text  # noqa: RUF001


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", one_line(text))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def words(text: str) -> list[str]:
    """Without case, punctuation or accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(char for char in decomposed if not unicodedata.combining(char)))


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
