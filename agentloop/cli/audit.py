from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from agentloop.cli import options
from agentloop.plaintext import counted, one_line

if TYPE_CHECKING:
    from agentloop.audit.findings import Audit, Counted

_WORK: "dict[Counted, tuple[str, str]]" = {
    "files": ("Hashed", "file"),
    "drawings": ("rendered", "drawing"),
    "scorecards": ("repeated", "scorecard"),
    "rows": ("recomputed", "board row"),
}
_MEANINGS = {
    "pass": "Passed: no file is altered or lost, and the numbers follow from the files.",
    "fail": "Failed: the files above are not as they were written, or do not follow from the others.",
    "inconclusive": "Inconclusive: no file is altered or lost, but this installation cannot repeat them all.",
}


def audit(
    run: options.RunArgument,
    quick: Annotated[
        bool, Option("--quick", help="Check the hashes and the arithmetic, but render and measure nothing.")
    ] = False,
    form: options.FormatOption = "table",
    scenarios: Annotated[
        list[str] | None,
        Option("--scenario", "-s", metavar="FILE", help="Run this scenario's `python` checks. Repeatable."),
    ] = None,
) -> None:
    """Check that a run is as it was written, and that its numbers follow from its drawings.

    It works offline, changes nothing, and names any file that was altered or lost.
    """
    from agentloop.audit.auditor import audit
    from agentloop.cli.progress import hooks_for, showing_progress
    from agentloop.cli.terminal import print_json

    with showing_progress(lambda _: "The audit has no verdict.", only_reads=True) as watcher:
        result = audit(run, repeat=not quick, scenarios=scenarios or (), hooks=hooks_for(watcher))
    (print_json if form == "json" else _print)(result)
    if result.verdict != "pass":
        raise Exit(1)


def _print(result: "Audit") -> None:
    from agentloop.cli.terminal import console

    done = [
        f"{verb} {counted(result.checked[name], noun)}"
        for name, (verb, noun) in _WORK.items()
        if result.checked[name] or name == "files"
    ]
    lines = [
        *((f"{each.kind}: {each.file}: {each.message}", "red") for each in result.findings),
        *((f"version: {each}", "yellow") for each in result.versions),
        *((f"unfinished: {each}", "yellow") for each in result.unfinished),
        (f"{', '.join(done)}.", ""),
        (_MEANINGS[result.verdict], "bold"),
    ]
    for line, style in lines:
        console().print(one_line(line), style=style, soft_wrap=True)
