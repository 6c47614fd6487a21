"""Counts what a run spends, and holds it under its cap."""

import asyncio
import json
import math
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from agentloop.errors import InputError
from agentloop.models.connect import FREE, ModelFactory, Tariff, tariff_of
from agentloop.models.protocol import CallError, Model, Reply, Request, Usage
from agentloop.models.spec import UNLISTED_LIMIT, ModelSpec, Price, as_spec
from agentloop.render.rendering import png_size
from agentloop.trace.calls_made import calls_made
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import ReplyEvent
from agentloop.trace.files import read_record
from agentloop.trace.run import Run
from agentloop.trace.scorecard import JudgeCall

ASSUMED_TOKEN_LIMIT = UNLISTED_LIMIT
TOKENS_PER_TILE = 9000
"""Per 512 px square. Most providers bill under 1,500; gpt-4o-mini bills 8,500."""
_ENVELOPE_TOKENS = 1000
_TOO_DEAR = "one call can cost up to ${:.2f}, so lower its --max-tokens (`max_tokens` in a settings file)"
_ROOM_TO_GROW = 2


@dataclass
class Tab:
    """What the calls of one episode have cost so far."""

    spent: float = 0.0
    needed: float = 0.0
    """The least money with which its calls could all have made their reservations."""


TAB: ContextVar[Tab | None] = ContextVar("tab", default=None)


class Ledger:
    """Every call first reserves the most that it could cost, so calls in flight cannot pass the cap."""

    def __init__(self, cap: float | None = None, spent: float = 0.0) -> None:
        self.cap = cap
        self.usage = Usage()
        """Of the calls made through this ledger."""
        self.warn: Callable[[str], None] = lambda warning: None
        self._spent = spent
        self._unanswered = 0.0
        self._reserved: list[float] = []
        self._run: Run | None = None
        self._settled = asyncio.Event()

    def connect(self, factory: ModelFactory, spec: ModelSpec) -> Model:
        if self.cap is None:
            return factory.connect(spec, lambda model: _Metered(model, self))
        if spec.name in factory.backends and spec.origin == "hosted" and spec.price is None:
            raise _no_price(spec)
        (price, limit), tariff = worst_case(spec), tariff_of(spec)
        return factory.connect(
            spec, lambda model: _Metered(model, self, spec.title, tariff, limit), needs_limit=price != FREE
        )

    @contextmanager
    def noting_unanswered(self, run: Run) -> Iterator[None]:
        """A call that is cut off may be billed in full, so the run remembers it even if we are killed."""
        if self.cap is not None:
            self._run = run
            self._unanswered += run.unanswered_cost()
        try:
            yield
        finally:
            with suppress(OSError):  # the last note then stands, and it errs on the high side
                self._note(0)

    async def reserve(self, amount: float) -> None:
        while self.cap is not None and amount and self._gone + sum(self._reserved) + amount > self.cap:
            if self._gone + amount > self.cap:
                doubt = ", counting in full the calls that were cut off" if self._unanswered else ""
                advice = f"; {_TOO_DEAR.format(amount)}" if amount > self.cap > 0 else ""
                raise CallError("budget", f"the next call could pass the cap of ${self.cap:g}{doubt}{advice}")
            self._settled.clear()
            await self._settled.wait()
        self._note(amount)
        self._reserved.append(amount)

    def settle(self, reserved: float, cost: float | None) -> None:
        """`cost` is None for a call that was cut off."""
        self._reserved.remove(reserved)
        if cost is None:
            self._unanswered += reserved
        else:
            self._spent += cost
        if tab := TAB.get():
            tab.needed = max(tab.needed, tab.spent + reserved)
            tab.spent += reserved if cost is None else cost
        self._settled.set()

    @property
    def left(self) -> float:
        """Calls in flight are not taken off."""
        return math.inf if self.cap is None else self.cap - self._gone

    @property
    def _gone(self) -> float:
        return self._spent + self._unanswered

    def _note(self, about_to_reserve: float) -> None:
        if self._run:
            self._run.note_unanswered_cost(self._unanswered + sum(self._reserved) + about_to_reserve)


def worst_case(spec: ModelSpec) -> tuple[Price, int]:
    """A model's price and the longest reply that it can bill for under a cap."""
    tariff = tariff_of(spec)
    if tariff.price is None:
        raise _no_price(spec)
    return tariff.price, ASSUMED_TOKEN_LIMIT if tariff.max_tokens is None else tariff.max_tokens


def too_dear(spec: ModelSpec, cap: float) -> str | None:
    """A warning, if a single call could not be made under this cap."""
    most = tariff_of(spec).most(_ENVELOPE_TOKENS + TOKENS_PER_TILE, worst_case(spec)[1])
    return (
        f"{spec.title} does not fit under the cap of ${cap:g}: {_TOO_DEAR.format(most)}."
        if most > cap
        else None
    )


def _no_price(spec: ModelSpec) -> InputError:
    return InputError(
        f"{spec.title} has no known price, so --max-cost cannot hold; give it one in a config file: "
        "price = { input = 2.5, output = 10 } (dollars per million tokens)"
    )


def most_input_tokens(request: Request) -> int:
    """No tokenizer makes more than one token of a byte."""
    sizes = map(png_size, request.pictures)
    tiles = sum(math.ceil(width / 512) * math.ceil(height / 512) for width, height in sizes)
    text = request.text + (json.dumps(request.schema) if request.schema else "")
    text += "".join(tool.model_dump_json() for tool in request.tools)
    hidden = sum(each.hidden_tokens for each in request.messages)
    return _ENVELOPE_TOKENS + len(text.encode()) + hidden + tiles * TOKENS_PER_TILE


@dataclass
class _Metered:
    model: Model
    ledger: Ledger
    title: str = ""
    tariff: Tariff | None = None
    token_limit: int = 0
    """What a reply is expected to stay within. It rises if the provider bills for more."""

    async def complete(self, request: Request) -> Reply:
        most = await self._reserve(request)
        cost = None
        try:
            reply = await self.model.complete(request)
            cost = most if reply.usage.cost is None else reply.usage.cost
            self._learn(reply.usage, self._limit(request))
        except CallError as failure:
            cost = None if failure.billed else 0.0
            raise
        finally:
            self.ledger.settle(most, cost)
        self.ledger.usage = Usage.total([self.ledger.usage, reply.usage])
        return reply

    async def _reserve(self, request: Request) -> float:
        while True:
            limit = self._limit(request)
            most = self.tariff.most(most_input_tokens(request), limit) if self.tariff else 0.0
            await self.ledger.reserve(most)
            if limit == self._limit(request):
                return most
            self.ledger.settle(most, 0.0)  # it rose during the wait

    def _limit(self, request: Request) -> int:
        return max(self.token_limit, request.settings.max_tokens or 0)

    def _learn(self, usage: Usage, limit: int) -> None:
        if self.tariff and self.tariff.most(0, 1) and (billed := usage.output_tokens or 0) > limit:
            self.token_limit = _ROOM_TO_GROW * billed
            self.ledger.warn(
                f"{self.title} billed {billed:,} output tokens where at most {limit:,} were expected, so its "
                f"limit does not bound its cost. Each call now reserves {self.token_limit:,}; a longer one "
                "could pass the cap."
            )


def spent_on(run: Run, specs: dict[str, ModelSpec], judge: ModelSpec | None) -> float:
    """Drawing, preflight and the run's own judging, read from its files so that a cap outlives a process."""
    total = run.preflight_log().usage().cost or 0.0
    agents = {arm.name for arm in run.manifest.settings.arm_specs if arm.kind == "command"}
    total += sum(spent_in(run.episode(key), specs, key.model, agents) for key in run.manifest.episodes)
    if judge:
        store = run.scores(run.manifest.scorer).calls
        calls = [*(read_record(JudgeCall, path) for path in store.paths()), *store.failures()]
        total += sum(_cost(judge, call.reply, call.request, 1) for call in calls if call.reply)
    return total


def spent_in(
    log: EpisodeLog, specs: dict[str, ModelSpec], drawer: str, agents: Container[object] = ()
) -> float:
    """Outside `agents` pay for their own calls."""
    total = 0.0
    for call in calls_made(log.logged):
        if isinstance(call.outcome, ReplyEvent) and call.outcome.arm not in agents:
            name, said = call.outcome.model or drawer, call.request.conversation
            text, pictures = "".join(each.text for each in said), sum(len(each.pictures) for each in said)
            total += _cost(specs.get(name) or as_spec(name), call.outcome.reply, text, pictures)
    return total


def _cost(spec: ModelSpec, reply: Reply, request: str, pictures: int) -> float:
    usage = reply.usage
    if usage.cost is not None:
        return usage.cost
    (_, limit), tariff = worst_case(spec), tariff_of(spec)
    if usage.input_tokens is not None and usage.output_tokens is not None:
        return tariff.most(usage.input_tokens, usage.output_tokens)
    return tariff.most(most_input_tokens(Request("generate", request)) + pictures * TOKENS_PER_TILE, limit)
