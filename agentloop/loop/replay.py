"""What an interrupted arm has logged, for its workflow to be given again."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from agentloop.records import fingerprint
from agentloop.trace.events import Event, RenderEvent, ReplyEvent, RequestEvent

Outcome = TypeVar("Outcome", bound=ReplyEvent | RenderEvent)


class Replay:
    def __init__(self, events: Iterable[Event]) -> None:
        logged = list(events)
        self.waiting = [each for each in logged if isinstance(each, ReplyEvent | RenderEvent)]
        """The replies, drawings and previews that the workflow has yet to ask for."""
        self.requested = {each.call for each in logged if isinstance(each, RequestEvent)}
        self._seen: Counter[str] = Counter()

    def name(self, *content: object) -> str:
        """By content and by how often that has come before, so that the order of replies does not matter."""
        digest = fingerprint(*content)
        self._seen[digest] += 1
        return f"{digest}-{self._seen[digest]}"

    def take(self, kind: type[Outcome], name: str, turn: int, step: str | None = None) -> Outcome | None:
        """Earlier formats left some steps unnamed, and those are known by their turn."""
        for each in self.waiting:
            place = each.turn, each.step if isinstance(each, ReplyEvent) else None
            if isinstance(each, kind) and (each.call == name if each.call else place == (turn, step)):
                self.waiting.remove(each)
                return each
        return None
