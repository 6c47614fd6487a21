"""Does a run's work again, with no model: renders its drawings, measures them, and rereads the judge."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from agentloop.audit.findings import FindingLog
from agentloop.languages.language import Language
from agentloop.models.protocol import CallError, Reply, Request
from agentloop.render.browser.find import NoBrowserError
from agentloop.render.extract import extract_answer
from agentloop.render.renderer import render_again
from agentloop.render.rendering import DrawingError, RenderOptions
from agentloop.render.requirements import options_for
from agentloop.scenario.schema import Scenario
from agentloop.scoring.judge.client import Judge
from agentloop.scoring.scorer import score_drawing
from agentloop.trace.calls import CallStore
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import DrawingEvent, PreviewEvent, RenderEvent, ReplyEvent
from agentloop.trace.scorecard import JudgeCall, Scorecard, Verdict
from agentloop.trace.scores import ScoreStore
from agentloop.workers.local import Workers

_TOTALS = ("pixels", "task", "dimensions", "measured", "ratings", "calls")


@dataclass(frozen=True)
class Recomputer:
    workers: Workers
    options: RenderOptions
    findings: FindingLog
    same_renderer: bool
    """This installation should give the very pixels that the run's did."""

    async def drawing(self, log: EpisodeLog, event: RenderEvent, scenario: Scenario) -> None:
        """The source must be in the model's reply, or be the one that was kept. The picture must be of it.

        An answer is never compiled again, so what it compiled to is checked only against its hash.
        """
        if event.source is None or (event.error and event.error.code == "renderer-killed"):
            return
        stored, path = log.load_drawing(event), log.file(event.source)
        if (originals := _originals(log, event)) is not None:
            if event.source.sha256 not in (each.source.sha256 for each in originals if each.source):
                self._disagree(path, "it is not the drawing that was kept", excused=False)
                return
        elif not event.composed and stored.source not in _extractions(log, event, scenario.written_in):
            self._disagree(path, "it is not the drawing in the model's reply", excused=not self.same_renderer)
            return
        try:
            again = await render_again(self.workers, stored, options_for(scenario, self.options))
        except NoBrowserError as error:
            self.findings.note(path, "not-repeated", str(error))
            return
        self.findings.checked["drawings"] += 1
        if again.error and again.error.code == "renderer-killed":
            self.findings.note(path, "not-repeated", again.error.message)
        elif (again.pixels, again.blank) != (event.pixels, event.blank):
            self._disagree(path, "it does not render to the stored pixels", excused=not self.same_renderer)
        elif event.png and stored.png != again.png and not await self._look_alike(stored.png, again.png):
            self._disagree(
                log.file(event.png), "it is not a picture of the source", excused=not self.same_renderer
            )

    async def card(
        self,
        path: Path,
        card: Scorecard,
        log: EpisodeLog,
        event: DrawingEvent,
        scenario: Scenario,
        store: ScoreStore,
        *,
        same_checks: bool,
    ) -> None:
        fingerprint = store.scorer.judge_fingerprint if card.judged else None
        judge = Judge(_Nobody(), fingerprint, _ReadOnly(store.folder)) if fingerprint else None
        options = options_for(scenario, self.options)
        try:
            again = (
                await score_drawing(log.load_drawing(event), scenario, options, self.workers, judge)
            ).card
        except NoBrowserError as error:
            self.findings.note(path, "not-repeated", str(error))
            return
        self.findings.checked["scorecards"] += 1
        if again.unscored and not again.unscored.startswith("judge"):
            self.findings.note(path, "not-repeated", again.unscored)
        elif difference := _difference(card, again):
            self._disagree(path, difference, excused=not (same_checks and self.same_renderer))

    async def _look_alike(self, one: bytes | None, other: bytes | None) -> bool:
        """Two encoders may write the same pixels as different bytes."""
        return bool(one and other) and await self.workers.run(_same_pixels, one or b"", other or b"")

    def _disagree(self, path: Path, message: str, *, excused: bool) -> None:
        if excused:
            self.findings.note(path, "not-repeated", f"with this installation's versions, {message}")
        else:
            self.findings.note(path, "differs", message)


class _Nobody:
    async def complete(self, request: Request) -> Reply:
        raise CallError("bad-request", "no stored reply answers these questions about this picture")


class _ReadOnly(CallStore):
    def note_failure(self, call: JudgeCall) -> None:
        """An audit writes nothing."""


def _same_pixels(one: bytes, other: bytes) -> bool:
    from agentloop.render.still import summarise

    try:
        return summarise(one) == summarise(other)
    except (OSError, ValueError):
        return False


def _originals(log: EpisodeLog, event: RenderEvent) -> list[RenderEvent] | None:
    """The preview or the earlier turn that it says it is a copy of. None if it is no copy."""
    if isinstance(event, DrawingEvent) and event.from_preview is not None:
        return [each for each in log.of(PreviewEvent, event.arm) if each.number == event.from_preview]
    if isinstance(event, DrawingEvent) and event.from_turn is not None:
        return [each] if (each := log.drawing(event.arm, event.from_turn)) else []
    return None


def _extractions(log: EpisodeLog, event: RenderEvent, language: Language) -> Iterator[str | None]:
    """What the turn's reply holds, whether or not it was read as a revision of the drawing before."""
    earlier = [each for each in log.of(DrawingEvent, None) + log.of(DrawingEvent, event.arm) if each.source]
    before = [each for each in earlier if each.turn <= event.turn and each is not event][
        0 if event.call else -1 :
    ]
    for reply in log.of(ReplyEvent, event.arm):
        if event.made_by not in (None, reply.call):
            continue
        if event.call or (reply.turn == event.turn and reply.step in ("generate", "revise")):
            for previous in chain([None], (log.load_drawing(each).source for each in reversed(before))):
                try:
                    yield extract_answer(reply.reply.text, language, previous)
                except DrawingError as error:
                    yield error.source


def _difference(stored: Scorecard, again: Scorecard) -> str | None:
    if again.unscored:
        return again.unscored
    if [each.id for each in stored.items] != [each.id for each in again.items]:
        return "its items are not those of the rubric"
    for one, other in zip(stored.items, again.items, strict=True):
        if one.status != other.status:
            return f'"{one.id}" is stored as {one.status}, but comes out as {other.status}'
        if not _agree(one, other):
            return f'"{one.id}" is stored with another measurement or answer than it comes out with'
    name = next((name for name in _TOTALS if getattr(stored, name) != getattr(again, name)), None)
    return name and f"its `{name}` does not follow from the drawing and the verdicts"


def _agree(one: Verdict, other: Verdict) -> bool:
    if (one.answer, one.measured, one.dimension) != (other.answer, other.measured, other.dimension):
        return False
    return _close(one.measurement, other.measurement) and _close(one.credit, other.credit)


def _close(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-6)
