"""A run's leaderboards: where the way from a number to its evidence begins."""

from functools import partial
from itertools import islice
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from agentloop.trace.run import Run
from agentloop.trace.scores import ScoreStore
from agentloop_tui.feed import Feed
from agentloop_tui.screens.base import BACK, HELP, SCORER, RatingWanted, RunScreen, progress
from agentloop_tui.widgets import words
from agentloop_tui.widgets.board import Board, BoardRow
from agentloop_tui.widgets.header import Crumbs, Warnings
from agentloop_tui.widgets.pictures.gallery import Gallery, Thumbnail
from agentloop_tui.widgets.table import Table
from agentloop_tui.widgets.words import joined, phrase

_HEAD_START = 0.05
"""Seconds for the first screen to settle before the reading thread competes with it."""
_TWO_ROWS = 20
"""The height from which the pictures under the boards come in two rows of three."""


class BoardsScreen(RunScreen):
    TITLE = "Boards"
    BINDINGS = [
        Binding("enter", "open", "Episodes", tooltip="List the episodes behind this row"),
        Binding("w", "watch", "Watch", tooltip="Follow the run's turns as they land"),
        Binding("v", "vote", "Vote", tooltip="Choose blind between two drawings of an episode"),
        Binding(
            "l", "label", "Label", tooltip="Answer the rubric's questions yourself, blind, to test the judge"
        ),
        SCORER,
        Binding("n", "notes", "Notes", tooltip="Read every caveat of this row and this run"),
        BACK,
        Binding("q", "app.quit", "Quit", tooltip="Leave the app"),
        HELP,
    ]

    def __init__(self, run: Run, scores: ScoreStore | None = None, job: Path | None = None) -> None:
        super().__init__()
        self.feed = Feed(self, run, scores, job)
        self._boards = [Board() for _ in range(1 + bool(self.feed.view.arms))]
        self._board = self._boards[0]
        self._steered = self._told = False

    def body(self) -> ComposeResult:
        yield VerticalScroll(*self._boards, id="boards", can_focus=False)
        yield Horizontal(Static(id="about"), Gallery(6), id="row")

    def on_mount(self) -> None:
        self.call_after_refresh(self.set_timer, _HEAD_START, self._begin_reading)
        if self.feed.job:
            self.feed.changed.subscribe(self, lambda _: self._tell_ending())
            self.action_watch()

    def _tell_ending(self) -> None:
        if (ending := self.feed.view.ending) and not self._told:
            self._told = True
            self.tell(
                "The run has finished. q leaves the app and prints its boards."
                if ending == "finished"
                else "The run ended before it was complete. q leaves the app and says why."
            )

    def _begin_reading(self) -> None:
        self.run_worker(self.feed.follow())

    def show(self) -> None:
        view = self.feed.view
        self.query_one(Crumbs).show([view.run.name], progress(view))
        self.query_one(Warnings).show(view.problems)
        was = self._board.current
        if was and was.row is None and not self._steered:  # the ranking is not known yet
            was = None
        if view.boards:
            for board, (arm, sheet) in zip(
                self._enough(len(view.boards.sheets)), view.boards.sheets, strict=True
            ):
                board.show_sheet(arm, sheet, wide=self.has_class("-wide"))
        else:
            models = [spec.title for spec in view.run.manifest.settings.models]
            why = "ranked once every result is read" if view.reading else "no scores"
            for board, arm in zip(self._enough(1 + bool(view.arms)), (None, *view.arms[:1]), strict=True):
                board.show_waiting(arm, models, why, view.arms if arm else ())
        self._keep_cursor_on(was)
        self.call_after_refresh(self._describe)

    def _enough(self, count: int) -> list[Board]:
        """A run has more than two boards when some of its rows cannot be ranked together."""
        while len(self._boards) < count:
            self._boards.append(Board())
            self.query_one("#boards").mount(self._boards[-1])
        for place, board in enumerate(self._boards):
            board.display = place < count
        return self._boards[:count]

    def _keep_cursor_on(self, was: BoardRow | None) -> None:
        shown = [board for board in self._boards if board.display]
        room = self.size.height * 2 // 3  # as much as the stylesheet allows the boards
        self._board = self._board if self._board.display else shown[0]
        if was is None and len(shown[0].rows) == 1 and self.feed.view.arms:
            self._board = shown[1]  # one model's first shots have nothing to be ranked against
        for board in shown:
            board.fit(room // len(shown))
            for place, each in enumerate(board.rows):
                if was and each.identity == was.identity:
                    self._board, board.cursor = board, place
            if was is None:
                board.cursor = 0
        self._board.focus(scroll_visible=False)

    def _describe(self) -> None:
        view, entrant = self.feed.view, self._board.current
        if entrant is None:
            return
        whole = (
            each for each in self._board.fields if each.width >= len(entrant.cells.get(each.heading, ""))
        )
        shown = {field.heading for field in whole}
        findings = view.findings.get(entrant.identity, ())
        notes = (*self._board.notes, *(view.boards.notes if view.boards else ()))
        self.query_one("#about", Static).update(
            joined(
                [
                    *(phrase(words.capitalised(each)) for each in findings),
                    entrant.details(shown, self.query_one("#about").size.width),
                    *(phrase(each, "$muted") for each in notes),
                ]
            )
        )
        gallery, among = self.query_one(Gallery), self._scenarios_of(entrant)
        if among is None:
            return
        own = (
            line
            for line in view.lines
            if (line.key.model, line.arm, line.key.repeat) == (entrant.model, entrant.arm, 0)
            and line.reported
            and line.key.scenario in among
        )
        gallery.show(
            [
                Thumbnail(
                    view.run.episode_folder(line.key),
                    line.arm,
                    line.final or 0,
                    joined([words.score(line.task), phrase(line.key.scenario, "$muted")], " "),
                )
                for line in islice(own, 6 if self.query_one("#row").size.height >= _TWO_ROWS else 3)
            ]
        )

    def _scenarios_of(self, entrant: BoardRow) -> frozenset[str] | None:
        boards, row = self.feed.view.boards, entrant.row
        cohorts = (each for each in boards.cohorts if each.id == row.cohort) if boards and row else ()
        return next((frozenset(cohort.task) for cohort in cohorts), None)

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, Board):
            self._board = self.focused
            self._follow_cursor()

    def on_table_moved(self) -> None:
        self._steered = True
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        self.query_one("#boards").scroll_to_region(self._board.cursor_region, animate=False)
        self._describe()

    def on_table_left(self, event: Table.Left) -> None:
        shown = [board for board in self._boards if board.display]
        if 0 <= (place := shown.index(self._board) + event.direction) < len(shown):
            self._board = shown[place]
            self._board.move_to(0 if event.direction > 0 else len(self._board.rows))
            self._board.focus(scroll_visible=False)

    def on_table_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        from agentloop_tui.screens.episodes import EpisodesScreen

        if entrant := self._board.current:
            self.app.push_screen(
                EpisodesScreen(self.feed, entrant.model, entrant.arm, self._scenarios_of(entrant))
            )

    def action_notes(self) -> None:
        from agentloop_tui.screens.help import Sheet

        self.app.push_screen(Sheet("Notes", self.query_one("#about", Static).content))

    def action_label(self) -> None:
        from agentloop_tui.screens.label import LabelScreen

        if self.feed.view.reading:
            self.tell("The run is still being read.")
            return
        self.post_message(RatingWanted(self.feed.view.run, partial(LabelScreen, self.feed.view)))

    def action_vote(self) -> None:
        from agentloop_tui.screens.vote import VoteScreen

        self.post_message(RatingWanted(self.feed.view.run, partial(VoteScreen, self.feed.view.run)))

    def action_watch(self) -> None:
        from agentloop_tui.screens.live import LiveScreen

        self.app.push_screen(LiveScreen(self.feed))
