"""Runs a command and measures it, with every process that it starts."""

import contextlib
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    """The peak of resident memory, summed over processes."""


def metered(command: Sequence[object], folder: Path, environment: Mapping[str, str]) -> Cost:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    cpu_before, started, peak = _children_cpu(), time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [str(part) for part in command],
            cwd=folder,
            env=inherited | dict(environment),
            stdout=output,
            stderr=output,
        )
        while process.poll() is None:
            peak = max(peak, _resident(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.01 if time.perf_counter() - started < 3 else 0.25)
        wall = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{command[0]} failed:\n{output.read().decode()[-3000:]}")
    return Cost(wall, _children_cpu() - cpu_before, peak / 2**20)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _resident(pid: int) -> int:
    try:
        parent = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0
