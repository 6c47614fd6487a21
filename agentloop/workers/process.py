"""The inside of a worker: takes jobs from its standard input and answers on its standard output."""

import contextlib
import ctypes
import faulthandler
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import IO, NamedTuple

JOB_SETTINGS: ContextVar[Mapping[str, str]] = ContextVar("job settings")
"""A job on this machine sees the settings of whoever started it, even on a worker that callers share."""

_PR_SET_PDEATHSIG = 1


class Outcome(NamedTuple):
    value: object = None
    error: Exception | None = None
    fatal: str | None = None
    """Why this process should not be given another job."""


_job: tuple[IO[bytes], float] | None = None
"""In a worker: where answers go, and the seconds that a job gets."""


def restart_clock(allowance: float) -> None:
    """From now, give the running job this many times a job's usual time. Elsewhere this does nothing."""
    if _job:
        answers, seconds = _job
        send(answers, pickle.dumps(allowance * seconds))
        faulthandler.dump_traceback_later(allowance * seconds + 5, exit=True)


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    header = pipe.read(8)
    message = pipe.read(length := int.from_bytes(header))
    if len(header) < 8 or len(message) < length:
        raise EOFError
    return message


def die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def serve() -> None:
    global _job
    seconds, memory_mb = float(sys.argv[1]), int(sys.argv[2])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent()
    _limit_memory(memory_mb * 2**20)
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _job = answers, seconds
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):  # a job that prints or reads must not touch the pipes
        os.dup2(nowhere, stream)
    with contextlib.suppress(EOFError):
        while True:
            send(answers, _answer(receive(requests), answers, seconds))


def _answer(request: bytes, answers: IO[bytes], seconds: float) -> bytes:
    try:
        try:
            job, args, kwargs, settings = pickle.loads(request)
            JOB_SETTINGS.set(settings)
        finally:
            send(answers, b"")
        # Ends an orphan on any system: this watchdog does not need the GIL, which resvg holds.
        faulthandler.dump_traceback_later(seconds + 5, exit=True)
        return pickle.dumps(Outcome(job(*args, **kwargs)))
    except MemoryError:
        return pickle.dumps(Outcome(fatal="ran out of memory"))
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        return pickle.dumps(Outcome(error=_portable(error)))
    except BaseException:  # noqa: BLE001 - a Rust panic is not an Exception
        return pickle.dumps(Outcome(fatal="crashed"))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _portable(error: Exception) -> Exception:
    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:  # noqa: BLE001 - pickling runs arbitrary code
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(f"In the worker:\n{trace}")
    return error


def _limit_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError, OSError):  # macOS refuses, and so does a lower hard limit
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))


@contextlib.contextmanager
def memory_limit_lifted() -> Iterator[None]:
    """For a job that starts a browser, which reserves far more address space than it uses."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_AS)
            if soft != hard:
                resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
                stack.callback(resource.setrlimit, resource.RLIMIT_AS, (soft, hard))
        yield
