"""The fonts of a render: those bundled, and any that the caller adds.

No system font is used, so a picture is the same on every machine.
"""

import hashlib
import io
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from agentloop.font_names import FALLBACK, FOLDER, MONO, SANS, SERIF, nearest_family

_ITALIC_BIT = 1
_PLAIN, _PACKED = (b"\0\1\0\0", b"OTTO", b"true"), (b"wOFF", b"wOF2")
"""What a font file starts with."""
_MOST_UNPACKED_BYTES = 100_000_000


@dataclass(frozen=True)
class Face:
    """One font file."""

    family: str
    weight: int
    italic: bool
    path: Path


_added: ContextVar[tuple[Face, ...]] = ContextVar("added_fonts", default=())


@contextmanager
def added_fonts(fonts: Sequence[bytes]) -> Iterator[None]:
    """Within the block, drawings can name these fonts by the families stated in them.

    Enter it in the worker's job, around both lowering and drawing. Raises `ValueError` for an unusable font.
    """
    if not fonts:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="agentloop-fonts-") as folder:  # resvg reads only files
        faces = []
        for font in fonts:
            path = Path(folder, f"{hashlib.sha256(font).hexdigest()[:16]}.ttf")
            path.write_bytes(_unpacked(font))
            faces.append(Face(*describe_font(font), path))
        token = _added.set((*_added.get(), *faces))
        try:
            yield
        finally:
            _added.reset(token)


@lru_cache(maxsize=32)
def describe_font(font: bytes) -> tuple[str, int, bool]:
    """A font's family, its weight and whether it is italic. Raises `ValueError` if it cannot be added."""
    from fontTools.ttLib import TTFont

    unpacked = _unpacked(font)
    try:
        tables = TTFont(io.BytesIO(unpacked), lazy=True)
        family = tables["name"].getDebugName(16) or tables["name"].getDebugName(1) or ""
        weight, italic = tables["OS/2"].usWeightClass, bool(tables["OS/2"].fsSelection & _ITALIC_BIT)
        tables.getBestCmap()
    except Exception as error:  # fontTools raises whatever the damage leads to
        raise ValueError(f"the font file is damaged: {error}") from error
    if not re.fullmatch(r"\w[\w .+-]*", family):
        raise ValueError(f"the font's family name must be letters, digits and spaces, but is {family!r}")
    if family.casefold() in (each.casefold() for each in (SANS, SERIF, MONO, FALLBACK)):
        raise ValueError(f"the font's family, {family}, is bundled already: give it another name")
    return family, weight, italic


@lru_cache(maxsize=32)
def _unpacked(font: bytes) -> bytes:
    """As TrueType or OpenType, which is all that resvg reads."""
    from fontTools.ttLib import TTFont

    if font.startswith(_PLAIN):
        return font
    if not font.startswith(_PACKED):
        raise ValueError(
            "the font is not a TrueType, OpenType, WOFF or WOFF2 file (collections are not read)"
        )
    if int.from_bytes(font[16:20]) > _MOST_UNPACKED_BYTES:
        raise ValueError(f"the font is over {_MOST_UNPACKED_BYTES:,} bytes when unpacked")
    try:
        tables = TTFont(io.BytesIO(font), recalcBBoxes=False, recalcTimestamp=False)
        tables.flavor = None
        tables.save(unpacked := io.BytesIO())
    except Exception as error:  # fontTools raises whatever the damage leads to
        raise ValueError(f"the font file is damaged: {error}") from error
    return unpacked.getvalue()


def faces() -> tuple[Face, ...]:
    """Every font of this render. A character that one lacks is taken from the first that has it."""
    return (*_bundled(), *_added.get())


@cache
def _bundled() -> tuple[Face, ...]:
    return tuple(
        Face(family, 700 if "Bold" in path.name else 400, bool(re.search("Italic|Oblique", path.name)), path)
        for family in (FALLBACK, SANS, SERIF, MONO)
        for path in sorted(FOLDER.glob(f"{family.replace(' ', '')}*.ttf"), key=_plain_first)
    )


def _plain_first(path: Path) -> tuple[bool, str]:
    return bool(re.search("Bold|Italic|Oblique", path.name)), path.name


def font_files() -> list[str]:
    return [str(face.path) for face in faces()]


@cache
def fonts_hash() -> str:
    """Of the bundled fonts alone."""
    return hashlib.sha256(b"".join(face.path.read_bytes() for face in _bundled())).hexdigest()[:16]


def bundled_family(font_family: str) -> str:
    """The font for a CSS font list: the first name that was added, or is near to a bundled font.

    With no such name it is the serif, as in a browser.
    """
    added = {face.family.casefold(): face.family for face in _added.get()}
    for name in font_family.casefold().split(","):
        if family := added.get(" ".join(name.strip().strip("\"'").split())):
            return family
        if family := nearest_family(name):
            return family
    return SERIF


def missing_characters(text: str) -> list[str]:
    """The visible characters of `text` that no bundled font draws.

    Added fonts are left out, so that a warning tells a model nothing about them.
    """
    unusual = (c for c in dict.fromkeys(text) if not c.isascii() and c.isprintable())
    return [c for c in unusual if not any(ord(c) in coverage(family) for family in (FALLBACK, SANS))]


def coverage(family: str) -> frozenset[int]:
    """The code points that a family draws."""
    return _code_points(next(face.path for face in faces() if face.family == family))


@lru_cache(maxsize=16)
def _code_points(path: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont

    with TTFont(path, lazy=True) as tables:
        return frozenset(tables.getBestCmap() or ())
