"""The bundled fonts. No system font is used, so a picture is the same on every machine."""

import hashlib
import re
import struct
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("fonts")
SANS, SERIF, MONO = "DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono"

_KINDS = (
    (re.compile(r"mono|courier|consol|menlo|monaco|\bcode\b"), MONO),
    (re.compile(r"sans|arial|helvet|verdana|tahoma|segoe|roboto|system-ui|trebuchet|impact"), SANS),
    (re.compile(r"serif|times|georgia|garamond|palatino|baskerville|cambria|didot|playfair"), SERIF),
)


@cache
def font_files() -> list[str]:
    """Sans comes first, because a character that a font lacks is taken from the first font that has it."""
    return [str(path) for path in sorted(FOLDER.glob("*.ttf"), key=lambda path: (len(path.name), path.name))]


@cache
def fonts_hash() -> str:
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in font_files())).hexdigest()[:16]


def bundled_family(font_family: str) -> str:
    """The bundled font nearest to the first familiar name in a CSS font list."""
    for name in font_family.lower().split(","):
        for kind, family in _KINDS:
            if kind.search(name):
                return family
    return SANS


def missing_characters(text: str) -> list[str]:
    """The visible characters of `text` that the fallback font cannot draw."""
    unusual = (c for c in dict.fromkeys(text) if not c.isascii() and c.isprintable())
    return [c for c in unusual if ord(c) not in _coverage()]


@cache
def _coverage() -> frozenset[int]:
    """The code points in Sans's full Unicode character map (OpenType `cmap`, format 12)."""
    font = (FOLDER / "DejaVuSans.ttf").read_bytes()
    (table,) = struct.unpack_from(">I", font, font.index(b"cmap") + 8)
    (count,) = struct.unpack_from(">H", font, table + 2)
    maps = (table + struct.unpack_from(">I", font, table + 8 + 8 * i)[0] for i in range(count))
    start = next(at for at in maps if font[at : at + 2] == b"\x00\x0c")
    (groups,) = struct.unpack_from(">I", font, start + 12)
    spans = struct.iter_unpack(">III", font[start + 16 : start + 16 + 12 * groups])
    return frozenset(point for first, last, _ in spans for point in range(first, last + 1))
