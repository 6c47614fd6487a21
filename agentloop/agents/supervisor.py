"""A program that runs one command, and sees that nothing which the command started outlives it.

It ends the whole tree when the command exits, or when its own input closes, as that does even if agentloop
is killed outright. Then it removes the scratch folder that its first argument names, and prints the
command's exit status on a line, and the end of its output.
"""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading

import psutil

OUTPUT_KEPT = 100_000
"""Bytes."""
_SECONDS_TO_CLEAN_UP = 2
_PR_SET_CHILD_SUBREAPER = 36


def supervise(command: list[str]) -> tuple[int, bytes]:
    if sys.platform == "linux":  # orphans then become this process's children, so no daemon gets away
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    over, output = threading.Event(), bytearray()
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        return 127, f"It could not be started: {error.strerror}".encode()

    def collect() -> None:
        assert child.stdout
        while chunk := os.read(child.stdout.fileno(), 2**16):
            output.extend(chunk)
            del output[: -OUTPUT_KEPT - 1]

    def await_input_end() -> None:
        os.read(0, 1)
        over.set()

    collector = threading.Thread(target=collect, daemon=True)
    collector.start()
    threading.Thread(target=await_input_end, daemon=True).start()
    while child.poll() is None and not over.wait(0.05):
        pass
    status = child.poll()
    _end_tree(child.pid)
    collector.join(_SECONDS_TO_CLEAN_UP)
    if len(output) > OUTPUT_KEPT:  # the first word may be half of a key, which nothing would recognise
        output[:] = b"[earlier output is left out] " + b"".join(output.split(maxsplit=1)[1:])
    return -signal.SIGTERM if status is None else status, bytes(output)


def _end_tree(group: int) -> None:
    """Asks once, then kills, and looks again for whatever was started meanwhile."""
    for stop in (psutil.Process.terminate, *[psutil.Process.kill] * 3):
        tree = psutil.Process().children(recursive=True)
        for process in tree:
            with contextlib.suppress(psutil.Error):
                stop(process)
        psutil.wait_procs(tree, _SECONDS_TO_CLEAN_UP)
    if sys.platform not in ("linux", "win32"):  # orphans are nobody's children there, but keep their group
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    outcome = supervise(sys.argv[2:])
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    with contextlib.suppress(BrokenPipeError):
        sys.stdout.buffer.write(b"%d\n%b" % outcome)
        sys.stdout.buffer.flush()
