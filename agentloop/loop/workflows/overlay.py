"""The model sees its drawing against the task's picture, chooses where to look closer, and then revises."""

from contextlib import suppress
from typing import Any

from agentloop.loop.context import Context
from agentloop.models.protocol import Reply

BRIEF = """You were given this task:

<task>
{task}
</task>

This is your latest SVG:

```svg
{source}
```

{report}"""

INSPECT = """Find where the drawing falls furthest short of the task. Do not write any SVG yet.
Before you revise it, you may have up to 4 areas enlarged, and the colour read at up to 24 points.
Give them in the SVG's own units. Reply with one JSON object. Set "done" only if nothing is worth changing.

{"critique": "faults, worst first", "zooms": [[x, y, width, height]], "points": [[x, y]], "done": false}"""

REVISE = "Revise the drawing, and keep what already works. Reply with the complete SVG."

BESIDE = "the task's picture on the left, and your drawing on the right"
OVERLAY = (
    "the two overlaid: grey where they are as bright, magenta where yours is darker, green where lighter"
)

Views = dict[str, bytes | None]


async def flow(ctx: Context) -> None:
    target = ctx.task.pictures[0] if ctx.task.pictures else None
    for _ in range(ctx.turns):
        drawing, last = ctx.latest, ctx.drawings[-1]
        brief = [
            ctx.task.worded(BRIEF).format(task=ctx.task.text, source=drawing.source, report=drawing.report)
        ]
        if last is not drawing:
            brief.append(f"Your last reply changed nothing: {last.error}")
        views: Views = {}
        if drawing.rendered:
            views = await overview(ctx, target)
            reply = await ask(ctx, [*brief, INSPECT], views, "inspect")
            plan: dict[str, Any] = reply.data or {}
            critique, done = str(plan.get("critique") or reply.text), plan.get("done") is True
            ctx.note(critique, done=done)
            if done:
                return
            views |= await zooms(ctx, target, numbers(plan.get("zooms"), 4)[:4])
            readings = await colours(ctx, target, numbers(plan.get("points"), 2)[:24])
            brief += [f"You found:\n{critique}", readings]
        await ctx.draw(await ask(ctx, [*brief, REVISE], views, "revise"))


async def ask(ctx: Context, paragraphs: list[str], views: Views, step: str) -> Reply:
    """The task's own pictures are attached for us, ahead of the views."""
    shown = {caption: png for caption, png in views.items() if png and ctx.sees}
    captions = [*("given with the task" for _ in ctx.task.pictures), *shown]
    legend = "".join(f"\n{number}. {caption}" for number, caption in enumerate(captions, start=1))
    *facts, request = paragraphs
    own_words = (legend and f"The attached pictures are, in order:{legend}", request)
    parts = [*facts, *map(ctx.task.worded, own_words)]
    return await ctx.ask("\n\n".join(filter(None, parts)), pictures=shown.values(), step=step)


async def overview(ctx: Context, target: bytes | None) -> Views:
    views: Views = {}
    with suppress(ValueError):  # the renderer gave up on a view
        if target:
            views[BESIDE] = await ctx.beside(target)
            views[OVERLAY] = await ctx.overlay(target)
        else:
            views["your drawing"] = ctx.latest.png
            views["the same, under a grid labelled in the SVG's units"] = await ctx.grid()
    return views


async def zooms(ctx: Context, target: bytes | None, areas: list[list[float]]) -> Views:
    views: Views = {}
    for x, y, width, height in areas:
        caption = (
            f"x={x:g}, y={y:g}, width={width:g}, height={height:g}: {BESIDE if target else 'your drawing'}"
        )
        with suppress(ValueError):  # it chose an area off the canvas
            views[f"a zoom on {caption}"] = await ctx.zoom(x, y, width, height, beside=target)
    return views


async def colours(ctx: Context, target: bytes | None, points: list[list[float]]) -> str:
    readings = {"the task's picture": await ctx.colours(points, target)} if target else {}
    readings["your drawing"] = await ctx.colours(points)
    lines = []
    for place, (x, y) in enumerate(points):
        if found := [f"{read[place]} in {where}" for where, read in readings.items() if read[place]]:
            lines.append(f"The colour at ({x:g}, {y:g}) is {', and '.join(found)}.")
    return "\n".join(lines)


def numbers(rows: object, length: int) -> list[list[float]]:
    """The rows that are `length` numbers. Whatever else the model wrote is passed over."""
    found = []
    for row in rows if isinstance(rows, list) else []:
        with suppress(TypeError, ValueError, OverflowError):
            found.append([float(each) for each in (row.values() if isinstance(row, dict) else row)])
    return [row for row in found if len(row) == length]
