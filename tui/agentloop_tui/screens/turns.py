"""What the replay, the scorecard and the comparison share: an episode, its timeline and their keys."""

from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.timer import Timer

from agentloop.trace.scorecard import Verdict
from agentloop_tui.data.episode import Playhead
from agentloop_tui.feed import POLL_SECONDS, Feed
from agentloop_tui.screens.base import RunScreen
from agentloop_tui.screens.task import TaskScreen
from agentloop_tui.widgets.header import Crumbs, Warnings
from agentloop_tui.widgets.panes.panes import Page
from agentloop_tui.widgets.pictures.animation_player import AnimationPlayer
from agentloop_tui.widgets.timeline import Timeline
from agentloop_tui.widgets.words import joined, phrase

SECONDS_PER_TURN = 1.5
_TURNS = Binding.Group("Turn", compact=True)
WHOLE = Binding(
    "e", "whole", "Whole calls", show=False, tooltip="Show calls whole, or only what is new in them"
)
SCROLLING = (
    Binding("up", "lines(-1)", "Scroll up", show=False),
    Binding("down", "lines(1)", "Scroll down", show=False),
    Binding("pageup", "pages(-1)", "Page up", show=False),
    Binding("pagedown", "pages(1)", "Page down", show=False),
)


class TurnScreen(RunScreen):
    BINDINGS = [
        Binding("left", "step(-1)", "Earlier turn", group=_TURNS, priority=True, tooltip="Go back a turn"),
        Binding("right", "step(1)", "Later turn", group=_TURNS, priority=True, tooltip="Go on a turn"),
        Binding("space", "play", "Play", tooltip="Play the turns in order, or stop"),
        Binding("0", "step(-100)", "First shot", show=False, tooltip="Go to the first shot"),
        Binding("f", "final", "Final drawing", show=False, tooltip="Go to the drawing that counts"),
        Binding("a", "arm", "Arm", show=False, tooltip="Switch to this episode's next arm"),
        Binding("p", "freeze", "Pause animation", show=False, tooltip="Pause or resume an animated drawing"),
        Binding(
            "comma", "frame(-1)", "Earlier frame", show=False, tooltip="Go back a frame of the animation"
        ),
        Binding("full_stop", "frame(1)", "Later frame", show=False, tooltip="Go on a frame of the animation"),
        Binding("w", "worst", "Worst", tooltip="Jump to the animation's worst instant, item by item"),
        Binding(
            "i", "task", "Task", show=False, tooltip="The prompt, and the other pictures that the model saw"
        ),
        Binding("o", "browser", "Open in browser", show=False, tooltip="Open a safe copy of this drawing"),
        Binding(
            "g", "gif", "Save GIF", show=False, tooltip="Save this arm's turns as a GIF in the current folder"
        ),
    ]
    follows_its_arm = True
    """On the latest drawing of an unfinished arm, it moves on to each new one."""

    def __init__(self, feed: Feed, playhead: Playhead) -> None:
        super().__init__()
        self.feed = feed
        self.playhead = playhead
        self.player = AnimationPlayer(self)
        self.worst: Verdict | None = None
        """The item at whose worst instant the animation stands."""
        self._playing: Timer | None = None
        self._offers_worst = False

    def body(self) -> ComposeResult:
        yield from self.stage()
        yield Timeline(self.playhead)

    def stage(self) -> ComposeResult:
        raise NotImplementedError

    def show_turn(self) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.player.start()
        self.set_interval(POLL_SECONDS, self._poll)

    def on_screen_suspend(self) -> None:
        self._stop()

    def _poll(self) -> None:
        if not self.is_current:
            return
        playhead = self.playhead
        following = playhead.turn is playhead.episode.final(playhead.arm) and not playhead.turn.ending
        if playhead.episode.refresh():
            if following and self.follows_its_arm:
                playhead.seek_final()
            self.show()

    def show(self) -> None:
        playhead, episode = self.playhead, self.playhead.episode
        if episode.scores is not self.feed.view.scores:
            episode.scores = self.feed.view.scores
            episode.refresh()
        if self.worst not in self._instants():  # it belonged to another scorecard
            self.worst = None
        key, repeated = episode.key, episode.run.manifest.settings.repeats > 1
        unfinished = playhead.arm and not any(turn.ending for turn in playhead.turns)
        state = [
            phrase("▶ playing", "bold $accent") if self._playing else None,
            phrase("◐ unfinished", "$accent") if unfinished else None,
            phrase(playhead.arm or "one-shot", "bold $secondary"),
        ]
        places = [episode.run.name, key.model, f"{key.scenario} #{key.repeat}" if repeated else key.scenario]
        self.query_one(Crumbs).show(places, joined(state, " "))
        self.query_one(Warnings).show([*episode.problems, *filter(None, [playhead.turn.card_problem])])
        self.query_one(Timeline).refresh()
        self.show_turn()
        if (offered := bool(self._instants())) != self._offers_worst:  # the footer blinks when it is rebuilt
            self._offers_worst = offered
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "worst":
            return bool(self._instants())
        return action not in ("freeze", "frame") or self.player.film is not None

    def _seek(self, index: int) -> None:
        self.playhead.seek(index)
        if self.worst:
            self.worst, self.player.frozen = None, False
        self.show()

    def _stop(self) -> None:
        if self._playing:
            self._playing.stop()
        self._playing = None

    def action_step(self, turns: int) -> None:
        self._stop()
        self._seek(self.playhead.index + turns)

    def on_timeline_clicked(self, event: Timeline.Clicked) -> None:
        self.action_step(event.index - self.playhead.index)

    def action_final(self) -> None:
        self.playhead.seek_final()
        self.action_step(0)

    def action_arm(self) -> None:
        arms, playhead = self.feed.view.arms, self.playhead
        if len(arms) < 2 or playhead.arm not in arms:
            self.tell("This run has no other arm.")
            return
        was_final = playhead.index and playhead.turn.ending
        playhead.arm = arms[(arms.index(playhead.arm) + 1) % len(arms)]
        if was_final:
            playhead.seek_final()
        self.action_step(0)

    def action_play(self) -> None:
        if self._playing:
            self.action_step(0)
        else:
            self._play_from(0 if self.playhead.turn is self.playhead.turns[-1] else self.playhead.index)

    def _play_from(self, index: int) -> None:
        self._stop()
        self.player.instant = 0.0
        self._seek(index)
        if self.playhead.turn is not self.playhead.turns[-1]:
            film = self.player.film
            seconds = min(film.seconds, 4 * SECONDS_PER_TURN) if film else SECONDS_PER_TURN
            self._playing = self.set_timer(seconds, lambda: self._play_from(index + 1))
            self.show()

    def _instants(self) -> list[Verdict]:
        """Failures first."""
        card = self.playhead.turn.card
        timed = [each for each in card.items if each.at is not None] if card else []
        return [each for each in timed if each.status != "pass"] or timed

    def action_worst(self) -> None:
        timed = self._instants()
        self.worst = timed[(timed.index(self.worst) + 1) % len(timed) if self.worst in timed else 0]
        self._stop()
        self.player.freeze_at(self.worst.at or 0.0)
        self.show()

    def action_freeze(self) -> None:
        self.player.frozen, self.worst = not self.player.frozen, None
        self.show()

    def action_frame(self, frames: int) -> None:
        self.player.step(frames)
        if self.worst:
            self.worst = None
            self.show()

    def action_lines(self, lines: int) -> None:
        for page in self.query(Page):
            page.scroll_lines(lines)

    def action_pages(self, pages: int) -> None:
        for page in self.query(Page):
            page.scroll_pages(pages)

    def action_task(self) -> None:
        episode = self.playhead.episode
        with self.telling_errors():
            scenario = episode.rubric or episode.run.scenario(episode.key.scenario)
            self.app.push_screen(TaskScreen(scenario, self.playhead.turn))

    def action_browser(self) -> None:
        from agentloop_tui.data.export import copy_to_open

        with self.telling_errors():
            self.open_in_browser(copy_to_open(self.playhead.turn))

    @work(thread=True, exclusive=True)
    def action_gif(self) -> None:
        from agentloop_tui.data.export import save_gif

        playhead = self.playhead
        with self.telling_errors():
            self.tell(f"Saved {save_gif(playhead.episode, playhead.arm, playhead.turns, Path.cwd())}")
