"""The workers that every environment of a process shares, so that a thousand cost no more than one."""

import os
import weakref

from agentloop.workers.local import LocalWorkers


class Pool:
    """Its processes end when the last environment lets go of it."""

    def __init__(self) -> None:
        self.workers = LocalWorkers()
        weakref.finalize(self, self.workers.close)


_BY_PROCESS: "weakref.WeakValueDictionary[int, Pool]" = weakref.WeakValueDictionary()
"""A forked trainer inherits its parent's pool without the threads that serve it."""


def shared_pool() -> Pool:
    return _BY_PROCESS.get(os.getpid()) or _BY_PROCESS.setdefault(os.getpid(), Pool())
