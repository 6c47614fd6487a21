"""Runs jobs in processes that can be killed, because a drawing can crash or stall its renderer.

Workers are plain subprocesses. Anything built on multiprocessing either forks a parent full of threads or
runs the user's `__main__` again, and shares locks that a killed worker can take with it.
"""

import asyncio
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import ParamSpec, Protocol, Self, TypeVar, cast

from agentloop.errors import AgentloopError
from agentloop.workers.process import JOB_SETTINGS, Outcome, receive, send

P = ParamSpec("P")
T = TypeVar("T")

_BOOT = "import sys; sys.path[:] = sys.argv[3:]; from agentloop.workers.process import serve; serve()"
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Left alone, glibc returns each picture's memory to the system, and faults it in again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20)}
_STARTUP_SECONDS = 120


class WorkerLost(AgentloopError):
    """A job ran out of time or memory, or crashed its process. Other jobs are unharmed."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Workers(Protocol):
    async def run(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call an importable function elsewhere. Raises what it raises, or `WorkerLost`."""
        ...


class _Worker:
    """One process, which does one job at a time."""

    def __init__(self, seconds: float, memory_mb: int, environment: Mapping[str, str]) -> None:
        self._seconds = seconds
        self._overdue = False
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOT, str(seconds), str(memory_mb), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**environment, **_ONE_THREAD, **_KEEP_MEMORY, "RUST_BACKTRACE": "0"},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, request: bytes) -> Outcome:
        assert self._process.stdin and self._process.stdout
        try:
            send(self._process.stdin, request)
            self._receive(_STARTUP_SECONDS)  # the job's imports are done, and its own time starts now
        except (EOFError, OSError):
            self.close()
            # Not WorkerLost: the job never began, so no drawing may be blamed.
            raise AgentloopError("a worker process could not start; check the free memory") from None
        seconds = self._seconds
        try:
            while not isinstance(outcome := pickle.loads(self._receive(seconds)), Outcome):
                seconds = outcome  # the job called `restart_clock`
        except (EOFError, OSError):
            self.close()
            late = f"took longer than {seconds:g} s"
            raise WorkerLost(late if self._overdue else "crashed or ran out of memory") from None
        if outcome.fatal:
            self.close()
            raise WorkerLost(outcome.fatal)
        return outcome

    def _receive(self, seconds: float) -> bytes:
        assert self._process.stdout
        timer = threading.Timer(seconds, self._expire)
        timer.daemon = True
        timer.start()
        try:
            return receive(self._process.stdout)
        finally:
            timer.cancel()
            timer.join()
            if self._overdue:  # the answer and the kill crossed; the next job must not meet a dying process
                self._process.wait()

    def _expire(self) -> None:
        self._overdue = True
        self.kill()

    def kill(self) -> None:
        if sys.platform != "win32" and self.alive:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)  # with any children that the job started
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()


@dataclass
class _Call:
    request: bytes
    worker: _Worker | None = None
    cancelled: bool = False


class LocalWorkers:
    """Up to `count` processes on this machine, each started when it is first needed and then kept warm.

    A job gets `seconds` from the moment it starts. `memory_mb` holds only where the system enforces it.
    """

    def __init__(
        self,
        count: int | None = None,
        seconds: float = 20.0,
        memory_mb: int = 2048,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        self.count = count or _usable_cores()
        self.seconds = seconds
        self.memory_mb = memory_mb
        self._environment = environment
        # A thread owns its process for life: Linux kills a worker when the *thread* that started it ends.
        self._threads = ThreadPoolExecutor(self.count, thread_name_prefix="agentloop-worker")
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    async def run(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = _Call(pickle.dumps((job, args, kwargs, JOB_SETTINGS.get({}))))
        try:
            outcome = await asyncio.wrap_future(self._threads.submit(self._serve, call))
        except asyncio.CancelledError:
            with self._lock:
                call.cancelled = True
                if call.worker:
                    call.worker.kill()
            raise
        if outcome.error is not None:
            raise outcome.error
        return cast(T, outcome.value)

    def start(self, job: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Begin a job whose outcome does not matter. It goes on even while the event loop is blocked."""
        self._threads.submit(self._serve, _Call(pickle.dumps((job, args, kwargs, {}))))

    def _serve(self, call: _Call) -> Outcome:
        with self._lock:
            if self._closed or call.cancelled:
                raise AgentloopError("the workers were stopped")
            worker = self._workers.get(threading.get_ident())
            if worker is None or not worker.alive:
                if worker:
                    worker.close()
                worker = _Worker(self.seconds, self.memory_mb, self._environment)
                self._workers[threading.get_ident()] = worker
            call.worker = worker
        try:
            return worker.call(call.request)
        except WorkerLost:
            if self._closed:
                raise AgentloopError("the workers were stopped") from None
            raise
        finally:
            with self._lock:
                call.worker = None
            if call.cancelled:
                worker.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def bare_environment() -> dict[str, str]:
    """For workers that hold no keys, and that do the same in every time zone and locale."""
    needed = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ}
    return needed | {"TZ": "UTC", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
