"""Joins each request in a log to its reply or failure."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from agentloop.trace.events import Event, FailureEvent, ReplyEvent, RequestEvent, RestartEvent


@dataclass
class CallMade:
    request: RequestEvent
    outcome: ReplyEvent | FailureEvent | None = None


def calls_made(events: Iterable[Event]) -> list[CallMade]:
    """In the order in which they began. A request that was sent again after an interruption comes once."""
    calls: dict[object, CallMade] = {}
    restarts: Counter[object] = Counter()
    for event in events:
        if isinstance(event, RestartEvent):
            restarts[event.arm] += 1
        elif isinstance(event, RequestEvent | ReplyEvent | FailureEvent):
            key = event.arm, restarts[event.arm], event.call or (event.turn, event.step)
            if isinstance(event, RequestEvent):
                calls[key] = CallMade(event)
            elif key in calls:
                calls[key].outcome = event
    return list(calls.values())
