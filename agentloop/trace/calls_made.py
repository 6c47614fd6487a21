"""An arm's calls as a reader is shown them: who spoke, what was new to them, and what they said."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from agentloop.trace.events import Event, FailureEvent, LoggedMessage, ReplyEvent, RequestEvent, RestartEvent


@dataclass
class CallMade:
    request: RequestEvent
    outcome: ReplyEvent | FailureEvent | None = None

    @property
    def new_messages(self) -> tuple[LoggedMessage, ...]:
        """Those since the model last spoke."""
        messages = self.request.conversation
        spoke = max((place for place, each in enumerate(messages) if each.role == "assistant"), default=-1)
        return messages[spoke + 1 :]

    @property
    def earlier_messages(self) -> int:
        return len(self.request.conversation) - len(self.new_messages)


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
