"""Reads a run's files without trusting them, and names each one that is not as it was written."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agentloop.audit.findings import FindingLog
from agentloop.errors import InputError
from agentloop.records import R, explain, sha256
from agentloop.trace.checksum import is_intact
from agentloop.trace.episode import LOG_NAME, EpisodeLog
from agentloop.trace.events import LoggedMessage, StoredFile
from agentloop.trace.files import inside, whole_lines
from agentloop.trace.results import EpisodeResult
from agentloop.trace.summarise import log_hash


class Hashes:
    def __init__(self, findings: FindingLog) -> None:
        self._findings = findings
        self._digests: dict[Path, str] = {}

    def expect(self, path: Path, digest: str, source: str) -> None:
        """`source` is what recorded the digest."""
        if path not in self._digests:
            self._read(path)
        if self._digests.get(path, digest) != digest:
            self._findings.note(path, "altered", f"its hash is not the one in {source}{_cause(path)}")

    def expect_files_of(self, record: BaseModel, folder: Path, holder: Path) -> None:
        for stored in _stored_files(record):
            try:
                self.expect(inside(folder, stored.path), stored.sha256, holder.name)
            except InputError:
                self._findings.note(holder, "altered", f"it names {stored.path!r}, which is outside the run")

    def sealed(self, kind: type[R], path: Path) -> R | None:
        data = self._read(path)
        return None if data is None else self._unsealed(kind, data, path, "it")

    def sealed_lines(self, kind: type[R], path: Path) -> list[R]:
        """The intact lines of a log."""
        data = self._read(path) or b""
        self._check_tail(path, data)
        lines = enumerate(data.split(b"\n")[:-1], start=1)
        records = (self._unsealed(kind, line + b"\n", path, f"line {number}") for number, line in lines)
        return [record for record in records if record]

    def log(self, folder: Path, results: list[EpisodeResult]) -> EpisodeLog | None:
        """The log, if it starts as each of these results remembers it. Its files are checked too."""
        path = folder / LOG_NAME
        if not (path.exists() or any(result.log_lines for result in results) or any(folder.glob("turn-*"))):
            return EpisodeLog(folder)  # not begun
        if (data := self._read(path)) is None:
            return None
        self._check_tail(path, data)
        lines, _ = whole_lines(path)
        if any(log_hash(lines[: result.log_lines]) != result.log_sha256 for result in results):
            self._findings.note(path, "altered", f"its hash is not the one in results.jsonl{_cause(path)}")
        try:
            log = EpisodeLog(folder)
        except InputError as error:
            self._findings.note(path, "altered", str(error).removeprefix(f"{path}, "))
        if self._findings.faults_any(path):
            return None  # its word is no evidence against the files that it names
        for event in log.events:
            self.expect_files_of(event, folder, path)
        return log

    def _read(self, path: Path) -> bytes | None:
        try:
            data = path.read_bytes()
        except OSError as error:
            self._findings.note(path, "lost", error.strerror or "it cannot be read")
            return None
        self._findings.checked["files"] += path not in self._digests
        self._digests[path] = sha256(data)
        return data

    def _unsealed(self, kind: type[R], data: bytes, path: Path, subject: str) -> R | None:
        if not is_intact(data):
            self._findings.note(path, "altered", f"{subject} does not match its own seal{_cause(path)}")
            return None
        try:
            return kind.model_validate_json(data)
        except ValidationError as error:
            reason = f"{subject} is intact, but this version cannot read it: {explain(error)}"
            self._findings.note(path, "not-repeated", reason)
            return None

    def _check_tail(self, path: Path, data: bytes) -> None:
        """A crash can cut the last line short, but cannot put anything else where its line end belongs."""
        tail = data.rpartition(b"\n")[2].decode(errors="replace")
        try:
            _, end = json.JSONDecoder().raw_decode(tail)
        except (ValueError, RecursionError):
            end = len(tail) if tail.lstrip("\0")[:1] in ("", "{") else 0
        if end < len(tail):
            self._findings.note(path, "altered", "there are stray bytes at its end")


def _cause(path: Path) -> str:
    """A run is written with bare line feeds."""
    data = path.read_bytes()
    converted = path.suffix != ".png" and data.count(b"\r\n") == data.count(b"\n") > 0
    hint = "; its line ends are now CRLF, as Git's autocrlf makes them (add `* -text` to .gitattributes)"
    return hint if converted else ""


def _stored_files(value: object) -> Iterator[StoredFile]:
    if isinstance(value, StoredFile):
        yield value
    elif isinstance(value, BaseModel) and not isinstance(value, LoggedMessage):  # many, and they hold none
        for _, each in value:
            yield from _stored_files(each)
    elif isinstance(value, tuple):
        for each in value:
            yield from _stored_files(each)
