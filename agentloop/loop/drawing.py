"""What a workflow is given: its task, and its drawings."""

from dataclasses import dataclass

from agentloop.models.protocol import content_block
from agentloop.render.rendering import Rendering


@dataclass(frozen=True)
class Task:
    text: str
    pictures: tuple[bytes, ...] = ()
    """PNG files that go with the text."""
    language: str = "svg"
    """Of the answer."""
    filmed: float | None = None
    """Of an animation, the seconds that a drawing's picture shows as a filmstrip."""


@dataclass(frozen=True)
class Drawing:
    turn: int
    rendering: Rendering
    resized: bytes | None = None
    """Its picture at the workflow's own size, if it has one."""
    preview: int | None = None
    """Its number, if it is a preview. It is then only a candidate for `turn`."""

    @property
    def rendered(self) -> bool:
        return self.rendering.png is not None

    @property
    def source(self) -> str:
        """As the model wrote it, even if it does not render. Empty if the reply held none."""
        return self.rendering.source or ""

    @property
    def svg(self) -> str:
        """For a task in SVG, its source."""
        return self.source

    @property
    def png(self) -> bytes | None:
        return self.resized or self.rendering.png

    @property
    def error(self) -> str | None:
        """Why there is no picture."""
        return self.rendering.error.message if self.rendering.error else None

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(each.message for each in self.rendering.warnings)

    @property
    def report(self) -> str:
        """What the renderer has to say, for a model to read."""
        if self.error:
            return f"It could not be rendered: {self.error}"
        return "\n".join(["It rendered.", *(f"The renderer warned: {each}" for each in self.warnings)])


def content_blocks(text: str, *pictures: bytes | None) -> list[dict[str, str]]:
    """Text and pictures as a LangChain message, or a LangChain tool's result, holds them."""
    return [content_block(text), *(content_block(png) for png in pictures if png)]
