"""How far an arm has got, the steps that it has under way, and what stops it from going further."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from agentloop.errors import AgentloopError
from agentloop.loop.drawing import Drawing
from agentloop.loop.replay import Replay
from agentloop.models.protocol import CallError, Reply
from agentloop.trace.events import Ending

T = TypeVar("T")

SECONDS_TO_CATCH_UP = 2.0
"""How long a resumed workflow may do nothing, with its log still to be repeated, before it has departed."""
_MOST_REFUSALS = 25


class LimitReached(AgentloopError):
    """A workflow asked for more turns, calls or previews than it has. Its arm is scored as it stands."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(f"the arm has ended ({ending})")
        self.ending = ending


class ArmProgress:
    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.calls = 0
        self.replies: dict[str, Reply] = {}
        """Those that nothing has been drawn from yet, by call."""
        self.drawings: list[Drawing] = []
        self.previews: list[Drawing] = []
        """What the workflow has been handed, in order."""
        self.limit: Ending | None = None
        """The first that it ran into."""
        self.fault: BaseException | None = None
        """A failure of the machinery. It is kept, so that a workflow that swallows it still gets no score."""
        self.over = asyncio.Event()
        """The workflow has finished, or must be stopped."""
        self.one_render_at_a_time = asyncio.Lock()
        self.closed = False
        self._steps: set[asyncio.Future[Any]] = set()
        self._abandoned: set[asyncio.Future[Any]] = set()
        self._held = 0
        self._moved = asyncio.Event()
        self._refusals: list[int] = []
        """How many calls it had made at each."""

    @property
    def turn(self) -> int:
        """The latest that the workflow has been handed."""
        return self.drawings[-1].turn if self.drawings else 0

    @property
    def turn_in_view(self) -> int:
        """The next, once it has candidates."""
        return max([self.turn, *(each.turn for each in self.previews)])

    async def carry_out(self, work: Callable[[], Awaitable[T]]) -> T:
        """A step goes on to its end even if the workflow cancels it, because a call is paid for anyway."""
        if self.closed or self.over.is_set():
            await asyncio.Event().wait()  # an error would only send a retry loop round again
        step = asyncio.ensure_future(work())
        self._steps.add(step)
        step.add_done_callback(self._finished)
        try:
            return await asyncio.shield(step)
        except asyncio.CancelledError:
            self._abandoned.add(step)
            raise

    def _finished(self, step: asyncio.Future[Any]) -> None:
        self._steps.discard(step)
        self._moved.set()
        error = None if step.cancelled() else step.exception()
        unwanted = isinstance(error, CallError) and step in self._abandoned
        if error and not unwanted and not isinstance(error, LimitReached):
            self.fail(error)

    def fail(self, fault: BaseException) -> None:
        self.fault = self.fault or fault
        self.over.set()

    def refuse(self, limit: Ending) -> LimitReached:
        """A workflow may catch this and choose a drawing. One that goes on asking is stopped."""
        self.limit = self.limit or limit
        self._refusals.append(self.calls)
        if self.calls > self._refusals[0] or len(self._refusals) > _MOST_REFUSALS:
            self.over.set()
        return LimitReached(limit)

    async def catch_up(self) -> None:
        """Holds a new step until the workflow's other branches have repeated all that is in the log."""
        self._held += 1
        try:
            while self.replay.waiting and not self.closed:
                self._moved.clear()
                try:
                    await asyncio.wait_for(self._moved.wait(), SECONDS_TO_CATCH_UP)
                except TimeoutError:
                    if self._held == len(self._steps):
                        self.over.set()
        finally:
            self._held -= 1
        if self.replay.waiting:
            raise asyncio.CancelledError

    async def close(self) -> None:
        """Lets nothing more start, and waits for what is under way, which has been paid for."""
        self.closed = True
        self._moved.set()
        while self._steps:
            await asyncio.wait(self._steps)

    async def interrupt(self) -> None:
        for step in self._steps:
            step.cancel()
        await self.close()
