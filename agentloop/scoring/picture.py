"""What a judge is shown."""

from dataclasses import dataclass
from typing import Self

from agentloop.render.rendering import Rendering


@dataclass(frozen=True)
class Picture:
    png: bytes
    pixels: str
    """A hash of the pixels, by which verdicts are cached."""
    filmstrip: bool = False

    @classmethod
    def of(cls, rendering: Rendering) -> Self:
        if rendering.png is None or rendering.pixels is None:
            raise ValueError(f"there is no picture: {rendering.error}")
        return cls(rendering.png, rendering.pixels, filmstrip=rendering.frames is not None)
