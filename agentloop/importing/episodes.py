"""Renders imported drawings, and logs them as episodes."""

import asyncio
from collections.abc import Sequence

from agentloop.importing.folder import Attempt, Collection
from agentloop.models.protocol import Reply
from agentloop.render.renderer import render_reply
from agentloop.render.rendering import Rendering, RenderOptions
from agentloop.render.requirements import options_for
from agentloop.trace.arms import DEFAULT_ARM
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import CritiqueEvent, EndingEvent, ReplyEvent
from agentloop.trace.reported import Reported
from agentloop.workers.local import Workers


async def render_all(
    collection: Collection, attempts: Sequence[Attempt], workers: Workers, options: RenderOptions
) -> list[list[Rendering]]:
    async def render(attempt: Attempt) -> list[Rendering]:
        own, renderings = options_for(collection.scenarios[attempt.scenario], options), list[Rendering]()
        for file in attempt.files:
            previous = next((each.source for each in reversed(renderings) if each.source), None)
            renderings.append(await render_reply(workers, collection.reply(attempt, file), own, previous))
        return renderings

    return await asyncio.gather(*map(render, attempts))


def record(log: EpisodeLog, collection: Collection, attempt: Attempt, renderings: list[Rendering]) -> None:
    """There are no requests, because none is known."""
    for turn, (file, details) in enumerate(zip(attempt.files, attempt.details, strict=True)):
        usage = details.reported.usage() if details.reported else Reported().usage(calls=0)
        log.append(
            ReplyEvent(
                arm=DEFAULT_ARM if turn else None,
                turn=turn,
                step="revise" if turn else "generate",
                reply=Reply(text=collection.reply(attempt, file), usage=usage),
                imported_from=collection.name(file),
            )
        )
        log.save_drawing(DEFAULT_ARM, turn, renderings[turn], imported_from=collection.name(file))
        if details.critique:
            is_last = turn == len(renderings) - 1
            log.append(CritiqueEvent(arm=DEFAULT_ARM, turn=turn, text=details.critique, done=is_last))
    final = max((turn for turn, each in enumerate(renderings) if each.png), default=len(renderings) - 1)
    log.append(EndingEvent(arm=DEFAULT_ARM, turn=final, reason="imported"))
