"""Has a confined program try what it must not be able to do, on a file and a port made for the purpose."""

import mmap
import os
import socket
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from agentloop.workers.sandbox.child import in_child
from agentloop.workers.sandbox.limits import Limits, NoSandboxError, Stopped

_LIMITS = Limits(memory_mb=64)


@cache
def self_test() -> None:
    """Raises `NoSandboxError`."""
    with tempfile.TemporaryDirectory() as top, socket.create_server(("127.0.0.1", 0)) as listener:
        folder, outside, address = Path(top, "inside"), Path(top, "outside"), listener.getsockname()
        folder.mkdir()
        outside.write_text("private")
        forbidden: dict[str, Callable[[], object]] = {
            "read a file outside its folder": outside.read_text,
            "write a file outside its folder": lambda: outside.write_text("changed"),
            "connect to a loopback port": lambda: socket.socket().connect(address),
            "send a datagram": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"", address),
            "start a process": lambda: os.fork() or os._exit(0),
            "pass its limit on memory": lambda: mmap.mmap(-1, 2 * _LIMITS.memory_mb * 2**20),
        }

        def attempt_all() -> bytes:
            Path("own").write_text("allowed")
            return ", ".join(name for name, attempt in forbidden.items() if _succeeds(attempt)).encode()

        try:
            succeeded = in_child(attempt_all, folder, _LIMITS)
        except Stopped as stopped:
            raise NoSandboxError(f"a harmless program {stopped}") from None
    if succeeded:
        raise NoSandboxError(f"a program could {succeeded.decode()}")


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True
