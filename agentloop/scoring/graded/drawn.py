"""A drawing as graded checks see it: its own pixels, and the finished picture."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from agentloop.render.laid import lay
from agentloop.render.rendering import Additions, Renderer
from agentloop.render.tree import Element

SIZE = 512
"""The longer side, in pixels, at which everything is measured, whatever size the model sees."""
SOLID = 100
"""The least alpha at which a pixel counts as painted."""


class Drawn:
    def __init__(self, drawing: Element, additions: Additions | None, renderer: Renderer = "resvg") -> None:
        """`drawing` comes from `clean_with`."""
        self.additions, self.renderer = additions, renderer
        self._laid = lay(drawing, additions, SIZE, renderer)
        self.tree, self.canvas, self.layer = self._laid.tree, self._laid.canvas, self._laid.layer
        self.scale = self.layer.width / self.canvas.width
        """Pixels to the unit."""

    @property
    def picture(self) -> Image.Image:
        return self._laid.picture

    @cached_property
    def painted(self) -> NDArray[np.bool_]:
        return np.asarray(self.layer.getchannel("A")) >= SOLID

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.canvas.x) * self.scale, (y - self.canvas.y) * self.scale

    def unit(self, x: float, y: float) -> tuple[float, float]:
        """From the picture's pixels to the drawing's units."""
        return x / self.scale + self.canvas.x, y / self.scale + self.canvas.y
