"""Logs an agent as a model is logged: what it is told is a request, and each tool call is a reply."""

import json
import time
from collections.abc import Mapping
from typing import Any

from pydantic import JsonValue

from agentloop.loop.recorder import Recorder
from agentloop.models.protocol import Message, Reply, Request, ToolCall
from agentloop.models.secrets import Redactor, without_keys
from agentloop.plaintext import one_line, uncoloured
from agentloop.trace.events import ReplyEvent
from agentloop.trace.reported import Reported

STEP = "agent"


class Transcript:
    def __init__(self, recorder: Recorder, program: str, attempt: str) -> None:
        self._recorder, self._program, self._attempt = recorder, program, attempt
        self._exchanges, self._since = 0, time.monotonic()
        self._about: dict[str, Any] = {}

    def told(self, message: Message) -> None:
        self._exchanges, self._since = self._exchanges + 1, time.monotonic()
        self._about = {
            "arm": self._recorder.arm,
            "turn": self._recorder.progress.turn_in_view,
            "step": STEP,
            "call": f"{self._attempt}-{self._exchanges}",
            "model": self._program,
        }
        self._recorder.log.append(self._recorder.request_event(Request.of(STEP, [message]), self._about))

    def called(self, name: str, arguments: Mapping[str, JsonValue]) -> ToolCall:
        """The call as it is logged and carried out, without any key that it held."""
        text = json.dumps(arguments, ensure_ascii=False).encode(errors="replace")
        name, cleaned = without_keys((name, json.loads(text)))
        call = ToolCall(id=self._about["call"], name=one_line(name, 60), arguments=cleaned)
        self._said(text="", tool_calls=(call,))
        return call

    def printed(self, output: str, note: str) -> str:
        """Its last reply is its output. Returns that as it is logged."""
        text = Redactor().error(uncoloured(output))
        self._said(text=text, note=note)
        return text

    def _said(self, **reply: Any) -> None:
        unknown = Reported().usage(calls=0, seconds=time.monotonic() - self._since)
        said = self._recorder.progress.replies[self._about["call"]] = Reply(**reply, usage=unknown)
        self._recorder.log.append(ReplyEvent(**self._about, reply=said))
