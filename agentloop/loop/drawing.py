"""What a workflow is given: its task, and its drawings."""

from dataclasses import dataclass

from agentloop.languages.language import Language
from agentloop.languages.svg import SVG
from agentloop.models.protocol import Tool, content_block
from agentloop.render.extract import holds_answer
from agentloop.render.rendering import Rendering


@dataclass(frozen=True)
class Task:
    text: str
    pictures: tuple[bytes, ...] = ()
    """PNG files that go with the text."""
    written_in: Language = SVG
    filmed: float | None = None
    """Of an animation, the seconds that a drawing's picture shows as a filmstrip."""

    @property
    def language(self) -> str:
        """The name of the answer's language, such as "svg" or "html"."""
        return self.written_in.name

    @property
    def argument(self) -> str:
        """The name under which a tool takes an answer."""
        return "svg" if self.written_in.compile is None else "source"

    def worded(self, prompt: str) -> str:
        """A prompt that was written for SVG, as it reads in this task's language. Fill it in afterwards."""
        return self.written_in.worded(prompt)

    def worded_tool(self, tool: Tool) -> Tool:
        """The same for a tool. Its `svg` becomes `argument`."""
        text = self.worded(tool.model_dump_json(exclude_unset=True))
        return Tool.model_validate_json(text.replace('"svg"', f'"{self.argument}"'))

    def is_answered_in(self, text: str) -> bool:
        """It holds an answer, or the start of one, and is not only prose."""
        return holds_answer(text, self.written_in)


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
        """Its source if that is SVG, or else the SVG that it compiled to. Empty if there is none."""
        compiled = self.rendering.compiled
        if compiled and compiled.form == "svg":
            return compiled.text
        return self.source if self.rendering.suffix == SVG.suffix else ""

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
