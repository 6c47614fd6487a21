"""The episodes behind a row, to sort and to filter."""

import asyncio
import re
from dataclasses import replace
from typing import Any

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from agentloop.boards.figures import UNKNOWN, dollars
from agentloop.trace.events import Arm
from agentloop_tui.data.critiques import Critique
from agentloop_tui.data.episode import Episode, Playhead
from agentloop_tui.data.lines import ORDERS, Line, Query, Trouble
from agentloop_tui.data.reader import RunView
from agentloop_tui.feed import Feed
from agentloop_tui.screens.base import HELP, SCORER, RunScreen, progress
from agentloop_tui.screens.replay import ReplayScreen
from agentloop_tui.widgets import words
from agentloop_tui.widgets.columns import Field
from agentloop_tui.widgets.header import Crumbs, Warnings
from agentloop_tui.widgets.pictures.gallery import Gallery, Thumbnail
from agentloop_tui.widgets.table import Table
from agentloop_tui.widgets.words import joined, phrase

_ARROWS = "↑↓"


class EpisodesScreen(RunScreen):
    TITLE = "Episodes"
    AUTO_FOCUS = "Table"
    BINDINGS = [
        Binding("enter", "open", "Replay", tooltip="Replay this episode"),
        Binding("w", "trouble('made worse')", "Worse", tooltip="Only episodes that the loop made worse"),
        Binding(
            "d", "trouble('false \"done\"')", "Done", tooltip="Only those called done that still fail an item"
        ),
        Binding(
            "e",
            "trouble('errors')",
            "Errors",
            tooltip="Only those with an unrenderable turn or a missing score",
        ),
        Binding("a", "arm", "Arm", tooltip="Show the next arm, or all of them"),
        Binding(
            "slash", "search", "Find", tooltip="Find words in scenarios, outcomes, failed items and critiques"
        ),
        Binding("s", "sort", "Sort", tooltip="Sort by the next column"),
        Binding("r", "reverse", "Reverse", show=False, tooltip="Reverse the order"),
        Binding("c", "scenario", "This scenario", show=False, tooltip="Only the scenario under the cursor"),
        Binding("m", "models", "All models", show=False, tooltip="Show every model, or this row's alone"),
        Binding("x", "clear", "Clear filters", show=False, tooltip="Show all of this row's episodes again"),
        SCORER,
        Binding("escape", "back", "Back", tooltip="Leave the search, or go back to the boards"),
        HELP,
    ]

    def __init__(self, feed: Feed, model: str, arm: Arm | None, among: frozenset[str] | None = None) -> None:
        super().__init__()
        self.feed = feed
        self.wanted = self._opening = Query(model, (arm,), among=among)
        self._searched: RunView | None = None
        self._searching = False
        self.table: Table[Line] = Table(
            lambda line: (line.key.repeat, line.key.scenario, line.key.model, line.arm)
        )
        self._search = Input(
            placeholder="words of a critique, scenario, model, outcome or failed item", compact=True
        )

    def body(self) -> ComposeResult:
        yield Static(id="filters")
        yield self._search
        yield Horizontal(self.table, Gallery(2))

    def show(self) -> None:
        view, wanted = self.feed.view, self.wanted
        arms = "all arms" if len(wanted.arms) > 1 else wanted.arms[0] or "first shots"
        self.query_one(Crumbs).show([view.run.name, wanted.model or "all models", arms], progress(view))
        self.query_one(Warnings).show(view.problems)
        if view.reading and not view.reported and self.table.rows:
            return  # another scorer is being read, and an empty list would lose the cursor
        if wanted.text and self._searched is not view and not self._searching:
            self._searched, self._searching = view, True
            self.run_worker(self._read_critiques())
        lines, reading = wanted.select(view.lines, self.feed.critiques), view.reading or self._searching
        self.table.show(
            self._fields(), lines, "Reading…" if reading else "No episode matches. x clears the filters."
        )
        filters = filter(None, [wanted.trouble, wanted.scenario, wanted.text and f"“{wanted.text}”"])
        chips = (Content.styled(f" {phrase(each)} ", "bold $background on $accent") for each in filters)
        order = f"{len(lines):,} shown, by {wanted.order} {_ARROWS[wanted.descending]}"
        self.query_one("#filters", Static).update(joined([phrase(order, "$muted"), *chips], " "))
        self.on_table_moved()

    async def _read_critiques(self) -> None:
        run = self.feed.view.run
        await asyncio.to_thread(self.feed.critiques.read, run, run.manifest.episodes)
        self._searching = False
        self.show()

    def _found(self, line: Line) -> Critique | None:
        """The critique for which a line is listed."""
        words = [word for word in self.wanted.words if not line.mentions([word])]
        return self.feed.critiques.best(line.key, line.arm, words) if words else None

    def _fields(self) -> list[Field[Line]]:
        manifest, wanted = self.feed.view.run.manifest, self.wanted
        looped, length, lines = wanted.arms != (None,), 12, self.feed.view.lines
        scenario = max(map(cell_len, manifest.tasks), default=0)
        model = max(cell_len(spec.title) for spec in manifest.settings.models)
        fields: list[Field[Line] | bool] = [
            Field(
                "scenario", lambda line: phrase(line.key.scenario), scenario, least=27 if wanted.model else 20
            ),
            manifest.settings.repeats > 1
            and Field("#", lambda line: phrase(line.key.repeat, "$muted"), 3, True),
            wanted.model is None and Field("model", lambda line: phrase(line.key.model), model, least=12),
            len(wanted.arms) > 1
            and Field(
                "arm", lambda line: phrase(line.arm or "first"), max(8, *map(len, manifest.settings.arms))
            ),
            looped and Field("first", lambda line: words.score(line.first, "$muted"), 5, True, spare=1),
            Field("task", lambda line: words.score(line.task), 5, True),
            looped and Field("gain", lambda line: words.change(line.gain), 6, True),
            Field("", lambda line: words.bar(line.task, length, line.gain), length, spare=3),
            looped
            and Field(
                "turns", lambda line: phrase(UNKNOWN if line.turns is None else line.turns), 5, True, 4
            ),
            any(line.tokens is not None for line in lines)
            and Field("tokens", lambda line: phrase(words.tokens(line.tokens), "$muted"), 6, True, spare=5),
            any(line.cost is not None for line in lines)
            and Field(
                "cost",
                lambda line: phrase(UNKNOWN if line.cost is None else dollars(line.cost), "$muted"),
                7,
                True,
                2,
            ),
            Field("outcome", self._outcome, 80, least=28 if wanted.text else 14),
        ]
        return [
            replace(each, heading=f"{each.heading}{_ARROWS[wanted.descending]}", spare=0)
            if each.heading == wanted.order
            else each
            for each in fields
            if isinstance(each, Field)
        ]

    def _outcome(self, line: Line) -> Content:
        view = self.feed.view
        if found := self._found(line):
            excerpt = phrase(found.excerpt(self.wanted.words), "$muted")
            marked = re.compile("|".join(map(re.escape, self.wanted.words)), re.IGNORECASE)
            return excerpt.highlight_regex(marked, style="bold $accent")
        if not line.reported:  # only the rows on screen ask the disk
            begun = not view.reading and view.run.episode_folder(line.key).exists()
            unjudged = line.task is not None and view.scores and view.scores.scorer.judge
            return (
                phrase("◐ not judged yet" if unjudged else "◐ in progress", "$accent")
                if begun
                else phrase("…" if view.reading else "not started", "$muted")
            )
        if line.problem or line.unrendered or line.refuted_by:
            return phrase(f"! {line.outcome}", "$error" if line.problem else "$warning")
        return phrase(line.outcome or (f"✗ {', '.join(line.failed)}" if line.failed else ""), "$muted")

    def on_table_moved(self) -> None:
        exhibits = []
        if (line := self.table.current) and (line.reported or line.first is not None):
            folder = self.feed.view.run.episode_folder(line.key)
            exhibits.append(
                Thumbnail(folder, None, 0, joined([phrase("first shot"), words.score(line.first)], " "))
            )
            if line.final is not None:
                caption = joined(
                    [
                        phrase("final" if line.reported else "latest"),
                        words.score(line.task),
                        words.change(line.gain),
                    ],
                    " ",
                )
                exhibits.append(Thumbnail(folder, line.arm, line.final, caption))
        self.query_one(Gallery).show(exhibits)

    def _ask(self, **changes: Any) -> None:
        self.wanted = replace(self.wanted, **changes)
        self.show()

    def _sort(self, order: str, *, descending: bool) -> None:
        self._ask(order=order, descending=descending)
        self.table.move_to(0)

    def action_trouble(self, trouble: Trouble) -> None:
        """A first shot cannot be made worse or called done, so those filters move on to the loop."""
        arms, wanted = self.feed.view.arms, self.wanted
        to_loop = trouble != "errors" and wanted.arms == (None,) and arms
        self._ask(
            trouble=None if wanted.trouble == trouble else trouble, arms=arms[:1] if to_loop else wanted.arms
        )

    def action_arm(self) -> None:
        every = (None, *self.feed.view.arms)
        choices = list(dict.fromkeys([*((arm,) for arm in every), every]))
        place = choices.index(self.wanted.arms) if self.wanted.arms in choices else -1
        self._ask(arms=choices[(place + 1) % len(choices)])

    def action_scenario(self) -> None:
        line = self.table.current
        self._ask(scenario=line.key.scenario if line and not self.wanted.scenario else None)

    def action_models(self) -> None:
        self._ask(model=None if self.wanted.model else self._opening.model)

    def action_clear(self) -> None:
        self._search.value = ""
        self._ask(trouble=None, scenario=None, text="")

    def action_sort(self) -> None:
        headings = {field.heading.rstrip(_ARROWS) for field in self._fields()} | {self.wanted.order}
        orders = [order for order in ORDERS if order in headings]
        self._sort(orders[(orders.index(self.wanted.order) + 1) % len(orders)], descending=False)

    def action_reverse(self) -> None:
        self._sort(self.wanted.order, descending=not self.wanted.descending)

    def on_table_heading_clicked(self, event: Table.HeadingClicked) -> None:
        if (order := event.heading.rstrip(_ARROWS)) in ORDERS:
            self._sort(order, descending=order == self.wanted.order and not self.wanted.descending)

    def action_search(self) -> None:
        self._search.display = True
        self.set_focus(self._search)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._ask(text=event.value.strip())

    def on_input_submitted(self) -> None:
        self.set_focus(self.table)
        self._search.display = False

    def action_back(self) -> None:
        if self._search.display:
            self._search.value = ""
            self.on_input_submitted()
        else:
            self.app.pop_screen()

    def on_table_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        """On the critique that was found, or else on the drawing that the line scores."""
        if line := self.table.current:
            view = self.feed.view
            playhead = Playhead(
                Episode(view.run, line.key, view.scores), line.arm or next(iter(view.arms), None)
            )
            if found := self._found(line):
                playhead.arm = found.arm
                playhead.seek_turn(found.turn)
            elif line.arm:
                playhead.seek_final()
            self.app.push_screen(ReplayScreen(self.feed, playhead))
