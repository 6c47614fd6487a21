"""Keeps keys off stdout and stderr, and users' own prints out of a command's results."""

import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast


class _WithoutKeys:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        from agentloop.models.secrets import without_keys

        self._stream.write(without_keys(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def printing_no_keys() -> Iterator[None]:
    """That includes the traceback of an error that ends the program."""
    out, errors = (cast(TextIO, _WithoutKeys(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(errors):
        try:
            yield
        except Exception:
            sys.excepthook = lambda *error: traceback.print_exception(*error, file=errors)
            raise


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """For as long as users' code may run. The descriptor moves too, for the programs that it starts."""
    results = sys.stdout
    results.flush()
    descriptor = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        results.flush()
        os.dup2(descriptor, 1)
        os.close(descriptor)
