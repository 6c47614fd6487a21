"""The forms that replies are held to, in llguidance's dialect of Lark."""

import json
from collections.abc import Iterable
from importlib.resources import files

DRAWING = files("agentloop.models.embedded").joinpath("drawing.lark").read_text(encoding="utf-8")

# One line with no markup: the model otherwise drifts into SVG source, or writes a verdict line of its own.
SENTENCES = r"start: / [A-Za-z][^\n\r<>`.!?]+[.!?]/{1,2}"

LINE = r"start: /[^\n\r]+/"


def one_of(options: Iterable[str]) -> str:
    return "start: " + " | ".join(json.dumps(f" {option}") for option in options)
