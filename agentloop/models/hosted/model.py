"""Any model that litellm can reach. One attempt per call: retries belong to `models.retry`."""

import json
import re
import time
from dataclasses import replace
from typing import Any

import litellm
from litellm.constants import openai_compatible_providers
from pydantic import JsonValue

from agentloop.models.hosted.catalogue import Listing, look_up
from agentloop.models.hosted.connection import Connection
from agentloop.models.hosted.failures import failure_of, outcome_of, refuses_limit, refuses_schemas
from agentloop.models.hosted.litellm_logging import unlogged
from agentloop.models.hosted.reply import RawBody, ReplyReader
from agentloop.models.hosted.stream import NotAStream, collect
from agentloop.models.hosted.wire import wire_messages, wire_tools
from agentloop.models.protocol import CallError, Reply, Request, Usage
from agentloop.models.spec import UNLISTED_LIMIT, ModelSpec
from agentloop.models.structured import ANY_OBJECT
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
        self._reader = ReplyReader(connection.redactor, listing.price, own_price=spec.price is not None)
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
            limit = self._sampling.get("max_tokens")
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
                elif native and refuses_schemas(failure):
                    self._refused_schemas.add(schema)  # this one alone, so that no other verdict changes
                else:
                    raise

    def _is_ours(self, limit: JsonValue, request: Request) -> bool:
        asked_for = request.settings.max_tokens or self._spec.max_tokens
        return asked_for is None and isinstance(limit, int) and limit > _LOWEST_LIMIT

    async def _call(self, request: Request, *, native_schema: bool) -> Reply:
        sampling = self._sampling | request.settings.given
        messages, sent, structure = [*request.conversation], dict(sampling), wire_tools(request)
        if request.schema:
            sent["json"] = "schema" if native_schema else "prompted"
            if native_schema and request.schema == ANY_OBJECT:
                structure["response_format"] = {"type": "json_object"}
            elif native_schema:
                schema = {"name": "answers", "schema": request.schema, "strict": True}
                structure["response_format"] = {"type": "json_schema", "json_schema": schema}
            else:
                asking = f"\n\nReply with only a JSON object with this schema:\n{json.dumps(request.schema)}"
                messages[-1] = replace(messages[-1], text=messages[-1].text + asking)
        if self._streams:
            structure |= {"stream": True, "stream_options": {"include_usage": True}}
        started, raw, response = time.monotonic(), RawBody(), None
        try:
            with unlogged():
                response = await litellm.acompletion(
                    model=self._name,
                    messages=list(wire_messages(messages)),
                    max_retries=0,
                    drop_params=False,  # a setting that a model refuses must not vanish from its row
                    timeout=86_400,  # litellm's timeout is per read; the real deadline is the caller's
                    logger_fn=raw.keep,
                    **self._arguments | sampling | structure,
                )
                if "stream" in structure:
                    response = await collect(response, self._spec.idle_timeout)
                    self._streams = self._has_streamed = True
        except (CallError, NotAStream):
            raise
        except Exception as error:  # noqa: BLE001 (a garbled reply can surface as any type)
            failure = failure_of(
                error, self._reader.redactor, answered=bool(raw.text) or response is not None
            )
            failure.billed |= response is not None
            if (outcome := outcome_of(error)) and not (
                refuses_limit(failure) and self._is_ours(sent.get("max_tokens"), request)
            ):
                usage = Usage(calls=1, seconds=time.monotonic() - started)
                return Reply(text="", outcome=outcome, usage=usage, sent=sent, note=str(failure))
            if (response := raw.with_parts_joined()) is None:
                raise failure from None
        return replace(self._reader, sent=sent).read(response, raw, request, time.monotonic() - started)


def _sampling(spec: ModelSpec, listing: Listing, needs_limit: bool) -> dict[str, Any]:
    ours: dict[str, Any] = {}
    stingy = listing.provider in _STINGY or (listing.provider == "vertex_ai" and "claude" in spec.name)
    if stingy or (needs_limit and listing.max_tokens is None):
        ours["max_tokens"] = listing.max_tokens or UNLISTED_LIMIT
    if listing.provider.startswith("ollama"):
        ours["num_ctx"] = OLLAMA_CONTEXT
    given = spec.model_dump(include={"temperature", "reasoning_effort", "max_tokens"}, exclude_none=True)
    return ours | spec.params | given
