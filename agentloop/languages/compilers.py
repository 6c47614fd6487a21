"""What the compilers of charts and diagrams have in common."""

import base64
import mimetypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from agentloop.languages.language import CompileError


@contextmanager
def complaints() -> Iterator[list[str]]:
    """Once the block ends, the lines that native code wrote to standard error in it."""
    lines: list[str] = []
    with TemporaryFile() as log:
        usual = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield lines
        finally:
            os.dup2(usual, 2)
            os.close(usual)
            log.seek(0)
            lines += log.read(100_000).decode(errors="replace").splitlines()


def given_file(name: str, folder: Path, source: str) -> Path:
    """One of the scenario's `files`. An answer can name nothing else, by path or by URL."""
    files = {file.name: file for file in sorted(folder.iterdir())}
    if file := files.get(name.removeprefix("./")):
        return file
    offered = f"The files are: {', '.join(files)}." if files else "This task has no files."
    raise CompileError(f'"{name}" cannot be loaded. {offered}', line_of(name, source))


def data_url(file: Path) -> str:
    return f"data:{mimetypes.guess_type(file.name)[0]};base64,{base64.b64encode(file.read_bytes()).decode()}"


def line_of(text: str, source: str) -> int | None:
    return source.count("\n", 0, source.index(text)) + 1 if text and text in source else None
