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

_SECONDS_BETWEEN_SAMPLES = 0.5
"""A sample walks each process's page tables, which takes milliseconds."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    """The peak of proportional set size, summed over processes, so that pages that they share count once."""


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
        sampled = started
        while process.poll() is None:
            if time.perf_counter() - sampled > _SECONDS_BETWEEN_SAMPLES:
                peak, sampled = max(peak, _proportional_size(process.pid)), time.perf_counter()
            time.sleep(0.005 if time.perf_counter() - started < 3 else 0.05)
        wall = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{command[0]} failed:\n{output.read().decode()[-3000:]}")
    return Cost(wall, _children_cpu() - cpu_before, peak / 2**20)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _proportional_size(pid: int) -> int:
    """Only Linux reports it. Elsewhere this is resident memory."""
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for each in (parent, *parent.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += each.memory_full_info().pss if psutil.LINUX else each.memory_info().rss
    return total
