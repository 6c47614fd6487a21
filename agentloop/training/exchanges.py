"""A run's calls as they were sent and answered, read back from its logs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from agentloop.models.protocol import Message, Reply
from agentloop.trace.calls_made import calls_made
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import Arm, LoggedMessage, ReplyEvent, RequestEvent
from agentloop.trace.files import inside, read_bytes
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import Run


@dataclass(frozen=True)
class Exchange:
    request: RequestEvent
    prompt: tuple[Message, ...]
    reply: Reply

    @property
    def answer(self) -> Message:
        return Message("assistant", self.reply.text, tool_calls=self.reply.tool_calls)

    @property
    def conversation(self) -> tuple[Message, ...]:
        return (*self.prompt, self.answer)

    def is_part_of(self, other: "Exchange") -> bool:
        """The other carries this conversation on."""
        return other.prompt[: len(self.conversation)] == self.conversation


@dataclass(frozen=True)
class Episode:
    run: Run
    result: EpisodeResult
    left_out: Counter[str]
    """How often each reason has kept something from the export."""
    _pictures: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def log(self) -> EpisodeLog:
        return self.run.episode(self.result.key)

    def exchanges(self, arm: Arm | None) -> Iterator[Exchange]:
        """The drawer's own, with None those of the first shot."""
        for call in calls_made(each for each in self.log.events if each.arm == arm):
            if not isinstance(call.outcome, ReplyEvent):
                continue
            if reason := self._unusable(call.request, call.outcome.reply):
                self.left_out[reason] += 1
            else:
                prompt = tuple(map(self._message, call.request.conversation))
                yield Exchange(call.request, prompt, call.outcome.reply)

    def _unusable(self, request: RequestEvent, reply: Reply) -> str | None:
        drawer = self.run.manifest.settings.model(self.result.key.model)
        if request.model not in (None, drawer.title):
            return "calls of a critic, a helper or an outside agent"
        if drawer.origin == "embedded" and request.gist:
            return "calls in which the embedded model was sent a shorter prompt"
        if reply.outcome != "ok" or any(call.unreadable for call in reply.tool_calls):
            return "replies that were empty, cut off, refused or malformed"
        return None

    def _message(self, logged: LoggedMessage) -> Message:
        """Without a provider's signed reasoning, which no other model could read."""
        for path in set(logged.pictures) - self._pictures.keys():
            self._pictures[path] = read_bytes(inside(self.log.folder, path))
        pictures = tuple(self._pictures[path] for path in logged.pictures)
        return Message(
            logged.role, logged.text, pictures, logged.tool_calls, logged.answers, places=logged.places
        )
