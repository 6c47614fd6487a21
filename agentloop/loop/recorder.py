"""What every arm works with: a model, a renderer, and a log that makes every step happen only once.

A step whose outcome is already logged is read back instead of repeated. That is all there is to resuming
a run, and it is how the arms share a first shot.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from agentloop.loop.drawing import Drawing
from agentloop.loop.edits import apply_edits, has_edits
from agentloop.loop.progress import ArmProgress
from agentloop.models.protocol import CallError, Message, Model, Outcome, Reply, Request, Schema, Step
from agentloop.models.spec import ModelSpec
from agentloop.records import fingerprint, sha256
from agentloop.render.renderer import render_reply
from agentloop.render.rendering import DrawingError, Notice, Rendering, RenderOptions
from agentloop.trace.arms import STANDARD, ArmSpec
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import (
    Arm,
    CritiqueEvent,
    DrawingEvent,
    FailureEvent,
    LoggedMessage,
    ReplyEvent,
    RequestEvent,
)
from agentloop.workers.local import Workers

_NOTHING_FOUND = ("no-svg", "truncated", "bad-edit")
_NO_DRAWING: dict[Outcome, str] = {
    "empty": "the reply was empty",
    "null": "the reply had no content",
    "filtered": "the provider's content filter stopped the reply",
    "cut-off": "the reply reached the token limit before the SVG was complete",
    "context-too-long": "the request was too long for the model's context",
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
    progress: ArmProgress = field(default_factory=ArmProgress, init=False)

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
        arm = None if (request.step, turn) == ("generate", 0) else self.arm
        title, asked = self.find_model(model) if model and self.find_model else (None, self.model)
        with self.progress.working():
            if arm is None:
                call = "first"
            elif self.progress.calls < self.spec.calls(self.turns):
                self.progress.calls += 1
                request = self._as_allowed(request)
                call = self.progress.name(title, _content(request))
            else:
                raise self.progress.stop("call-limit")
            for logged in self.log.of(ReplyEvent, arm):
                if logged.call == call or (logged.call, logged.turn, logged.step) == (
                    None,
                    turn,
                    request.step,
                ):
                    return logged.reply
            about: dict[str, Any] = {
                "arm": arm,
                "turn": turn,
                "step": request.step,
                "call": call,
                "model": title,
            }
            self.log.append(self.request_event(request, about))
            unique = (call,) if self.spec.kind == "code" else ()
            seed = int(fingerprint(self.seed, arm, turn, request.step, *unique)[:7], 16)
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
        """The drawing of a turn whose number is known beforehand. With `edits`, they apply to `previous`."""
        with self.progress.working():
            logged = self.log.drawing(self.arm, turn)
            if logged is None:
                edits = self.spec.settings.edits and previous is not None
                await self._save(turn, reply, previous, None, edits=edits)
            return await self._loaded(turn)

    async def next_turn(self, reply: Reply, previous: str | None, *, edits: bool) -> Drawing:
        """The drawing of whichever turn comes next."""
        with self.progress.working():
            call = self.progress.name(reply.text, previous if edits else None)
            async with self.progress.one_drawing_at_a_time:
                drawn = self.log.of(DrawingEvent, self.arm)
                turn = next((each.turn for each in drawn if each.call == call), len(drawn) + 1)
                if turn > self.turns:
                    raise self.progress.stop("turn-limit")
                if turn > len(drawn):
                    await self._save(turn, reply, previous, call, edits=edits)
            return await self._loaded(turn)

    async def _save(
        self, turn: int, reply: Reply, previous: str | None, call: str | None, *, edits: bool
    ) -> None:
        text = reply.text
        try:
            # A model that was asked for edits may still send the whole drawing.
            if edits and (has_edits(text) or "<svg" not in text):
                text = apply_edits(previous or "", text)
        except DrawingError as error:
            rendering = Rendering(None, error=error.notice)
        else:
            rendering = self._same_as_first_shot(reply, previous) or await render_reply(
                self.workers, text, self.options, previous
            )
        if rendering.error and rendering.error.code in _NOTHING_FOUND and reply.outcome != "ok":
            rendering = replace(
                rendering, error=Notice(code=reply.outcome, message=_NO_DRAWING[reply.outcome])
            )
        said = (each.reply.text for each in self.log.of(ReplyEvent, self.arm if turn else None))
        self.log.save_drawing(self.arm, turn, rendering, call=call, composed=text not in said)

    async def _loaded(self, turn: int) -> Drawing:
        logged = self.log.drawing(self.arm, turn)
        assert logged
        rendering, resized = self.log.load_drawing(logged), None
        if rendering.png and self.spec.sees and self.shown_options.size != self.options.size:
            resized = (await render_reply(self.workers, rendering.source or "", self.shown_options)).png
        self.progress.turn = max(self.progress.turn, turn)
        return Drawing(turn, rendering, resized)

    def _same_as_first_shot(self, reply: Reply, previous: str | None) -> Rendering | None:
        """At temperature 0 every fresh draw repeats the first, and filming one takes seconds."""
        first, drawing = self.log.reply(None, 0, "generate"), self.log.drawing(None, 0)
        if previous is None and first and drawing and drawing.png and first.text == reply.text:
            return replace(self.log.load_drawing(drawing), seconds=0.0)
        return None

    def note_critique(self, turn: int, text: str, *, done: bool, model: str | None = None) -> None:
        with self.progress.working():
            if not any(
                (each.turn, each.text) == (turn, text) for each in self.log.of(CritiqueEvent, self.arm)
            ):
                self.log.append(CritiqueEvent(arm=self.arm, turn=turn, text=text, done=done, model=model))


def _content(request: Request) -> object:
    messages = [vars(each) | {"pictures": list(map(sha256, each.pictures))} for each in request.conversation]
    content = request.step, messages, request.schema, request.tools, request.tool_choice
    return (*content, request.settings.given) if request.settings.given else content
