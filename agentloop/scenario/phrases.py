"""Whole-word matching that ignores case, punctuation and accents."""

import re
import unicodedata
from collections.abc import Iterable


def words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(char for char in decomposed if not unicodedata.combining(char)))


def mentions(text: str, phrases: Iterable[str]) -> bool:
    padded = f" {' '.join(words(text))} "
    return any(f" {' '.join(words(phrase))} " in padded for phrase in phrases)
