from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from agentloop.cli import options
from agentloop.plaintext import counted, one_line

if TYPE_CHECKING:
    from agentloop.scenario.acceptance import Acceptance

scenarios = Typer(help="List, read, check and start scenarios.", no_args_is_help=True, rich_markup_mode=None)

Selectors = Annotated[
    list[str] | None,
    Argument(metavar="[SCENARIO]...", help="Ids, families, suites or paths. Default: the whole library."),
]
OneScenario = Annotated[str, Argument(metavar="SCENARIO", help="An id, or the path of a file.")]


@scenarios.command("list")
def list_them(selectors: Selectors = None, form: options.FormatOption = "table") -> None:
    """List scenarios."""
    from agentloop.cli.listing import print_listing
    from agentloop.cli.terminal import print_json, tell
    from agentloop.commands.scenarios import list_scenarios

    found = list_scenarios(*selectors or ())
    if form == "json":
        keys = ("id", "family", "kind", "suites", "measurable", "prompt")
        print_json([{key: getattr(each, key) for key in keys} for each in found])
        return
    rows = [
        {
            "id": each.id,
            "suites": ", ".join(each.suites),
            "measured": str(sum(item.check.method == "geometry" for item in each.items)),
            "judged": str(sum(item.check.method == "judge" for item in each.items)),
            "prompt": one_line(each.prompt, 60),
        }
        for each in found
    ]
    families = counted(len({each.family for each in found}), "family", "families")
    print_listing(counted(len(found), "scenario"), f"in {families}", rows)
    if not selectors:
        tell("Generated tasks are listed apart: `agentloop scenarios list unseen replica`.")


@scenarios.command()
def show(scenario: OneScenario, form: options.FormatOption = "table") -> None:
    """Print a scenario's prompt and its acceptance table."""
    from agentloop.cli.terminal import print_json
    from agentloop.commands.scenarios import show_scenario

    (print_json if form == "json" else _print_acceptance)(show_scenario(scenario))


@scenarios.command()
def solve(scenario: OneScenario) -> None:
    """Print an answer that earns full credit: a generated task's solution, or a reference drawing."""
    from agentloop.commands.scenarios import solve_scenario

    print(solve_scenario(scenario).strip())


@scenarios.command()
def lint(
    selectors: Selectors = None,
    judge: options.OptionalJudgeOption = None,
    form: options.FormatOption = "table",
) -> None:
    """Find every problem in scenarios' files.

    Each item must be asked for by the prompt, and a reference drawing beside the file must pass.
    """
    from agentloop.cli.terminal import print_json, say, tell
    from agentloop.commands.scenarios import lint_scenarios

    results = lint_scenarios(*selectors or (), judge=judge)
    problems = [problem for result in results for problem in result.problems]
    if form == "json":
        print_json(results)
    for problem in problems:
        tell(f"error: {problem}")
    if form == "table":
        references = counted(sum(result.reference is not None for result in results), "reference drawing")
        found = counted(len(problems), "problem") if problems else "No problems"
        say(f"{found} in {counted(len(results), 'file')} and {references}.")
    if problems:
        raise Exit(2)


@scenarios.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="A family, such as cat-box, or cat-box/constrained.")],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where the family's folder goes.")] = Path(
        "scenarios"
    ),
    prompt: Annotated[str | None, Option(metavar="TEXT", help="The prompt of an open task.")] = None,
    like: Annotated[str | None, Option(metavar="SCENARIO", help="Start from a copy of this one.")] = None,
) -> None:
    """Write a scenario to edit. Nothing is overwritten."""
    import shlex

    from agentloop.cli.terminal import say, tell
    from agentloop.scenario.scaffold import new_scenario

    files = new_scenario(name, out=out, prompt=prompt, like=like)
    for file in files:
        say(str(file))
    tell(f"Edit it, then run `agentloop scenarios lint {shlex.quote(str(files[0]))}`.")


@scenarios.command()
def schema() -> None:
    """Print the JSON schema of a scenario's file, for editors."""
    from agentloop.scenario.scaffold import scenario_schema

    print(scenario_schema(), end="")


def _print_acceptance(table: "Acceptance") -> None:
    from agentloop.cli.listing import print_listing
    from agentloop.cli.terminal import say
    from agentloop.scenario.parts import span_in_words

    say(table.id, "bold")
    say(f"{table.prompt}\n")
    if table.language != "svg":
        windows = " and ".join(f"{width} by {height}" for width, height in table.viewports)
        say(f"The answer is in {table.language}{f', and is shown at {windows} px' if windows else ''}.\n")
    if table.inputs:
        print_listing(
            "Inputs", "", [{"key": key, "files": ", ".join(each)} for key, each in table.inputs.items()]
        )
    items = [
        {
            "item": each.id,
            "quoted words": f'"{each.quote}"' if each.quote else f"implied: {each.implied}",
            "dimension": each.dimension,
            "method": each.method,
            "check": f"{each.check}, {each.viewport[0]} px wide" if each.viewport else each.check,
            "tolerance": each.tolerance,
            "requires": ", ".join(each.requires),
            "leaves out": each.leaves_out or "",
        }
        for each in table.items
    ]
    print_listing("Items", "", items)
    parts = [
        {
            "part": name,
            "found by": f"the colour {part.colour}" if part.colour else "its id",
            "length": span_in_words(part.size) if part.size else "",
            "a judge confirms that it is": part.what or "",
        }
        for name, part in table.parts.items()
    ]
    if parts:
        print_listing("Parts", "", parts)
    dimensions = [{"dimension": name, "leaves out": text} for name, text in table.dimensions.items()]
    print_listing("Dimensions", "", dimensions)
