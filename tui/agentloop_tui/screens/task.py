"""What a model was given: the prompt and its pictures, and the previews, zooms and grids of a turn."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from agentloop.reading.episode import Turn
from agentloop.scenario.schema import Scenario
from agentloop_tui.data.pictures import Film, shown_pictures, task_picture, thumbnail
from agentloop_tui.screens.base import HELP, Framed
from agentloop_tui.widgets.header import Crumbs
from agentloop_tui.widgets.panes.panes import Page
from agentloop_tui.widgets.pictures.picture import Picture
from agentloop_tui.widgets.words import joined, phrase, prose

_PICTURES = Binding.Group("Picture", compact=True)


class TaskScreen(Framed):
    TITLE = "Task"
    BINDINGS = [
        Binding("left", "step(-1)", "Earlier picture", group=_PICTURES, tooltip="Show the picture before"),
        Binding("right", "step(1)", "Next picture", group=_PICTURES, tooltip="Show the next picture"),
        Binding("up", "lines(-1)", "Scroll up", show=False),
        Binding("down", "lines(1)", "Scroll down", show=False),
        Binding("escape,i", "app.back", "Back", tooltip="Go back to the screen before"),
        HELP,
    ]

    def __init__(self, scenario: Scenario, turn: Turn | None = None) -> None:
        super().__init__()
        self._scenario, self._place = scenario, 0
        self._pictures: list[tuple[str, Callable[[], Film]]] = [
            ("given with the task", partial(task_picture, scenario, place))
            for place in range(len(scenario.pictures))
        ]
        if turn:
            self._pictures += [
                (
                    ", ".join(filter(None, [each.name, each.fate])),
                    partial(thumbnail, turn.folder, each.preview.arm, turn.number, each.stem),
                )
                for each in turn.candidates
            ]
            self._pictures += [
                (f"shown at turn {turn.number}", load) for load in shown_pictures(turn, scenario)
            ]

    def body(self) -> ComposeResult:
        yield Horizontal(Picture(), Page(), id="stage")

    def on_mount(self) -> None:
        self.query_one(Crumbs).show(["Task"])
        self.query_one(Page).show(prose(self._scenario.request_text), None)
        self.query_one(Picture).display = bool(self._pictures)
        if self._pictures:
            self.action_step(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "step" or len(self._pictures) > 1

    def action_step(self, pictures: int) -> None:
        count = len(self._pictures)
        self._place = (self._place + pictures) % count
        name, load = self._pictures[self._place]
        number = phrase(f"{self._place + 1} of {count}", "$muted") if count > 1 else None
        self.query_one(Picture).show(load, joined([phrase(name, "bold"), number], " · "))

    def action_lines(self, lines: int) -> None:
        self.query_one(Page).scroll_lines(lines)
