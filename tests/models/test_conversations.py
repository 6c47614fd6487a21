"""Conversations and tool loops, against providers as strict as the real ones."""

import json
import subprocess
import sys
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from agentloop import api
from agentloop.loop.workflows.tools import FINISH, RENDER
from agentloop.models.hosted.deltas import add_delta
from agentloop.models.protocol import CallSettings
from agentloop.models.secrets import without_keys
from agentloop.runner.preflight import number_card
from tests.loop.workflows import events, result, run_workflows
from tests.models.calling import calls
from tests.provider import DROPS, Fails, Says, Streams, Strict, circle
from tests.runs import only_log
from tests.wire_formats import Raw, completion

CASES = Path(__file__).parents[1] / "cases" / "conversations"
CLAUDE, GEMINI, GPT = "anthropic/claude-sonnet-5", "gemini/gemini-3.5-flash", "openai/gpt-4o"
WIRES = {"openai": GPT, "responses": "openai/gpt-5.5-pro", "anthropic": CLAUDE, "gemini": GEMINI}
ZOOM = "zoom", {"x": 0, "y": 0, "width": 9, "height": 9}
TASK = api.Message("user", "Draw.")


def drawing(call):
    bigger = circle(20 + 10 * len(call.history))
    return Says("Bigger.", calls=[ZOOM, ("render", {"svg": bigger})]) if call.tools else bigger


def after(reply, *pictures, message=None):
    """The request that carries on from a reply."""
    results = [call.result("Done.", *pictures) for call in (message or reply).tool_calls]
    messages = [TASK, message or reply.message, *(results or [api.Message("user", "Again.")])]
    return api.Request.of("act", messages, tools=(RENDER,) if results else ())


def first_call(name, **settings):
    return calls(name, api.Request.of("act", [TASK], tools=(RENDER,)), **settings)[0]


@pytest.mark.library
def test_chat_and_tools_send_every_turn_back_whole_through_a_kill(provider, cli):
    strict, reached, killed = Strict(drawing), threading.Semaphore(0), threading.Event()

    def script(call):
        if len(call.history) == 2 and not killed.is_set():
            reached.release()
            killed.wait(300)
            return DROPS
        return strict(call)

    provider.script = script
    flags = "".join(f"-m {name} " for name in WIRES.values())
    flags += "-s red-circle/open --arms chat,tools --turns 3 --size 64 --judge none --no-preflight --out run"
    with subprocess.Popen([sys.executable, "-m", "agentloop", "run", *flags.split()]) as run:
        all_in_their_second_turn = all(reached.acquire(timeout=200) for _ in range(2 * len(WIRES)))
        run.kill()
    killed.set()
    boards = cli("resume", "run", "--format", "json").json

    assert all_in_their_second_turn and strict.refused == 0
    assert [(row["turns"], row["missing"]) for row in boards["looped"]] == [(3, 0)] * 2 * len(WIRES)
    made = Counter(call.wire for call in provider.calls)
    assert made == dict.fromkeys(WIRES, 1 + 2 * 3 + 2)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("wire", WIRES)
def test_a_turn_goes_back_whole_from_the_log_and_only_to_its_author(provider, wire, stream):
    provider.script = Strict(drawing)
    for reply in (first_call(WIRES[wire], stream=stream), *calls(WIRES[wire], stream=stream)):
        logged = api.Reply.model_validate_json(reply.model_dump_json())
        assert calls(WIRES[wire], after(logged), stream=stream)[0].outcome == "ok"

    provider.script = lambda call: replace(drawing(call), signature="c2lnbmVk") if call.tools else "Fine."
    signed = first_call(WIRES[wire], stream=stream)
    for other in {"gemini/gemini-2.5-pro", *WIRES.values()} - {WIRES[wire]}:
        calls(other, after(signed))
        assert not any(mark in json.dumps(provider.calls[-1].body) for mark in ("c2lnbmVk", "Hm."))


def test_a_workflows_change_to_a_message_holds_and_its_reasoning_stays(provider):
    provider.script = lambda call: replace(drawing(call), signature="c2lnbmVk")
    reply = first_call(CLAUDE, reasoning_effort="high")
    shorter = replace(reply.message, text="Changed.", tool_calls=reply.tool_calls[:1])
    calls(CLAUDE, after(reply), after(reply, message=shorter), reasoning_effort="high")
    sent = json.dumps(provider.calls[-1].history)
    assert [each in sent for each in ("Changed.", "c2lnbmVk", "Bigger.", "render")] == [
        True,
        True,
        False,
        False,
    ]
    assert all("thinking" in call.body for call in provider.calls)


def test_a_signature_that_looks_like_a_key_in_one_place_is_stored_whole():
    key = "sk-" + "aB3" * 100
    assert without_keys([f"gAAAA-{key}", key, f"It is {key}"]) == [f"gAAAA-{key}", "***", "It is ***"]


def test_a_server_that_refuses_its_own_reasoning_is_not_sent_it_again(provider):
    refusal = Fails(400, "'messages.1': property 'reasoning_content' is unsupported")
    provider.script = lambda call: refusal if "Hm." in json.dumps(call.body) else Says("Here.", signature="s")
    request = after(*calls(GPT))
    assert [reply.sent["history"] for reply in calls(GPT, request, request)] == ["without reasoning"] * 2
    assert len(provider.calls) == 4


def test_a_server_of_any_name_may_refuse_a_user_message_after_a_result(provider):
    def script(call):
        roles = " ".join(each["role"] for each in call.body["messages"])
        return (
            Fails(400, "Unexpected role 'user' after role 'tool'") if "tool user" in roles else drawing(call)
        )

    provider.script, picture = script, number_card(1)
    request = after(first_call(GPT), picture)
    calls(GPT, request, request)
    assert len(provider.calls) == 4 and provider.calls[-1].pictures == [picture] * 2


@pytest.mark.parametrize("case", sorted(CASES.glob("*.json")), ids=lambda path: path.stem)
def test_a_reported_conversation_ends_with_the_mended_drawing(provider, workers, tmp_path, case):
    """`refuses` is what the server answers with a 400. A reply is text, a message, or a stream's deltas."""
    case, refused = json.loads(case.read_text()), []
    replies, rule = [case["first"], *case["replies"]], case.get("refuses", "")

    def script(call):
        roles = " ".join(each["role"] for each in call.body["messages"])
        called = [json.dumps(turn) for turn in call.history if "tool_calls" in turn[0]]
        if (
            ("tool user" in roles)
            if rule == "user-after-tool"
            else any(rule[8:] not in each for each in called)
        ):
            return refused.append(call) or Fails(400)
        reply = replies.pop(0) if replies else "Nothing more is worth changing."
        if isinstance(reply, str):
            return reply
        if "deltas" not in reply:
            return completion(reply, finish_reason="tool_calls")
        choices = [
            *({"delta": each} for each in reply["deltas"]),
            {"delta": {}, "finish_reason": "tool_calls"},
        ]
        chunks = ({"id": "c", "object": "chat.completion.chunk", "choices": [each]} for each in choices)
        return Raw("".join(f"data: {json.dumps(each)}\n\n" for each in chunks).encode())

    provider.script = script
    model = api.ModelSpec(
        name=case.get("model", GPT),
        base_url=f"{provider.url}/v1",
        api_key_env="OPENAI_API_KEY",
        stream=case.get("stream"),
    )
    folder = run_workflows(
        workers, tmp_path / "run", model, arms=[case["arm"]], scenarios=["red-circle/open"]
    ).folder
    assert (result(folder).score(case["arm"]).task, refused) == (1, [])
    assert all("=====" not in call.text.partition("If it falls")[0] for call in provider.calls)


@pytest.mark.parametrize(
    "pieces",
    [
        [(0, "a", "zoom", "{"), (0, None, None, "}"), (0, "b", "render", "{}")],
        [(0, "a", "zoom", "{"), (0, "b", "render", "{"), (0, "a", None, "}"), (0, "b", None, "}")],
        [(0, "a", "zoom", "{"), (1, "a", "render", "{}"), (0, "a", "zoom", "}")],
        [(0, "a", "zoom", "{"), (0, "b", None, "}"), (1, "c", "render", "{}")],
        [(None, "", "zoom", "{}"), (None, "", "render", "{}")],
    ],
)
def test_streamed_calls_stay_apart_however_they_are_numbered(pieces):
    message = {}
    for index, key, name, arguments in pieces:
        piece = {"index": index, "id": key, "function": {"name": name, "arguments": arguments}}
        add_delta(message, {"tool_calls": [piece]})
    assert [tuple(call["function"].values()) for call in message["tool_calls"]] == [
        ("zoom", "{}"),
        ("render", "{}"),
    ]


@pytest.mark.parametrize("name", [GPT, WIRES["responses"]])
@pytest.mark.parametrize(("given", "sent"), [(json.dumps('{"svg": "x"}'), {"svg": "x"}), ('{"svg": "<s', {})])
def test_arguments_go_back_as_an_object(provider, name, given, sent):
    provider.script = lambda _: Says(None, calls=[("render", given)], signature="s")
    calls(name, after(first_call(name)))
    *_, entry = provider.calls[-1].history[0]
    assert (
        json.loads(entry["tool_calls"][0]["function"]["arguments"] if name == GPT else entry["arguments"])
        == sent
    )


@pytest.mark.parametrize(
    "attempt",
    [
        Says(None, calls=[("render", '{"svg": "<s'), ("finish", {})]),
        Says(None, calls=[("finish", {}), ("render", {"svg": "<svg"})]),
        Says("I will call zoom(0, 0, 9, 9)."),
        completion(finish_reason="error", native_finish_reason="MALFORMED_FUNCTION_CALL"),
        Fails(400, "Failed to call a function.", details={"code": "tool_use_failed"}),
    ],
)
def test_the_tools_workflow_carries_on_after_a_failed_attempt(provider, workers, tmp_path, attempt):
    replies = iter([circle(10), attempt, Says(circle(60), calls=[(FINISH.name, {})])])
    provider.script = lambda _: next(replies)
    folder = run_workflows(workers, tmp_path / "run", arms=["tools"], turns=3).folder
    last = events(folder, "drawing", "tools")[-1]
    assert only_log(folder).load_drawing(last).source == circle(60) and len(provider.calls) == 3


@pytest.mark.parametrize("stream", [False, True])
def test_geminis_malformed_call_is_the_models_fault_and_is_paid_for(provider, stream):
    provider.script = lambda call: Says(None, finish="MALFORMED_FUNCTION_CALL") if call.tools else "Here."
    bad, (good,) = first_call(GEMINI, stream=stream), calls(GEMINI)
    assert (bad.outcome, bad.usage.tokens, bad.usage.cost) == (
        "bad-call",
        150,
        pytest.approx(good.usage.cost),
    )


@pytest.mark.parametrize("name", [CLAUDE, GPT])
def test_a_stream_that_only_pings_is_alive(provider, name):
    provider.script = lambda _: Streams("Here.", "pings", seconds=1.5)
    assert calls(name, stream=True, idle_timeout=1)[0].text == "Here."


@pytest.mark.parametrize("price", [None, api.Price(input=2, output=10)])
def test_claudes_cache_is_asked_for_in_a_conversation_and_its_use_is_counted(provider, price):
    provider.script = lambda call: Says("Here.", tokens=(10_000, 100), cached=(8000, 1000))
    (first,) = calls(CLAUDE, price=price)
    (second,) = calls(CLAUDE, after(first), price=price)
    calls(GPT, after(first))
    assert [json.dumps(call.body).count("cache_control") for call in provider.calls] == [0, 1, 0]
    assert "cache_control" in provider.calls[1].body["messages"][-1]["content"][-1]
    assert (second.usage.input_tokens, second.usage.cached_tokens) == (10_000, 8000)
    assert second.usage.cost == pytest.approx((1000 * 2 + 8000 * 0.2 + 1000 * 2.5 + 100 * 10) / 1e6)


@pytest.mark.parametrize("name", ["moonshot/kimi-k3", GPT, GEMINI, "anthropic/claude-sonnet-4-5"])
def test_only_settings_that_were_on_the_wire_are_recorded(provider, name):
    reach = {"base_url": provider.url, "api_key_env": "OPENAI_API_KEY"}
    request = api.Request("generate", "Draw.", settings=CallSettings(stop=("END",)))
    (reply,) = calls(name, request, temperature=0.5, max_tokens=2000, **reach)
    on_wire = {"temperature": 0.5} if "temperature" in json.dumps(provider.calls[0].body) else {}
    assert reply.sent == on_wire | {"max_tokens": 2000, "stop": ["END"]} and bool(on_wire) != ("kimi" in name)
