"""Runs one program in a confined fork of this process, and watches it. Only bytes come back."""

import contextlib
import importlib.metadata
import importlib.util
import io
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from agentloop.workers.process import die_with_parent, receive, send
from agentloop.workers.sandbox.confine import confine, libraries
from agentloop.workers.sandbox.limits import Limits, NoSandboxError, Stopped

_CONFINED = b"confined"
_LOOK_EVERY = 0.05


def in_child(program: Callable[[], bytes], folder: Path, limits: Limits) -> bytes:
    """Raises `Stopped` for the program's faults, and `NoSandboxError` if it was never begun."""
    libraries()
    _list_packages()
    overfull = _quota(folder, limits)
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        _be_child(program, folder, limits, writer)
    os.close(writer)
    try:
        messages = io.BytesIO(_read(reader, overfull, limits))
    finally:
        os.kill(child, signal.SIGKILL)
        usage = os.wait4(child, 0)[2]
        os.close(reader)
        if overfull():
            subprocess.run(["/bin/rm", "-rf", folder], check=False)  # it may nest too deeply for shutil
            folder.mkdir(exist_ok=True)
            raise Stopped(f"wrote more than {limits.output_mb} MB or {limits.files} files")
    if (first := _next(messages)) != _CONFINED:
        raise NoSandboxError((first or b"its process died").decode())
    if (answer := _next(messages)) is not None:
        return answer
    if usage.ru_utime + usage.ru_stime > 0.9 * limits.processor_seconds:
        raise Stopped(f"computed for more than {limits.processor_seconds} s")
    raise Stopped("crashed, ran out of memory or ended its own process")


def _be_child(program: Callable[[], bytes], folder: Path, limits: Limits, writer: int) -> NoReturn:
    try:
        die_with_parent()
        os.dup2(writer, 3)
        os.closerange(4, 1024)  # among them the worker's own pipes, which carry pickles
        answers = os.fdopen(3, "wb")
        try:
            confine(folder, limits)
        except (OSError, RuntimeError, ValueError) as error:
            send(answers, str(error).encode())
        else:
            send(answers, _CONFINED)
            send(answers, program())
    finally:
        os._exit(0)


def _list_packages() -> None:
    """The child may not list site-packages. A search for anything renews the lists that it inherits."""
    importlib.util.find_spec("_")
    list(importlib.metadata.distributions(name="nothing"))


def _read(reader: int, overfull: Callable[[], bool], limits: Limits) -> bytes:
    received = bytearray()
    deadline = time.monotonic() + limits.seconds
    while not overfull():
        if time.monotonic() > deadline:
            raise Stopped(f"ran for more than {limits.seconds:g} s")
        if len(received) > limits.output_mb * 2**20:
            raise Stopped(f"gave a result of more than {limits.output_mb} MB")
        if select.select([reader], [], [], _LOOK_EVERY)[0]:
            if not (more := os.read(reader, 2**20)):
                break
            received += more
    return bytes(received)


def _next(messages: io.BytesIO) -> bytes | None:
    with contextlib.suppress(EOFError, OverflowError):
        return receive(messages)
    return None


def _quota(folder: Path, limits: Limits) -> Callable[[], bool]:
    """A test of whether the folder has grown past the limits."""
    given = [path.lstat().st_size for path in folder.rglob("*")]

    def overfull() -> bool:
        files, room = len(given) + limits.files, sum(given) + limits.output_mb * 2**20
        unread = [str(folder)]
        while unread:
            try:
                with contextlib.suppress(FileNotFoundError), os.scandir(unread.pop()) as entries:
                    for entry in entries:
                        files, room = files - 1, room - entry.stat(follow_symlinks=False).st_size
                        if files < 0 or room < 0:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            unread.append(entry.path)
            except OSError:  # what cannot be measured may be of any size
                return True
        return False

    return overfull
