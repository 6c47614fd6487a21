"""Reads users' text files however their editor or spreadsheet saved them."""

import tomllib
from pathlib import Path

import chardet

from agentloop.errors import InputError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_text(path: Path) -> str:
    """The file's text, without a byte order mark and with `\\n` line ends."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeError as error:
        raise InputError(f"{path}: not a text file in a known encoding; save it as UTF-8") from error
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, object]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, where: object) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "; it has no-break spaces, which must be plain ones outside a string" * ("\u00a0" in text)
        raise InputError(f"{where}: not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise InputError(f"{where}: not valid TOML: it is nested too deeply") from None
