from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from agentloop.cli import options
from agentloop.plaintext import counted

if TYPE_CHECKING:
    from agentloop.commands.exam import ExamOutcome
    from agentloop.commands.exam_plan import ExamEstimate

_CARRY_ON = "The same command asks only what is left."


def exam(
    judge: Annotated[
        str | None, Option(metavar="MODEL", help="Who sits it. With --run, the default is the run's own.")
    ] = None,
    run: Annotated[
        Path | None,
        Option("--run", metavar="RUN", help="Instead, examine it on this run's drawings and your labels."),
    ] = None,
    votes: Annotated[
        Path | None, Option(metavar="FILE", help="Instead, compare its ratings with human pairwise votes.")
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="A fifth of it. It can fail a judge, never pass one.")
    ] = False,
    keep_going: Annotated[bool, Option("--keep-going", help="Do not stop at a clear failure.")] = False,
    require_pass: Annotated[bool, Option("--require-pass", help="Exit with 1 unless it has passed.")] = False,
    seed: Annotated[int, Option(metavar="N", help="Another seed draws other pictures.")] = 0,
    out: Annotated[Path, Option(metavar="DIR", help="Results go to exams/ in this folder.")] = Path("traces"),
    config: options.ConfigOption = None,
    size: options.SizeOption = None,
    concurrency: options.ConcurrencyOption = None,
    max_cost: Annotated[float | None, Option(metavar="USD", help="A cap on this command alone.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the likely cost; send nothing.")] = False,
    no_preflight: options.NoPreflightOption = False,
    form: options.FormatOption = "table",
) -> None:
    """Find out what a judge can see, on pictures whose answers are known.

    Boards then show its standing. A judge that fails has still finished, so the exit status is 0.
    """
    from agentloop.cli.progress import hooks_for, showing_progress
    from agentloop.cli.settings import load_config
    from agentloop.cli.terminal import print_json, say, tell
    from agentloop.commands.exam import exam
    from agentloop.commands.exam_plan import estimate_exam

    wanted = load_config(config).changed(size=size, concurrency=concurrency, max_cost=max_cost)
    if dry_run:
        estimate = estimate_exam(judge, run=run, votes=votes, quick=quick, config=wanted)
        if form == "json":
            print_json(estimate)
        else:
            say(_cost(estimate))
        return
    with showing_progress(lambda _: _CARRY_ON, "drawings") as watcher:
        outcome = exam(
            judge,
            run=run,
            votes=votes,
            quick=quick,
            keep_going=keep_going,
            seed=seed,
            out=out,
            config=wanted,
            preflight=not no_preflight,
            on_estimate=lambda estimate: tell(_cost(estimate)),
            hooks=hooks_for(watcher),
        )
    if form == "json":
        print_json(outcome.to_json())
    else:
        _print_tables(outcome)
    for line in _remarks(outcome):
        tell(line)
    if not outcome.complete or (require_pass and not (outcome.exam and outcome.exam.verdict == "pass")):
        raise typer.Exit(1)


def _cost(estimate: "ExamEstimate") -> str:
    from agentloop.boards.figures import dollars

    left_out = "".join(f" With no browser, the {name} questions are left out." for name in estimate.left_out)
    calls = f"At most {counted(estimate.calls, 'call')} to {estimate.judge}"
    return f"{calls}, estimated cost {dollars(estimate.cost)}. {estimate.assumptions}{left_out}"


def _print_tables(outcome: "ExamOutcome") -> None:
    from agentloop.cli.terminal import print_sheets, say
    from agentloop.tables import exam

    lines = []
    if outcome.exam and outcome.sat:
        print_sheets(exam.exam_sheets(outcome.exam))
        lines += exam.exam_lines(outcome.exam)
    if outcome.votes:
        print_sheets(exam.taste_sheets(outcome.votes))
    if outcome.run:
        print_sheets(exam.run_sheets(outcome.run))
        lines += exam.run_lines(outcome.run)
    for line in (*lines, *(f"What it got wrong: {page}" for page in outcome.pages)):
        say(line)


def _remarks(outcome: "ExamOutcome") -> list[str]:
    from agentloop.trace.results import is_of_the_cap

    if outcome.complete:
        return outcome.warnings
    problems = [f"{counted(calls, 'call')}: {problem}" for problem, calls in outcome.problems.items()]
    capped = " Give it a higher --max-cost." if any(map(is_of_the_cap, outcome.problems)) else ""
    return [*outcome.warnings, *problems[:5], f"The exam is incomplete. {_CARRY_ON}{capped}"]
