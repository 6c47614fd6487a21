"""Gates: what the source alone settles. Failing one scores 0, and passing earns nothing."""

import re
from collections.abc import Iterable

from agentloop.render.clean import Cleaned
from agentloop.render.rendering import Notice
from agentloop.scenario.checks import Rule, SelfContained, ViewBox

VERSION = "1"
_WARNING_CODES = {"script": "script-dropped", "external": "external-dropped", "raster": "raster-image"}


def breach(rule: Rule, drawing: Cleaned) -> str | None:
    """How the drawing breaks the rule, if it does."""
    match rule:
        case SelfContained():
            return forbidden_content(rule, drawing.warnings)
        case ViewBox():
            stated = drawing.root.get("viewBox", "")
            if _numbers(stated) == rule.box:
                return None
            wanted = " ".join(f"{number:g}" for number in rule.box)
            return (
                f'the viewBox is "{stated}", not "{wanted}"' if stated else f'viewBox="{wanted}" is missing'
            )


def forbidden_content(rule: SelfContained, warnings: Iterable[Notice]) -> str | None:
    codes = {_WARNING_CODES[name] for name in rule.forbids}
    return next((warning.message for warning in warnings if warning.code in codes), None)


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in re.split(r"[\s,]+", text.strip()))
    except ValueError:
        return ()
