"""Collects a streamed reply into the response that an unstreamed call would have given."""

import asyncio
from typing import Any

import litellm

from agentloop.models.hosted.tap import Tap
from agentloop.models.protocol import CallError


class NotAStream(Exception):
    """The server ignored the request to stream."""


async def collect(stream: Any, tap: Tap, idle_seconds: float) -> Any:
    """Any byte is a sign of life. While Claude thinks it may send only pings, which litellm drops."""
    chunks = []

    def alive() -> None:
        if not silence.expired():
            silence.reschedule(asyncio.get_running_loop().time() + idle_seconds)

    try:
        async with asyncio.timeout(idle_seconds) as silence:
            tap.on_bytes = alive
            async for chunk in stream:
                chunks.append(chunk)
                alive()
    except TimeoutError:
        raise CallError(
            "timeout", f"the stream was silent for {idle_seconds:g} s (see `idle_timeout`)"
        ) from None
    finally:
        tap.on_bytes = lambda: None
        await stream.aclose()
    ending = stream.received_finish_reason or stream.intermittent_finish_reason
    if not ending:  # litellm would call this a normal stop
        headers = stream._hidden_params.get("additional_headers") or {}
        if not stream.chunks and "event-stream" not in headers.get(
            "llm_provider-content-type", "event-stream"
        ):
            raise NotAStream
        raise CallError("connection", "the stream broke off before its end", billed=bool(stream.chunks))
    response: Any = litellm.stream_chunk_builder(chunks)
    response.choices[0].provider_specific_fields = {"native_finish_reason": ending}
    if (last := _closing_usage(stream.chunks)) is None:
        response.usage = None  # litellm has guessed it from the text, which leaves out reasoning and pictures
    else:
        response.usage.total_tokens = max(response.usage.total_tokens, last.total_tokens or 0)
    return response


def _closing_usage(received: list[Any]) -> Any:
    """The provider's own count, if it came no earlier than the last of the text."""
    for chunk in reversed(received):
        if usage := getattr(chunk, "usage", None):
            return usage
        if any(choice.delta.content or choice.delta.tool_calls for choice in chunk.choices):
            break
    return None
