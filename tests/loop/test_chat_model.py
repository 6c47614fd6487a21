import json
import runpy

import pytest
from langchain.agents import create_agent
from langchain.tools import tool
from langchain_core.messages import AIMessageChunk, ChatMessage, HumanMessage
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel

from agentloop import api
from tests.loop.workflows import events, playing_along, run_workflows, write_examples
from tests.provider import Says, circle


class Review(BaseModel):
    """What is wrong."""

    fault: str


@tool
def measure(part: str) -> str:
    """Measure a part."""
    return "12"


@pytest.fixture
def play(provider, workers, tmp_path):
    """Runs a workflow, and gives the calls that it made."""

    def run(flow, complete=True, **settings):
        outcome = run_workflows(workers, tmp_path / "run", **{"workflows": {"mine": flow}} | settings)
        assert outcome.complete == complete, outcome.problems
        return [call for call in provider.calls if call.body != provider.calls[0].body]

    return run


def layout(message):
    return [part.get("text", "picture") for part in message["content"]]


@pytest.mark.filterwarnings("error::langgraph.warnings.LangGraphDeprecationWarning")
def test_the_manuals_agent_draws_in_each_episodes_own_log(play, provider, tmp_path):
    provider.script = playing_along
    agent = runpy.run_path(write_examples(tmp_path).with_name("agent.py"))["agent"]
    calls = play(agent, repeats=2)

    run = api.Run.open(tmp_path / "run")
    for log in map(run.episode, run.manifest.episodes):
        assert [each.type for each in log.events if each.arm] == [
            *("request", "reply", "drawing", "request", "reply", "ending")
        ]
    assert calls[-1].tools == ["render"] and len(calls[-1].pictures) == 2


def test_bound_settings_are_sent_and_survive_binding_tools(play, provider):
    async def flow(ctx):
        model = ctx.chat_model().bind(temperature=0.25, max_tokens=77, stop=["END"])
        await create_agent(model, [measure]).ainvoke({"messages": ctx.conversation()})
        await model.ainvoke("Again", stop=["HALT"], temperature=0, response_format={"type": "json_object"})
        with pytest.raises(TypeError, match="`top_k` cannot be set for one call"):
            model.bind(top_k=3)

    agent, again = (call.body for call in play(flow))
    assert (agent["temperature"], agent["max_tokens"], agent["stop"]) == (0.25, 77, ["END"])
    assert [each["role"] for each in agent["messages"]] == ["user", "assistant"] and agent["tools"]
    assert (again["temperature"], again["stop"]) == (0, ["HALT"])
    assert again["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize("schemas", [True, False])
def test_structured_output_forces_no_tool(play, provider, schemas):
    async def flow(ctx):
        model = ctx.chat_model()
        agent = await create_agent(model, response_format=Review).ainvoke({"messages": "Review"})
        assert agent["structured_response"] == Review(fault="small")
        assert await model.with_structured_output(Review).ainvoke("Review") == Review(fault="small")
        as_json = model.with_structured_output(Review.model_json_schema())
        assert await as_json.ainvoke("Review") == {"fault": "small"}
        raw = await model.with_structured_output(Review, include_raw=True).ainvoke("Mumble")
        assert raw["parsed"] is None and raw["parsing_error"] and raw["raw"].text == "Hm."

    provider.script = lambda call: "Hm." if "Mumble" in call.text else 'Here: {"fault": "small"} Good luck!'
    calls = play(flow, model=api.ModelSpec(name="openai/gpt-4o", schemas=schemas))

    assert len(calls) == 4 and not any(call.tools or "tool_choice" in call.body for call in calls)
    assert all("fault" in (json.dumps(call.schema) if schemas else call.text) for call in calls)


def test_every_form_of_tool_choice_is_sent(play, provider):
    named = {"type": "function", "function": {"name": "measure"}}

    async def flow(ctx):
        for choice in (named, {"type": "tool", "name": "measure"}, "measure", {"type": "any"}, True, "none"):
            model = ctx.chat_model().bind_tools([measure], tool_choice=choice, parallel_tool_calls=False)
            assert len((await model.ainvoke("Go")).tool_calls) == 1
        await ctx.ask("Go", tools=[api.Tool(name="measure")], tool_choice=named)
        with pytest.raises(ValueError, match="`tool_choice` is"):
            await ctx.ask("Go", tool_choice={"type": "both"})

    provider.script = lambda call: (
        Says(None, calls=[("measure", {"part": "a"})] * 2) if call.tools else circle()
    )
    sent = [call.body["tool_choice"] for call in play(flow)]
    assert sent == [named, named, named, "required", "required", "none", named]


@pytest.mark.parametrize("sees", [True, False])
def test_roles_and_the_order_of_text_and_pictures_are_kept(play, tmp_path, sees):
    async def flow(ctx):
        second = await ctx.draw(circle(9))
        blocks = [*api.content_blocks("A:", ctx.first.png), *api.content_blocks("B:", second.png)]
        question = HumanMessage([*blocks, {"type": "text", "text": "Which?"}])
        await ctx.chat_model().ainvoke([question])
        said = [AIMessageChunk("1"), ChatMessage("2", role="user"), ChatMessage("3", role="assistant")]
        await ctx.chat_model().ainvoke([ChatMessage("Be brief", role="developer"), question, *said])
        with pytest.raises(ValueError, match='type "audio" cannot be sent'):
            await ctx.chat_model().ainvoke([("user", [{"type": "audio", "base64": "", "mime_type": "a/b"}])])

    alone, among = (call.body["messages"] for call in play(api.Workflow(code=flow, sees=sees)))
    assert [each["role"] for each in among] == ["system", "user", "assistant", "user", "assistant"]
    assert alone[0] == among[1]
    if sees:
        assert layout(alone[0]) == ["A:", "picture", "B:", "picture", "Which?"]
        (logged,) = events(tmp_path / "run", "request", "mine")[0].conversation
        assert [place for _, place in logged.places] == [2, 4]
    else:
        assert alone[0]["content"] == "A:B:Which?"


def test_langchain_takes_our_messages(play, provider):
    async def flow(ctx):
        messages = [*ctx.conversation(), api.Message("user", "Look", (ctx.first.png,))]
        reply = await ctx.ask(messages, tools=[api.Tool(name="measure")])
        model = ctx.chat_model().bind_tools([measure])
        prompt = ChatPromptTemplate([MessagesPlaceholder("history")])
        await (prompt | model).ainvoke({"history": messages})
        messages += [reply.message, reply.tool_calls[0].result("12")]
        await ctx.ask(messages, tools=[api.Tool(name="measure")])
        await model.ainvoke(messages)

    provider.script = lambda call: Says(None, calls=[("measure", {"part": "a"})]) if call.tools else circle()
    asked, prompted, answered, invoked = (call.body["messages"] for call in play(flow))
    assert prompted == asked and invoked == answered and len(invoked) == 5


def test_a_checkpointer_keeps_episodes_apart_and_an_interrupt_is_an_error(play, tmp_path):
    class State(MessagesState):
        final: api.Drawing

    async def revise(state, runtime):
        lengths.append(len(state["messages"]))
        kept = await runtime.context.draw(circle(60))
        await runtime.context.draw(circle(70))
        return {"final": kept}

    def compiled(node):
        return (
            StateGraph(State).add_node("a", node).set_entry_point("a").compile(checkpointer=InMemorySaver())
        )

    lengths, flows = [], {"mine": compiled(revise), "asks": compiled(lambda state: interrupt("Go on?"))}
    play(None, complete=False, workflows=flows, repeats=2)

    run = api.Run.open(tmp_path / "run")
    for result in run.scores().results().values():
        assert (result.arms["mine"].ending, result.arms["mine"].final) == ("picked", 1)
        assert "nobody to answer it" in result.problems[0]
    assert lengths == [3, 3]
