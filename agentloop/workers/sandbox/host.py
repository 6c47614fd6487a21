"""The way in. A host is a worker with no keys, which loads the libraries once and forks for each program."""

import gc
from collections.abc import Callable
from functools import cache
from pathlib import Path

from agentloop.blocking import wait_for
from agentloop.errors import AgentloopError
from agentloop.workers.local import LocalWorkers, WorkerLost, bare_environment
from agentloop.workers.process import restart_clock
from agentloop.workers.sandbox.limits import Limits, NoSandboxError

Program = Callable[[str], bytes]
_HOST_SECONDS = 120


def run_confined(load: Callable[[], Program], source: str, folder: Path, limits: Limits) -> bytes:
    """What a program answers to `source`, in `folder`. Raises `Stopped` or `NoSandboxError`.

    `load` is an importable function that gives the program. It is called once, before anything is confined.
    """
    restart_clock(10)  # the sandbox keeps the time, and says what ran out
    try:
        return wait_for(_warm_host().run(_serve, load, source, folder.resolve(), limits))
    except WorkerLost as lost:
        raise AgentloopError(f"the sandbox itself {lost.reason}") from None
    finally:
        restart_clock(1)


@cache
def require_sandbox() -> None:
    """Raises `NoSandboxError` unless the sandbox passes its test on this machine."""
    with _new_host() as host:
        wait_for(host.run(_test))


def _new_host() -> LocalWorkers:
    return LocalWorkers(1, _HOST_SECONDS, memory_mb=4096, environment=bare_environment())


_warm_host = cache(_new_host)


def _test() -> None:
    try:
        from agentloop.workers.sandbox.self_test import self_test

        self_test()
    except (ImportError, OSError, RuntimeError) as error:  # Windows; no libseccomp; no loopback
        raise NoSandboxError(str(error)) from None


def _serve(load: Callable[[], Program], source: str, folder: Path, limits: Limits) -> bytes:
    _test()
    from agentloop.workers.sandbox.child import in_child

    program = _loaded(load)
    return in_child(lambda: program(source), folder, limits)


@cache
def _loaded(load: Callable[[], Program]) -> Program:
    program = load()
    gc.freeze()  # or each child's first collection would copy every page of the libraries
    return program
