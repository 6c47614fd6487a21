"""Writes that a crash or a full disk cannot leave half done, and reads that expect they were tried."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from agentloop.errors import InputError
from agentloop.records import R, explain, validated
from agentloop.trace.checksum import encode

T = TypeVar("T")


def write_file(path: Path, data: bytes) -> None:
    """The file appears whole or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        try:
            partial.write_bytes(data)
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(data)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise


def write_record(path: Path, record: BaseModel) -> None:
    write_file(path, encode(record, indented=True))


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_record(kind: type[R], path: Path) -> R:
    return validated(kind, read_bytes(path), path)


def append_line(path: Path, record: BaseModel) -> None:
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # an earlier write was torn, and must not swallow this line
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
        file.write(encode(record, indented=False))


def whole_lines(path: Path) -> tuple[list[bytes], bool]:
    """The finished lines of a log that may not exist yet, and whether a torn one follows them."""
    if not path.exists():
        return [], False
    *lines, rest = read_bytes(path).split(b"\n")
    return lines, bool(rest)


def parse_lines(
    adapter: TypeAdapter[T], lines: list[bytes], path: Path, damaged: list[int] | None = None
) -> Iterator[T]:
    """Given `damaged`, it adds the number of a line that it cannot read, and goes on."""
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield adapter.validate_json(line)
        except ValidationError as error:
            if damaged is None:
                raise InputError(f"{path}, line {number}: {explain(error)}") from None
            damaged.append(number)


def inside(folder: Path, relative: str) -> Path:
    """A run may come from someone else, so the paths that it names must stay within it."""
    if not relative or relative.startswith("/") or ".." in relative.split("/") or {"\\", ":"} & set(relative):
        raise InputError(f"{folder}: refers to {relative!r}, which is outside the run")
    return folder / relative


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot create this folder: {error.strerror}") from None
