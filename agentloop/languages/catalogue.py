"""The bundled languages, by name."""

from agentloop.errors import InputError
from agentloop.languages.html import HTML
from agentloop.languages.language import Language
from agentloop.languages.svg import SVG

LANGUAGES = {each.name: each for each in (SVG, HTML)}


def language_named(name: str) -> Language:
    if name not in LANGUAGES:
        raise InputError(f'"{name}" is not a language; choose from {", ".join(LANGUAGES)}')
    return LANGUAGES[name]
