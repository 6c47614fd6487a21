"""The pictures that the built-in graph attaches at each look."""

from contextlib import suppress

from agentloop.loop.context import Context
from agentloop.loop.drawing import Drawing

Captioned = list[tuple[str, bytes]]

OVERLAY = (
    "the task's first picture and the latest SVG, one over the other: grey where they are as bright, "
    "magenta where the SVG is darker, and green where it is lighter"
)


async def pictures_of(ctx: Context, latest: Drawing) -> Captioned:
    """Its render, then each of the workflow's views that can be made."""
    pictures = [("how the latest SVG renders", latest.png or b"")]
    earlier = (each for each in reversed(ctx.drawings) if each.rendered and each.turn < latest.turn)
    before = next(earlier, None)
    for view in ctx.workflow.settings.views:
        with suppress(ValueError):
            if view == "grid":
                subject = "the same" if len(pictures) == 1 else "the latest SVG"
                caption = f"{subject}, under a grid labelled in the SVG's units"
                pictures.append((caption, await ctx.grid(latest)))
            elif view == "previous" and before:
                pictures.append(("how the version before it rendered", before.png or b""))
            elif view == "difference" and before:
                changes = await ctx.difference(before, latest)
                pictures.append(("what the last revision changed, in magenta", changes))
            elif view == "overlay" and ctx.task.pictures:
                pictures.append((OVERLAY, await ctx.overlay(ctx.task.pictures[0], latest)))
    return pictures


def legend(pictures: Captioned) -> str:
    """What to put before a prompt that speaks of one picture, when there are others."""
    lines = (f"{number}. {caption}" for number, (caption, _) in enumerate(pictures, start=1))
    return "\n".join(["The attached pictures are, in order:", *lines, "", ""])
