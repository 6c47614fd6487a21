"""A log only grows, so two things that are known only later are put right when it is read."""

from collections.abc import Sequence

from agentloop.trace.events import (
    EndingEvent,
    Event,
    FailureEvent,
    RenderEvent,
    ReplyEvent,
    RequestEvent,
    RestartEvent,
)


def settled(logged: Sequence[Event]) -> list[Event]:
    """Without what an arm did before it started again, and with each call under its right turn."""
    restarts = {each.arm: place for place, each in enumerate(logged) if isinstance(each, RestartEvent)}
    return _renumbered([each for place, each in enumerate(logged) if place >= restarts.get(each.arm, 0)])


def _renumbered(events: list[Event]) -> list[Event]:
    """A call belongs to the turn that it made. One that was to make a last turn, and did not, inspected the
    turn before."""
    rendered = [each for each in events if isinstance(each, RenderEvent)]
    made = {(each.arm, each.made_by): each.turn for each in reversed(rendered) if each.made_by}
    last = {
        ending.arm: max((each.turn for each in rendered if each.arm == ending.arm), default=0)
        for ending in events
        if isinstance(ending, EndingEvent)
    }

    def placed(event: Event) -> Event:
        if not isinstance(event, RequestEvent | ReplyEvent | FailureEvent) or event.call is None:
            return event
        turn = made.get((event.arm, event.call), min(event.turn, last.get(event.arm, event.turn)))
        return event if turn == event.turn else event.model_copy(update={"turn": turn})

    return list(map(placed, events))
