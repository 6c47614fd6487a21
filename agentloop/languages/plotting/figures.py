"""Catches the figure that a script saves or shows, and writes it as SVG."""

import io
import os
from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

import matplotlib
import numpy
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

_save = Figure.savefig
_FRAMING = ("bbox_inches", "bbox_extra_artists", "pad_inches", "facecolor", "edgecolor", "transparent")
_MOST_POINTS, _MOST_CHARACTERS = 4000, 1_500_000


class Catcher:
    """From its making on, `savefig` to a file's name writes nothing, and no window is ever asked for."""

    def __init__(self) -> None:
        self._saved: str | None = None
        self._shown: Figure | None = None
        self.figures: set[Figure] = set()
        for owner, name, stand_in in (
            (Figure, "savefig", lambda figure, *args, **kwargs: self._save(figure, *args, **kwargs)),
            (pyplot, "savefig", lambda *args, **kwargs: self._save(pyplot.gcf(), *args, **kwargs)),
            (Figure, "show", lambda figure, *_, **__: self._show(figure)),
            (pyplot, "show", lambda *_, **__: self._show(_current())),
            (matplotlib, "use", lambda *_, **__: None),
        ):
            patch.object(owner, name, stand_in).start()

    def svg(self) -> str | None:
        """The figure that was saved last; failing that, shown last; failing that, the one that is open."""
        if self._saved is None and (figure := self._shown or _current()):
            self.figures.update(map(pyplot.figure, pyplot.get_fignums()))
            return as_svg(figure)
        return self._saved

    def _save(self, figure: Figure, fname: Any, **options: Any) -> None:
        self.figures.add(figure)
        self._saved = as_svg(figure, **{key: options[key] for key in _FRAMING if key in options})
        if not isinstance(fname, str | os.PathLike):
            _save(figure, fname, **options)

    def _show(self, figure: Figure | None) -> None:
        if figure:
            self.figures.add(figure)
            self._shown = figure


def _current() -> Figure | None:
    return pyplot.gcf() if pyplot.get_fignums() else None


def as_svg(figure: Figure, **framing: Any) -> str:
    """The data of a dense plot become a bitmap, which keeps it within the renderer's limits."""
    _name_parts(figure)
    matplotlib.rcParams.update({"svg.hashsalt": "agentloop", "svg.image_inline": True})
    for most in (_MOST_POINTS, 10):
        for plotted in (each for axes in figure.axes for each in (*axes.collections, *axes.lines)):
            if _points_in(plotted) > most:
                plotted.set_rasterized(True)
        _save(figure, text := io.StringIO(), format="svg", dpi=150, metadata={"Date": None}, **framing)
        if text.tell() < _MOST_CHARACTERS:
            break
    return "<svg" + text.getvalue().partition("<svg")[2]


def _points_in(plotted: Any) -> int:
    if isinstance(plotted, Line2D):
        return numpy.size(plotted.get_xdata())
    if isinstance(plotted, QuadMesh):
        return numpy.size(plotted.get_coordinates()) // 2
    return max(len(plotted.get_paths()), len(plotted.get_offsets()))


def _name_parts(figure: Figure) -> None:
    """An artist's `gid` is its id. These get one if the script gave them none."""
    plots = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    titles = [text for text in figure.texts if text.get_text() == figure.get_suptitle()]
    if not titles:
        wanted = {axes.get_title(side) for axes in plots for side in ("left", "center", "right")} - {""}
        texts = (each for axes in plots for each in axes.get_children() if isinstance(each, Text))
        titles = [text for text in texts if text.get_text() in wanted]
    parts: dict[str, Sequence[Artist | None]] = {
        "title": titles,
        "legend": [*figure.legends, *(axes.get_legend() for axes in plots)],
        "x-axis": [axes.xaxis for axes in plots],
        "y-axis": [axes.yaxis for axes in plots],
    }
    for name, artists in parts.items():
        for number, artist in enumerate(filter(None, artists), 1):
            if artist.get_gid() is None:
                artist.set_gid(name if number == 1 else f"{name}-{number}")
