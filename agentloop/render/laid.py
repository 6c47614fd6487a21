"""A drawing laid on its scenario's page. Measuring mostly follows rendering, so the last one is kept."""

import copy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from PIL import Image

from agentloop.render.additions import with_additions
from agentloop.render.canvas import Canvas
from agentloop.render.composite import composite, layer_of
from agentloop.render.rendering import Additions, Renderer
from agentloop.render.resvg_compat import lower
from agentloop.render.still import canvas_of
from agentloop.render.tree import Element, serialise


@dataclass(frozen=True)
class Laid:
    """It may be shared, so copy a part before changing it."""

    tree: Element
    """With the additions, and not lowered."""
    canvas: Canvas
    layer: Image.Image
    """The drawing's own pixels."""
    additions: Additions | None

    @cached_property
    def picture(self) -> Image.Image:
        return composite(self.layer, self.additions)


@dataclass(frozen=True)
class _ByText:
    text: str
    drawing: Element = field(compare=False)


def lay(drawing: Element, additions: Additions | None, size: int, renderer: Renderer = "resvg") -> Laid:
    """`drawing` comes from `clean_with`."""
    return _lay(_ByText(serialise(drawing), drawing), additions, size, renderer)


@lru_cache(maxsize=1)
def _lay(key: _ByText, additions: Additions | None, size: int, renderer: Renderer) -> Laid:
    tree = with_additions(key.drawing, additions)
    lower(lowered := copy.deepcopy(tree))
    if renderer == "chromium":
        from agentloop.render.browser.capture import first_layer

        return Laid(tree, canvas_of(lowered), first_layer(tree, size), additions)
    return Laid(tree, canvas_of(lowered), layer_of(lowered, size), additions)
