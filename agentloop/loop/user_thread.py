"""Runs workflows' code on a thread and an event loop of its own, away from the run's calls and deadlines.

A blocking call then delays only workflows' code, and `sys.exit` ends only its own arm. All episodes share the
one loop, so that they can share a semaphore or a client too. The context's methods cross back to the run's
loop, so nothing behind them needs a lock.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from threading import Thread
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary

from agentloop.loop.progress import LimitReached

T = TypeVar("T")
_SECONDS_TO_CLEAN_UP = 1.0


class _HasLoop(Protocol):
    _loop: asyncio.AbstractEventLoop


@dataclass(frozen=True)
class _Job:
    """One arm's code, with every task that it starts."""

    context: Any
    outcome: Future[Any] = field(default_factory=Future)

    def fail(self, error: BaseException) -> None:
        """What would stop or cancel the run becomes an ordinary error."""
        if not isinstance(error, Exception):
            cause, error = error, CodeStopped(repr(error))
            error.__cause__ = cause
        with suppress(InvalidStateError):
            self.outcome.set_exception(error)


class CodeStopped(Exception):
    """A workflow called `sys.exit`, or let a cancellation or the like escape."""


_JOB: ContextVar[_Job | None] = ContextVar("job", default=None)
_threads: dict[asyncio.AbstractEventLoop, "_CodeThread"] = {}
_late_calls: WeakKeyDictionary[object, int] = WeakKeyDictionary()
"""Of each context whose code has been left: how often it has been called since."""


async def run(context: object, start: Callable[[], Awaitable[T]]) -> T:
    """What `start()` gives or raises. Cancelling this cancels the code, and does not wait for it."""
    driver, job = asyncio.get_running_loop(), _Job(context)

    async def guarded() -> None:
        try:
            result = await start()
            with suppress(InvalidStateError):
                job.outcome.set_result(result)
        except BaseException as error:  # noqa: BLE001 - it is the user's code
            job.fail(error)

    if driver not in _threads:
        _threads[driver] = _CodeThread(driver)
    token = _JOB.set(job)
    running = asyncio.run_coroutine_threadsafe(guarded(), _threads[driver].loop)
    _JOB.reset(token)
    try:
        result: T = await asyncio.wrap_future(job.outcome)
        return result
    finally:
        _late_calls[context] = 0
        running.cancel()


def current_context() -> Any:
    """That of the arm whose code is calling, or None."""
    job = _JOB.get()
    return job and job.context


class _CodeThread:
    """It lasts as long as the run's loop does."""

    def __init__(self, driver: asyncio.AbstractEventLoop) -> None:
        self.loop = asyncio.new_event_loop()
        self.loop.set_task_factory(self._new_task)
        self._jobs: WeakKeyDictionary[asyncio.Task[Any], _Job] = WeakKeyDictionary()
        self._closing = self.loop.create_future()
        self._thread = Thread(target=self._serve, name="agentloop-code", daemon=True)  # it may never return
        self._thread.start()
        self._keeper = driver.create_task(self._close_with(driver))

    def _new_task(self, loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> asyncio.Task[Any]:
        task = asyncio.Task(work, loop=loop, **options)
        if job := _JOB.get():
            self._jobs[task] = job
        return task

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop):
            while not self._closing.done():
                try:
                    self.loop.run_until_complete(self._closing)
                except (SystemExit, KeyboardInterrupt) as error:  # asyncio lets these out of any task
                    for task, job in list(self._jobs.items()):
                        if task.done() and not task.cancelled() and task.exception() is error:
                            job.fail(error)

    async def _close_with(self, driver: asyncio.AbstractEventLoop) -> None:
        try:
            await driver.create_future()  # a loop cancels its tasks as it ends
        finally:
            del _threads[driver]
            self.loop.call_soon_threadsafe(self._closing.set_result, None)
            self._thread.join(_SECONDS_TO_CLEAN_UP)


def from_any_thread(kind: type[T]) -> type[T]:
    """Lets a context's `note`, and each of its public methods that is async, be called from any thread."""
    for name, member in list(vars(kind).items()):
        if name == "note" or (inspect.iscoroutinefunction(member) and not name.startswith("_")):
            setattr(kind, name, _on_the_runs_loop(member))
    return kind


def _on_the_runs_loop(method: Callable[..., Any]) -> Any:
    def crossed(context: _HasLoop, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, context._loop)

    @wraps(method)
    async def awaited(context: _HasLoop, *arguments: Any, **named: Any) -> Any:
        if _is_on(context._loop):
            return await method(context, *arguments, **named)
        if context in _late_calls:  # a bare `except:` retries for ever, so each try takes longer
            _late_calls[context] += 1
            await asyncio.sleep(_late_calls[context] - 1)
            raise LimitReached("done")
        return await asyncio.wrap_future(crossed(context, method(context, *arguments, **named)))

    @wraps(method)
    def called(context: _HasLoop, *arguments: Any, **named: Any) -> Any:
        async def work() -> Any:
            return method(context, *arguments, **named)

        if _is_on(context._loop):
            return method(context, *arguments, **named)
        return None if context in _late_calls else crossed(context, work()).result()

    return awaited if inspect.iscoroutinefunction(method) else called


def _is_on(loop: asyncio.AbstractEventLoop) -> bool:
    try:
        return asyncio.get_running_loop() is loop
    except RuntimeError:
        return False
