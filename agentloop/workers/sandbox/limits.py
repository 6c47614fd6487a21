"""What a confined program may use, and the two ways in which running one fails."""

from dataclasses import dataclass
from pathlib import Path

from agentloop.errors import InputError


@dataclass(frozen=True)
class Limits:
    processor_seconds: int = 15
    seconds: float = 45
    """By the clock. It is generous, so that a busy machine is not taken for a slow program."""
    memory_mb: int = 1024
    """Beyond what the libraries held when the program began."""
    output_mb: int = 32
    """For its answer, and again for all the files that it writes."""
    files: int = 200
    readable: tuple[Path, ...] = ()
    """Folders that it may read, besides its own and the libraries."""


class Stopped(Exception):
    """The program's own fault. The message completes "The program ..."."""


class NoSandboxError(InputError):
    """This machine cannot confine a program, so none is run."""

    def __str__(self) -> str:
        return (
            f"a model's Python is not run here, because the sandbox failed its test: {self.args[0]}. "
            "It needs macOS, or Linux with Landlock (5.13 or later) and libseccomp"
        )
