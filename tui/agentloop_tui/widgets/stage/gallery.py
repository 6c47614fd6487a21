"""A row of small pictures, for screens that have room to spare."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from agentloop.trace.events import Arm
from agentloop_tui.data.pictures import thumbnail
from agentloop_tui.widgets.stage.picture import Picture


class Exhibit(NamedTuple):
    folder: Path
    arm: Arm | None
    turn: int
    caption: Content


class Gallery(Container):
    def __init__(self, places: int) -> None:
        super().__init__()
        self.places = places
        self._shown: Sequence[Exhibit] | None = None

    def compose(self) -> ComposeResult:
        yield from (Picture() for _ in range(self.places))

    def show(self, exhibits: Sequence[Exhibit]) -> None:
        """Opens no file while the stylesheet hides it."""
        if not self.display or exhibits == self._shown or not self.children:
            return
        self._shown = exhibits
        for place, picture in enumerate(self.query(Picture)):
            picture.display = place < len(exhibits)
            if picture.display:
                folder, arm, turn, caption = exhibits[place]
                picture.show(partial(thumbnail, folder, arm, turn), caption)
