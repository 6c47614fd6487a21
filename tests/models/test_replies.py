import asyncio
import json
import os

import pytest

from agentloop import api
from agentloop.models.hosted.model import HostedModel
from agentloop.models.names import retirement_warning, served_name_warning
from agentloop.models.retry import Retrying
from agentloop.models.spec import ModelSpec
from agentloop.models.structured import find_object, object_schema
from agentloop.models.throttle import Throttle
from agentloop.render.extract import extract_svg
from agentloop.render.rendering import DrawingError
from tests.models.calling import DRAW, calls
from tests.provider import Fails, Says, Streams, circle
from tests.wire_formats import Raw, completion

CLAUDE, GPT, GEMINI = "anthropic/claude-sonnet-4-6", "openai/gpt-4o", "gemini/gemini-3.5-flash"


def failure(name, **settings):
    with pytest.raises(api.CallError) as raised:
        calls(name, **settings)
    return raised.value


@pytest.mark.parametrize("name", [CLAUDE, GPT, GEMINI])
def test_a_stream_gives_what_a_whole_reply_gives(provider, name):
    provider.script = lambda _: Says("Here.", finish="length", tokens=(120, 30))
    (streamed,), (whole,) = calls(name, stream=True), calls(name, stream=False)
    assert [call.streams for call in provider.calls] == [True, False]
    assert (streamed.text, streamed.outcome, streamed.usage.tokens) == ("Here.", "cut-off", 150)
    assert (
        streamed.usage.cost == pytest.approx(whole.usage.cost)
        and os.environ["AIOHTTP_SO_KEEPALIVE"] == "true"
    )


@pytest.mark.parametrize("name", [CLAUDE, GPT, GEMINI])
@pytest.mark.parametrize("fault", ["stalls", "breaks", "unended"])
def test_a_stream_that_does_not_end_is_retried_and_may_be_billed(provider, name, fault):
    provider.script = lambda _: Streams(circle(), fault)
    error = failure(name, stream=True, idle_timeout=0.3 if fault == "stalls" else 60)
    assert error.transient and error.billed and ("silent" in str(error)) == (fault == "stalls")


@pytest.mark.parametrize("name", [CLAUDE, GPT])
def test_a_stream_with_no_usage_has_an_unknown_cost(provider, name):
    provider.script = lambda _: Streams("Here.", "no usage")
    (reply,) = calls(name, stream=True)
    assert (reply.text, reply.usage.tokens, reply.usage.cost) == ("Here.", None, None)


def test_one_error_page_does_not_end_streaming_for_the_rest_of_a_run(provider):
    replies = iter(["One.", Raw(b"<html>bad gateway"), "Two."])
    provider.script = lambda _: next(replies)
    model = Retrying(HostedModel(ModelSpec(name=GPT, stream=True)), Throttle(1), 1)

    async def twice():
        return [(await model.complete(DRAW)).text for _ in range(2)]

    assert asyncio.run(twice()) == ["One.", "Two."]
    assert all(call.body.get("stream") for call in provider.calls)


def test_a_server_that_cannot_stream_is_not_asked_to_again(provider):
    provider.streams = False
    calls(CLAUDE, DRAW, DRAW)
    assert [call.streams for call in provider.calls] == [True, False, False]


@pytest.mark.parametrize(
    "reply", [completion({"content": "<svg"}, finish_reason="abort"), Raw(b'{"id": "c", "choices": []}')]
)
def test_a_failure_under_http_200_is_no_reply(provider, reply):
    provider.script = lambda _: reply
    assert failure(GPT).transient


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        ({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}, (10, 105)),
        (
            {
                "prompt_tokens": 10,
                "completion_tokens": 5,
                "completion_tokens_details": {"reasoning_tokens": 100},
            },
            (10, 105),
        ),
        (
            {
                "prompt_tokens": 10,
                "completion_tokens": 105,
                "completion_tokens_details": {"reasoning_tokens": 100},
            },
            (10, 105),
        ),
        ({"completion_tokens": 105, "total_tokens": 115}, (10, 105)),
        ({"prompt_tokens": 10, "completion_tokens": -5, "total_tokens": 115}, (10, 105)),
        ({"prompt_tokens": 10, "completion_tokens": -5}, (10, None)),
        ({"prompt_tokens": 10}, (10, None)),
        ({"total_tokens": 115}, (None, None)),
    ],
)
def test_usage_is_the_most_that_the_figures_allow(provider, usage, counted):
    provider.script = lambda _: completion({"content": "Here."}, usage)
    (reply,) = calls(GPT)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == counted
    assert reply.usage.cost == (None if None in counted else pytest.approx(10 * 2.5e-6 + 105 * 10e-6))


def test_a_model_is_sent_a_limit_that_it_can_use_and_its_own_parameters(provider):
    (reply,) = calls(CLAUDE, reasoning_effort="low", params={"top_k": 7})
    body = provider.calls[0].body
    assert (
        body["max_tokens"] == reply.sent["max_tokens"] >= 64_000 and body["top_k"] == reply.sent["top_k"] == 7
    )
    assert "max_tokens" not in calls(GPT, needs_limit=True)[0].sent
    with pytest.raises(ValueError, match="stored in the run"):
        api.ModelSpec(name=GPT, params={"api_key": "x"})


def test_a_limit_of_ours_is_lowered_until_the_server_takes_it(provider):
    said = "This model's maximum context length is 16384 tokens (9 in the messages, 32768 in the completion)"
    provider.script = lambda call: Fails(400, said) if call.body["max_tokens"] > 10_000 else "Here."
    calls("openai/homemade", DRAW, DRAW, needs_limit=True)
    assert [call.body["max_tokens"] for call in provider.calls] == [32768, 16384, 8192, 8192]


@pytest.mark.parametrize("prefix", ["ollama", "ollama_chat"])
def test_ollama_is_given_a_context_and_a_length_stop_is_seen(provider, prefix):
    said = {"response": "Her", "message": {"role": "assistant", "content": "Her"}}
    body = said | {"done": True, "done_reason": "length", "prompt_eval_count": 9, "eval_count": 1}
    provider.script = lambda _: Raw(json.dumps(body).encode())
    (reply,) = calls(f"{prefix}/homemade", base_url=provider.url)
    assert (
        next(call.body["options"] for call in provider.calls if "options" in call.body)["num_ctx"]
        == reply.sent["num_ctx"]
        == 32_768
    )
    assert reply.outcome == "cut-off"


def test_a_refusal_keeps_its_words_and_a_drawing_in_a_tool_call_is_found(provider):
    call = {
        "id": "1",
        "type": "function",
        "function": {"name": "write", "arguments": json.dumps({"file": circle()})},
    }
    replies = iter(
        [
            completion({"refusal": "I cannot."}),
            Fails(
                400,
                "Rejected by our safety system: no birds",
                details={"type": "invalid_request_error", "code": "content_policy_violation"},
            ),
            completion({"tool_calls": [call]}),
        ]
    )
    provider.script = lambda _: next(replies)
    refused, blocked, called = calls(GPT, DRAW, DRAW, DRAW)
    assert (refused.outcome, refused.text, blocked.outcome) == ("filtered", "I cannot.", "filtered")
    assert "no birds" in blocked.note and extract_svg(called.text) == circle()


def test_geminis_wait_is_honoured_and_a_spent_quota_is_not_retried(provider):
    wait = {"details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]}
    provider.script = lambda _: Fails(429, "You exceeded your current quota", details=wait)
    error = failure("gemini/gemini-3.5-flash")
    assert (error.transient, error.retry_after) == (True, 37)
    provider.script = lambda _: Fails(
        429, "You exceeded your current quota", details={"code": "insufficient_quota"}
    )
    assert not failure(GPT).transient


def test_one_refused_schema_changes_no_other_call(provider):
    big, small = (api.Request("judge", "Hm?", schema=object_schema({name: {}})) for name in ("big", "small"))
    refusal = Fails(400, "The compiled grammar is too large")
    provider.script = lambda call: refusal if call.schema == big.schema else "{}"
    assert [reply.sent["json"] for reply in calls(GPT, big, small, big)] == ["prompted", "schema", "prompted"]
    assert len(provider.calls) == 4


@pytest.mark.parametrize(
    "form",
    [
        "[THINK]{draft}[/THINK]{answer}",
        "<|channel|>analysis<|message|>{draft}<|end|><|start|>assistant<|channel|>final<|message|>{answer}<|return|>",
        "analysisWe try {draft} assistantfinal{answer}",
    ],
)
def test_a_draft_is_never_the_answer(form):
    draft = circle(1).replace("<circle", "<g/>" * 9 + "<circle") + '{"a": 1}'
    reply = form.format(draft=draft, answer=circle() + "{'a': 2,}")
    assert (extract_svg(reply), find_object(reply, "a")) == (circle(), {"a": 2})
    unfinished = form.partition("{draft}")[0] + draft
    assert find_object(unfinished, "a") is None and find_object('{"a": {"b": 1', "a") is None
    with pytest.raises(DrawingError, match="during its thinking"):
        extract_svg(unfinished)


def test_a_retired_model_and_another_served_name_are_warned_of(cli):
    assert "retired on 20" in cli("run", "-m", "openai/gpt-4-turbo", "--dry-run").out
    assert retirement_warning(api.ModelSpec(name="openai/homemade")) is None
    served = {"gpt-4o-2024-08-06": False, "openai/GPT-4o": False, "gpt-4o-mini": True, "llama-3": True}
    assert {name: bool(served_name_warning(api.ModelSpec(name=GPT), name)) for name in served} == served
