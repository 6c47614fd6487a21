"""What a workflow is handed. Whatever it does through this is logged, retried, capped and resumable."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from agentloop.loop.drawing import Drawing, Task
from agentloop.loop.recorder import Recorder
from agentloop.models.protocol import CallSettings, Message, Reply, Request, Schema, Tool
from agentloop.render.rendering import DrawingError
from agentloop.workers.local import WorkerLost

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_PNG = b"\x89PNG"


class Context:
    """One arm of one episode. It shows the task and the drawings, and never the rubric or a score."""

    def __init__(self, recorder: Recorder, first: Drawing) -> None:
        self._recorder, self._loop = recorder, asyncio.get_running_loop()
        self.task = Task(recorder.task, recorder.task_pictures)
        self.first = first
        """The first shot, which every arm of the episode shares."""
        self.drawings = [first]
        self.turns = recorder.turns
        """How often `draw` and `edit` may be called. One more ends the arm."""
        self.sees = recorder.spec.sees
        """False in a blind control, whose pictures are dropped from every request."""
        self.params: dict[str, Any] = deepcopy(recorder.spec.settings.params)
        """The workflow's `params`."""

    @property
    def latest(self) -> Drawing:
        """The last drawing that has any SVG, even one that does not render."""
        return next((each for each in reversed(self.drawings) if each.svg), self.first)

    @property
    def turns_left(self) -> int:
        return self.turns + 1 - len(self.drawings)

    def conversation(self) -> list[Message]:
        """The first shot as a conversation to carry on: the task, and the model's reply."""
        reply = self._recorder.log.reply(None, 0, "generate")
        return [
            Message("user", self.task.text, self.task.pictures),
            Message("assistant", reply.text if reply else ""),
        ]

    async def ask(
        self,
        prompt: str | Sequence[Message],
        *,
        pictures: Iterable[bytes | None] = (),
        model: str | None = None,
        schema: Schema | type[BaseModel] | None = None,
        tools: Sequence[Tool] = (),
        tool_choice: str | None = None,
        system: str | None = None,
        step: str = "ask",
        temperature: float | None = None,
        max_tokens: int | None = None,
        stop: str | Sequence[str] | None = None,
    ) -> Reply:
        """Send a message or a conversation to the drawer, or to the `model` with this name or label.

        `pictures` go with the last message, and the task's own go with the first that quotes the task.
        `step` is what replay and the report call this. `temperature`, `max_tokens` and `stop` hold for this
        call alone.
        """
        messages = [Message("user", prompt)] if isinstance(prompt, str) else list(prompt)
        if not messages or not all(
            isinstance(each, Message) and isinstance(each.text, str) for each in messages
        ):
            raise TypeError("`ask` takes a string, or a list of `Message`s that hold strings")
        if isinstance(pictures, bytes) or not all(isinstance(each, Tool) for each in tools):
            raise TypeError("`pictures` is a list of PNG files, and `tools` a list of `Tool`s")
        messages[-1] = replace(messages[-1], pictures=(*messages[-1].pictures, *filter(None, pictures)))
        messages = self._with_task_pictures([_storable(each) for each in messages])
        if isinstance(schema, type):
            schema = {**schema.model_json_schema(), "additionalProperties": False}
        request = Request.of(
            "ask" if step == "generate" else str(step),  # that name is the first shot's
            [Message("system", system), *messages] if system else messages,
            schema=schema,
            tools=tuple(tools),
            tool_choice=tool_choice,
            settings=CallSettings(
                temperature=temperature,
                max_tokens=max_tokens,
                stop=(stop,) if isinstance(stop, str) else tuple(stop or ()),
            ),
        )
        return await self._recorder.send(self._recorder.progress.turn, request, model)

    def _with_task_pictures(self, messages: list[Message]) -> list[Message]:
        missing = [png for png in self.task.pictures if not any(png in each.pictures for each in messages)]
        for place, each in enumerate(messages):
            if each.role == "user" and self.task.text in each.text:
                messages[place] = replace(each, pictures=(*missing, *each.pictures))
                break
        return messages

    async def draw(self, reply: str | Reply) -> Drawing:
        """Take one turn: render the SVG in a reply or a string. One that fails has an `error`."""
        return await self._turn(reply, self.latest, edits=False)

    async def edit(self, reply: str | Reply, drawing: Drawing | None = None) -> Drawing:
        """Take one turn: apply a reply's SEARCH/REPLACE blocks to a drawing, by default the latest."""
        return await self._turn(reply, drawing or self.latest, edits=True)

    async def _turn(self, reply: str | Reply, base: Drawing, *, edits: bool) -> Drawing:
        if not isinstance(reply, str | Reply):
            raise TypeError(f"a drawing is made from a string or a `Reply`, not from {type(reply).__name__}")
        said = Reply(text=_text(reply)) if isinstance(reply, str) else reply
        drawing = await self._recorder.next_turn(said, base.svg or None, edits=edits)
        self.drawings = sorted([*self.drawings, drawing], key=lambda each: each.turn)
        return drawing

    def note(self, critique: str, *, done: bool = False) -> None:
        """Show this beside the latest drawing, in replay and in the report."""
        self._recorder.note_critique(self._recorder.progress.turn, _text(critique), done=done)

    async def zoom(
        self, x: float, y: float, width: float, height: float, drawing: Drawing | None = None
    ) -> bytes:
        """A sharp picture of an area, in the drawing's own units. Raises `ValueError` if there is none."""
        from agentloop.render import views
        from agentloop.render.canvas import Canvas

        area = Canvas(*map(float, (x, y, width, height)))
        return await self._view(views.zoom, self._rendered(drawing).svg, self._recorder.shown_options, area)

    async def grid(self, drawing: Drawing | None = None) -> bytes:
        """The picture under labelled coordinate lines."""
        from agentloop.render import views

        return await self._view(views.with_grid, self._rendered(drawing).svg, self._recorder.shown_options)

    async def difference(self, before: Drawing, after: Drawing) -> bytes:
        """The later picture, with the pixels that changed in magenta."""
        from agentloop.render import views

        return await self._view(views.difference, self._rendered(before).png, self._rendered(after).png)

    def _rendered(self, drawing: Drawing | None) -> Drawing:
        drawing = drawing or next((each for each in reversed(self.drawings) if each.rendered), self.latest)
        if not drawing.rendered:
            raise ValueError(f"There is no picture to show: {drawing.error}")
        return drawing

    async def _view(self, job: Callable[..., bytes], *arguments: Any) -> bytes:
        with self._recorder.progress.working():
            try:
                return await self._recorder.workers.run(job, *arguments)
            except (DrawingError, WorkerLost) as error:
                why = str(error) if isinstance(error, DrawingError) else f"The renderer {error} on this view."
        raise ValueError(why)

    def chat_model(self, model: str | None = None) -> "BaseChatModel":
        """The drawer, or another model, for LangChain and for LangGraph's ready-made agents."""
        from agentloop.loop.chat_model import ContextChatModel

        return ContextChatModel(ask=partial(self.ask, model=model, step="agent"), loop=self._loop)


def _storable(message: Message) -> Message:
    if not all(isinstance(png, bytes) and png.startswith(_PNG) for png in filter(None, message.pictures)):
        raise TypeError("a picture must be the bytes of a PNG file, such as a drawing's `png`")
    return replace(message, text=_text(message.text), pictures=tuple(filter(None, message.pictures)))


def _text(text: str) -> str:
    """UTF-8 cannot hold half of a surrogate pair."""
    return text.encode(errors="replace").decode()
