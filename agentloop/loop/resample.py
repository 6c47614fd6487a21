"""The `resample` arm: fresh one-shot draws in place of revisions, and the model picks among them."""

import random

from agentloop.loop.context import Context
from agentloop.loop.recorder import Recorder
from agentloop.loop.templates import PROMPTS
from agentloop.models.structured import find_object, object_schema
from agentloop.trace.events import Ending


async def run_resample(recorder: Recorder) -> tuple[Ending, int]:
    """Why the arm ended, and the turn that was picked."""
    ctx = await Context.start(recorder)
    for _ in range(ctx.turns):
        await ctx.draw(await ctx.ask(ctx.task.text, step="generate"))
    candidates = [drawing for drawing in ctx.drawings if drawing.rendered]
    if len(candidates) < 2:
        return "nothing-to-pick", (candidates or ctx.drawings)[0].turn

    # Models favour a position, which must not become a preference for the first shot.
    random.Random(ctx.seed).shuffle(candidates)
    by_number = {str(number): drawing for number, drawing in enumerate(candidates, start=1)}
    schema = object_schema({"reason": {"type": "string"}, "choice": {"type": "string", "enum": [*by_number]}})
    text = PROMPTS.render("pick", task=ctx.task.text, count=len(candidates), filmed=ctx.task.filmed)
    if given := len(ctx.task.pictures):
        text += (
            f"\n\nBefore the attempts come {given} more, which were given with the task and have no number."
        )
    pictures = [*ctx.task.pictures, *(drawing.png for drawing in candidates)]
    reply = await ctx.ask(text, pictures=pictures, schema=schema, step="pick")

    answer = find_object(reply.text, ["choice"])
    choice = str(answer["choice"] if answer else reply.text).strip()
    return (
        ("picked", by_number[choice].turn)
        if choice in by_number and reply.outcome == "ok"
        else ("no-pick", candidates[0].turn)
    )
