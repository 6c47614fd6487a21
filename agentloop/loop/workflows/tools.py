"""The model calls render, zoom and finish through native tool calling, as often as the limits allow."""

from agentloop.loop.context import Context
from agentloop.models.protocol import Message, Tool, ToolCall

PROMPT = """{report}

Check the drawing against the task, and improve it with the tools. You may render {turns} more times.
Call finish when nothing is worth changing. The last drawing that renders is your answer."""

AREA = ["x", "y", "width", "height"]
RENDER = Tool(
    name="render",
    description="Replace the drawing with a complete SVG, and render it.",
    parameters={"type": "object", "properties": {"svg": {"type": "string"}}, "required": ["svg"]},
)
ZOOM = Tool(
    name="zoom",
    description="See an area of the latest drawing up close. The area is in the SVG's own units.",
    parameters={
        "type": "object",
        "properties": {name: {"type": "number"} for name in AREA},
        "required": [*AREA],
    },
)
FINISH = Tool(name="finish", description="Hand in the latest drawing.")

NOT_A_CALL = """Nothing was run or changed, because your reply held no well-formed tool call.
Make a real call, not one written as text, or reply with the complete SVG.
If nothing is worth changing, just say so."""


async def flow(ctx: Context) -> None:
    tools = [*map(ctx.task.worded_tool, (RENDER, ZOOM, FINISH) if ctx.sees else (RENDER, FINISH))]
    opening = PROMPT.format(report=ctx.first.report, turns=ctx.turns)
    messages = [*ctx.conversation(), Message("user", opening, (ctx.first.png,) if ctx.first.png else ())]
    while ctx.turns_left:
        reply = await ctx.ask(messages, tools=tools, step="act")
        if not ctx.attempted(reply, tools):
            return
        answers = [await answer(ctx, call) for call in reply.tool_calls]
        messages += [reply.message, *(result for result, _ in answers)]
        called, worked = {call.name for call in reply.tool_calls}, all(worked for _, worked in answers)
        drew_in_text = ctx.task.is_answered_in(reply.text) and called <= {FINISH.name}
        if drew_in_text or not (called or reply.outcome in ("ok", "bad-call")):  # or it was cut off
            drawing = await ctx.draw(reply)
            worked = drawing.rendered
            messages.append(Message("user", drawing.report, (drawing.png,) if drawing.png else ()))
        elif not called:
            messages.append(Message("user", ctx.task.worded(NOT_A_CALL)))
        if FINISH.name in called and worked:
            return


async def answer(ctx: Context, call: ToolCall) -> tuple[Message, bool]:
    """The call's result, and whether it worked. The model is told of its faults, and carries on."""
    source, area = call.arguments.get(ctx.task.argument), [call.arguments.get(name) for name in AREA]
    if call.name in (RENDER.name, FINISH.name) and isinstance(source, str):
        drawing = await ctx.draw(source)
        return call.result(
            f"{drawing.report}\nRenders left: {ctx.turns_left}.", drawing.png
        ), drawing.rendered
    if call.name == FINISH.name:
        return call.result("You have not finished, because another of these calls failed."), True
    if call.unreadable:
        return call.result(f"Its arguments must be one JSON object, and were: {call.unreadable[:200]}"), False
    if call.name == ZOOM.name:
        try:
            x, y, width, height = (float(str(each)) for each in area)
            return call.result("Here is that area.", await ctx.zoom(x, y, width, height)), True
        except ValueError as error:
            return call.result(f"zoom takes four numbers, inside the canvas. {error}"), False
    calls = f"render({ctx.task.argument}), zoom(x, y, width, height) or finish()"
    return call.result(f"That is not a call of {calls}."), False
