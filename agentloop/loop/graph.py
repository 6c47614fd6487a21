"""The state machine of `look`, of `blind`, and of every workflow that is made of settings.

    generate -> render -> inspect -> revise -> render -> ...

A drawing that does not render has nothing to inspect, so its error goes straight to `revise`.
"""

from dataclasses import dataclass
from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from agentloop.loop.context import Context
from agentloop.loop.critique import read_critique
from agentloop.loop.drawing import Drawing
from agentloop.loop.pictures import legend, pictures_of
from agentloop.loop.recorder import Recorder
from agentloop.loop.templates import PROMPTS, prompt_for
from agentloop.models.protocol import Message, Reply
from agentloop.trace.events import Ending


@dataclass
class State:
    reply: Reply | None = None
    """The reply that is waiting to be rendered."""
    drawings: tuple[Drawing, ...] = ()
    critiques: tuple[str, ...] = ()
    ending: Ending | None = None
    history: tuple[Message, ...] = ()
    """The conversation so far, if the workflow keeps it."""

    @property
    def latest(self) -> Drawing | None:
        """The last drawing with any source in it, broken or not: the one that there is to revise."""
        return next((each for each in reversed(self.drawings) if each.rendering.source), None)


class Update(TypedDict, total=False):
    reply: Reply
    drawings: tuple[Drawing, ...]
    critiques: tuple[str, ...]
    ending: Ending | None
    history: tuple[Message, ...]


async def generate(state: State, runtime: Runtime[Context]) -> Update:
    """The first shot, which all arms share: the bare prompt, exactly as a one-shot benchmark sends it."""
    ctx = runtime.context
    return {"reply": ctx.first_reply, "history": tuple(ctx.conversation())}


async def render(state: State, runtime: Runtime[Context]) -> Update:
    ctx, previous = runtime.context, state.latest
    assert state.reply is not None
    if not state.drawings:
        drawing = ctx.first
    elif previous and ctx.workflow.settings.edits:
        drawing = await ctx.edit(state.reply)
    else:
        drawing = await ctx.draw(state.reply)
    ending: Ending | None = None
    if state.reply.outcome == "context-too-long":
        ending = "context-too-long"
    elif previous and ctx.task.written_in.is_same(previous.source, drawing.source):
        ending = "unchanged"
    elif not ctx.turns_left:
        ending = "turn-limit"
    return {"drawings": (*state.drawings, drawing), "ending": ending}


async def inspect(state: State, runtime: Runtime[Context]) -> Update:
    ctx, critic = runtime.context, runtime.context.workflow.critic
    reply, history = await _ask(ctx, "inspect", len(state.drawings) - 1, state)
    if reply.outcome == "context-too-long":
        return {"ending": "context-too-long"}
    critique = read_critique(reply.text, ctx.task.written_in)
    done = critique.done and reply.outcome == "ok"  # one that was cut off may have gone on to differ
    ctx.note(critique.text, done=done, by=critic.title if critic else None)
    return {
        "critiques": (*state.critiques, critique.text),
        "ending": "done" if done else None,
        "history": state.history if critic else history,  # another model's words are not the drawer's own
    }


async def revise(state: State, runtime: Runtime[Context]) -> Update:
    reply, history = await _ask(runtime.context, "revise", len(state.drawings), state)
    return {"reply": reply, "history": history}


async def after_render(state: State) -> str:
    if state.ending:
        return END
    return "inspect" if state.drawings[-1].rendered else "revise"


async def after_inspect(state: State) -> str:
    return END if state.ending else "revise"


async def _ask(
    ctx: Context, step: Literal["inspect", "revise"], turn: int, state: State
) -> tuple[Reply, tuple[Message, ...]]:
    """The reply, and the conversation that it ends."""
    arm, latest = ctx.workflow, state.latest
    full = arm.settings.history == "full"
    seen_just_now = full and step == "revise" and not arm.critic
    pictured = latest is not None and latest.rendered and arm.sees and not seen_just_now
    pictures = await pictures_of(ctx, latest) if latest and pictured else []
    if not full:
        pictures[:0] = [("given with the task", png) for png in ctx.task.pictures]
    values: dict[str, object] = {
        "task": ctx.task.text,
        "source": latest.rendering.source if latest else None,
        "warnings": latest.rendering.warnings if latest else (),
        "error": state.drawings[-1].rendering.error,
        "critiques": [critique for critique in state.critiques if critique],
        "pictured": pictured,
        "filmed": ctx.task.filmed,
        "turn": turn,
        "turns": ctx.turns,
        "full": full,
        "edits": arm.settings.edits,
        "critic": arm.critic is not None,
        "params": ctx.params,
        "language": ctx.task.language,
    }
    text = ctx.task.worded(legend(pictures)) if len(pictures) > pictured else ""
    text += prompt_for(arm, step, values, ctx.task.written_in)
    messages = (*(state.history if full else ()), Message("user", text, tuple(png for _, png in pictures)))
    gist = "" if step in arm.sources else PROMPTS.render(f"{step}-gist", **values)
    reply = await ctx.ask(messages, step=step, gist=gist, model=arm.critic if step == "inspect" else None)
    return reply, (*messages, reply.message)


GRAPH = (
    StateGraph(State, context_schema=Context)
    .add_node(generate)
    .add_node(render)
    .add_node(inspect)
    .add_node(revise)
    .add_edge(START, "generate")
    .add_edge("generate", "render")
    .add_conditional_edges("render", after_render, ["inspect", "revise", END])
    .add_conditional_edges("inspect", after_inspect, ["revise", END])
    .add_edge("revise", "render")
    .compile()
)


async def run_graph(recorder: Recorder) -> tuple[Ending, int]:
    """Why the loop ended, and its final turn: the last one that rendered."""
    ctx = await Context.start(recorder)
    steps = 2 + 3 * ctx.turns
    state = State(**await GRAPH.ainvoke(State(), {"recursion_limit": steps + 1}, context=ctx))
    assert state.ending is not None
    return state.ending, ctx.standing.turn
