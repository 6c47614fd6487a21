"""A row of small pictures, for screens that have room to spare."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.containers import Container
from textual.content import Content

if TYPE_CHECKING:
    from agentloop_tui.widgets.pictures.picture import Picture


class Thumbnail(NamedTuple):
    folder: Path
    stem: str
    """Of its files in the folder."""
    caption: Content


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
                folder, stem, caption = exhibits[place]
                picture.show(partial(thumbnail, folder, stem), caption)
