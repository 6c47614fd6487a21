"""A captioned picture, or the reason why there is none."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static

from agentloop.errors import InputError
from agentloop_tui.data.pictures import Film
from agentloop_tui.widgets.stage.halfcells import HalfCells
from agentloop_tui.widgets.words import NOTHING, joined, phrase

if TYPE_CHECKING:
    from agentloop_tui.app import ReplayApp


class Picture(Vertical):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.film: Film | None = None
        self.frame = 0
        self._caption = NOTHING
        graphics = cast("ReplayApp", self.app).graphics
        self._canvas = graphics(classes="graphics") if graphics else HalfCells()
        self._message = Static(classes="message")
        self._line = Static(classes="caption")

    def compose(self) -> ComposeResult:
        yield self._line
        yield Container(self._canvas, self._message, classes="canvas")

    def show(self, load: Callable[[], Film], caption: Content = NOTHING, instant: float = 0.0) -> None:
        """If `load` raises `InputError`, its message stands where the picture would."""
        try:
            self.film = load()
        except InputError as error:
            self.film = self._canvas.image = None
            self._message.update(phrase(error))
        self._caption = caption
        self._canvas.display, self._message.display = self.film is not None, self.film is None
        self._draw(self.film.nearest(instant) if self.film else 0)

    def seek(self, instant: float) -> None:
        if self.film and (frame := self.film.nearest(instant)) != self.frame:
            self._draw(frame)

    def _draw(self, frame: int) -> None:
        self.frame, film = frame, self.film
        if film and self._canvas.image is not film.frames[frame]:
            self._canvas.image = film.frames[frame]
        clock = phrase(f"t = {film.times[frame]:.2f} s", "$accent") if film and film.seconds else None
        self._line.update(joined([self._caption, clock], " · "), layout=False)
