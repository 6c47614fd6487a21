"""An episode, turn by turn: the picture, and what was said about it."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from agentloop.errors import InputError
from agentloop_tui.screens.base import BACK, HELP, SCORER
from agentloop_tui.screens.compare import CompareScreen
from agentloop_tui.screens.scorecard import ScorecardScreen
from agentloop_tui.screens.turns import SCROLLING, WHOLE, TurnScreen
from agentloop_tui.widgets.panes.checklist import Checklist
from agentloop_tui.widgets.panes.pages import PAGES
from agentloop_tui.widgets.panes.panes import Page, TabBar
from agentloop_tui.widgets.pictures.captions import candidate_thumbnails, show_turn
from agentloop_tui.widgets.pictures.gallery import Gallery
from agentloop_tui.widgets.pictures.picture import Picture
from agentloop_tui.widgets.words import phrase

_ZOOMS = ("-split", "-text", "-picture")
_MOST_CANDIDATES = 4


class ReplayScreen(TurnScreen):
    TITLE = "Replay"
    BINDINGS = [
        Binding("s", "scorecard", "Scorecard", tooltip="Every item of this turn, with its evidence"),
        Binding("c", "compare", "Compare", tooltip="Two drawings side by side"),
        Binding("z", "zoom", "Zoom", tooltip="Give the whole width to the text, then to the picture"),
        Binding("tab", "tab(1)", "Next pane", show=False, tooltip="Critique, code, diff and calls"),
        Binding("shift+tab", "tab(-1)", "Previous pane", show=False),
        *(Binding(str(place), f"pane({place - 1})", name, show=False) for place, name in enumerate(PAGES, 1)),
        WHOLE,
        *SCROLLING,
        SCORER,
        BACK,
        HELP,
    ]
    _zoom = 0

    def stage(self) -> ComposeResult:
        with Horizontal(id="stage"):
            yield Vertical(Picture(id="drawing"), Gallery(_MOST_CANDIDATES), id="pictures")
            with Vertical(id="side"):
                yield Checklist()
                yield TabBar(PAGES)
                yield Page()

    def show_turn(self) -> None:
        playhead, pane = self.playhead, self.query_one(TabBar).active
        picture, gallery = self.query_one("#drawing", Picture), self.query_one(Gallery)
        show_turn(picture, playhead.turn, playhead.episode, self.player.instant, self.worst)
        gallery.display = bool(playhead.turn.candidates) and pane == "Critique"
        gallery.show(candidate_thumbnails(playhead.turn, _MOST_CANDIDATES))
        self.set_class(pane != "Critique", "-code")
        self.query_one(Checklist).show(playhead.turns[0].card, playhead.turn.card, playhead)
        try:
            text = PAGES[pane](playhead)
        except InputError as error:
            text = phrase(error, "italic $muted")
        self.query_one(Page).show(text, (pane, playhead.arm, playhead.index, playhead.whole_calls))

    def on_tab_bar_changed(self) -> None:
        self.show_turn()

    def action_tab(self, tabs: int) -> None:
        self.query_one(TabBar).step(tabs)

    def action_pane(self, index: int) -> None:
        self.query_one(TabBar).select(index)

    def action_whole(self) -> None:
        tabs = self.query_one(TabBar)
        self.playhead.whole_calls = tabs.active != "Calls" or not self.playhead.whole_calls
        tabs.select(tabs.names.index("Calls"))

    def action_zoom(self) -> None:
        self._zoom = (self._zoom + 1) % len(_ZOOMS)
        self.remove_class(*_ZOOMS).add_class(_ZOOMS[self._zoom])

    def on_checklist_clicked(self) -> None:
        self.action_scorecard()

    def action_scorecard(self) -> None:
        self.app.push_screen(ScorecardScreen(self.feed, self.playhead))

    def action_compare(self) -> None:
        self.app.push_screen(CompareScreen(self.feed, self.playhead))
