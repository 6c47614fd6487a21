"""A browser blends a gradient in Oklab once any of its stops has a modern colour. resvg knows only sRGB."""

import re
from itertools import pairwise

from lxml import etree

from agentloop.render.css.colours import plain_colour
from agentloop.render.lengths import length
from agentloop.render.tree import Element, tag

MODERN_COLOUR = re.compile(r"\s*(?:(?:ok)?l(?:ab|ch)|color(?:-mix)?)\(", re.I)
_STEPS = 8


def blend_in_oklab(gradient: Element) -> None:
    """Add enough stops between the lowered ones that straight sRGB lines follow the curve."""
    for first, second in pairwise(gradient.findall(tag("stop"))):
        start, end = (length(stop.get("offset", ""), 1.0) or 0.0 for stop in (first, second))
        colours = [_with_opacity(stop) for stop in (first, second)]
        for step in range(1, _STEPS if start < end else 0):
            share = step / _STEPS
            if mixed := plain_colour(f"color-mix(in oklab, {colours[0]}, {colours[1]} {share:%})"):
                offset = str(start + (end - start) * share)
                second.addprevious(etree.Element(tag("stop"), {"offset": offset, "stop-color": mixed}))


def _with_opacity(stop: Element) -> str:
    opacity = length(stop.get("stop-opacity", "1"), 1.0) or 0.0
    return f"color-mix(in srgb, {stop.get('stop-color', 'black')} {min(opacity, 1):%}, transparent)"
