"""Follows a log that another process may be writing."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from agentloop.plaintext import counted

T = TypeVar("T")


class Tail(Generic[T]):
    """Each line is read once. A torn last line waits for its end, and a damaged one is counted."""

    def __init__(self, path: Path, adapter: TypeAdapter[T]) -> None:
        self.path = path
        self.offset = 0
        self.behind = False
        """The last read stopped at its limit."""
        self._adapter = adapter
        self._torn = False
        self._damaged = 0
        self._error: str | None = None

    @property
    def rewritten(self) -> bool:
        """The file has shrunk, so what was read from it no longer holds."""
        return stamp(self.path)[1] < self.offset

    @property
    def problems(self) -> tuple[str, ...]:
        unread = (f"{self.path.name} cannot be read: {self._error}.",) if self._error else ()
        return unread + damage_to(self.path.name, self._damaged, torn=self._torn)

    def read(self, limit: int | None = None) -> list[T]:
        """The records of the lines that are new, or of the first `limit` of them."""
        lines = list(islice(self._new_lines(), limit))
        self.behind = len(lines) == limit
        records = []
        for line in filter(bytes.strip, lines):
            try:
                records.append(self._adapter.validate_json(line))
            except ValidationError:
                self._damaged += 1
        return records

    def _new_lines(self) -> Iterator[bytes]:
        self._torn, self._error = False, None
        try:
            with self.path.open("rb") as file:
                file.seek(self.offset)
                for line in file:
                    self._torn = not line.endswith(b"\n")
                    if self._torn:
                        return
                    self.offset += len(line)
                    yield line
        except FileNotFoundError:
            return
        except OSError as error:
            self._error = error.strerror


def damage_to(name: str, damaged: int, *, torn: bool) -> tuple[str, ...]:
    lost = (f"{name} has {counted(damaged, 'damaged line')}, left out here.",) if damaged else ()
    return (*lost, f"The last line of {name} is unfinished, and is left out.") if torn else lost


def stamp(path: Path | None) -> tuple[int, int]:
    """A file's time and size, which change when it does. Zeros if it is not there."""
    try:
        status = path.stat() if path else None
    except OSError:
        status = None
    return (status.st_mtime_ns, status.st_size) if status else (0, 0)
