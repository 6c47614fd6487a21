"""The model makes one fix a turn, as one edit, and is reminded of the fixes that it has made."""

import re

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

Your fixes so far, oldest first:
{fixes}

Find the one thing that falls furthest short of the task, and fix only that.
Do not repeat or undo an earlier fix. Reply with a line that names it, and one edit, in this form.
The SEARCH text must appear exactly once in the SVG.

FIX: what was wrong, and what you changed
<<<<<<< SEARCH
the text to replace
=======
the new text
>>>>>>> REPLACE

If there is no SVG yet, send a complete one. If nothing is worth changing, say so, and send no edit."""


async def flow(ctx: Context) -> None:
    fixes: list[str] = []
    for _ in range(ctx.turns):
        current = ctx.latest  # after an edit that did not apply, this is still the drawing before it
        report = current.report + (
            " The last attached picture shows how." if current.png and ctx.sees else ""
        )
        past = "\n".join(f"{number}. {fix}" for number, fix in enumerate(fixes, start=1)) or "None."
        prompt = ctx.task.worded(PROMPT).format(
            task=ctx.task.text, source=current.source, report=report, fixes=past
        )
        reply = await ctx.ask(prompt, pictures=[current.png], step="revise")
        if current.rendered and not ctx.attempted(reply):
            ctx.note(reply.text, done=True)
            return
        named = re.findall(r"^\W*FIX\W*:\W*?\s(.+)", reply.text, re.MULTILINE)
        fix = named[-1].strip() if named else "A change that you did not name."
        ctx.note(fix)
        drawing = await ctx.edit(reply)
        fixes.append(f"{fix} (This failed. {drawing.error})" if drawing.error else fix)
