"""Any model that litellm can reach. One attempt per call: retries belong to `models.retry`."""

import json
import re
import time
from dataclasses import replace
from functools import partial
from typing import Any

import litellm
from litellm.constants import openai_compatible_providers
from pydantic import JsonValue

from agentloop.models.hosted.catalogue import Listing, look_up
from agentloop.models.hosted.connection import Connection
from agentloop.models.hosted.failures import (
    failure_of,
    outcome_of,
    refuses_its_reasoning,
    refuses_limit,
    refuses_schemas,
    refuses_user_after_tool,
)
from agentloop.models.hosted.history import History, restore_turns, without_reasoning
from agentloop.models.hosted.litellm_logging import unlogged
from agentloop.models.hosted.reply import ReplyReader
from agentloop.models.hosted.salvage import salvaged
from agentloop.models.hosted.sent import really_sent
from agentloop.models.hosted.stream import NotAStream, collect
from agentloop.models.hosted.tap import Tap
from agentloop.models.protocol import CallError, Message, Reply, Request, Usage
from agentloop.models.spec import UNLISTED_LIMIT, ModelSpec
from agentloop.models.structured import ANY_OBJECT
from agentloop.models.wire import arranged, wire_messages, wire_tools
from agentloop.records import fingerprint

OLLAMA_CONTEXT = 32_768
_LOWEST_LIMIT = 1024
_STINGY = ("anthropic", "bedrock", "bedrock_converse", "azure_anthropic")
"""With no limit, litellm or the provider sets one of a few thousand tokens, thinking included."""


class HostedModel:
    def __init__(self, spec: ModelSpec, *, needs_limit: bool = False) -> None:
        """`needs_limit` is for a cost cap, since an endless reply has no highest price."""
        listing = look_up(spec)
        connection = Connection.to(spec, listing.provider)
        self._spec = spec
        self._name = re.sub("^ollama/", "ollama_chat/", spec.name)  # the first hides a length stop
        self._history = History(fingerprint(spec.name, spec.model_dump()["base_url"]))
        self._reader = ReplyReader(connection.redactor, listing, self._history, own_price=bool(spec.price))
        self._caches = listing.caches_on_request and "cache_control" not in spec.params
        self._alternates = bool(re.search("[sx]tral", spec.name, re.IGNORECASE))
        self._takes_reasoning = True
        self._refused_schemas: set[str] = set()
        self._streams = listing.provider == "anthropic" if spec.stream is None else spec.stream
        self._has_streamed = False
        self._sampling = _sampling(spec, listing, needs_limit)
        self._arguments = dict(connection.arguments)
        if spec.reasoning_effort and listing.provider in ("openai", *openai_compatible_providers):
            # litellm refuses this setting for models that it does not list, self-hosted ones included.
            self._arguments["allowed_openai_params"] = ["reasoning_effort"]

    async def complete(self, request: Request) -> Reply:
        """A choice of ours that the server refuses is changed, and the call is made again at once."""
        schema = fingerprint(request.schema) if request.schema else ""
        while True:
            native = bool(schema) and self._spec.schemas and schema not in self._refused_schemas
            limit, alternated, reasoned = (
                self._sampling.get("max_tokens"),
                self._alternates,
                self._takes_reasoning,
            )
            try:
                return await self._call(request, native_schema=native)
            except NotAStream:
                if self._has_streamed:  # so this was a fault, such as a gateway's error page
                    raise CallError("server", "the reply was not a stream") from None
                self._streams = False
            except CallError as failure:
                if refuses_limit(failure) and self._is_ours(limit, request):
                    assert isinstance(limit, int)
                    self._sampling["max_tokens"] = limit // 2
                elif not alternated and refuses_user_after_tool(failure):
                    self._alternates = True
                elif reasoned and refuses_its_reasoning(failure):
                    self._takes_reasoning = False
                elif native and refuses_schemas(failure):
                    self._refused_schemas.add(schema)  # this one alone, so that no other verdict changes
                else:
                    raise

    def _is_ours(self, limit: JsonValue, request: Request) -> bool:
        asked_for = request.settings.max_tokens or self._spec.max_tokens
        return asked_for is None and isinstance(limit, int) and limit > _LOWEST_LIMIT

    async def _call(self, request: Request, *, native_schema: bool) -> Reply:
        sampling = self._sampling | request.settings.given
        messages, asked, structure = self._conversation(request), dict(sampling), wire_tools(request)
        if request.schema:
            asked["json"] = "schema" if native_schema else "prompted"
            if native_schema and request.schema == ANY_OBJECT:
                structure["response_format"] = {"type": "json_object"}
            elif native_schema:
                schema = {"name": "answers", "schema": request.schema, "strict": True}
                structure["response_format"] = {"type": "json_schema", "json_schema": schema}
            else:
                asking = f"\n\nReply with only a JSON object with this schema:\n{json.dumps(request.schema)}"
                messages[-1] = replace(messages[-1], text=messages[-1].text + asking)
        if not self._takes_reasoning:
            asked["history"] = "without reasoning"
        if self._streams:
            structure |= {"stream": True, "stream_options": {"include_usage": True}}
        # Writing to the cache costs extra, so it is only for a conversation, which will be sent again.
        goes_on = bool(request.tools) or any(each.role == "assistant" for each in messages)
        messages = arranged(messages, alternating=self._alternates)
        started, tap, response = time.monotonic(), Tap(partial(restore_turns, messages)), None
        try:
            with unlogged(), tap.listening():
                response = await litellm.acompletion(
                    model=self._name,
                    messages=wire_messages(messages, cached=self._caches and goes_on),
                    max_retries=0,
                    drop_params=False,  # a setting that a model refuses must not vanish from its row
                    timeout=86_400,  # litellm's timeout is per read; the real deadline is the caller's
                    **self._arguments | sampling | structure,
                )
                if "stream" in structure:
                    response = await collect(response, tap, self._spec.idle_timeout)
                    self._streams = self._has_streamed = True
        except (CallError, NotAStream):
            raise
        except Exception as error:  # noqa: BLE001 (a garbled reply can surface as any type)
            began = response is not None
            if (response := salvaged(tap)) is None:
                failure = failure_of(error, self._reader.redactor, answered=bool(tap.text) or began)
                failure.billed |= began
                outcome = outcome_of(error)
                if not outcome or (
                    refuses_limit(failure) and self._is_ours(asked.get("max_tokens"), request)
                ):
                    raise failure from None
                usage = Usage(calls=1, seconds=time.monotonic() - started)
                if outcome == "bad-call":  # the model did write, and no count came
                    usage = usage.model_copy(update=dict.fromkeys(("input_tokens", "output_tokens", "cost")))
                sent = really_sent(asked, tap.request)
                return Reply(text="", outcome=outcome, usage=usage, sent=sent, note=str(failure))
        reader = replace(self._reader, sent=really_sent(asked, tap.request))
        return reader.read(response, tap, request, time.monotonic() - started)

    def _conversation(self, request: Request) -> list[Message]:
        if self._takes_reasoning:
            return self._history.to_send(request.conversation)
        return list(map(without_reasoning, request.conversation))


def _sampling(spec: ModelSpec, listing: Listing, needs_limit: bool) -> dict[str, Any]:
    ours: dict[str, Any] = {}
    stingy = listing.provider in _STINGY or (listing.provider == "vertex_ai" and "claude" in spec.name)
    if stingy or (needs_limit and listing.max_tokens is None):
        ours["max_tokens"] = listing.max_tokens or UNLISTED_LIMIT
    if listing.provider.startswith("ollama"):
        ours["num_ctx"] = OLLAMA_CONTEXT
    given = spec.model_dump(include={"temperature", "reasoning_effort", "max_tokens"}, exclude_none=True)
    return ours | spec.params | given
