"""One conversation with its whole history: the model sees each render, and redraws or stops."""

from agentloop.loop.context import Context
from agentloop.models.protocol import Message

PROMPT = """{report}

If the drawing falls short of the task, say how, and reply with the complete improved SVG.
If nothing is worth changing, say so, and send no SVG."""


async def flow(ctx: Context) -> None:
    drawing, messages = ctx.first, ctx.conversation()
    for _ in range(ctx.turns):
        seen = (drawing.png,) if drawing.png and ctx.sees else ()
        report = drawing.report + (" The attached picture shows how." if seen else "")
        messages.append(Message("user", ctx.task.worded(PROMPT).format(report=report), seen))
        reply = await ctx.ask(messages, step="revise")
        if drawing.rendered and not ctx.attempted(reply):
            ctx.note(reply.text, done=True)
            return
        messages.append(reply.message)
        drawing = await ctx.draw(reply)
