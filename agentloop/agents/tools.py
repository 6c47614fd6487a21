"""The tools that an outside agent is given. They know only what any workflow's context knows."""

import asyncio
from collections.abc import Mapping

from pydantic import JsonValue

from agentloop.agents.transcript import Transcript
from agentloop.agents.views import Which, views_for
from agentloop.errors import InputError
from agentloop.loop.context import Context
from agentloop.loop.drawing import Drawing
from agentloop.loop.workflows import tools as bundled
from agentloop.models.protocol import Message, Tool, ToolCall
from agentloop.records import R, validated
from agentloop.trace.reported import Reported

TASK = Tool(name="task", description="Get the task, and the first drawing of it, which you are to improve.")
RENDER = Tool(
    name=bundled.RENDER.name,
    description=bundled.RENDER.description,
    parameters={
        **bundled.RENDER.parameters,
        "properties": {
            "critique": {"type": "string", "description": "What was wrong with the drawing before."},
            "svg": {"type": "string"},
        },
    },
)
PREVIEW = Tool(
    name="preview",
    description="Try out a complete SVG. It is rendered, but replaces nothing and uses none of your renders.",
    parameters=bundled.RENDER.parameters,
)
KEEP = Tool(
    name="keep",
    description="Replace the drawing with a preview, or go back to an earlier render. It uses one render.",
    parameters=Which.model_json_schema(),
)
FINISH = Tool(
    name=bundled.FINISH.name,
    description=f"{bundled.FINISH.description} Give your tokens and cost only if you have measured them.",
    parameters={
        "type": "object",
        "properties": {
            "turn": {
                "type": "integer",
                "description": "Hand in this earlier render. The first drawing is 0.",
            },
            "input_tokens": {"type": "integer"},
            "output_tokens": {"type": "integer"},
            "cost": {"type": "number", "description": "US dollars."},
        },
    },
)


class _Refused(Exception):
    """The agent is told why, and may carry on."""


class AgentTools:
    def __init__(self, ctx: Context, transcript: Transcript, most_calls: int) -> None:
        self._ctx, self._transcript, self._most_calls = ctx, transcript, most_calls
        self._one_at_a_time, self._closed = asyncio.Lock(), False
        self._views = views_for(ctx)
        trials = [PREVIEW] if ctx.previews_left else []
        tools = [TASK, RENDER, *trials, KEEP, *(view.tool() for view in self._views.values()), FINISH]
        self.offered = [ctx.task.worded_tool(tool) for tool in tools]
        self.chosen: Drawing | None = None
        """An earlier drawing that it handed in."""
        self.listed = False
        """The agent has asked what the tools are."""
        self.calls = 0
        self.reported = Reported()
        self.finished = asyncio.Event()
        self.must_stop = asyncio.Event()
        """It has passed its limit of calls, or there is a `fault`."""
        self.fault: Exception | None = None
        """A failure of the machinery, which the agent is not shown."""

    async def call(self, name: str, arguments: Mapping[str, JsonValue]) -> tuple[Message, bool]:
        """The result, and whether it is a refusal."""
        async with self._one_at_a_time:
            if self.calls == self._most_calls:
                self.must_stop.set()
            if not self._closed and not self.must_stop.is_set():
                self.calls += 1
                try:
                    return await self._logged(self._transcript.called(name, arguments))
                except Exception as error:  # noqa: BLE001 - the server would swallow it, so it is raised later
                    self.fault = error
                    self.must_stop.set()
            return Message("tool", "This episode is over."), True

    async def close(self) -> None:
        """Waits for the calls that have already come in."""
        async with self._one_at_a_time:
            self._closed = True

    async def _logged(self, call: ToolCall) -> tuple[Message, bool]:
        try:
            result, refused = await self._answer(call), False
        except _Refused as refusal:
            result, refused = call.result(str(refusal)), True
        if not self._ctx.sees:
            result = call.result(
                result.text, *(png for png in result.pictures if png in self._ctx.task.pictures)
            )
        self._transcript.told(result)
        return result, refused

    async def _answer(self, call: ToolCall) -> Message:
        if call.name not in (names := [tool.name for tool in self.offered]):
            raise _Refused(f"There is no such tool. Choose from {', '.join(names)}.")
        if call.name == TASK.name:
            return self._task(call)
        if call.name == FINISH.name:
            return self._finish(call)
        if self.finished.is_set():
            raise _Refused("You have already handed in your drawing.")
        if call.name == RENDER.name:
            return await self._render(call)
        if call.name == PREVIEW.name:
            return await self._preview(call)
        if call.name == KEEP.name:
            return await self._keep(call)
        view = _read(self._views[call.name], call.arguments, call.name)
        try:
            return await view.shown(self._ctx, call)
        except ValueError as error:
            raise _Refused(str(error)) from None

    async def _render(self, call: ToolCall) -> Message:
        self._needs_a_turn()
        source = self._source_of(call)
        if isinstance(critique := call.arguments.get("critique"), str) and critique.strip():
            self._ctx.note(critique)
        return self._drawn(call, await self._ctx.draw(source))

    async def _preview(self, call: ToolCall) -> Message:
        if not self._ctx.previews_left:
            raise _Refused("You have no previews left.")
        tried = await self._ctx.preview(self._source_of(call))
        left = self._ctx.previews_left
        return call.result(
            f"{tried.report}\nThis is preview {tried.preview}. Previews left: {left}.", tried.png
        )

    async def _keep(self, call: ToolCall) -> Message:
        self._needs_a_turn()
        if (drawing := self._named(call.arguments, KEEP.name)) is None:
            raise _Refused("keep takes the number of a `preview` or of a `turn`.")
        return self._drawn(call, await self._ctx.draw(drawing))

    def _source_of(self, call: ToolCall) -> str:
        task = self._ctx.task
        if not isinstance(source := call.arguments.get(task.argument), str):
            raise _Refused(task.worded(f"{call.name} takes a complete SVG, as the string `{task.argument}`."))
        return source

    def _needs_a_turn(self) -> None:
        if not self._ctx.turns_left:
            raise _Refused("You have no renders left. Call finish.")

    def _drawn(self, call: ToolCall, drawing: Drawing) -> Message:
        left = self._ctx.turns_left
        return call.result(
            f"{drawing.report}\nThis is turn {drawing.turn}. Renders left: {left}.", drawing.png
        )

    def _named(self, arguments: Mapping[str, JsonValue], tool: str) -> Drawing | None:
        try:
            return _read(Which, arguments, tool).drawing(self._ctx)
        except ValueError as error:
            raise _Refused(str(error)) from None

    def _task(self, call: ToolCall) -> Message:
        task, first = self._ctx.task, self._ctx.first
        shown = " The last picture shows it." if first.png and self._ctx.sees else ""
        opening = bundled.PROMPT.format(report=first.report + shown, turns=self._ctx.turns_left)
        text = f"<task>\n{task.text}\n</task>\n\nThis is the first drawing:\n{first.source}\n\n{opening}"
        return call.result(text, *task.pictures, first.png)

    def _finish(self, call: ToolCall) -> Message:
        """It may come twice: a program often learns what it has spent only after its model has finished."""
        totals = {name: value for name, value in call.arguments.items() if name != "turn"}
        given = _read(Reported, totals, FINISH.name)
        self.chosen = self._named({"turn": call.arguments.get("turn")}, FINISH.name) or self.chosen
        self.reported = self.reported.model_copy(update=given.model_dump(exclude_none=True))
        self.finished.set()
        return call.result("Your drawing is handed in. There is nothing more to do.")


def _read(kind: type[R], arguments: Mapping[str, JsonValue], tool: str) -> R:
    try:
        return validated(kind, arguments, tool)
    except InputError as error:
        raise _Refused(str(error)) from None
