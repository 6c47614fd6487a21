"""Two drawings of an episode, or two arms' calls, side by side."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from agentloop.boards.figures import percent
from agentloop.errors import InputError
from agentloop.reading.episode import Turn
from agentloop.trace.events import Arm
from agentloop_tui.data.changes import gain, moves
from agentloop_tui.data.episode import Playhead
from agentloop_tui.data.pictures import CHANGE_COLOUR, film_of, task_picture, with_changes
from agentloop_tui.screens.base import BACK, HELP, SCORER
from agentloop_tui.screens.turns import SCROLLING, WHOLE, TurnScreen
from agentloop_tui.widgets import words
from agentloop_tui.widgets.panes.calls import calls_page
from agentloop_tui.widgets.panes.panes import Page, TabBar
from agentloop_tui.widgets.pictures.captions import caption, show_turn, turn_score
from agentloop_tui.widgets.pictures.picture import Picture
from agentloop_tui.widgets.words import joined, phrase

_ENDS, _STEP, _ARMS, _CALLS = _MODES = ("First | final", "Turn before | this turn", "Two arms", "Their calls")
_ONE_ARM = "This run has only one arm. `agentloop extend --arms` adds another."
_Side = tuple[Turn, str]


class CompareScreen(TurnScreen):
    TITLE = "Compare"
    BINDINGS = [
        Binding(
            "c,tab",
            "tab",
            "Pair",
            tooltip="First and final, a turn and the one before, two arms, their calls",
        ),
        *(
            Binding(str(place), f"mode({place - 1})", name, show=False)
            for place, name in enumerate(_MODES, 1)
        ),
        Binding("a", "arm", "Arm", tooltip="Switch to this episode's next arm, which is on the right"),
        Binding("b", "other_arm", "Left arm", tooltip="Put the next arm on the left"),
        Binding("m", "marks", "Marks", tooltip="Mark the pixels that differ, or show the drawing as it is"),
        WHOLE,
        *SCROLLING,
        SCORER,
        BACK,
        HELP,
    ]
    _marked = frozenset({_STEP})
    _other: Arm | None = None

    def stage(self) -> ComposeResult:
        yield TabBar(_MODES)
        yield Horizontal(Picture(id="target"), Picture(id="left"), Picture(id="right"), id="stage")
        yield Horizontal(Page(), Page(), id="calls")
        yield Static(id="summary")

    def _sides(self, mode: str) -> tuple[_Side, _Side]:
        playhead, episode = self.playhead, self.playhead.episode
        if mode == _ENDS:
            first, final = playhead.turns[0], episode.final(playhead.arm)
            return (first, "first shot"), (final, final.title if final.ending else f"{final.title}, so far")
        if mode == _STEP:
            if (before := playhead.before(playhead.turn)) is None:
                raise InputError("No picture comes before this turn. → goes on to the next.")
            return (before, before.title), (playhead.turn, playhead.turn.title)
        if (other := self._other_arm()) is None:
            raise InputError(_ONE_ARM)
        return self._of_arm(other), self._of_arm(playhead.arm)

    def _other_arm(self) -> Arm | None:
        """The one chosen, or else this arm's baseline, or else any."""
        arms, own = self.feed.view.arms, self.playhead.arm
        baselines = self.playhead.episode.run.manifest.settings.baselines(own) if own else []
        return next((arm for arm in (self._other, *baselines, *arms) if arm and arm != own), None)

    def _of_arm(self, arm: Arm | None) -> _Side:
        """Its final drawing while the playhead is on one, and otherwise the same turn."""
        playhead, episode = self.playhead, self.playhead.episode
        there = Playhead(episode, arm)
        if playhead.turn is episode.final(playhead.arm):
            there.seek_final()
        else:
            there.seek_turn(playhead.turn.number)
        return there.turn, f"{arm}, {there.turn.title}"

    def show_turn(self) -> None:
        mode, episode, instant = self.query_one(TabBar).active, self.playhead.episode, self.player.instant
        target, left, right = self.query(Picture)
        self.set_class(mode == _CALLS, "-calls")
        if mode == _CALLS:
            self._show_calls()
            return
        target.display = bool(mode == _ARMS and episode.rubric and episode.rubric.pictures)
        if episode.rubric and target.display:
            target.show(partial(task_picture, episode.rubric, 0), phrase("the task's picture", "bold"))
        summary = self.query_one("#summary", Static)
        try:
            (one, one_name), (other, other_name) = self._sides(mode)
        except InputError as error:
            left.display = False
            show_turn(right, self.playhead.turn, episode, instant)
            summary.update(phrase(error, "$warning"))
            return
        left.display = True
        left.show(partial(film_of, one), caption(one, episode, one_name), instant)
        right.show(partial(film_of, other), caption(other, episode, other_name), instant)
        pixels = None
        hashes = {side.drawing and side.drawing.pixels for side in (one, other)}
        if len(hashes) == 1 and None not in hashes:
            pixels = phrase("the pixels are identical", "$muted")
        elif mode in self._marked and left.film and right.film:
            film, share = with_changes(left.film, right.film)
            right.show(lambda: film, caption(other, episode, other_name), instant)
            pixels = Content.assemble(("■ ", CHANGE_COLOUR), f"{percent(share)} of the pixels changed")
        gained = gain(one.card, other.card)
        score = (
            None
            if gained is None
            else words.change(gained) + " points"
            if gained
            else phrase("the same score")
        )
        both = joined((turn_score(each, episode, short=True) for each in (one, other)), " and ")
        headline = joined([both if target.display else None, score, pixels], " · ")  # captions lose room
        summary.update(joined([headline, words.moved(moves(one.card, other.card))]))

    def _show_calls(self) -> None:
        playhead, episode, number = self.playhead, self.playhead.episode, self.playhead.turn.number
        for page, arm in zip(self.query(Page), (self._other_arm(), playhead.arm), strict=True):
            turn = episode.turn(arm, number) if arm or not playhead.arm else None
            page.border_title = caption(turn, episode, f"{arm or 'one-shot'}, {turn.title}") if turn else None
            absent = phrase(f"{arm} has no turn {number}." if arm else _ONE_ARM, "italic $muted")
            text = calls_page(turn, whole=playhead.whole_calls) if turn else absent
            page.show(text, (arm, number, playhead.whole_calls))

    def action_whole(self) -> None:
        self.playhead.whole_calls = not self.playhead.whole_calls
        self.show()

    def on_tab_bar_changed(self) -> None:
        mode = self.query_one(TabBar).active
        if mode == _STEP and not self.playhead.index:
            self.playhead.seek(1)
        elif mode == _ARMS and not self.has_class("-calls"):
            self.playhead.seek_final()
        self.refresh_bindings()
        self.show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "other_arm":
            return len(self.feed.view.arms) > 2 and self.query_one(TabBar).active in (_ARMS, _CALLS)
        if action in ("whole", "marks"):
            return (action == "whole") == (self.query_one(TabBar).active == _CALLS)
        return super().check_action(action, parameters)

    def action_other_arm(self) -> None:
        others, shown = [arm for arm in self.feed.view.arms if arm != self.playhead.arm], self._other_arm()
        self._other = others[(others.index(shown) + 1) % len(others) if shown else 0]
        self.show()

    def action_tab(self) -> None:
        self.query_one(TabBar).step(1)

    def action_mode(self, index: int) -> None:
        self.query_one(TabBar).select(index)

    def action_marks(self) -> None:
        self._marked ^= {self.query_one(TabBar).active}
        self.show_turn()

    def action_step(self, turns: int) -> None:
        """The first pair does not follow the playhead, so moving it shows the second."""
        super().action_step(turns)
        if turns and self.query_one(TabBar).active == _ENDS:
            self.action_mode(_MODES.index(_STEP))

    def action_play(self) -> None:
        if self.query_one(TabBar).active == _ENDS:
            self.action_mode(_MODES.index(_STEP))
        super().action_play()
