"""How a run is going, and how it went."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agentloop.models.protocol import Usage
from agentloop.trace.results import is_of_the_cap


@dataclass(frozen=True)
class Progress:
    """Counts only the work of this invocation, so a resumed run starts again from 0."""

    folder: Path
    total: int
    finished: int
    incomplete: int
    """Of the finished episodes, those with something missing."""
    usage: Usage
    seconds_left: float | None


Watcher = Callable[[Progress], None]


def seconds_left(started: float, finished: int, total: int) -> float | None:
    """At the pace so far. `started` is from `time.monotonic`."""
    return (time.monotonic() - started) * (total - finished) / finished if finished else None


@dataclass(frozen=True)
class RunOutcome:
    folder: Path
    scorer: str
    incomplete: int
    """How many episodes have a drawing that is missing or unscored."""
    problems: dict[str, int]
    """Why, with the number of episodes for each reason."""
    usage: Usage
    """What this invocation used, drawers and judge together."""

    @property
    def complete(self) -> bool:
        return self.incomplete == 0

    @property
    def capped(self) -> bool:
        """The cap left something undone."""
        return any(map(is_of_the_cap, self.problems))
