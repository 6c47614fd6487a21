"""The bundled languages, by name."""

from agentloop.errors import InputError
from agentloop.languages.dot import DOT
from agentloop.languages.html import HTML
from agentloop.languages.language import Language
from agentloop.languages.matplotlib import MATPLOTLIB
from agentloop.languages.svg import SVG
from agentloop.languages.vega_lite import VEGA_LITE

LANGUAGES = {each.name: each for each in (SVG, HTML, VEGA_LITE, MATPLOTLIB, DOT)}


def language_named(name: str) -> Language:
    if name not in LANGUAGES:
        raise InputError(f'"{name}" is not a language; choose from {", ".join(LANGUAGES)}')
    return LANGUAGES[name]
