"""A Python script that draws with matplotlib. It runs only in the sandbox, where `plotting/` takes over."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from agentloop.font_names import FOLDER
from agentloop.languages.language import Compiled, CompileError, Language, installed
from agentloop.languages.plotting.plotted import Plotted
from agentloop.workers.sandbox.host import Program, require_sandbox, run_confined
from agentloop.workers.sandbox.limits import Limits, Stopped

LIMITS = Limits(readable=(FOLDER,))


def run_script(source: str, folder: Path, limits: Limits = LIMITS) -> Compiled:
    try:
        plotted = Plotted.model_validate_json(run_confined(_load, source, folder, limits))
    except Stopped as stopped:
        raise CompileError(f"The script was stopped: it {stopped}.") from None
    except ValidationError:
        raise CompileError("The script wrote to a file that it had not opened.") from None
    if plotted.error is not None:
        raise CompileError(plotted.error, plotted.line)
    return Compiled("svg", plotted.svg.encode(), plotted.warnings[:5])


def _load() -> Program:
    # matplotlib reads these as it is imported. The user's own settings and fonts must not change a chart.
    with TemporaryDirectory() as empty:
        os.chdir(empty)
        os.environ.update(MPLCONFIGDIR=empty, MPLBACKEND="agg", MPL_IGNORE_SYSTEM_FONTS="1")
        from agentloop.languages.plotting.script import warmed_up

        del os.environ["MPL_IGNORE_SYSTEM_FONTS"], os.environ["MPLCONFIGDIR"]  # the first hides ours too
        os.chdir("/")
        return warmed_up()


def ready() -> str:
    compiler = installed("charts", "matplotlib")
    installed("charts", "pandas")
    require_sandbox()
    return compiler


MATPLOTLIB = Language(
    name="matplotlib",
    noun="Python script",
    fences=("python", "py", "python3", "matplotlib"),
    suffix=".py",
    whole=r"(?ms)\A(?=.*?^[ \t]*(?:import|from) +(?:matplotlib|pylab|seaborn|pandas)\b).*\S",
    compile=run_script,
    ready=ready,
    indented=True,
)
