"""Requests and replies in the formats of OpenAI (chat and Responses), Anthropic and Gemini."""

import base64
import json
from dataclasses import dataclass
from itertools import groupby


@dataclass
class Call:
    """A request, the same whichever format it came in."""

    wire: str
    model: str
    text: str
    pictures: list
    schema: dict | None
    body: dict
    headers: dict
    streams: bool = False

    @property
    def step(self):
        if "What number is written" in self.text or self.text == "Reply with OK." or "`echo`" in self.text:
            return "preflight"
        if "attempts at it" in self.text:
            return "pick"
        if self.text.startswith("You were given this task"):
            return "inspect" if "Do not write any " in self.text else "revise"
        return "judge" if "one JSON object" in self.text else "generate"

    @property
    def tools(self):
        listed = self.body.get("tools", [])
        listed = [
            f
            for each in listed
            for f in each.get("function_declarations") or each.get("functionDeclarations") or [each]
        ]
        return [each.get("function", each)["name"] for each in listed]

    @property
    def tool_results(self):
        """The text of each, in order."""
        if self.wire == "openai":
            return [each["content"] for each in self.body["messages"] if each["role"] == "tool"]
        if self.wire == "responses":
            return [each["output"] for each in self.body["input"] if "output" in each]
        holders = self.body.get("contents") or self.body["messages"]
        parts = [
            part
            for each in holders
            for part in each.get("parts") or each["content"]
            if isinstance(part, dict)
        ]
        marks = {"tool_use_id", "function_response", "functionResponse"}
        return [json.dumps(part) for part in parts if marks & part.keys()]

    @property
    def history(self):
        """The model's earlier turns, each as a list of entries."""
        entries = self.body.get("input") or self.body.get("contents") or self.body["messages"]

        def is_models(entry):
            return (entry.get("role") or entry["type"]) in (
                "assistant",
                "model",
                "reasoning",
                "function_call",
            )

        return [list(run) for own, run in groupby(entries, is_models) if own]

    @property
    def turn(self):
        """For inspect and revise: how many critiques have been made."""
        return self.text.count("<critique>")


@dataclass
class Raw:
    """A 200 with this body."""

    body: bytes


def read_call(path, body, headers):
    if "enerateContent" in path:
        wire, model = "gemini", path.split("/models/")[1].split(":")[0]
        parts = [part for content in body["contents"] for part in content["parts"]]
        pictures = [
            data["data"] for part in parts if (data := part.get("inline_data") or part.get("inlineData"))
        ]
        schema = next(
            (value for key, value in body.get("generationConfig", {}).items() if "chema" in key), None
        )
    elif path.endswith("/responses"):
        wire, model, schema = "responses", body["model"], body.get("text", {}).get("format", {}).get("schema")
        parts = [part for item in body["input"] for part in item.get("content") or ()]
        pictures = [part["image_url"].partition(",")[2] for part in parts if "image_url" in part]
    else:
        wire, model = "anthropic" if path.endswith("/messages") else "openai", body.get("model")
        contents = [message.get("content") or "" for message in body.get("messages", ())]
        parts = [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]
        pictures = [part["source"]["data"] for part in parts if "source" in part]
        pictures += [part["image_url"]["url"].partition(",")[2] for part in parts if "image_url" in part]
        holders = [
            body.get("response_format", {}).get("json_schema"),
            body.get("output_format"),
            body.get("output_config", {}).get("format"),
            *(
                {"schema": tool["input_schema"]}
                for tool in body.get("tools", [])
                if "json" in tool.get("name", "")
            ),
        ]
        schema = next((holder["schema"] for holder in holders if holder), None)
    text = "".join(part.get("text", "") for part in parts)
    streams = bool(body.get("stream")) or "streamGenerateContent" in path
    return Call(wire, model, text, list(map(base64.b64decode, pictures)), schema, body, headers, streams)


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def stream_events(call, whole, one_index=False):
    """A whole reply as a stream, in pieces. Its last two events end it."""
    if call.wire == "gemini":
        (candidate,) = whole["candidates"]
        parts = [*([part] for part in candidate["content"]["parts"]), [{"text": ""}]]
        events = [{"candidates": [{"content": {"role": "model", "parts": each}}]} for each in parts]
        return [*events, whole | {"candidates": [candidate | events[-1]["candidates"][0]]}]
    if call.wire == "responses":
        return _responses_events(whole)
    return _openai_events(whole, one_index) if call.wire == "openai" else _anthropic_events(whole)


def _openai_events(whole, one_index):
    (choice,), chunk = whole["choices"], whole | {"object": "chat.completion.chunk", "usage": None}
    message, deltas = choice["message"], [{"role": "assistant"}]
    for name in ("reasoning_content", "content"):
        deltas += [{name: half} for half in halves(message[name])] if message.get(name) else []
    for detail in message.get("reasoning_details", ()):
        pieces = [*({"text": half} for half in halves(detail["text"])), {"signature": detail["signature"]}]
        deltas += [{"reasoning_details": [{"type": detail["type"], "index": 0} | each]} for each in pieces]
    for place, each in enumerate(message.get("tool_calls", ())):
        (start, rest), index = halves(each["function"]["arguments"]), {"index": 0 if one_index else place}
        deltas.append({"tool_calls": [each | index | {"function": each["function"] | {"arguments": start}}]})
        deltas.append({"tool_calls": [index | {"function": {"arguments": rest}}]})
    return [
        *(chunk | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        chunk | {"choices": [], "usage": whole.get("usage")},
    ]


def _responses_events(whole):
    events = [{"type": "response.created", "response": whole | {"output": [], "status": "in_progress"}}]
    for index, item in enumerate(whole["output"]):
        place = {"output_index": index, "item_id": item["id"], "content_index": 0}
        empty = item | {"arguments": ""} if "arguments" in item else item
        events.append({"type": "response.output_item.added", "item": empty, **place})
        if "arguments" in item:
            events.append(
                {"type": "response.function_call_arguments.delta", "delta": item["arguments"], **place}
            )
        for part in item.get("content", ()):
            events.append({"type": "response.output_text.delta", "delta": part["text"], **place})
        events.append({"type": "response.output_item.done", "item": item, **place})
    return [*events, {"type": "response.completed", "response": whole}]


def _anthropic_events(whole):
    opening = whole | {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty, deltas = {"text": ""}, [{"type": "text_delta", "text": block["text"] or ""}]
        elif block["type"] == "thinking":
            empty = {"thinking": "", "signature": ""}
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in empty]
        else:
            pieces = halves(json.dumps(block["input"]))
            empty, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": each} for each in pieces],
            )
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": index},
        ]
    usage = {"output_tokens": whole["usage"]["output_tokens"]}
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": usage},
        {"type": "message_stop"},
    ]


def completion(message=None, usage=None, **choice):
    """An OpenAI reply with any shape of message, usage or choice."""
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": None} | (message or {}),
    } | choice
    body = {"id": "c", "object": "chat.completion", "created": 0, "model": "served", "choices": [choice]}
    return Raw(
        json.dumps(body | {"usage": usage or {"prompt_tokens": 100, "completion_tokens": 50}}).encode()
    )


def name_of(call, place):
    return f"call_{len(call.tool_results) + place}"


def write_reply(call, says):
    """With a `signature`, it has reasoning, in the places where its provider puts that."""
    write = {"gemini": _gemini, "anthropic": _anthropic, "responses": _responses, "openai": _openai}
    calls = [(name_of(call, place), name, given) for place, (name, given) in enumerate(says.calls)]
    return write[call.wire](call, says, calls, says.model or call.model, *(says.tokens or (0, 0)))


def turn_in(call, whole):
    """What a later request must hold of this reply."""
    if call.wire == "openai":
        return [{name: value for name, value in whole["choices"][0]["message"].items() if value is not None}]
    if call.wire == "anthropic":
        return [{"role": "assistant", "content": whole["content"]}]
    return whole["output"] if call.wire == "responses" else [whole["candidates"][0]["content"]]


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _gemini(call, says, calls, model, tokens_in, tokens_out):
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}.get(
        says.finish, says.finish
    )
    parts = [{"text": says.text}] * (says.text is not None)
    parts += [{"functionCall": {"name": name, "args": given}} for _, name, given in calls]
    if says.signature:
        parts = [
            {"text": "Hm.", "thought": True},
            *(part | {"thoughtSignature": says.signature} for part in parts),
        ]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {
            "promptTokenCount": tokens_in,
            "cachedContentTokenCount": says.cached[0],
            "candidatesTokenCount": tokens_out,
            "totalTokenCount": tokens_in + tokens_out,
        },
        "modelVersion": model,
    }


def _anthropic(call, says, calls, model, tokens_in, tokens_out):
    blocks = [{"type": "text", "text": says.text}] * bool(says.text or not calls)
    if call.schema and (tools := call.body.get("tools")):
        blocks = [{"type": "tool_use", "id": "t", "name": tools[0]["name"], "input": json.loads(says.text)}]
    blocks += [{"type": "tool_use", "id": key, "name": name, "input": given} for key, name, given in calls]
    if says.signature:
        thought = {"type": "thinking", "thinking": "Hm.", "signature": says.signature}
        blocks = [each for block in blocks for each in (thought, block)]
    finish = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}[says.finish]
    usage = {
        "input_tokens": tokens_in - sum(says.cached),
        "cache_read_input_tokens": says.cached[0],
        "cache_creation_input_tokens": says.cached[1],
        "output_tokens": tokens_out,
    }
    if ttl := call.body.get("cache_control", {}).get("ttl"):
        usage["cache_creation"] = {f"ephemeral_{ttl}_input_tokens": says.cached[1]}
    message = {"id": "m", "type": "message", "role": "assistant", "model": model, "content": blocks}
    return message | {"stop_reason": "tool_use" if calls else finish, "usage": usage}


def _responses(call, says, calls, model, tokens_in, tokens_out):
    items = []
    if says.text:
        content = [{"type": "output_text", "text": says.text, "annotations": []}]
        phase = "commentary" if calls else "final_answer"
        items.append(
            {"type": "message", "id": "msg", "role": "assistant", "phase": phase, "content": content}
        )
    items += [
        {
            "type": "function_call",
            "id": f"fc_{key}",
            "call_id": key,
            "name": name,
            "arguments": _as_text(given),
        }
        for key, name, given in calls
    ]
    items = [item | {"status": "completed"} for item in items]
    if says.signature:
        thought = {"type": "reasoning", "summary": [], "encrypted_content": says.signature}
        items = [each for item in items for each in (thought | {"id": f"rs_{item['id']}"}, item)]
    usage = {"input_tokens": tokens_in, "output_tokens": tokens_out, "total_tokens": tokens_in + tokens_out}
    response = {"id": "r", "object": "response", "created_at": 0, "model": model, "status": "completed"}
    return response | {"output": items, "usage": usage}


def _openai(call, says, calls, model, tokens_in, tokens_out):
    message = {"role": "assistant", "content": says.text}
    signed = {"extra_content": {"google": {"thought_signature": says.signature}}} if says.signature else {}
    if says.signature:
        detail = {"type": "reasoning.text", "index": 0, "text": "Hm.", "signature": says.signature}
        message |= {"reasoning_content": "Hm.", "reasoning_details": [detail]}
    if calls:
        message["tool_calls"] = [
            {"id": key, "type": "function", "function": {"name": name, "arguments": _as_text(given)}} | signed
            for key, name, given in calls
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else says.finish}
    usage = {
        "prompt_tokens": tokens_in,
        "completion_tokens": tokens_out,
        "total_tokens": tokens_in + tokens_out,
        "prompt_tokens_details": {"cached_tokens": says.cached[0]},
    }
    completion = {"id": "c", "object": "chat.completion", "created": 0, "model": model, "choices": [choice]}
    tier = {"service_tier": call.body["service_tier"]} if "service_tier" in call.body else {}
    return completion | tier | ({"usage": usage} if says.tokens else {})
