"""A scorecard at a glance, beside the picture of a large terminal."""

from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from agentloop.scenario.schema import DIMENSIONS
from agentloop.trace.scorecard import Scorecard
from agentloop_tui.data.changes import moves
from agentloop_tui.widgets import words
from agentloop_tui.widgets.words import joined, phrase

_CELL = 23


class Checklist(Widget):
    ALLOW_SELECT = False
    _first: Scorecard | None = None
    _card: Scorecard | None = None

    class Clicked(Message):
        pass

    def show(self, first: Scorecard | None, card: Scorecard | None) -> None:
        self._first, self._card = first, card
        self.refresh(layout=True)

    def on_click(self) -> None:
        self.post_message(self.Clicked())

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        if (card := self._card) is None:
            return []
        across, moved, lines = max(1, width // _CELL), moves(self._first, card), []
        for dimension in DIMENSIONS:
            cells = []
            for each in (each for each in card.items if each.dimension == dimension):
                sign, colour = words.MOVES.get(moved.get(each.id, ""), ("", ""))
                name = words.status(each.status, each.id).truncate(
                    width // across - 1 - 2 * len(sign), ellipsis=True
                )
                name = name.stylize_before(colour or ("" if each.status in ("pass", "fail") else "$muted"))
                cells.append(Content.assemble(name, (f" {sign}", colour)).truncate(width // across, pad=True))
            if cells:
                value = card.dimensions.get(dimension)
                score = words.score(value).pad_left(5 - words.score(value).cell_length)
                heading = phrase(dimension, "bold $primary").truncate(12, pad=True)
                lines.append(joined([heading, words.bar(value, max(1, width - 20)), score], " "))
                lines += [Content.assemble(*cells[at : at + across]) for at in range(0, len(cells), across)]
        return lines
