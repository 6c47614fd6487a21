"""The turns of an arm side by side: their score and its change, error, steps, tokens, cost and time."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from agentloop.boards.figures import dollars
from agentloop.plaintext import counted
from agentloop.reading.candidates import origin_of
from agentloop.reading.episode import Turn
from agentloop.trace.events import DrawingEvent, FailureEvent, PreviewEvent, ReplyEvent, RequestEvent
from agentloop_tui.data.changes import gain
from agentloop_tui.data.episode import Playhead
from agentloop_tui.data.graded import mean_error
from agentloop_tui.widgets import words
from agentloop_tui.widgets.pictures.captions import turn_score
from agentloop_tui.widgets.words import NOTHING, joined, phrase

_WIDEST, _MARGIN = 38, 1


class Timeline(Widget):
    """Every turn is in sight, and says less as its room shrinks. The last line is the selected turn's."""

    ALLOW_SELECT = False

    @dataclass
    class Clicked(Message):
        index: int

    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self._playhead = playhead

    def _window(self) -> tuple[range, int]:
        """The turns that are shown, and the width of each. Only more turns than columns make it scroll."""
        room, count = max(1, self.size.width - 2 * _MARGIN), len(self._playhead.turns)
        shown = min(count, room)
        start = max(0, min(self._playhead.index - shown // 2, count - shown))
        return range(start, start + shown), min(_WIDEST, room // shown)

    def on_click(self, event: events.Click) -> None:
        window, width = self._window()
        self.post_message(self.Clicked(window.start + (event.x - _MARGIN) // width))

    def render(self) -> Content:
        (window, width), playhead = self._window(), self._playhead
        turns, room = [playhead.turns[index] for index in window], max(1, width - 1)
        heads, changes = (_fitting(map(forms, turns), room) for forms in (self._heads, self._changes))
        rails = [self._with_rail(turn, head, room) for turn, head in zip(turns, heads, strict=True)]

        def line(cells: Iterable[Content]) -> Content:
            filled = (cell.truncate(room, pad=True) for cell in cells)
            marked = (
                cell.stylize_before("on $cursor") if turn is playhead.turn else cell
                for turn, cell in zip(turns, filled, strict=True)
            )
            return Content(" " * (width - room)).join(marked)

        left, right = ("◂" if window.start else " "), ("▸" if window.stop < len(playhead.turns) else " ")
        about = joined([joined(_steps(playhead.turn), " › "), phrase(_spent(playhead.turn), "$muted")], "  ")  # noqa: RUF001
        lines = [((left, "$accent"), line(rails), (right, "$accent")), (" ", line(changes)), (" ", about)]
        return joined(Content.assemble(*each) for each in lines)

    def _heads(self, turn: Turn) -> list[Content]:
        here, episode = turn is self._playhead.turn, self._playhead.episode
        dot, style = ("◉", "bold $accent") if here else ("○", "bold")
        role = "final" if turn.ending else "" if turn.number else "first"
        score, bare = turn_score(turn, episode, short=True), turn_score(turn, episode, bare=True)
        named = f"{dot} {turn.number} {role}".strip()
        forms = [(f"{named}:", score), (f"{named}:", bare), (f"{dot} {turn.number}:", bare), (dot, bare)]
        scored = [
            joined([phrase(name if value else name.rstrip(":"), style), value], " ") for name, value in forms
        ]
        return [*scored, phrase(turn.number, style), phrase(dot, style)]

    def _changes(self, turn: Turn) -> list[Content]:
        before = self._playhead.before(turn)
        gained = gain(before.card if before else None, turn.card)
        change = NOTHING if gained is None else words.change(gained)
        error = mean_error(turn.card, self._playhead.episode.rubric)
        worded = [
            joined([change if gained else None, phrase(f"{name} {error}", "$secondary")], " ")
            if error
            else change
            for name in ("error", "err")
        ]
        indented = (each.pad_left(2) for each in (*worded, change))
        return [*indented, change, change.split(".")[0], change[:1]]

    def _with_rail(self, turn: Turn, head: Content, room: int) -> Content:
        passed = turn.number < self._playhead.turn.number
        rail = "" if turn is self._playhead.turns[-1] else ("━" if passed else "─") * room
        return Content.assemble(head, " ", (rail, "$accent" if passed else "$line"))


def _fitting(forms_by_turn: Iterable[list[Content]], room: int) -> tuple[Content, ...]:
    """The fullest form that fits every turn, so that all read alike."""
    rows = list(zip(*forms_by_turn, strict=True))
    return next((row for row in rows if all(cell.cell_length <= room for cell in row)), rows[-1])


def _steps(turn: Turn) -> list[Content]:
    """In the order in which they began, each as it last stood."""
    steps: dict[str, Content] = {}
    for event in turn.events:
        match event:
            case RequestEvent():
                steps[event.step] = phrase(f"{event.step}…", "$warning")
            case ReplyEvent():
                steps[event.step] = phrase(event.step)
            case FailureEvent():
                steps[event.step] = phrase(f"{event.step} !", "$error")
            case PreviewEvent():
                steps["previews"] = phrase(counted(len(turn.candidates), "preview"))
            case DrawingEvent() if origin := origin_of(event):
                steps["render"] = phrase(origin)
            case DrawingEvent():
                steps["render"] = phrase("render ✗", "$error") if event.error else phrase("render")
    return list(steps.values())


def _spent(turn: Turn) -> str:
    """What is unknown is left out."""
    usage = turn.usage
    if (reply := turn.find(ReplyEvent)) is None:
        return ""
    if reply.imported_from:
        return reply.imported_from.rpartition("/")[2]
    parts = [
        None if usage.tokens is None else f"{words.tokens(usage.tokens)} tokens",
        None if usage.cost is None else dollars(usage.cost),
        words.duration(usage.seconds + (turn.drawing.seconds if turn.drawing else 0)),
    ]
    return " · ".join(filter(None, parts))
