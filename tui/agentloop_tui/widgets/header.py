"""The top line of every screen, and the line of warnings under it."""

from collections.abc import Iterable, Sequence

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from agentloop_tui.widgets.words import NOTHING, joined, phrase

_BADGE = Content.styled(" agentloop ", "bold $background on $primary")


class Crumbs(Widget):
    """Where the user is, and on the right, how things stand."""

    _places: Sequence[str] = ()
    _state = NOTHING

    def show(self, places: Sequence[str], state: Content = NOTHING) -> None:
        self._places, self._state = places, state
        self.refresh()

    def render(self) -> Content:
        state = self._state.truncate(self.size.width // 2, ellipsis=True)
        room = self.size.width - state.cell_length - 2
        places = [phrase(each) for each in self._places[:-1]] + [
            phrase(each, "bold") for each in self._places[-1:]
        ]
        for badge, shown in [(_BADGE, places), *((NOTHING, places[start:]) for start in range(len(places)))]:
            trail = Content.assemble(badge, " ", joined(shown, " › "))  # noqa: RUF001
            if trail.cell_length <= room:
                break
        return Content.assemble(trail.truncate(max(1, room), ellipsis=True, pad=True), " ", state, " ")


class Warnings(Static):
    """Takes no room while there are none."""

    def show(self, warnings: Iterable[str]) -> None:
        text = joined(phrase(f"! {warning}") for warning in warnings)
        self.display = bool(text)
        if text != self.content:
            self.update(text)
