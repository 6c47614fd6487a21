"""Copies pictures and sources from runs into the site, each once, and never as anything that can run."""

import re
from pathlib import Path

from agentloop.bitmaps import png_to_send
from agentloop.records import sha256
from agentloop.report.folder import Draft
from agentloop.scenario.files import InputFile
from agentloop.trace.events import StoredFile
from agentloop.trace.files import inside
from agentloop.trace.run import Run

_SIGNATURES = {"png": re.compile(rb"\x89PNG\r\n\x1a\n"), "webp": re.compile(rb"RIFF....WEBP", re.DOTALL)}


class Media:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._copied: set[str] = set()
        self._by_hash: dict[str, str | None] = {}
        self._given: dict[str, str | None] = {}
        self.lost: list[Path] = []
        """Files that a run names, but that are gone or are not what it says."""

    def picture(self, run: Path, path: Path) -> str | None:
        data = self.read(run, path)
        suffix = next((suffix for suffix, start in _SIGNATURES.items() if start.match(data)), None)
        return self._copy(path, data, suffix)

    def stored(self, run: Path, folder: Path, file: StoredFile) -> str | None:
        """A picture that the run has a hash of. Turns share most of their evidence, so it is read once."""
        if self._by_hash.get(file.sha256) is None:
            self._by_hash[file.sha256] = self.picture(run, inside(folder, file.path))
        return self._by_hash[file.sha256]

    def source(self, run: Path, path: Path) -> str | None:
        """As .txt, because a browser would open an .svg as a live document, scripts and all.

        The byte order mark gives the encoding, and stops a browser from guessing at the type.
        """
        data = self.read(run, path)
        return self._copy(path, b"\xef\xbb\xbf" + data.removeprefix(b"\xef\xbb\xbf"), "txt" if data else None)

    def given(self, run: Run, file: InputFile) -> str | None:
        """One of a task's pictures, as a model is sent it."""
        if file.sha256 not in self._given:
            data = self.input(run, file)
            self._given[file.sha256] = self.add(png_to_send(data), "png") if data else None
        return self._given[file.sha256]

    def input(self, run: Run, file: InputFile) -> bytes:
        data = self.read(run.folder.resolve(), run.input_path(file))
        if sha256(data) == file.sha256:
            return data
        self.lost.append(run.input_path(file))
        return b""

    def read(self, run: Path, path: Path) -> bytes:
        # A link in someone else's run must not carry a file of ours into a report that we then share.
        return path.read_bytes() if path.is_file() and path.resolve().is_relative_to(run) else b""

    def _copy(self, path: Path, data: bytes, suffix: str | None) -> str | None:
        if suffix is None:
            self.lost.append(path)
            return None
        return self.add(data, suffix)

    def add(self, data: bytes, suffix: str) -> str:
        digest = sha256(data)
        name = f"media/{digest[:2]}/{digest[2:20]}.{suffix}"
        if name not in self._copied:
            self._draft.write(name, data)
            self._copied.add(name)
        return name
