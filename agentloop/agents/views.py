"""The tools with which an outside agent looks at a drawing. A blind arm is offered none of them."""

import json
from abc import abstractmethod
from typing import ClassVar

from pydantic import Field

from agentloop.loop.context import Context
from agentloop.loop.drawing import Drawing
from agentloop.models.protocol import Message, Tool, ToolCall
from agentloop.records import Record


class Which(Record):
    turn: int | None = None
    """An earlier render, by its number. The first drawing is 0."""
    preview: int | None = None
    """A preview, by its number."""

    def drawing(self, ctx: Context) -> Drawing | None:
        """None if it names none. Raises `ValueError` if there is no such one."""
        if self.preview is not None:
            found = [each for each in ctx.previews if each.preview == self.preview]
        elif self.turn is not None:
            found = [each for each in ctx.drawings if each.turn == self.turn]
        else:
            return None
        if not found:
            raise ValueError(f"There is no such {'render' if self.preview is None else 'preview'}.")
        return found[0]


class View(Which):
    """A subclass is a tool: its name, its docstring and its fields are what the agent is told."""

    needs_a_picture: ClassVar[bool] = False

    @classmethod
    def tool(cls) -> Tool:
        schema = cls.model_json_schema()
        return Tool(
            name=schema.pop("title").lower(), description=schema.pop("description"), parameters=schema
        )

    @abstractmethod
    async def shown(self, ctx: Context, call: ToolCall) -> Message:
        """Raises `ValueError` if there is nothing to show."""


class Zoom(View):
    """See an area of the latest drawing, or of another, up close. The area is in the SVG's own units."""

    x: float
    y: float
    width: float
    height: float
    beside: int | None = None
    """Show the same area of the task's picture with this number, from 1, on the left."""

    async def shown(self, ctx: Context, call: ToolCall) -> Message:
        beside = None if self.beside is None else _task_picture(ctx, self.beside)
        png = await ctx.zoom(self.x, self.y, self.width, self.height, self.drawing(ctx), beside=beside)
        return call.result("Here is that area.", png)


class Grid(View):
    """See the latest drawing, or another, under lines that are labelled in the SVG's own units."""

    async def shown(self, ctx: Context, call: ToolCall) -> Message:
        return call.result("Here it is.", await ctx.grid(self.drawing(ctx)))


class Overlay(View):
    """See a picture of the task's and the latest drawing, or another, one over the other."""

    needs_a_picture = True
    picture: int = 1

    async def shown(self, ctx: Context, call: ToolCall) -> Message:
        png = await ctx.overlay(_task_picture(ctx, self.picture), self.drawing(ctx))
        key = "It is grey where they are as bright, magenta where yours is darker, and green where lighter."
        return call.result(key, png)


class Boxes(View):
    """Get [x, y, width, height] of each element with an id, as far as the picture shows it."""

    async def shown(self, ctx: Context, call: ToolCall) -> Message:
        return call.result(json.dumps(await ctx.boxes(self.drawing(ctx))))


class Colours(View):
    """Get the colour at points of the latest drawing, or of another. It is null off the canvas."""

    points: list[list[float]] = Field(max_length=1000)
    """Each is [x, y], in the SVG's own units."""
    picture: int | None = None
    """Read the task's picture with this number, from 1, instead."""

    async def shown(self, ctx: Context, call: ToolCall) -> Message:
        subject = self.drawing(ctx) if self.picture is None else _task_picture(ctx, self.picture)
        return call.result(json.dumps(await ctx.colours(self.points, subject)))


def views_for(ctx: Context) -> dict[str, type[View]]:
    views: tuple[type[View], ...] = (Zoom, Grid, Overlay, Boxes, Colours) if ctx.sees else ()
    return {view.tool().name: view for view in views if ctx.task.pictures or not view.needs_a_picture}


def _task_picture(ctx: Context, number: int) -> bytes:
    if not 1 <= number <= len(ctx.task.pictures):
        raise ValueError(f"The task has no picture {number}.")
    return ctx.task.pictures[number - 1]
