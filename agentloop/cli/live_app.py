"""`--watch`: the replay app beside a running job. It has its own process, so leaving it stops nothing."""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from agentloop.cli.terminal import tell
from agentloop.errors import InputError
from agentloop.trace.files import write_file


class LiveApp:
    """While the app has the terminal, whatever this process prints is held back."""

    def __init__(self) -> None:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise InputError("--watch needs a terminal; without it, progress is printed line by line")
        self._process: subprocess.Popen[bytes] | None = None
        self._held = ExitStack()
        self._home = Path.cwd()  # a workflow may change it

    def open(self, folder: Path) -> None:
        self._folder = folder
        self._ending = Path(self._held.enter_context(tempfile.TemporaryDirectory())) / "ending"
        command = ["-P", "-m", "agentloop", "replay", str(self._home / folder), "--job", str(self._ending)]
        # It draws on stderr's terminal, so stdout is free to be a pipe.
        self._process = subprocess.Popen(
            [sys.executable, *command],
            stdout=2,
            cwd=self._home,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        for descriptor in filter(os.isatty, (1, 2)):
            self._hold(descriptor)

    def is_open(self) -> bool:
        if self._process and self._process.poll() is not None:
            self._close()
            again = f"agentloop replay {shlex.quote(str(self._folder))}"
            tell(f"The run carries on, and Ctrl-C stops it. In another terminal, `{again}` shows it.")
        return self._process is not None

    def wait(self, ending: str) -> None:
        """Tells the app how the job ended, and waits until the user leaves it."""
        if self._process:
            try:
                with suppress(OSError):  # a full disk may be why it ended
                    write_file(self._ending, ending.encode())
                self._process.wait()
            finally:
                self._close()

    def _hold(self, descriptor: int) -> None:
        """By descriptor, which also catches what a workflow's libraries and child processes print."""
        _flush()
        terminal, held = os.dup(descriptor), self._held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        os.dup2(held.fileno(), descriptor)

        @self._held.callback
        def release() -> None:
            _flush()
            os.dup2(terminal, descriptor)
            held.seek(0)
            with os.fdopen(terminal, "wb") as screen:
                screen.write(held.read())

    def _close(self) -> None:
        self._process = None
        self._held.close()


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
