"""A limit on calls in flight that narrows under rate limits and widens again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agentloop.models.protocol import CallError


class Throttle:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._narrowings = 0
        self._queue = asyncio.Lock()  # fair, so calls start in the order in which they were made
        self._freed = asyncio.Event()

    @property
    def limit(self) -> int:
        return int(self._limit)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._queue:
            while self._in_flight >= self.limit:
                self._freed.clear()
                await self._freed.wait()
            self._in_flight += 1
        narrowings = self._narrowings
        try:
            yield
        except CallError as failure:
            # One burst of 429s narrows once: the calls that left before the last narrowing say nothing new.
            if failure.kind == "rate-limit" and narrowings == self._narrowings:
                self._limit = max(1.0, self._limit * 0.7)
                self._narrowings += 1
            raise
        else:
            self._limit = min(self._most, self._limit + 1 / self._limit)
        finally:
            self._in_flight -= 1
            self._freed.set()
