"""The bundled fonts, and which of them stands for a font's name. Compilers measure text in the same."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent / "render" / "fonts"
SANS, SERIF, MONO = "Liberation Sans", "Liberation Serif", "Liberation Mono"
"""Their letters are as wide as those of Arial, Times and Courier."""
FALLBACK = "DejaVu Sans"
"""Draws the characters that the chosen font lacks."""

KINDS = (
    (re.compile(r"mono|courier|cousine|consol|menlo|monaco|\bcode\b"), MONO),
    (re.compile(r"dejavu sans"), FALLBACK),
    (re.compile(r"sans|arial|arimo|helvet|verdana|tahoma|segoe|roboto|system|trebuchet|impact"), SANS),
    (re.compile(r"serif|times|tinos|georgia|garamond|palatino|baskerville|cambria|didot|playfair"), SERIF),
    (re.compile(r"cursive|fantasy"), SANS),
)


def nearest_family(*names: str) -> str | None:
    """The bundled font for the first name that is near to one."""
    return next((family for name in names for kind, family in KINDS if kind.search(name.casefold())), None)
