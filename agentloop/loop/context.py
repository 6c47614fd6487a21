"""What a workflow is handed. Whatever it does through this is logged, retried, capped and resumable."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pydantic import BaseModel

from agentloop.languages.language import Compiled
from agentloop.loop.attempts import attempts_something
from agentloop.loop.drawing import Drawing, Task
from agentloop.loop.recorder import Recorder
from agentloop.loop.user_thread import from_any_thread
from agentloop.models.protocol import CallSettings, Message, Reply, Request, Schema, Tool
from agentloop.models.secrets import without_keys
from agentloop.models.spec import ModelSpec
from agentloop.models.thinking import without_thinking
from agentloop.models.tool_choice import read_tool_choice
from agentloop.plaintext import encodable
from agentloop.render.rendering import DrawingError
from agentloop.workers.local import WorkerLost

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

T = TypeVar("T")
_PNG = b"\x89PNG"
_DRAWING_STEPS = ("generate", "revise")
"""A call with one of these steps is meant to make the next turn. Any other looks at what there is."""


@from_any_thread
@dataclass(init=False, eq=False)  # LangGraph's types ask this of a runtime context
class Context:
    """One arm of one episode. It shows the task and the drawings, and never the rubric or a score."""

    def __init__(self, recorder: Recorder, first: Drawing) -> None:
        self._recorder, self._loop = recorder, asyncio.get_running_loop()
        self.task = Task(
            recorder.task, recorder.task_pictures, recorder.options.language, recorder.options.film
        )
        self.first = first
        """The first shot, which every arm of the episode shares."""
        self.first_reply = recorder.log.reply(None, 0, "generate") or Reply(text="")
        self.turns = recorder.turns
        """How often `draw` and `edit` may be called. One more ends the arm."""
        self.sees = recorder.spec.sees
        """False in a blind control, whose pictures are dropped from every request. Its views are empty."""
        self.params: dict[str, Any] = deepcopy(recorder.spec.settings.params)
        """The workflow's `params`."""
        self.seed = recorder.seed
        """For `random.Random`. It differs between episodes, and is the same after a resume."""
        self.workflow = recorder.spec
        """Its name and settings."""

    @classmethod
    async def start(cls, recorder: Recorder) -> Self:
        return cls(recorder, await recorder.first_shot())

    @property
    def drawings(self) -> list[Drawing]:
        """The first shot, and each turn since."""
        return [self.first, *self._recorder.progress.drawings]

    @property
    def previews(self) -> list[Drawing]:
        return [*self._recorder.progress.previews]

    @property
    def latest(self) -> Drawing:
        """The last drawing that has any source, even one that does not render."""
        return next((each for each in reversed(self.drawings) if each.source), self.first)

    @property
    def standing(self) -> Drawing:
        """What is handed in unless the workflow returns another: the last drawing that renders."""
        return next((each for each in reversed(self.drawings) if each.rendered), self.drawings[-1])

    @property
    def turns_left(self) -> int:
        return self.turns + 1 - len(self.drawings)

    @property
    def previews_left(self) -> int:
        return self.workflow.previews(self.turns) - len(self.previews)

    def conversation(self) -> list[Message]:
        """The first shot as a conversation to carry on: the task, and the model's reply."""
        return [Message("user", self.task.text, self.task.pictures), self.first_reply.message]

    def attempted(self, reply: Reply, tools: Sequence[Tool] = ()) -> bool:
        """Whether a reply tries to draw, edit or call a tool, however badly. If not, the model is done."""
        return attempts_something(reply, tools) or self.task.is_answered_in(without_thinking(reply.text))

    async def ask(
        self,
        prompt: str | Sequence[Message],
        *,
        pictures: Iterable[bytes | None] = (),
        model: str | ModelSpec | None = None,
        schema: Schema | type[BaseModel] | None = None,
        tools: Sequence[Tool] = (),
        tool_choice: str | dict[str, Any] | None = None,
        system: str | None = None,
        step: str = "ask",
        temperature: float | None = None,
        max_tokens: int | None = None,
        stop: str | Sequence[str] | None = None,
        gist: str = "",
    ) -> Reply:
        """Send a message or a conversation to the drawer, or to the `model` with this name or label.

        `pictures` go with the last message, and the task's own go with the first that quotes the task.
        `step` is what replay and the report call this. `temperature`, `max_tokens` and `stop` hold for this
        call alone. `gist` is a short form of the prompt, which the embedded model is given instead.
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
        if step == "generate" and self.workflow.revises:  # that name is for the bare prompt
            step = "ask"
        request = Request.of(
            str(step),
            [Message("system", system), *messages] if system else messages,
            schema=schema,
            gist=gist,
            tools=tuple(tools),
            tool_choice=read_tool_choice(tool_choice),
            settings=CallSettings(
                temperature=temperature,
                max_tokens=max_tokens,
                stop=(stop,) if isinstance(stop, str) else tuple(stop or ()),
            ),
        )
        progress = self._recorder.progress
        turn = progress.turn + 1 if step in _DRAWING_STEPS else progress.turn_in_view
        return await self._recorder.send(turn, request, model)

    def _with_task_pictures(self, messages: list[Message]) -> list[Message]:
        missing = [png for png in self.task.pictures if not any(png in each.pictures for each in messages)]
        for place, each in enumerate(messages):
            if each.role == "user" and self.task.text in each.text:
                messages[place] = replace(each, pictures=(*missing, *each.pictures))
                break
        return messages

    async def draw(self, reply: str | Reply | Drawing) -> Drawing:
        """Take one turn: render the answer in a reply or a string. One that fails has an `error`.

        Given a preview, this keeps it. Given an earlier drawing, it rolls back to that.
        """
        if isinstance(reply, Drawing):
            return await self._recorder.keep(self.own(reply))
        return await self._recorder.draw(_said(reply), self._being_revised())

    async def edit(self, reply: str | Reply, drawing: Drawing | None = None) -> Drawing:
        """Take one turn: apply a reply's SEARCH/REPLACE blocks to a drawing, by default the latest."""
        return await self._recorder.draw(_said(reply), (drawing or self.latest).source or None, edits=True)

    async def preview(self, reply: str | Reply, *, editing: Drawing | None = None) -> Drawing:
        """Render a reply, or its edits to a drawing, without taking a turn. `draw` keeps a preview."""
        previous = editing.source if editing else self._being_revised()
        return await self._recorder.draw(_said(reply), previous, edits=editing is not None, preview=True)

    def _being_revised(self) -> str | None:
        """A reply may quote this before its revision."""
        return self.latest.source if self.workflow.revises and self.latest.source else None

    def own(self, drawing: Drawing) -> Drawing:
        """The arm's drawing or preview that this one is, or is a copy of. Raises `TypeError` for another."""
        for each in (*self.drawings, *self.previews):
            if (each.turn, each.preview, each.source) == (drawing.turn, drawing.preview, drawing.source):
                return each
        raise TypeError("this drawing is none of this episode's `drawings` or `previews`")

    def note(self, critique: str, *, done: bool = False, by: str | None = None) -> None:
        """Show this beside the latest drawing, in replay and in the report. `by` names another author."""
        self._recorder.note_critique(self._recorder.progress.turn, encodable(critique), done=done, model=by)

    async def zoom(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        drawing: Drawing | None = None,
        *,
        beside: bytes | None = None,
    ) -> bytes:
        """A sharp picture of an area, in an SVG's own units or else in the picture's pixels.

        Raises `ValueError` if there is none. The same area of the picture `beside` goes on its left.
        """
        from agentloop.render import views
        from agentloop.render.canvas import Canvas

        area = Canvas(*map(float, (x, y, width, height)))
        return await self._view(views.zoom, drawing, area, _picture(beside) if beside else None)

    async def beside(self, picture: bytes, drawing: Drawing | None = None) -> bytes:
        """A picture on the left, and the whole drawing on the right."""
        from agentloop.render import views

        return await self._view(views.zoom, drawing, None, _picture(picture))

    async def overlay(self, picture: bytes, drawing: Drawing | None = None) -> bytes:
        """Grey where the two are as bright, magenta where the drawing is darker, green where lighter."""
        from agentloop.render import views

        return await self._view(views.overlay, drawing, _picture(picture))

    async def grid(self, drawing: Drawing | None = None) -> bytes:
        """The picture under labelled coordinate lines."""
        from agentloop.render import views

        return await self._view(views.with_grid, drawing)

    async def difference(self, before: Drawing, after: Drawing) -> bytes:
        """The later picture, with the pixels that changed in magenta."""
        from agentloop.render import views

        changes = await self._work(views.difference, self._rendered(before).png, self._rendered(after).png)
        return changes if self.sees else b""

    async def boxes(self, drawing: Drawing | None = None) -> dict[str, tuple[float, float, float, float]]:
        """The x, y, width and height of each part with an id, as far as the picture shows it."""
        from agentloop.render.boxes import boxes

        if not self.sees:
            return {}
        return await self._work(boxes, _subject(self._rendered(drawing)), self._recorder.shown_options)

    async def colours(
        self, points: Iterable[Sequence[float]], picture: bytes | Drawing | None = None
    ) -> list[str | None]:
        """Such as "#ff8000" at each (x, y) of a drawing, or of a picture laid over the drawing's canvas.

        It is None off the canvas, and in a blind arm for all but the task's own pictures.
        """
        from agentloop.render import views

        places = [(float(x), float(y)) for x, y in points]
        if not self.sees and picture not in self.task.pictures:
            return [None for _ in places]
        if picture is None or isinstance(picture, Drawing):
            source, png = _subject(self._rendered(picture)), None
        else:
            source, png = _subject(self.standing) if self.standing.rendered else "", _picture(picture)
        return await self._work(views.colours, source, self._recorder.shown_options, places, png)

    def _rendered(self, drawing: Drawing | None) -> Drawing:
        drawing = drawing or (self.standing if self.standing.rendered else self.latest)
        if not drawing.rendered:
            raise ValueError(f"There is no picture to show: {drawing.error}")
        return drawing

    async def _view(self, job: Callable[..., bytes], drawing: Drawing | None, *arguments: Any) -> bytes:
        """A blind arm meets the same errors as one that sees, so that the two differ only in the picture."""
        png = await self._work(
            job, _subject(self._rendered(drawing)), self._recorder.shown_options, *arguments
        )
        return png if self.sees else b""

    async def _work(self, job: Callable[..., T], *arguments: Any) -> T:
        async def step() -> T | ValueError:
            try:
                return await self._recorder.workers.run(job, *arguments)
            except DrawingError as error:
                return ValueError(str(error))
            except WorkerLost as error:
                return ValueError(f"The renderer {error} on this view.")

        outcome = await self._recorder.progress.carry_out(step)  # an error there would be the machinery's
        if isinstance(outcome, ValueError):
            raise outcome
        return outcome

    def chat_model(self, model: str | None = None) -> "BaseChatModel":
        """The drawer, or another model, for LangChain and for LangGraph's ready-made agents."""
        from agentloop.loop.chat_model import ContextChatModel

        return ContextChatModel(context=self, asks=model)


def chat_model(model: str | None = None) -> "BaseChatModel":
    """As `Context.chat_model`, for an agent that is built once: each call goes through its own episode."""
    from agentloop.loop.chat_model import ContextChatModel

    return ContextChatModel(asks=model)


Flow = Callable[[Context], Awaitable[object]]
"""A workflow's code. It returns the drawing that it hands in, or None."""


def _subject(drawing: Drawing) -> str | Compiled:
    """What a view is made from. No view compiles the answer again."""
    return drawing.rendering.compiled or drawing.source


def _said(reply: str | Reply) -> Reply:
    if not isinstance(reply, str | Reply):
        raise TypeError(f"a drawing is made from a string or a `Reply`, not from {type(reply).__name__}")
    # A key that was drawn could not be taken out of the picture.
    return without_keys(Reply(text=encodable(reply)) if isinstance(reply, str) else reply)


def _storable(message: Message) -> Message:
    pictures = tuple(map(_picture, filter(None, message.pictures)))
    return replace(message, text=encodable(message.text), pictures=pictures)


def _picture(png: bytes) -> bytes:
    if not (isinstance(png, bytes) and png.startswith(_PNG)):
        raise TypeError("a picture must be the bytes of a PNG file, such as a drawing's `png`")
    return png
