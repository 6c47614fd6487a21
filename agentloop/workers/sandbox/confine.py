"""Takes from this process, for good, all but one folder and the libraries.

nono guards files and the network, with Landlock on Linux and Seatbelt on macOS.
"""

import os
import resource
import sys
import sysconfig
import tempfile
import zoneinfo
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import nono_py
import psutil

from agentloop.workers.sandbox.limits import Limits

if sys.platform == "linux":
    from agentloop.workers.sandbox.system_calls import ONLY_COMPUTING

_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/etc/ld.so.cache",
    "/System/Library",
    *zoneinfo.TZPATH,
)
_OPEN_FILES = 128


def confine(folder: Path, limits: Limits) -> None:
    os.chdir(folder)
    os.environ.update(HOME=str(folder), TMPDIR=str(folder))
    tempfile.tempdir = str(folder)
    memory = psutil.Process().memory_info().vms + limits.memory_mb * 2**20
    allowed = libraries()
    for path in limits.readable:
        allowed.allow_path(str(path), nono_py.AccessMode.READ)
    allowed.allow_path(str(folder), nono_py.AccessMode.READ_WRITE)
    allowed.allow_file(os.devnull, nono_py.AccessMode.READ_WRITE)
    allowed.block_network()
    nono_py.apply(allowed)
    for kind, most in (
        (resource.RLIMIT_CPU, limits.processor_seconds),
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, limits.output_mb * 2**20),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_NPROC, 0),
    ):
        resource.setrlimit(kind, (most, most))
    if sys.platform == "linux":
        ONLY_COMPUTING.load()


@cache
def libraries() -> nono_py.CapabilitySet:
    """Leave to read what is installed, but for agentloop, whose scenarios hold rubrics and answers.

    That is not all of `sys.path`, where the user's own project may be.
    """
    packages = [
        Path(each).resolve() for each in sys.path if each.endswith(("site-packages", "dist-packages"))
    ]
    hidden = {path for folder in packages for path in folder.glob("agentloop*")}
    python = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix, "lib"))
    roots = {each.resolve() for each in (*packages, *python, *map(Path, _SYSTEM))}
    readable = nono_py.CapabilitySet()
    for path in {path for root in roots for path in _without(hidden, root)}:
        if path.is_dir():
            readable.allow_path(str(path), nono_py.AccessMode.READ)
        elif path.is_file():
            readable.allow_file(str(path), nono_py.AccessMode.READ)
    return readable


def _without(hidden: set[Path], path: Path) -> Iterator[Path]:
    """Leave covers all that is in a folder, so one that holds something hidden is given piece by piece."""
    if not any(each.is_relative_to(path) for each in hidden):
        yield path
    elif path not in hidden:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(hidden, child)
