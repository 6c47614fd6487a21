"""A scripted run whose workflow keeps a preview, rolls back, keeps an old one, and runs out of previews."""

from agentloop import api
from tests.provider import circle
from tests.stand_ins import Cast


async def flow(ctx):
    small, _, large = [await ctx.preview(each) for each in (circle(10), "<b>No</b> drawing", circle(90))]
    kept = await ctx.draw(large)
    await ctx.preview(circle(50, "blue"))
    await ctx.draw(kept)
    await ctx.draw(small)
    while True:
        await ctx.preview(circle(20, "green"))


def previewing_run(folder, workers):
    workflows = {"mine": api.Workflow(code=flow, previews=5)}
    Cast(workers).run(folder, arms=["mine"], workflows=workflows, judge="none", turns=4)
    return folder
