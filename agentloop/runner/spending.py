"""What a run has spent so far, read back from its files so that a cap outlives the process."""

from collections.abc import Iterator

from agentloop.models.protocol import Reply, Request
from agentloop.models.spec import ModelSpec
from agentloop.runner.ledger import TOKENS_PER_TILE, most_input_tokens, worst_case
from agentloop.trace.events import ReplyEvent, RequestEvent
from agentloop.trace.files import read_record
from agentloop.trace.run import Run
from agentloop.trace.scorecard import JudgeCall


def spent_on(run: Run, specs: dict[str, ModelSpec], judge: ModelSpec | None) -> float:
    """Drawing, preflight, and the judging by the run's own scorer."""
    total = run.preflight_log().usage().cost or 0.0
    for key in run.manifest.episodes:
        request = None
        for event in run.episode(key).events:
            if isinstance(event, RequestEvent):
                request = event
            elif isinstance(event, ReplyEvent) and request:
                total += _cost(specs[key.model], event.reply, request.text, len(request.pictures))
    if judge:
        total += sum(_cost(judge, call.reply, call.request, 1) for call in _judge_calls(run) if call.reply)
    return total


def _judge_calls(run: Run) -> Iterator[JudgeCall]:
    calls = run.scores(run.manifest.scorer).calls
    yield from (read_record(JudgeCall, path) for path in calls.paths())
    yield from calls.failures()


def _cost(spec: ModelSpec, reply: Reply, request: str, pictures: int) -> float:
    usage = reply.usage
    if usage.cost is not None:
        return usage.cost
    price, limit = worst_case(spec)
    if usage.input_tokens is not None and usage.output_tokens is not None:
        return price.of(usage.input_tokens, usage.output_tokens)
    return price.of(most_input_tokens(Request("generate", request)) + pictures * TOKENS_PER_TILE, limit)
