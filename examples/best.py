"""A workflow that tries three revisions a turn. Another model keeps the best, or rolls back."""

import asyncio


async def flow(ctx):
    best = ctx.first
    for _ in range(ctx.turns):
        asks = [ctx.ask(f"{ctx.task.text}\n\nImprove this (try {n}):\n{best.source}") for n in range(3)]
        tries = [await ctx.preview(reply) for reply in await asyncio.gather(*asks)]
        shown = {str(n): each for n, each in enumerate((d for d in (best, *tries) if d.rendered), 1)}
        question = f"{ctx.task.text}\n\nWhich of the last {len(shown)} pictures is best? Send its number."
        pick = await ctx.ask(question, pictures=[d.png for d in shown.values()], model="openai/gpt-5.4-mini")
        best = await ctx.draw(shown.get(pick.text.strip(), best))
