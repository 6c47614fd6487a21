"""Runs a user's compiled LangGraph graph as a workflow."""

from functools import partial
from typing import Any

from agentloop.loop.context import Context, Flow
from agentloop.loop.drawing import content_blocks

_STEPS_PER_CALL = 25


def as_flow(code: Any) -> Flow:
    """From an async function or a compiled graph."""
    flow: Flow = partial(_run, code) if hasattr(code, "ainvoke") else code
    return flow


async def _run(graph: Any, context: Context) -> object:
    limit = {"recursion_limit": _STEPS_PER_CALL * (context.workflow.calls(context.turns) + 1)}
    state = await graph.ainvoke(_starting_state(graph, context), limit, context=context)
    return state.get("final") if isinstance(state, dict) else None


def _starting_state(graph: Any, context: Context) -> dict[str, Any]:
    """A graph that keeps `messages`, as ready-made agents do, starts with the first shot and its picture."""
    if "messages" not in graph.channels:
        return {}
    task, reply = context.conversation()
    news = f"{context.first.report}\nImprove the drawing where it falls short of the task."
    messages = [
        ("user", content_blocks(task.text, *task.pictures)),
        ("assistant", reply.text),
        ("user", content_blocks(news, context.first.png)),
    ]
    return {"messages": [{"role": role, "content": content} for role, content in messages]}
