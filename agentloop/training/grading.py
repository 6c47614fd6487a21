"""Renders and scores one reply, as `check` does."""

from contextlib import suppress
from dataclasses import dataclass

from agentloop.languages.language import Compiled
from agentloop.loop.attempts import attempts_something
from agentloop.models.protocol import Reply
from agentloop.models.thinking import without_thinking
from agentloop.render.extract import holds_answer
from agentloop.render.renderer import render_reply, render_text
from agentloop.render.rendering import DrawingError, Rendering, RenderOptions
from agentloop.scenario.graded import Graded
from agentloop.scenario.schema import Scenario
from agentloop.scoring.measurements import Measurements, measure
from agentloop.scoring.scorer import measure_source, score_drawing
from agentloop.scoring.tally import apply_requirements, tally
from agentloop.trace.scorecard import Scorecard, Verdict
from agentloop.workers.local import WorkerLost, Workers
from agentloop.workers.process import restart_clock

NEARNESS = 0.25
"""The share of the shaped score that is earned by coming closer, from any distance."""


@dataclass(frozen=True)
class Grade:
    rendering: Rendering
    card: Scorecard
    shaped: float | None
    """Like `card.task`, it is None if measuring failed."""


async def grade(
    workers: Workers, reply: str, scenario: Scenario, options: RenderOptions, previous: str | None
) -> Grade:
    try:
        rendering, found = await workers.run(_draw_and_measure, reply, scenario, options, previous)
    except WorkerLost:  # apart, the two show whether the drawing or the measuring is at fault
        rendering, found = await render_reply(workers, reply, options, previous, tries=1), None

    async def measuring(source: str, compiled: Compiled | None) -> Measurements:
        nonlocal found
        found = found or await measure_source(workers, source, scenario, options, False, compiled)
        return found

    card = (await score_drawing(rendering, scenario, options, workers, None, measuring)).card
    return Grade(rendering, card, _shaped(card, found, scenario) if found else card.task)


async def says_it_is_done(workers: Workers, reply: str, options: RenderOptions) -> bool:
    """By the `chat` workflow's rule. Even this reads the reply in a worker."""
    with suppress(WorkerLost):
        return not await workers.run(_is_an_attempt, reply, options)
    return False


def _is_an_attempt(reply: str, options: RenderOptions) -> bool:
    return attempts_something(Reply(text=reply)) or holds_answer(without_thinking(reply), options.language)


def _draw_and_measure(
    reply: str, scenario: Scenario, options: RenderOptions, previous: str | None
) -> tuple[Rendering, Measurements | None]:
    """One job, so that measuring finds the picture already drawn."""
    rendering = render_text(reply, options, previous)
    if rendering.source and not (rendering.error or rendering.blank):
        restart_clock(1)
        with suppress(DrawingError):  # `score_drawing` meets it again, and knows what it means
            return rendering, measure(
                rendering.source, scenario, options, False, rendering.compiled, pictured=False
            )
    return rendering, None


def _shaped(card: Scorecard, found: Measurements, scenario: Scenario) -> float | None:
    """The score, blended with one in which no graded item's credit is ever flat. Rules still gate both."""
    verdicts = {each.id: each for each in card.items} | found.verdicts
    for item in scenario.items:
        if isinstance(item.check, Graded):
            verdicts[item.id] = _by_nearness(verdicts[item.id], item.check)
    near = tally(apply_requirements(scenario, verdicts)).task
    return None if card.task is None or near is None else card.task + NEARNESS * (near - card.task)


def _by_nearness(verdict: Verdict, check: Graded) -> Verdict:
    """Full credit where it is full anyway, half where it would have reached 0, and less and less beyond."""
    if verdict.measurement is None or verdict.status != "fail":
        return verdict
    span = check.zero - check.within
    return verdict.model_copy(update={"credit": span / (span + max(0, verdict.measurement - check.within))})
