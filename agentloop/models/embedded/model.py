"""The embedded back end. Importing it is cheap: torch and the weights load at the first call."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from agentloop.errors import AgentloopError
from agentloop.models.embedded import steps, weights
from agentloop.models.embedded.identity import REPOSITORY
from agentloop.models.embedded.stopping import Stop
from agentloop.models.protocol import Outcome, Reply, Request, Usage

if TYPE_CHECKING:
    from agentloop.models.embedded.network import Network

DEFAULT_TEMPERATURE = 0.5

# One call already fills the cores, so all instances queue for one thread.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="embedded-model")


class EmbeddedModel:
    """`temperature` and `max_tokens` apply to drawings and critiques. Judging never samples."""

    def __init__(self, temperature: float | None = None, max_tokens: int | None = None) -> None:
        self._sampling = steps.Sampling(
            DEFAULT_TEMPERATURE if temperature is None else temperature, max_tokens
        )

    async def complete(self, request: Request) -> Reply:
        stop = Stop()
        try:
            return await asyncio.wrap_future(_THREAD.submit(self._complete, request, stop))
        finally:
            stop.set()

    def _complete(self, request: Request, stop: Stop) -> Reply:
        weights.require_local_extra()
        network = _load(weights.cached_folder() or weights.download(stop))
        stop.check()

        from agentloop.models.embedded.conversation import Conversation, TooLongError

        started = time.perf_counter()
        conversation = Conversation(network, request.pictures, request.seed, stop)
        settings = request.settings.model_dump(exclude={"stop"}, exclude_none=True)
        outcome: Outcome
        try:
            answer = steps.answer(request, conversation, replace(self._sampling, **settings))
            for ending in request.settings.stop:
                if ending in answer.text:
                    answer = replace(answer, text=answer.text.partition(ending)[0], finished=True)
            outcome = "cut-off" if not answer.finished else "ok" if answer.text else "empty"
        except TooLongError:
            answer, outcome = steps.Answer("", {}), "context-too-long"
        return Reply(
            text=answer.text,
            outcome=outcome,
            usage=Usage(
                calls=1,
                input_tokens=conversation.input_tokens,
                output_tokens=conversation.output_tokens,
                cost=0.0,
                seconds=time.perf_counter() - started,
            ),
            served_by=f"{REPOSITORY}@{network.revision[:12]}",
            sent=answer.sent | {"seed": request.seed, "precision": network.precision},
        )


@cache
def _load(folder: Path) -> "Network":
    from agentloop.models.embedded.network import Network

    try:
        return Network(folder)
    except Exception as error:  # A damaged file raises whatever its Rust or JSON reader chooses.
        raise AgentloopError(
            f"could not load the embedded model: {weights.first_line(error)}; "
            f"if its files are damaged, delete {folder.parent.parent} and run again"
        ) from error
