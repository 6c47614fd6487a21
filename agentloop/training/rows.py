"""The rows of an export: conversations to imitate, and better and worse revisions to choose between."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, takewhile

from agentloop.render.requirements import options_for
from agentloop.scoring.scorer import score_drawing
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import FIRST, Arm, DrawingEvent, PreviewEvent, RenderEvent, RequestEvent
from agentloop.trace.scores import ScoreStore
from agentloop.training.exchanges import Episode, Exchange
from agentloop.workers.local import Workers

LEAST_GAP = 0.01
"""Between the scores of a pair. Less is within a pixel's rounding."""


@dataclass(frozen=True)
class Example:
    exchange: Exchange
    score: float

    @property
    def arm(self) -> str:
        return self.exchange.request.arm or FIRST


@dataclass(frozen=True)
class Pair:
    chosen: Example
    rejected: Example


def conversations(episode: Episode, arms: Sequence[Arm | None], min_score: float) -> Iterator[Example]:
    """Each in its longest form, with the score of the drawing that its arm handed in."""
    kept = []
    for arm in arms:
        score, exchanges = episode.result.score(arm), list(episode.exchanges(arm))
        if score is None or score.task is None:
            episode.left_out["calls of arms that have no score"] += len(exchanges)
        elif _reaches(score.task, min_score):
            kept += [Example(each, score.task) for each in exchanges]
    for each in kept:
        rivals = (other for other in kept if each.arm in (FIRST, other.arm))
        if not any(each.exchange.is_part_of(other.exchange) for other in rivals):
            yield each


async def pairs(
    episode: Episode, arms: Sequence[Arm | None], min_score: float, scores: ScoreStore, workers: Workers
) -> list[Pair]:
    """Of revisions that began from the same source, and that are both whole, both edits or both calls."""
    revisions = [each for arm in arms if arm for each in _revisions(episode, arm)]
    # A run scores no previews. Whatever is held against one is measured with it, by the same checks.
    afresh = any(isinstance(drawing, PreviewEvent) for _, drawing, _ in revisions)
    rivals: defaultdict[object, dict[object, Example]] = defaultdict(dict)
    for exchange, drawing, revised in revisions:
        if (score := await _score(episode, drawing, scores, workers if afresh else None)) is None:
            episode.left_out["revisions that have no score"] += 1
            continue
        said = exchange.reply.text, *(call.signature for call in exchange.reply.tool_calls)
        form = drawing.composed, bool(exchange.reply.tool_calls)
        rivals[revised, form].setdefault(said, Example(exchange, score))
    return [
        Pair(better, worse)
        for group in rivals.values()
        for better, worse in permutations(group.values(), 2)
        if _reaches(better.score, min_score) and _reaches(better.score - worse.score, LEAST_GAP)
    ]


def _reaches(score: float, least: float) -> bool:
    return round(score, 9) >= least


def _revisions(episode: Episode, arm: Arm) -> Iterator[tuple[Exchange, RenderEvent, str]]:
    """Each with the call that made it, and the source that it revised."""
    log, exchanges = episode.log, list(episode.exchanges(arm))
    for drawing in (each for each in log.events if isinstance(each, RenderEvent) and each.arm == arm):
        if (maker := _maker(log, drawing, exchanges)) and (revised := _revised(log, maker)):
            yield maker, drawing, revised


def _maker(log: EpisodeLog, drawing: RenderEvent, exchanges: Sequence[Exchange]) -> Exchange | None:
    """Formats 1 and 2 do not name it, and there it is the call just before the drawing."""
    if isinstance(drawing, DrawingEvent) and (drawing.from_preview or drawing.from_turn is not None):
        return None
    if drawing.made_by:
        return next((each for each in exchanges if each.request.call == drawing.made_by), None)
    before = takewhile(lambda each: each is not drawing, log.events)
    asked = [each for each in before if isinstance(each, RequestEvent) and each.arm == drawing.arm]
    last = next((each for each in exchanges if [each.request] == asked[-1:]), None)
    source = log.load_drawing(drawing).source or ""
    return last if last and (drawing.composed or source in last.reply.text) else None


def _revised(log: EpisodeLog, exchange: Exchange) -> str | None:
    """The latest earlier drawing that the request quotes or shows."""
    request = exchange.request
    texts = [each.text for each in exchange.prompt]
    texts += [str(v) for each in exchange.prompt for call in each.tool_calls for v in call.arguments.values()]
    shown = {path for each in request.conversation for path in each.pictures}
    for earlier in reversed(log.events[: log.events.index(request)]):
        if isinstance(earlier, RenderEvent) and earlier.source and earlier.arm in (None, request.arm):
            source = log.load_drawing(earlier).source or ""
            if any(source in text for text in texts) or (earlier.png and earlier.png.path in shown):
                return source
    return None


async def _score(
    episode: Episode, drawing: RenderEvent, scores: ScoreStore, workers: Workers | None
) -> float | None:
    """By measurement where there is any, since a judge sees only some turns."""
    key = episode.result.key
    scenario = scores.scorer.rubrics[key.scenario]
    if workers and scenario.measurable:
        options = options_for(scenario, episode.run.manifest.settings.render)
        scored = await score_drawing(episode.log.load_drawing(drawing), scenario, options, workers, None)
        return scored.card.measured
    card = None if isinstance(drawing, PreviewEvent) else scores.card(key, drawing.arm, drawing.turn)
    if card is None or card.unscored:
        return None
    return card.measured if scenario.measurable else card.task if card.judged else None
