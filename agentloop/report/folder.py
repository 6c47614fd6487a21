"""Puts a report in its folder, replacing an earlier report's files and never anyone else's."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentloop.errors import InputError
from agentloop.records import Record, sha256
from agentloop.trace.files import inside, read_record, write_record

INVENTORY_NAME = ".agentloop-report.json"
_DRAFT_NAME = ".agentloop-draft"


class Inventory(Record):
    files: dict[str, tuple[str, ...]]
    """The SHA-256 of what a report wrote at each path; two while one report replaces another."""


class Draft:
    """A report that is being written, out of sight."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        path = inside(self.folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, data: bytes | str) -> None:
        self.path(name).write_bytes(data if isinstance(data, bytes) else data.encode(errors="replace"))


@contextmanager
def publishing(out: Path) -> Iterator[Draft]:
    """The draft moves into `out` only once it is whole, and only if nothing else is in its way."""
    draft, listing = Draft(out / _DRAFT_NAME), out / INVENTORY_NAME
    shutil.rmtree(draft.folder, ignore_errors=True)  # left by a report that was killed
    try:
        draft.folder.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"{out}: cannot write a report here: {error.strerror}") from None
    try:
        earlier = read_record(Inventory, listing).files if listing.exists() else {}
        _refuse_to_replace(out, "index.html", earlier)  # the likeliest clash, found before the work
        yield draft
        paths = (path for path in draft.folder.rglob("*") if path.is_file())
        written = {path.relative_to(draft.folder).as_posix(): (sha256(path.read_bytes()),) for path in paths}
        for name in written:
            _refuse_to_replace(out, name, earlier)
        both = {name: (*earlier.get(name, ()), *written.get(name, ())) for name in earlier | written}
        write_record(listing, Inventory(files=both))
        for name in written:
            (draft.folder / name).replace(Draft(out).path(name))
        for name in earlier.keys() - written.keys():
            _remove_stale(out, name, earlier)
        write_record(listing, Inventory(files=dict(sorted(written.items()))))
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)


def _is_ours(out: Path, name: str, earlier: dict[str, tuple[str, ...]]) -> bool:
    """A file that has been edited since is the user's now."""
    path = inside(out, name)
    if _detour(out, name) or path.is_symlink() or not path.is_file():
        return False
    return name in earlier and sha256(path.read_bytes()) in earlier[name]


def _detour(out: Path, name: str) -> Path | None:
    """A link or a file where one of the path's folders should be."""
    folders = (out / parent for parent in Path(name).parents[:-1])
    return next((each for each in folders if each.is_symlink() or each.is_file()), None)


def _refuse_to_replace(out: Path, name: str, earlier: dict[str, tuple[str, ...]]) -> None:
    obstacle = _detour(out, name) or out / name
    if os.path.lexists(obstacle) and not _is_ours(out, name, earlier):
        why = "was changed after the last report" if name in earlier else "is not from an earlier report"
        raise InputError(f"{obstacle} {why}, and would be replaced; move it or choose another -o")


def _remove_stale(out: Path, name: str, earlier: dict[str, tuple[str, ...]]) -> None:
    if _is_ours(out, name, earlier):
        (out / name).unlink()
        with suppress(OSError):  # the first folder that still holds something ends it
            for parent in Path(name).parents[:-1]:
                (out / parent).rmdir()
