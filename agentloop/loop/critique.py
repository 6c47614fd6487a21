"""Reads the model's own verdict out of its critique."""

import re
from dataclasses import dataclass

from agentloop.languages.language import Language
from agentloop.languages.svg import SVG
from agentloop.models.thinking import without_thinking
from agentloop.render.code_blocks import without_code

# "VERDICT: DONE" that ends a line, or the bare word on a line of its own, in any Markdown dress.
_VERDICT = re.compile(
    r"(?:[*_`#]*verdict[\W_]{1,8}|^[^\w\n]{0,8})(done|revise)(?:[^\w\n]|_){0,8}$", re.I | re.M
)
_EXPLAINED = re.compile(r"^[^\w\n]{0,8}verdict[\W_]{1,8}(done|revise)\b", re.I | re.M)
_SVG = re.compile(r"(?:```\w*\s*)?<svg[\s>].*</svg>(?:\s*```)?", re.DOTALL)


@dataclass(frozen=True)
class Critique:
    text: str
    done: bool


def read_critique(reply: str, language: Language = SVG) -> Critique:
    """With no verdict, the model is not done: "well done" or "not done" must not end an episode."""
    # An unasked-for drawing would be resent with every later turn.
    text = _SVG.sub("", without_code(without_thinking(reply), language))
    verdicts = _VERDICT.findall(text) or _EXPLAINED.findall(text)
    return Critique(_VERDICT.sub("", text).strip(), done=bool(verdicts) and verdicts[-1].lower() == "done")
