"""Gates: what the source alone settles. Failing one scores 0, and passing earns nothing."""

import copy
import re
from collections.abc import Callable, Iterable
from itertools import product

from agentloop.render.canvas import Canvas
from agentloop.render.clean import Cleaned
from agentloop.render.css.cascade import apply_cascade
from agentloop.render.css.tokens import style_of
from agentloop.render.css.transforms import PROPERTIES, svg_transform
from agentloop.render.lengths import length
from agentloop.render.rendering import Notice
from agentloop.render.still import canvas_of
from agentloop.render.tree import Element, by_id, name_of, named, target_of
from agentloop.scenario.checks import Plain, Rule, SeeThrough, SelfContained, ViewBox

VERSION = "2"
_WARNING_CODES = {"script": "script-dropped", "external": "external-dropped", "raster": "raster-image"}


def breach(rule: Rule, drawing: Cleaned, painted: Callable[[], float] | None = None) -> str | None:
    """How the drawing breaks the rule, if it does. `painted` gives the share of the canvas that it covers."""
    match rule:
        case SeeThrough():
            assert painted
            return f"the drawing covers {painted():.0%} of the canvas" if painted() > rule.covers else None
        case Plain():
            return _not_plain(rule, drawing)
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


def _not_plain(rule: Plain, drawing: Cleaned) -> str | None:
    root = copy.deepcopy(drawing.root)
    apply_cascade(root, canvas := canvas_of(root))  # CSS can say the same things
    around = [(each, *each.iterancestors()) for each in named(root, rule.element)]
    # A <use> of a group moves whatever is in it.
    ids, holders = by_id(root), {each for chain in around for each in chain}
    for use in named(root, "use"):
        if target_of(use, ids) in holders:
            return f"a <use> copies a <{rule.element}>"
    for chain in around:
        if frame := next((name_of(each) for each in chain[1:-1] if name_of(each) not in ("g", "a")), None):
            return f"a <{rule.element}> is inside a <{frame}>"
        for element, name in product((*chain, *chain[0].iterdescendants("*")), rule.without):
            if _has_effect(element, name, canvas):
                return f"a <{rule.element}> is given `{name}`"
    return None


def _has_effect(element: Element, name: str, canvas: Canvas) -> bool:
    """Not if it is absent, or says in any spelling what holds anyway: 0px, none, translate(0, 0)."""
    style, written = style_of(element), element.get(name, "").strip()
    if name != "transform":
        value = style.get(name, written)
        return value not in ("", "none") and length(value, 1) != 0
    from agentloop.render.matrices import is_identity  # only workers pay for loading numpy

    try:
        moves = [svg_transform(each, style[each], canvas, canvas) for each in PROPERTIES if each in style]
    except ValueError:  # it holds a variable
        return True
    return not all(map(is_identity, (written, *moves)))


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in re.split(r"[\s,]+", text.strip()))
    except ValueError:
        return ()
