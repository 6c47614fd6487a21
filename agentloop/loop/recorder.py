"""What every arm works with: a model, a renderer, and a log that makes every step happen only once.

A step whose outcome is already logged is read back instead of repeated. That is all there is to resuming
a run, and it is how the arms share a first shot.
"""

from bisect import insort
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

from agentloop.loop.drawing import Drawing
from agentloop.loop.edits import apply_edits, has_edits
from agentloop.loop.progress import ArmProgress
from agentloop.loop.replay import Replay
from agentloop.models.protocol import CallError, Message, Model, Outcome, Reply, Request, Schema, Step
from agentloop.models.secrets import without_keys
from agentloop.models.spec import ModelSpec
from agentloop.records import fingerprint, sha256
from agentloop.render.extract import as_reply, holds_answer
from agentloop.render.renderer import render_again, render_reply
from agentloop.render.rendering import DrawingError, Notice, Rendering, RenderOptions
from agentloop.trace.arms import STANDARD, ArmSpec
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import (
    Arm,
    CritiqueEvent,
    DrawingEvent,
    FailureEvent,
    LoggedMessage,
    PreviewEvent,
    RenderEvent,
    ReplyEvent,
    RequestEvent,
)
from agentloop.workers.local import Workers

_Maker = Callable[[], Awaitable[tuple[Rendering, dict[str, Any]]]]
"""Gives a picture, and what its event says of where it came from."""

_NOTHING_FOUND = ("no-svg", "no-answer", "truncated", "bad-edit")
_NO_DRAWING: dict[Outcome, str] = {
    "empty": "the reply was empty",
    "null": "the reply had no content",
    "filtered": "the provider's content filter stopped the reply",
    "cut-off": "the reply reached the token limit before the SVG was complete",
    "context-too-long": "the request was too long for the model's context",
    "bad-call": "the reply was a malformed tool call",
}


@dataclass(frozen=True)
class Recorder:
    task: str
    arm: Arm
    turns: int
    model: Model
    workers: Workers
    options: RenderOptions
    log: EpisodeLog
    seed: str
    """Tells this episode from every other, wherever something is left to chance."""
    described: ArmSpec | None = None
    """What the arm is, unless it is a standard one."""
    task_pictures: tuple[bytes, ...] = ()
    find_model: Callable[[str | ModelSpec], tuple[str, Model]] | None = None
    """Gives another model's title, and the model."""

    @cached_property
    def progress(self) -> ArmProgress:
        return ArmProgress(Replay(each for each in self.log.events if each.arm == self.arm))

    @property
    def spec(self) -> ArmSpec:
        return self.described or STANDARD[self.arm]

    @property
    def shown_options(self) -> RenderOptions:
        """For the pictures that the workflow sees."""
        return self.options.model_copy(update={"size": self.spec.settings.size or self.options.size})

    async def ask(
        self,
        step: Step,
        turn: int,
        text: str,
        showing: tuple[Drawing, ...] = (),
        *,
        gist: str = "",
        schema: Schema | None = None,
    ) -> Reply:
        """One message, with the task's pictures and then those of these drawings."""
        pictures = (*self.task_pictures, *(drawing.png for drawing in showing if drawing.png))
        return await self.send(turn, Request(step, text, pictures, schema, gist=gist))

    async def send(self, turn: int, request: Request, model: str | ModelSpec | None = None) -> Reply:
        """Every call of every workflow passes through here."""
        if (request.step, turn) == ("generate", 0):
            logged = self.log.reply(None, 0, "generate")
            return logged or await self._call(self.model, request, arm=None, turn=0, call="first", model=None)
        title, asked = self.find_model(model) if model and self.find_model else (None, self.model)
        request, progress = self._as_allowed(request), self.progress

        async def step() -> Reply:
            call = progress.replay.name(title, _content(request))
            logged = progress.replay.take(ReplyEvent, call, turn, request.step)
            if not logged and call not in progress.replay.requested:
                await progress.catch_up()
                if progress.calls >= self.spec.calls(self.turns):
                    raise progress.refuse("call-limit")
            progress.calls += 1
            about = {"arm": self.arm, "turn": turn, "call": call, "model": title}
            progress.replies[call] = logged.reply if logged else await self._call(asked, request, **about)
            return progress.replies[call]

        return await progress.carry_out(step)

    async def _call(self, asked: Model, request: Request, **about: Any) -> Reply:
        about["step"] = request.step
        self.log.append(self.request_event(request, about))
        unique = (about["call"],) if about["arm"] and self.spec.kind == "code" else ()
        seed = int(fingerprint(self.seed, about["arm"], about["turn"], request.step, *unique)[:7], 16)
        try:
            reply = await asked.complete(replace(request, seed=seed))
        except CallError as error:
            self.log.append(FailureEvent(**about, kind=error.kind, message=str(error)))
            raise
        self.log.append(ReplyEvent(**about, reply=reply))
        return reply

    def _as_allowed(self, request: Request) -> Request:
        """With the arm's system prompt, and in a blind arm with no picture but the task's own."""
        messages, system = list(request.conversation), self.spec.settings.system
        if system and messages[0].role != "system":
            messages.insert(0, Message("system", system))
        if not self.spec.sees:
            messages = [
                replace(each, pictures=tuple(png for png in each.pictures if png in self.task_pictures))
                for each in messages
            ]
        rest = {
            name: getattr(request, name) for name in ("schema", "gist", "tools", "tool_choice", "settings")
        }
        return Request.of(request.step, messages, **rest)

    def request_event(self, request: Request, about: dict[str, Any]) -> RequestEvent:
        drawings = (*self.log.of(DrawingEvent, None), *self.log.of(DrawingEvent, about["arm"]))
        own = {each.png.sha256: each.png.path for each in drawings if each.png}
        files = {png: self.log.save_shown(png) for png in request.pictures if sha256(png) not in own}
        messages = tuple(
            LoggedMessage(
                **vars(each)
                | {"pictures": [files[p].path if p in files else own[sha256(p)] for p in each.pictures]}
            )
            for each in request.conversation
        )
        return RequestEvent(
            **about,
            text=messages[-1].text,
            pictures=messages[-1].pictures,
            gist=request.gist,
            messages=messages if request.messages else (),
            tools=request.tools,
            tool_choice=request.tool_choice,
            reply_schema=request.schema,
            settings=request.settings if request.settings.given else None,
            files=tuple(files.values()),
        )

    async def first_shot(self) -> Drawing:
        return await self.render(0, await self.ask("generate", 0, self.task))

    async def render(self, turn: int, reply: Reply, previous: str | None = None) -> Drawing:
        """The first shot, or else whichever turn comes next."""
        if turn:
            return await self.draw(reply, previous)
        logged = self.log.drawing(None, 0)
        if logged is None:
            rendering, _ = await self._rendering(reply, None, edits=False)
            logged = self.log.save_drawing(None, 0, rendering)
        return await self._loaded(logged)

    async def draw(
        self, reply: Reply, previous: str | None, *, edits: bool = False, preview: bool = False
    ) -> Drawing:
        """The next turn, or a candidate for it. With `edits`, they apply to `previous`."""
        content = reply.text, previous if edits else None

        async def make(made_by: str | None) -> tuple[Rendering, dict[str, Any]]:
            rendering, text = await self._rendering(reply, previous, edits=edits)
            said = (each.reply.text for each in self.log.of(ReplyEvent, self.arm))
            return rendering, {"composed": text not in said, "made_by": made_by}

        return await self.progress.carry_out(
            lambda: self._once(content, partial(make, self._call_that_gave(reply)), preview=preview)
        )

    async def keep(self, drawing: Drawing) -> Drawing:
        """The next turn, as a copy of a preview or of an earlier turn."""
        origin = {"from_preview": drawing.preview} if drawing.preview else {"from_turn": drawing.turn}

        async def make() -> tuple[Rendering, dict[str, Any]]:
            return replace(drawing.rendering, seconds=0.0), origin

        return await self.progress.carry_out(lambda: self._once((origin,), make, preview=False))

    async def _once(self, content: tuple[object, ...], make: _Maker, *, preview: bool) -> Drawing:
        progress = self.progress
        call = progress.replay.name(*content, "preview") if preview else progress.replay.name(*content)
        kind: type[RenderEvent] = PreviewEvent if preview else DrawingEvent
        event = progress.replay.take(kind, call, progress.turn + 1)
        if event is None:
            await progress.catch_up()
            async with progress.one_render_at_a_time:
                event = await (self._new_preview(call, make) if preview else self._new_turn(call, make))
        drawing = await self._loaded(event)
        handed = progress.previews if preview else progress.drawings
        insort(handed, drawing, key=lambda each: each.preview or each.turn)
        return drawing

    async def _new_turn(self, call: str, make: _Maker) -> DrawingEvent:
        turn = len(self.log.of(DrawingEvent, self.arm)) + 1
        if turn > self.turns:
            raise self.progress.refuse("turn-limit")
        rendering, about = await make()
        return self.log.save_drawing(self.arm, turn, rendering, call=call, **about)

    async def _new_preview(self, call: str, make: _Maker) -> PreviewEvent:
        number = len(self.log.of(PreviewEvent, self.arm)) + 1
        if number > self.spec.previews(self.turns):
            raise self.progress.refuse("preview-limit")
        rendering, about = await make()
        turn = min(len(self.log.of(DrawingEvent, self.arm)) + 1, self.turns)
        return self.log.save_preview(self.arm, turn, number, rendering, call=call, **about)

    def _call_that_gave(self, reply: Reply) -> str | None:
        """A workflow draws the reply itself, or else text that it took from one or from a tool call."""
        replies = self.progress.replies
        same = [call for call, each in replies.items() if each is reply]
        holding = (call for call in reversed(replies) if reply.text and _holds(replies[call], reply.text))
        call = next(chain(same, holding), None)
        if call:
            del replies[call]
        return call

    async def _rendering(self, reply: Reply, previous: str | None, *, edits: bool) -> tuple[Rendering, str]:
        """With the text that was rendered."""
        text, language = reply.text, self.options.language
        try:
            # A model that was asked for edits may still send the whole drawing.
            if edits and (has_edits(text, language) or not holds_answer(text, language)):
                text = as_reply(apply_edits(previous or "", text, language), language)
        except DrawingError as error:
            rendering = Rendering(None, error=error.notice)
        else:
            rendering = self._same_as_first_shot(reply, previous) or await render_reply(
                self.workers, text, self.options, previous
            )
        if rendering.error and rendering.error.code in _NOTHING_FOUND and reply.outcome != "ok":
            rendering = replace(
                rendering,
                error=Notice(code=reply.outcome, message=language.worded(_NO_DRAWING[reply.outcome])),
            )
        return rendering, text

    async def _loaded(self, event: RenderEvent) -> Drawing:
        rendering, resized = self.log.load_drawing(event), None
        if rendering.png and self.spec.sees and self.shown_options.size != self.options.size:
            resized = (await render_again(self.workers, rendering, self.shown_options)).png
        return Drawing(
            event.turn, rendering, resized, event.number if isinstance(event, PreviewEvent) else None
        )

    def _same_as_first_shot(self, reply: Reply, previous: str | None) -> Rendering | None:
        """At temperature 0 every fresh draw repeats the first, and filming one takes seconds."""
        first, drawing = self.log.reply(None, 0, "generate"), self.log.drawing(None, 0)
        if previous is None and first and drawing and drawing.png and first.text == reply.text:
            return replace(self.log.load_drawing(drawing), seconds=0.0)
        return None

    def note_critique(self, turn: int, text: str, *, done: bool, model: str | None = None) -> None:
        noted = [(each.turn, each.text) for each in self.log.of(CritiqueEvent, self.arm)]
        if self.progress.closed or (turn, without_keys(text)) in noted:
            return
        try:
            self.log.append(CritiqueEvent(arm=self.arm, turn=turn, text=text, done=done, model=model))
        except Exception as error:
            self.progress.fail(error)
            raise


def _holds(reply: Reply, text: str) -> bool:
    values = [value for call in reply.tool_calls for value in call.arguments.values()]
    return text in reply.text or text in values or text in (reply.data or {}).values()


def _content(request: Request) -> object:
    """A call is named by this. Anything new must stay out at its default, or no stored call would match."""
    messages = [
        {name: getattr(each, name) for name in ("role", "text", "tool_calls", "answers", "opaque")}
        | {"pictures": list(map(sha256, each.pictures))}
        for each in request.conversation
    ]
    content = request.step, messages, request.schema, request.tools, request.tool_choice
    return (*content, request.settings.given) if request.settings.given else content
