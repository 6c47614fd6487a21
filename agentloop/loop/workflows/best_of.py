"""Each turn the model tries three revisions. A critic keeps the best, or rolls back to the drawing before."""

import asyncio
import random
from string import ascii_uppercase

from agentloop.loop.context import Context
from agentloop.loop.drawing import Drawing

TRIES = 3

REVISE = """You were given this task:

<task>
{task}
</task>

This is your best SVG so far:

```svg
{source}
```

{report}

Make it meet the task better, and keep what already works.
This is try {number} of {tries}, and a critic will keep the best. Reply with the complete SVG."""

PICK = """Here is a task, and {count} attempts at it.

<task>
{task}
</task>

{attempts}

Choose the attempt that meets the task best. Reply with one JSON object:

{{"reason": "why it is the best, and what it still lacks", "choice": "its letter"}}"""


async def flow(ctx: Context) -> None:
    best, advice, chance = ctx.first, "", random.Random(ctx.seed)
    for _ in range(ctx.turns):
        tries = await asyncio.gather(*(attempt(ctx, best, advice, number + 1) for number in range(TRIES)))
        candidates = [each for each in (best, *tries) if each.rendered]
        chance.shuffle(candidates)  # critics favour a position
        if len(candidates) > 1:
            chosen, advice = await pick(ctx, candidates, best if best.rendered else candidates[0])
        else:
            chosen, advice = (candidates or tries)[0], ""
        best = await ctx.draw(chosen)  # if no try was better, this rolls back
        if advice:
            ctx.note(advice)


async def attempt(ctx: Context, best: Drawing, advice: str, number: int) -> Drawing:
    report = best.report + (" The last attached picture shows how." if best.png and ctx.sees else "")
    report += f"\n\nThe critic said of it: {advice}" if advice else ""
    prompt = ctx.task.worded(REVISE).format(
        task=ctx.task.text, source=best.source, report=report, number=number, tries=TRIES
    )
    return await ctx.preview(await ctx.ask(prompt, pictures=[best.png], step="revise"))


async def pick(ctx: Context, candidates: list[Drawing], otherwise: Drawing) -> tuple[Drawing, str]:
    """The critic's choice and its reason. It is the drawer in a call of its own, or `params.critic`."""
    by_letter = dict(zip(ascii_uppercase, candidates, strict=False))
    attempts = []
    for place, (letter, each) in enumerate(by_letter.items(), start=len(ctx.task.pictures) + 1):
        shown = (
            f"is attached picture {place}." if ctx.sees else f"is:\n{ctx.task.written_in.quoted(each.source)}"
        )
        attempts.append(f"Attempt {letter} {shown}\n{each.report}")
    prompt = PICK.format(task=ctx.task.text, count=len(candidates), attempts="\n\n".join(attempts))
    pictures = [each.png for each in candidates]
    reply = await ctx.ask(prompt, pictures=pictures, model=ctx.params.get("critic"), step="pick")
    answer = reply.data or {}
    if chosen := by_letter.get(str(answer.get("choice")).upper().removeprefix("ATTEMPT").strip()):
        return chosen, str(answer.get("reason", ""))
    ctx.note("The critic named no attempt.")
    return otherwise, ""
