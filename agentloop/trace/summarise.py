"""Derives an episode's result from its log and scorecards, and from nothing else."""

from collections.abc import Container, Iterable, Iterator

from agentloop.models.protocol import Usage
from agentloop.records import sha256, validated
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import (
    Arm,
    DrawingEvent,
    FailureEvent,
    ReplyEvent,
    RequestEvent,
    RestartEvent,
    usage_of,
)
from agentloop.trace.files import read_bytes, whole_lines
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import ArmResult, EpisodeResult, Score, TurnResult
from agentloop.trace.scorecard import Scorecard
from agentloop.trace.scores import ScoreStore


def summarise(key: EpisodeKey, log: EpisodeLog, scores: ScoreStore, arms: Iterable[Arm]) -> EpisodeResult:
    cards: list[Scorecard] = []
    problems: list[str] = []

    def turn_result(drawing: DrawingEvent, *, counts: bool) -> TurnResult:
        path = scores.best_card_path(key, drawing.arm, drawing.turn)
        score = None
        if path is None:
            problems.append("unscored: not scored yet")
        else:
            data = read_bytes(path)
            cards.append(card := validated(Scorecard, data, path))
            if card.unscored:
                problems.append(f"unscored: {card.unscored}")
            elif counts and scores.scorer.judge and not card.judged:
                problems.append("unscored: not judged yet")
            else:
                score = _score(card, sha256(data))
        return TurnResult(
            turn=drawing.turn, rendered=drawing.png is not None, score=score, from_turn=drawing.from_turn
        )

    def arm_result(arm: Arm) -> ArmResult:
        ending = log.ending(arm)
        if ending is None:
            problems.append(_why_unfinished(log, arm))
        final = ending.turn if ending else None
        return ArmResult(
            ending=ending.reason if ending else None,
            final=final,
            revisions=tuple(
                turn_result(each, counts=each.turn == final) for each in log.of(DrawingEvent, arm)
            ),
            usage=(ending and ending.usage) or usage_of(log.of(ReplyEvent, arm)),
            refused=ending is not None and ending.refused,
            restarted=bool(log.of(RestartEvent, arm)),
        )

    first = log.drawing(None, 0)
    first_result = turn_result(first, counts=True) if first else None
    arm_results = {arm: arm_result(arm) for arm in arms}
    calls = {call.key: call for card in cards for call in card.calls}.values()
    lines, _ = whole_lines(log.path)
    return EpisodeResult(
        key=key,
        first=first_result,
        first_usage=usage_of(log.of(ReplyEvent, None)),
        arms=arm_results,
        judge_usage=Usage.total(call.usage for call in calls),
        served_by=_names(e.reply.served_by for e in log.events if isinstance(e, ReplyEvent) and not e.model),
        judged_by=_names(call.served_by for call in calls),
        problems=tuple(dict.fromkeys(problems)),
        cut_off=tuple(
            arm
            for arm in (None, *arm_results)
            if any(e.reply.outcome == "cut-off" for e in log.of(ReplyEvent, arm))
        ),
        costs={arm: tuple(_costs(log, arm)) for arm in arm_results},
        pictures={arm: sum(sent) for arm in arm_results if (sent := _pictures_by_call(log, arm))},
        log_lines=len(lines),
        log_sha256=log_hash(lines),
    )


def log_hash(lines: list[bytes]) -> str:
    return sha256(b"".join(line + b"\n" for line in lines))


def _score(card: Scorecard, digest: str) -> Score:
    return Score(
        task=card.task,
        measured=card.measured,
        dimensions=card.dimensions,
        qualities=card.qualities,
        items={verdict.id: verdict.status for verdict in card.items},
        judged=card.judged,
        asked=sum(verdict.answer is not None for verdict in card.items),
        unclear=sum("unclear" in (verdict.status, verdict.answer) for verdict in card.items),
        sha256=digest,
    )


def _pictures_by_call(log: EpisodeLog, arm: Arm) -> list[int]:
    """A call that a resume sent again counts once."""
    requests = {event.call or (event.turn, event.step): event for event in log.of(RequestEvent, arm)}
    return [sum(len(message.pictures) for message in each.conversation) for each in requests.values()]


def _costs(log: EpisodeLog, arm: Arm) -> Iterator[float | None]:
    return (usage.cost if usage else None for usage in _spent(log, (None, arm)))


def usage_by_drawing(log: EpisodeLog, arm: Arm) -> list[Usage]:
    """What the arm had used by each of its own drawings, without the first shot."""
    return [usage or Usage() for usage in _spent(log, (arm,))]


def _spent(log: EpisodeLog, arms: Container[Arm | None]) -> Iterator[Usage | None]:
    """By each drawing. None before any call."""
    calls: list[Usage] = []
    for event in (each for each in log.events if each.arm in arms):
        if isinstance(event, ReplyEvent):
            calls.append(event.reply.usage)
        elif isinstance(event, DrawingEvent):
            yield Usage.total(calls) if calls else None


def _names(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted({name for name in names if name}))


def _why_unfinished(log: EpisodeLog, arm: Arm) -> str:
    last = next((event for event in reversed(log.events) if event.arm in (arm, None)), None)
    return f"{last.kind}: {last.message}" if isinstance(last, FailureEvent) else "not finished"
