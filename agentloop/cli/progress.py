"""Shows a run's progress on stderr, and how it ended."""

import gc
import re
import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import cache
from pathlib import Path

import typer
from rich.progress import BarColumn, SpinnerColumn, TextColumn
from rich.progress import Progress as Bar

from agentloop.boards.board import board
from agentloop.boards.figures import dollars
from agentloop.boards.scored_run import ScoredRun
from agentloop.cli.board import print_boards
from agentloop.cli.live_app import LiveApp
from agentloop.cli.options import BoardFormat
from agentloop.cli.streams import prints_to_stderr
from agentloop.cli.terminal import console, tell
from agentloop.compare.decisions import decisions_of
from agentloop.models.protocol import Usage
from agentloop.plaintext import counted
from agentloop.runner.progress import Progress, RunOutcome, Watcher
from agentloop.runner.resources import Hooks
from agentloop.tables.experiments import decision_lines
from agentloop.trace.run import Run
from agentloop.trace.spending import run_usage

_SECONDS_BETWEEN_LOG_LINES = 15


class _Display:
    """A live bar in a terminal, and in a log a line now and then, if there is news."""

    def __init__(self, unit: str, app: LiveApp | None, only_reads: bool) -> None:
        columns = SpinnerColumn(), BarColumn(12), TextColumn("{task.description}", markup=False)
        errors = console(stderr=True)
        errors.soft_wrap = True  # a key that was folded over two lines would not be recognised
        self.bar = Bar(*columns, console=errors, transient=True, disable=not errors.is_terminal)
        self._unit, self._app, self._only_reads = unit, app, only_reads
        self.latest: Progress | None = None
        opening = "starting" if only_reads else "starting, and checking the models"
        self._task = self.bar.add_task(opening, total=None)
        self._logged, self._logged_at = "", time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if self.latest is None:
            # The imports are done and will live on, so from here garbage is cheap to collect early.
            gc.freeze()
            gc.set_threshold(5_000, 3, 3)
            if not self._only_reads:
                tell(f"Writing to {progress.folder}")
            if self._app:
                self.show_bar(False)
                self._app.open(progress.folder)
        self.latest = progress
        line = self._line(progress)
        self.bar.update(self._task, total=progress.total, completed=progress.finished, description=line)
        if self._app and not self._app.is_open():
            self.show_bar(True)
        if self.bar.disable and time.monotonic() - self._logged_at > _SECONDS_BETWEEN_LOG_LINES:
            self.log(progress)

    def log(self, progress: Progress) -> None:
        """The time left moves with the clock alone, so it is no news."""
        if (news := self._line(replace(progress, seconds_left=None))) != self._logged:
            self._logged, self._logged_at = news, time.monotonic()
            tell(self._line(progress))

    def show_bar(self, shown: bool) -> None:
        if not self.bar.disable:
            (self.bar.start if shown else self.bar.stop)()

    def _line(self, progress: Progress) -> str:
        parts = [
            f"{progress.finished}/{progress.total} {self._unit}",
            f"{progress.incomplete} incomplete" if progress.incomplete else "",
            "" if self._only_reads else _spent(progress.usage),
            f"{timedelta(seconds=round(progress.seconds_left))} left" if progress.seconds_left else "",
        ]
        return ", ".join(filter(None, parts))


@contextmanager
def showing_progress(
    advice: Callable[[object], str],
    unit: str = "episodes",
    app: LiveApp | None = None,
    *,
    only_reads: bool = False,
) -> Iterator[Watcher]:
    """An interruption exits with 1, and gives the `advice` for the folder that was being written.

    Work that `only_reads` spends nothing, and needs no closing line.
    """
    display, ending = _Display(unit, app, only_reads), "stopped"
    usual = gc.get_threshold()
    try:
        try:
            display.show_bar(True)
            yield display
            last = display.latest
            ending = "incomplete" if last and (last.incomplete or last.finished < last.total) else "finished"
        finally:
            gc.unfreeze()
            gc.set_threshold(*usual)
            display.show_bar(False)
            if app:
                app.wait(ending)
    except KeyboardInterrupt:
        tell(f"Interrupted. {advice(display.latest.folder)}" if display.latest else "Interrupted.")
        raise typer.Exit(1) from None
    if only_reads:
        return
    if display.latest:
        display.log(display.latest)
    else:
        tell("Nothing was left to do.")


def hooks_for(watcher: Watcher | None = None) -> Hooks:
    """Each warning is printed once."""
    return Hooks(watcher, warn=cache(lambda warning: tell(f"warning: {warning}")))


def run_with_progress(
    work: Callable[[Watcher], RunOutcome],
    form: BoardFormat,
    carry_on: str | None = None,
    *,
    in_app: bool = False,
    config: Path | None = None,
) -> RunOutcome:
    """Do the work and print its boards. Exits with 1 if it is incomplete, and says how to `carry_on`."""

    def advice(folder: object) -> str:
        words = [str(folder), *(["--config", str(config)] if config else [])]
        return carry_on or f"`agentloop resume {shlex.join(words)}` finishes it."

    with prints_to_stderr(), showing_progress(advice, app=LiveApp() if in_app else None) as watcher:
        outcome = work(watcher)
    if in_app and (whole := run_usage(Run.open(outcome.folder))) and whole.calls > outcome.usage.calls:
        tell(f"With its earlier work, the run comes to {_spent(whole)}.")
    print_boards(board(outcome.folder, scorer=outcome.scorer), form)
    _tell_decisions(outcome)
    if outcome.complete:
        return outcome
    for problem, episodes in list(outcome.problems.items())[:5]:
        tell(f"{counted(episodes, 'episode')}: {problem}")
    hint = " Give it a higher --max-cost." if outcome.capped else ""
    lasting = any(re.search(r"\b(bad-key|bad-request|quota|code): ", problem) for problem in outcome.problems)
    if outcome.capped and outcome.usage.calls and outcome.usage.cost is None:
        tell(
            "Some replies came with no token counts, so the cap counted each as the most that it could cost."
        )
    first = "Mend the cause, and then " if lasting else ""
    tell(f"The run is incomplete. {first}{advice(outcome.folder)}{hint}")
    raise typer.Exit(1)


def _tell_decisions(outcome: RunOutcome) -> None:
    run = Run.open(outcome.folder)
    if not (rule := run.manifest.settings.until_decided):
        return
    decisions = decisions_of(ScoredRun.open(run, outcome.scorer))
    for line in decision_lines(decisions):
        tell(line)
    if outcome.complete and any(each.open for each in decisions):
        more = shlex.join([str(outcome.folder), f"--{rule.adds}", str(2 * rule.limit)])
        tell(f"The limit of {rule.limit:,} {rule.adds} was reached. `agentloop extend {more}` goes on.")


def _spent(usage: Usage) -> str:
    tokens = "tokens unknown" if usage.tokens is None else counted(usage.tokens, "token")
    tokens += f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    cost = "cost unknown" if usage.cost is None else dollars(usage.cost)
    return f"{counted(usage.calls, 'call')}, {tokens}, {cost}"
