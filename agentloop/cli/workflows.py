import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from agentloop.cli import options

workflows = Typer(help="List, read and start workflows.", no_args_is_help=True, rich_markup_mode=None)


@workflows.command("list")
def list_them(config: options.ConfigOption = None, form: options.FormatOption = "table") -> None:
    """List the bundled workflows, and those of a settings file."""
    from agentloop.cli.listing import print_listing
    from agentloop.cli.settings import load_config
    from agentloop.cli.terminal import print_json
    from agentloop.commands.workflows import list_workflows

    found = list_workflows(load_config(config))
    if form == "json":
        print_json(found)
        return
    rows = [
        {"name": arm.name, "sees": "yes" if arm.sees else "no", "what it does": arm.about} for arm in found
    ]
    print_listing("Workflows", "name them in --arms", rows)


@workflows.command()
def show(
    name: Annotated[str, Argument(metavar="NAME")],
    config: options.ConfigOption = None,
    form: options.FormatOption = "table",
) -> None:
    """Print a workflow's graph, and its prompts or code."""
    from agentloop.cli.settings import load_config
    from agentloop.cli.streams import prints_to_stderr
    from agentloop.cli.terminal import print_json, say
    from agentloop.commands.workflows import show_workflow

    with prints_to_stderr():
        shown = show_workflow(name, load_config(config))
    if form == "json":
        print_json(shown)
        return
    say(f"{name}: {shown.arm.about}", "bold")
    if shown.edges:
        say("\nGraph", "bold cyan")
    for node in dict.fromkeys(source for source, _ in shown.edges):
        targets = (target.strip("_") for source, target in shown.edges if source == node)
        say(f"{node.strip('_')} -> {' | '.join(targets)}")
    system = {"System prompt": shown.arm.settings.system} if shown.arm.settings.system else {}
    for title, text in (system | shown.files).items():
        say(f"\n{title}", "bold cyan")
        say(text.rstrip())


@workflows.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="Lower-case letters, digits and _.")],
    like: Annotated[
        str, Option(metavar="WORKFLOW", help="chat, patch or tools for code; look for settings and prompts.")
    ] = "chat",
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where the files go.")] = Path(),
) -> None:
    """Write a workflow to edit, and a settings file that runs it. Nothing is overwritten."""
    from agentloop.cli.terminal import say, tell
    from agentloop.commands.workflows import new_workflow

    files = new_workflow(name, like=like, out=out)
    for file in files:
        say(str(file))
    tell(f"Edit them, then run `agentloop run --config {shlex.quote(str(files[0]))} -m MODEL`.")
