from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from agentloop.cli import gates, options
from agentloop.errors import InputError

if TYPE_CHECKING:
    from agentloop.commands.check import CheckedFile


def check(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Answers in the scenario's language, or raw replies.")
    ],
    scenario: options.OneScenarioOption,
    judge: options.OptionalJudgeOption = None,
    evidence: Annotated[
        Path | None, Option(metavar="DIR", help="Save each drawing and the pictures of its measurements.")
    ] = None,
    fail_under: Annotated[
        float | None,
        Option(metavar="SCORE", help="Exit with 1 if a file scores less. 0.8 and 80 are the same."),
    ] = None,
    size: options.SizeOption = None,
    config: options.ConfigOption = None,
    form: options.FormatOption = "table",
) -> None:
    """Score drawings against a scenario's rubric, item by item."""
    from agentloop.cli.settings import load_config
    from agentloop.cli.terminal import print_json, tell
    from agentloop.commands.check import check

    if fail_under is not None and not 0 <= fail_under <= 100:
        raise InputError(f"--fail-under: {fail_under:g} is neither a fraction nor points out of 100")
    if len(set(scenario)) > 1:
        raise InputError("check takes one scenario; `agentloop import` scores drawings of several")
    results = check(files, scenario[0], judge=judge, evidence=evidence, size=size, config=load_config(config))
    if form == "json":
        print_json(results)
    else:
        for result in results:
            _print(result)
    if any(item.status == "skipped" for result in results for item in result.items):
        tell("Items that need a judge were skipped; name one with --judge.")
    if evidence:
        tell(f"The pictures are in {evidence}")
    problems = [problem for result in results if (problem := _problem(result, gates.as_fraction(fail_under)))]
    for problem in problems:
        tell(f"error: {problem}")
    if problems:
        raise Exit(2 if any(result.unreadable for result in results) else 1)


def _problem(result: "CheckedFile", least: float | None) -> str | None:
    if result.unreadable:
        return result.unreadable
    if result.broken:
        return f"{result.file}: {result.broken.message} ({result.broken.code})"
    if result.unscored:
        return f"{result.file}: unscored: {result.unscored}"
    if least is not None and result.task is None:
        return f"{result.file}: there is no score to hold against --fail-under"
    if least is not None and result.task is not None and round(result.task, 9) < least:
        return f"{result.file}: task {100 * result.task:.1f} is under {100 * least:g}"
    return None


def _print(result: "CheckedFile") -> None:
    from agentloop.boards.figures import points
    from agentloop.cli.listing import print_listing

    if result.unreadable:
        return
    scores = {"task": result.task, "preference": result.preference, "blend": result.blend}
    headline = ", ".join(f"{name} {points(score)}" for name, score in scores.items() if score is not None)
    parts = ", ".join(f"{name} {points(score)}" for name, score in result.dimensions.items())
    if headline and not result.judged:
        headline += ", measured only"
    notes = [
        *([f"no picture: {result.broken.message}"] if result.broken else []),
        *(f"mended: {each.code}: {each.message}" for each in result.mends),
        *(f"warning: {each.code}: {each.message}" for each in result.warnings),
    ]
    graded = any(item.credit is not None for item in result.items)
    rows = [
        {
            "item": item.id,
            "status": item.status,
            **({"credit": "" if item.credit is None else points(item.credit)} if graded else {}),
            "dimension": item.dimension,
            "method": item.method,
            "tolerance": item.tolerance or "",
            "reason": f'"{item.answer}": {item.reason}' if item.answer else item.reason,
        }
        for item in result.items
    ]
    subtitle = f"{headline} ({parts})" if parts else headline or "no score"
    print_listing(result.file, subtitle, [] if result.broken else rows, notes)
