"""Tabs over a scrolling text."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static


class TabBar(Widget):
    """One line high, where Textual's own tabs take two and the arrow keys."""

    ALLOW_SELECT = False

    @dataclass
    class Changed(Message):
        pass

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__()
        self.names = list(names)
        self.active = self.names[0]

    def select(self, index: int) -> None:
        self.active = self.names[index % len(self.names)]
        self.refresh()
        self.post_message(self.Changed())

    def step(self, tabs: int) -> None:
        self.select(self.names.index(self.active) + tabs)

    def _tabs(self) -> list[Content]:
        return [
            Content.styled(f" {number} {name} ", "bold $background on $primary")
            if name == self.active
            else Content.assemble((f" {number} ", "$primary"), (f"{name} ", "$muted"))
            for number, name in enumerate(self.names, start=1)
        ]

    def render(self) -> Content:
        return Content.assemble(*self._tabs())

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for index, tab in enumerate(self._tabs()):
            if 0 <= x < tab.cell_length:
                self.select(index)
            x -= tab.cell_length


class Page(VerticalScroll, can_focus=False):
    """Keeps its place while the same subject is updated, and goes to the top for another."""

    _subject: object = None

    def compose(self) -> ComposeResult:
        yield Static()

    def show(self, text: Content, subject: object) -> None:
        self.query_one(Static).update(text)
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False, immediate=True)

    def scroll_lines(self, lines: int) -> None:
        self.scroll_relative(y=lines, animate=False, immediate=True)

    def scroll_pages(self, pages: int) -> None:
        self.scroll_lines(pages * max(1, self.size.height - 1))
