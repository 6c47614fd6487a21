"""A model that gives a real model's recorded replies. Its pictures, which are large, are drawn again."""

import re
from collections.abc import Iterable
from pathlib import Path

from agentloop.models.protocol import CallError, Reply, Request, Step, Usage
from agentloop.records import Record, fingerprint, validated
from agentloop.scenario.schema import Scenario
from agentloop.trace.events import Arm

_NO_COUNTS = Usage(calls=1, input_tokens=None, output_tokens=None, cost=None)


class RecordedReply(Record):
    scenario: str
    arm: Arm | None
    turn: int
    step: Step
    asked: str
    """The `wording` of the request that it answered."""
    text: str


def wording(text: str) -> str:
    """A hash that leaves out colours, since those read from a picture may differ by 1 under another resvg."""
    return fingerprint(re.sub("#[0-9a-f]{6}", "#", text))


def read_replies(path: Path) -> list[RecordedReply]:
    return [validated(RecordedReply, line, path) for line in path.read_bytes().splitlines()]


class RecordedModel:
    """Answers only what the real model was asked, and knows each task by its picture."""

    def __init__(self, replies: Iterable[RecordedReply], scenarios: Iterable[Scenario]) -> None:
        self._replies = {(each.scenario, each.asked): each.text for each in replies}
        self._scenarios = {each.request_pictures[0]: each.id for each in scenarios}

    async def complete(self, request: Request) -> Reply:
        scenario = next(filter(None, map(self._scenarios.get, request.pictures)), "")
        if (text := self._replies.get((scenario, wording(request.text)))) is None:
            raise CallError("bad-request", f"the recording has no reply to this {request.step} request")
        return Reply(text=text, usage=_NO_COUNTS, served_by="recorded")
