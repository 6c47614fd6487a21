"""A row of small pictures, for screens that have room to spare."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.containers import Container
from textual.content import Content

from agentloop.trace.events import Arm

if TYPE_CHECKING:
    from agentloop_tui.widgets.pictures.picture import Picture


class Thumbnail(NamedTuple):
    folder: Path
    arm: Arm | None
    turn: int
    caption: Content
    stem: str | None = None
    """That of a preview's files, if it is a candidate for the turn."""


class Gallery(Container):
    def __init__(self, places: int) -> None:
        super().__init__()
        self.places = places
        self._pictures: list[Picture] = []
        self._shown: Sequence[Thumbnail] | None = None

    def show(self, exhibits: Sequence[Thumbnail]) -> None:
        """Makes no widget and opens no file while the stylesheet hides it."""
        if not self.display or exhibits == self._shown:
            return
        from agentloop_tui.data.pictures import thumbnail  # the first screen has no need of Pillow
        from agentloop_tui.widgets.pictures.picture import Picture

        self._shown = exhibits
        if not self._pictures:
            self._pictures = [Picture() for _ in range(self.places)]
            self.mount(*self._pictures)
        for place, picture in enumerate(self._pictures):
            picture.display = place < len(exhibits)
            if picture.display:
                folder, arm, turn, caption, stem = exhibits[place]
                picture.show(partial(thumbnail, folder, arm, turn, stem), caption)
