"""The `agentloop` program."""

import gc
import sys
import warnings
from typing import Annotated, Any

import typer

from agentloop import __version__
from agentloop.cli.audit import audit
from agentloop.cli.board import board
from agentloop.cli.check import check
from agentloop.cli.compare import compare
from agentloop.cli.demo import demo
from agentloop.cli.exam import exam
from agentloop.cli.export import export
from agentloop.cli.extend import extend
from agentloop.cli.import_drawings import import_drawings
from agentloop.cli.render import render
from agentloop.cli.replay import replay
from agentloop.cli.report import report
from agentloop.cli.resume import resume
from agentloop.cli.run import run
from agentloop.cli.scenarios import scenarios
from agentloop.cli.score import score
from agentloop.cli.streams import printing_no_keys
from agentloop.cli.tune import tune
from agentloop.cli.workflows import workflows
from agentloop.errors import AgentloopError, InputWarning
from agentloop.plaintext import one_line

app = typer.Typer(
    name="agentloop",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # it would print local variables, and those may hold keys
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo)
app.command()(run)
app.command()(resume)
app.command()(extend)
app.command()(board)
app.command()(compare)
app.command()(replay)
app.command()(report)
app.command()(score)
app.command()(check)
app.command("import")(import_drawings)
app.add_typer(scenarios, name="scenarios")
app.add_typer(workflows, name="workflows")
app.command()(export)
app.command()(tune)
app.command()(exam)
app.command()(audit)
app.command()(render)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"agentloop {__version__}")
        raise typer.Exit


@app.callback()
def _agentloop(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Does a model draw better when it can look at its own picture?

    Exit status: 0 done (a low score is still done); 1 incomplete, unrenderable or under a threshold;
    2 bad input.
    """


def _print_input_warnings() -> None:
    """Each once, as one line, however many times its file is read."""
    show_others, shown = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is not InputWarning:
            show_others(message, category, *place, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            print(f"warning: {one_line(str(message))}", file=sys.stderr)

    warnings.showwarning = show
    warnings.simplefilter("always", InputWarning)


def main(arguments: list[str] | None = None) -> None:
    # By default the collector runs so often that it slows both imports and long runs.
    gc.set_threshold(30_000)
    with printing_no_keys(), warnings.catch_warnings():
        _print_input_warnings()
        try:
            app(arguments, prog_name="agentloop")
        except AgentloopError as error:
            print(f"error: {one_line(str(error))}", file=sys.stderr)
            sys.exit(error.exit_status)
        except OSError as error:
            print(f"error: {one_line(str(error))}", file=sys.stderr)
            sys.exit(1)
