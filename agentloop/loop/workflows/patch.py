"""The model sees its picture and changes the source by search-and-replace edits, one call a turn."""

from agentloop.loop.context import Context

PROMPT = """You were given this task:

<task>
{task}
</task>

This is your SVG:

```svg
{source}
```

{report}

If it falls short of the task, say how, and mend it with one or more edits in this form.
Each SEARCH text must appear exactly once in the SVG.

<<<<<<< SEARCH
the text to replace
=======
the new text
>>>>>>> REPLACE

If there is no SVG yet, send a complete one. If nothing is worth changing, say so, and send no edit."""


async def flow(ctx: Context) -> None:
    last = ctx.first
    for _ in range(ctx.turns):
        current = ctx.latest  # after an edit that did not apply, this is still the drawing before it
        report = current.report + (" The attached picture shows how." if current.png and ctx.sees else "")
        if last is not current:
            report += f"\nYour last reply changed nothing. {last.error}"
        prompt = ctx.task.worded(PROMPT).format(task=ctx.task.text, source=current.source, report=report)
        reply = await ctx.ask(prompt, pictures=[current.png], step="revise")
        if current.rendered and not ctx.attempted(reply):
            ctx.note(reply.text, done=True)
            return
        last = await ctx.edit(reply)
