"""Plays one arm of an episode to its ending."""

from agentloop.loop.easel import Easel
from agentloop.loop.graph import refine
from agentloop.loop.resample import resample
from agentloop.trace.events import EndingEvent


async def play(easel: Easel) -> None:
    """Carries on from wherever the log stops. Raises `CallError` if a call gets no reply."""
    if easel.log.ending(easel.arm):
        return
    reason, final = await (resample if easel.arm == "resample" else refine)(easel)
    easel.log.append(EndingEvent(arm=easel.arm, turn=final, reason=reason))
