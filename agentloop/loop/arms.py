"""Runs one arm of an episode to its ending."""

import asyncio
import traceback
from dataclasses import replace

from langsmith import tracing_context

from agentloop.loop import user_thread
from agentloop.loop.context import Context, Flow
from agentloop.loop.drawing import Drawing
from agentloop.loop.graph import run_graph
from agentloop.loop.progress import LimitReached
from agentloop.loop.recorder import Recorder
from agentloop.loop.resample import run_resample
from agentloop.models.protocol import CallError
from agentloop.models.secrets import Redactor
from agentloop.plaintext import encodable, one_line
from agentloop.trace.events import CritiqueEvent, DrawingEvent, Ending, EndingEvent, FailureEvent


async def run_arm(recorder: Recorder, code: Flow | None = None, *, langsmith: bool = False) -> None:
    """Carries on from wherever the log stops. Raises `CallError` if the arm is left missing.

    `code` is that of a workflow that has its own.
    """
    if recorder.log.ending(recorder.arm):
        return
    with tracing_context(enabled=langsmith):  # or LANGSMITH_TRACING alone would upload every drawing
        ending = await _attempt(recorder, code)
        if recorder.progress.replay.waiting:  # its new steps would be mixed with those of another course
            await recorder.log.restart(recorder.arm)
            ending = await _attempt(replace(recorder), code)
    recorder.log.append(ending)


async def repeats_its_log(recorder: Recorder, code: Flow) -> bool:
    """Whether this code takes an arm that has ended through the same steps, to the same ending."""
    log, before = recorder.log, len(recorder.log.logged)
    try:
        with tracing_context(enabled=False):
            ending = await _attempt(recorder, code)
    except CallError:
        return False
    logged, added = log.ending(recorder.arm), log.logged[before:]
    if recorder.progress.replay.waiting or not all(isinstance(each, CritiqueEvent) for each in added):
        return False
    return logged is not None and (ending.reason, ending.turn) == (logged.reason, logged.turn)


async def _attempt(recorder: Recorder, code: Flow | None) -> EndingEvent:
    """Runs the workflow until it returns, raises, or has to be stopped."""
    progress = recorder.progress
    outcome: tuple[Ending, int] | None = None
    crash: BaseException | None = None

    async def run() -> None:
        nonlocal outcome, crash
        try:
            if code is not None:
                outcome = await _run_code(recorder, code)
            else:
                outcome = await (run_graph if recorder.spec.revises else run_resample)(recorder)
        except Exception as error:  # noqa: BLE001 - it is the user's code
            if not progress.over.is_set() and not _is_a_limit(error):
                crash = error
        progress.over.set()

    workflow = asyncio.create_task(run())
    try:
        await progress.over.wait()
        workflow.cancel()
        await progress.close()
    finally:
        progress.over.set()
        workflow.cancel()
        await progress.interrupt()
    if progress.fault and not isinstance(progress.fault, CallError):
        raise progress.fault
    if failure := progress.fault or crash:
        raise _noted(recorder, failure)
    reason, final = outcome or (progress.limit or "done", _last_rendered(recorder))
    return EndingEvent(arm=recorder.arm, turn=final, reason=reason, refused=progress.limit is not None)


async def _run_code(recorder: Recorder, code: Flow) -> tuple[Ending, int]:
    ctx = await Context.start(recorder)
    returned = await user_thread.run(ctx, lambda: code(ctx))
    chosen = None if returned is None else await _as_a_turn(ctx, returned)
    await recorder.progress.close()
    if chosen and chosen.turn != ctx.standing.turn:
        return "picked", chosen.turn
    return recorder.progress.limit or ("done" if ctx.turns_left else "turn-limit"), ctx.standing.turn


async def _as_a_turn(ctx: Context, chosen: object) -> Drawing:
    """Only a turn is scored, so a preview that is handed in becomes one, unless it has been kept already."""
    if not isinstance(chosen, Drawing):
        kind = type(chosen).__name__
        raise TypeError(f"a workflow returns None or one of its drawings, and this is a {kind}")
    if not ctx.own(chosen).preview:
        return chosen
    kept = (each for each in ctx.drawings if each.source == chosen.source)
    return next(kept, None) or await ctx.draw(chosen)


def _last_rendered(recorder: Recorder) -> int:
    drawings = [*recorder.log.of(DrawingEvent, None), *recorder.log.of(DrawingEvent, recorder.arm)]
    return ([each for each in drawings if each.png] or drawings)[-1].turn


def _is_a_limit(error: BaseException | None) -> bool:
    if isinstance(error, BaseExceptionGroup):
        return all(map(_is_a_limit, error.exceptions))
    return isinstance(error, LimitReached)


def _noted(recorder: Recorder, error: BaseException) -> CallError:
    """Makes the failure the arm's last event, which is where readers look for why it is missing."""
    redactor, trace = Redactor(), None
    if not isinstance(error, CallError):
        trace = encodable(redactor.error("".join(traceback.format_exception(error))))
        error = CallError(
            "code", one_line(redactor.error(f"{recorder.arm} raised {type(error).__name__}: {error}"), 300)
        )
    last = next((each for each in reversed(recorder.log.events) if each.arm in (None, recorder.arm)), None)
    if trace or not isinstance(last, FailureEvent):
        turn, kind = recorder.progress.turn, error.kind
        recorder.log.append(
            FailureEvent(
                arm=recorder.arm, turn=turn, step="workflow", kind=kind, message=str(error), traceback=trace
            )
        )
    return error
