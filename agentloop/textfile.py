"""Reads users' text files however their editor or spreadsheet saved them."""

import tomllib
from pathlib import Path

import chardet

from agentloop.errors import InputError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_text(path: Path, most_megabytes: int = 50) -> str:
    """The file's text, without a byte order mark and with `\\n` line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(most_megabytes * 10**6 + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    if len(data) > most_megabytes * 10**6:
        raise InputError(f"{path}: it is larger than {most_megabytes} MB, the limit for such a file")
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
        hint = "; it has no-break spaces, which must be plain ones outside a string" if "\xa0" in text else ""
        raise InputError(f"{where}: not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise InputError(f"{where}: not valid TOML: it is nested too deeply") from None
