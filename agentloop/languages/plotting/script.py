"""Runs a script, and says what it drew or where it failed. Import this only in a sandbox's host."""

import random
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy
import pandas  # noqa: F401 - most scripts want it, and it takes longer to import than a chart to draw
from matplotlib import pyplot
from matplotlib.figure import Figure

from agentloop.languages.plotting.figures import Catcher, as_svg
from agentloop.languages.plotting.plotted import Plotted
from agentloop.languages.plotting.text import keep_text
from agentloop.plaintext import encodable

_FILE = "chart.py"
_WALLS = "A script can use only its own folder and its libraries, with no network and no other process."


def warmed_up() -> Callable[[str], bytes]:
    """Draws a chart, so that what matplotlib loads on first use is there for every script."""
    keep_text()
    figure, axes = pyplot.subplots()
    axes.semilogy([1, 10], label="line")
    axes.legend()
    figure.tight_layout()
    as_svg(figure)
    pyplot.close(figure)
    return lambda source: _plot(source).model_dump_json().encode()


def _plot(source: str) -> Plotted:
    _seed()
    sys.argv = [_FILE]
    catcher = Catcher()
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the renderer has other fonts to try
            loose = [each for each in _execute(source).values() if isinstance(each, Figure)]
            svg = catcher.svg() or (as_svg(loose[-1]) if loose else None)
    except BaseException as error:  # noqa: BLE001 - whatever the script raises is its own fault
        return _failure(error)
    if svg is None:
        return Plotted(error="The script made no matplotlib figure, or closed it before it was saved.")
    notes = [_located(each) for each in caught if issubclass(each.category, UserWarning)]
    if len(catcher.figures) > 1:
        notes.insert(0, f"The script made {len(catcher.figures)} figures, and only the last is shown.")
    return Plotted(svg=encodable(svg), warnings=tuple(dict.fromkeys(map(encodable, notes))))


def _execute(source: str) -> dict[str, Any]:
    names = {"__name__": "__main__", "__file__": _FILE}
    try:
        exec(compile(source, _FILE, "exec"), names)
    except SystemExit as ending:
        if ending.code:
            raise
    return names


def _seed() -> None:
    """The same script then draws the same chart, even with a `default_rng()` that it gave no seed."""
    random.seed(0)
    numpy.random.seed(0)
    vars(numpy.random.bit_generator)["randbits"] = random.Random(0).getrandbits


def _failure(error: BaseException) -> Plotted:
    if isinstance(error, SyntaxError) and error.filename == _FILE:
        return Plotted(error=f"{type(error).__name__}: {error.msg}", line=error.lineno)
    lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == _FILE
    ]
    message = f"{type(error).__name__}: {error}"[:1000].removesuffix(": ")
    if isinstance(error, PermissionError):
        message += f". {_WALLS}"
    return Plotted(error=encodable(message), line=lines[-1] if lines else None)


def _located(warning: warnings.WarningMessage) -> str:
    return f"Line {warning.lineno}: {warning.message}" if warning.filename == _FILE else str(warning.message)
