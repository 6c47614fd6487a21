"""Sees a call as it crosses the network, since litellm drops or rearranges things in both directions.

litellm has no hook for that which all providers share, but it reaches them through httpx. So httpx's `send`
is wrapped, as tracing libraries wrap it. Outside `Tap.listening` the wrapper does nothing.
"""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx

from agentloop.models.hosted.dialects import Dialect, Json, dialect_of

CONVERSATION_KEYS = frozenset({"messages", "contents", "input", "prompt"})
_LISTENING: ContextVar[list["Tap"]] = ContextVar("listening")
"""A list, which is emptied afterwards, so that tasks that litellm starts meanwhile do not keep the tap."""


@dataclass
class Tap:
    amend: Callable[[Dialect, Json], bool]
    """May change a request's body in place, and says whether it did."""
    on_bytes: Callable[[], None] = lambda: None
    request: Json | None = None
    dialect: Dialect | None = None
    streamed: bool = False
    _received: list[bytes] = field(default_factory=list)
    _encoding: str = "identity"

    @contextmanager
    def listening(self) -> Iterator[None]:
        taps = [self]
        token = _LISTENING.set(taps)
        try:
            yield
        finally:
            taps.clear()
            _LISTENING.reset(token)

    @cached_property
    def text(self) -> str:
        """The body of the reply, once the call is over. It is empty if the status was an error."""
        headers = {"content-encoding": self._encoding}
        try:
            return httpx.Response(200, headers=headers, content=b"".join(self._received)).text
        except httpx.DecodingError:
            return ""

    @cached_property
    def events(self) -> list[Json]:
        """The JSON objects of a stream, or the one of a whole reply."""
        data = [line[5:] for line in self.text.split("\n") if line.startswith("data:")]
        return list(filter(None, map(_object, data or [self.text])))

    def outgoing(self, request: httpx.Request, body: Json) -> httpx.Request:
        signed = request.headers.get("authorization", "").startswith("AWS4")  # so its body cannot change
        self.request, self.dialect = body, None if signed else dialect_of(request.url.path, body)
        if not (self.dialect and self.amend(self.dialect, body)):
            return request
        del request.headers["content-length"]
        return httpx.Request(
            request.method, request.url, headers=request.headers, json=body, extensions=request.extensions
        )

    def incoming(self, response: httpx.Response) -> None:
        self.streamed = not response.is_closed
        self._received = [] if self.streamed else [response.content]
        if self.streamed:
            self._encoding = response.headers.get("content-encoding", "identity")
            response.stream = _Heard(response.stream, self._hear)

    def _hear(self, data: bytes) -> None:
        self._received.append(data)
        self.on_bytes()


@dataclass
class _Heard(httpx.AsyncByteStream):
    stream: Any
    hear: Callable[[bytes], None]

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for data in self.stream:
            self.hear(data)
            yield data

    async def aclose(self) -> None:
        await self.stream.aclose()


def _object(text: str | bytes) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}


async def _send(self: httpx.AsyncClient, request: httpx.Request, **options: Any) -> httpx.Response:
    taps = _LISTENING.get([])
    body = _object(await request.aread()) if taps else {}
    if CONVERSATION_KEYS.isdisjoint(body):  # litellm also fetches tokens and facts about models
        return await _untapped(self, request, **options)
    tap = taps[0]
    response = await _untapped(self, tap.outgoing(request, body), **options)
    if response.is_success:
        tap.incoming(response)
    return response


_untapped = httpx.AsyncClient.send
httpx.AsyncClient.send = _send  # type: ignore[method-assign]
