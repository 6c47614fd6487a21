"""SVG, the default. It needs no compiler, and `render/extract.py` finds it in a reply."""

from agentloop.languages.language import Language

SVG = Language(name="svg", noun="SVG", fences=("svg",), suffix=".svg")
