"""Runs a user's compiled LangGraph graph as a workflow."""

from functools import partial
from typing import Any
from uuid import uuid4

from agentloop.loop.context import Context, Flow
from agentloop.models.protocol import Message

_STEPS_PER_CALL = 25


def as_flow(code: Any) -> Flow:
    """From an async function or a compiled graph."""
    flow: Flow = partial(_run, code) if hasattr(code, "ainvoke") else code
    return flow


async def _run(graph: Any, ctx: Context) -> object:
    """Gives the `final` of its last state."""
    config = {
        "recursion_limit": _STEPS_PER_CALL * (ctx.workflow.calls(ctx.turns) + 1),
        # Every start has a new thread in a checkpointer, because it is the episode's log that resumes a run.
        "configurable": {"thread_id": str(uuid4())},
    }
    state = await graph.ainvoke(_starting_state(graph, ctx), config, context=ctx)
    if not isinstance(state, dict):
        return None
    if state.get("__interrupt__"):
        raise RuntimeError("the graph stopped at an interrupt, and a run has nobody to answer it")
    return state.get("final")


def _starting_state(graph: Any, ctx: Context) -> dict[str, Any]:
    """A graph that keeps `messages`, as ready-made agents do, starts with the first shot and its picture."""
    if "messages" not in graph.channels:
        return {}
    news = f"{ctx.first.report}\nImprove the drawing where it falls short of the task."
    messages = [*ctx.conversation(), Message("user", news, (ctx.first.png,) if ctx.first.png else ())]
    return {"messages": [{"role": each.role, "content": each.content} for each in messages]}
