"""Takes an outside agent through one episode: serves it, starts it, stops it, and names the ending."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from agentloop.agents.draft import Draft
from agentloop.agents.process import Exit, Process, started
from agentloop.agents.server import serving
from agentloop.agents.tools import AgentTools
from agentloop.agents.transcript import STEP, Transcript
from agentloop.loop.context import Context
from agentloop.loop.recorder import Recorder
from agentloop.loop.templates import bundled_prompt
from agentloop.loop.user_command import keys_of, runnable
from agentloop.models.protocol import CallError, Message
from agentloop.models.secrets import note_secrets
from agentloop.plaintext import one_line, printable
from agentloop.trace.arms import Workflow
from agentloop.trace.events import Arm, Ending, EndingEvent, FailureEvent

SECONDS_AFTER_FINISH = 30.0
"""For it to print its last words, report its cost and exit."""
_LONGEST_TASK = 20_000
"""Characters. Systems limit an argument's length, so a longer task comes only from the `task` tool."""


@dataclass(frozen=True)
class _Outcome:
    cut_short: Ending | None
    how: str
    """What became of the process, in words."""
    output: str


class Agent:
    """One `command` workflow, for all of a run's episodes."""

    def __init__(self, name: Arm, workflow: Workflow, warn: Callable[[str], None]) -> None:
        self._name, self._workflow, self._warn = name, workflow, warn
        self._command = runnable(name, workflow)
        note_secrets(keys=keys_of(workflow))
        self._places = asyncio.Semaphore(workflow.concurrency)

    async def run(self, recorder: Recorder) -> None:
        """Raises `CallError` if the arm is left missing."""
        draft = Draft(recorder.log, self._name)
        if not draft.ending(self._name):
            async with self._places:
                if draft.path.exists():
                    self._warn(f"{self._name} was interrupted, so it starts again from the first shot.")
                    draft.set_aside(self._name)
                    draft = Draft(recorder.log, self._name)
                await self._attempt(replace(recorder, log=draft), str(len(recorder.log.events)))
        draft.publish()
        if isinstance(failure := draft.events[-1], FailureEvent):
            raise CallError(failure.kind, failure.message)

    async def _attempt(self, recorder: Recorder, attempt: str) -> None:
        ctx, began = await Context.start(recorder), time.monotonic()
        transcript = Transcript(recorder, "".join(recorder.spec.settings.command or ()), attempt)
        tools = AgentTools(ctx, transcript, recorder.spec.calls(recorder.turns))
        task = ctx.task.text if len(ctx.task.text) <= _LONGEST_TASK else None
        prompt = printable(bundled_prompt("agent", ctx.task.written_in, {"task": task}))
        async with serving(tools) as url:
            outcome = await self._converse(prompt, url, tools, transcript)
        if tools.fault:
            raise tools.fault
        if not tools.calls:
            why = self._why_missing(tools, outcome)
            recorder.log.append(FailureEvent(arm=self._name, turn=0, step=STEP, kind="code", message=why))
            return
        reason = outcome.cut_short or ("done" if ctx.turns_left else "turn-limit")
        final = tools.chosen or ctx.standing
        if final is not ctx.standing:
            reason = "picked"
        usage = tools.reported.usage(seconds=time.monotonic() - began)
        recorder.log.append(EndingEvent(arm=self._name, turn=final.turn, reason=reason, usage=usage))

    async def _converse(self, prompt: str, url: str, tools: AgentTools, transcript: Transcript) -> _Outcome:
        transcript.told(Message("user", prompt))
        async with started(self._command, self._workflow.env, prompt, url) as process:
            try:
                await _first_of(process, [tools.finished, tools.must_stop], self._workflow.timeout)
                if tools.finished.is_set():
                    await _first_of(process, [tools.must_stop], SECONDS_AFTER_FINISH)
            except asyncio.CancelledError:
                transcript.printed((await process.stop()).output, "The run was interrupted.")
                raise
            by_itself, end = process.ended.done(), await process.stop()
        await tools.close()
        cut_short, how = self._cut_short(tools, end, by_itself), end.in_words if by_itself else "was stopped"
        how += f" after {self._workflow.timeout:g} s" if cut_short == "timed-out" else ""
        return _Outcome(cut_short, how, transcript.printed(end.output, f"The agent {how}."))

    @staticmethod
    def _cut_short(tools: AgentTools, end: Exit, by_itself: bool) -> Ending | None:
        if tools.finished.is_set():
            return None
        if tools.must_stop.is_set():
            return "call-limit"
        if not by_itself:
            return "timed-out"
        return "crashed" if end.status else None

    def _why_missing(self, tools: AgentTools, outcome: _Outcome) -> str:
        """It never saw the first shot, so it would be wrong to score that as its work."""
        if tools.listed:
            what = "connected, but called no tool. Check its own key, and that it may use tools unasked"
        else:
            what = (
                "never connected. Check that it is given {mcp_url}, {mcp_config} or AGENTLOOP_MCP_URL, "
                "and speaks MCP over streamable HTTP"
            )
        last = outcome.output.strip().rpartition("\n")[2]
        said = f'; its last line was "{one_line(last, 200)}"' if last else ", and printed nothing"
        return f"{self._name} {what}. It {outcome.how}{said}."


async def _first_of(process: Process, events: list[asyncio.Event], seconds: float) -> None:
    waiting = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait([process.ended, *waiting], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for each in waiting:
            each.cancel()
