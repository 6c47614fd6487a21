"""Counts what a run spends, and holds it under its cap."""

import asyncio
import json
import math
import struct
from dataclasses import dataclass

from agentloop.errors import InputError
from agentloop.models.connect import Switchboard, tariff_of
from agentloop.models.protocol import CallError, Model, Reply, Request, Usage
from agentloop.models.spec import ModelSpec, Price

ASSUMED_TOKEN_LIMIT = 8192
"""Sent under a cap to a model whose limit is unknown, since an endless reply has no highest price."""
TOKENS_PER_TILE = 9000
"""Per 512 px square. Most providers bill under 1,500; gpt-4o-mini bills 8,500."""
_ENVELOPE_TOKENS = 1000


class Ledger:
    """Every call first reserves the most that it could cost, so calls in flight cannot pass the cap."""

    def __init__(self, cap: float | None = None, spent: float = 0.0) -> None:
        self.cap = cap
        self.usage = Usage()
        """Of the calls made through this ledger."""
        self._spent = spent
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    def connect(self, switchboard: Switchboard, spec: ModelSpec) -> Model:
        if self.cap is None:
            return switchboard.connect(spec, lambda model: _Metered(model, self))
        price, limit = worst_case(spec)
        if spec.origin == "hosted" and tariff_of(spec).max_tokens is None:
            spec = spec.model_copy(update={"max_tokens": limit})
        return switchboard.connect(spec, lambda model: _Metered(model, self, price, limit))

    async def reserve(self, amount: float) -> None:
        while self.cap is not None and amount and self._spent + sum(self._reserved) + amount > self.cap:
            if self._spent + amount > self.cap:
                raise CallError("budget", f"the next call could take spending past the cap of ${self.cap:g}")
            self._settled.clear()
            await self._settled.wait()
        self._reserved.append(amount)

    def settle(self, reserved: float, cost: float) -> None:
        self._reserved.remove(reserved)
        self._spent += cost
        self._settled.set()


def worst_case(spec: ModelSpec) -> tuple[Price, int]:
    """A model's price and the longest reply that it can bill for under a cap."""
    tariff = tariff_of(spec)
    if tariff.price is None:
        raise InputError(
            f"{spec.title} has no known price, so --max-cost cannot hold; give it one in a config file: "
            "price = { input = 2.5, output = 10 } (dollars per million tokens)"
        )
    return tariff.price, ASSUMED_TOKEN_LIMIT if tariff.max_tokens is None else tariff.max_tokens


def most_input_tokens(request: Request) -> int:
    """No tokenizer makes more than one token of a byte."""
    sizes = (struct.unpack(">II", png[16:24]) for png in request.pictures)
    tiles = sum(math.ceil(width / 512) * math.ceil(height / 512) for width, height in sizes)
    text = request.text + (json.dumps(request.schema) if request.schema else "")
    return _ENVELOPE_TOKENS + len(text.encode()) + tiles * TOKENS_PER_TILE


@dataclass(frozen=True)
class _Metered:
    model: Model
    ledger: Ledger
    price: Price | None = None
    token_limit: int = 0

    async def complete(self, request: Request) -> Reply:
        most = self.price.of(most_input_tokens(request), self.token_limit) if self.price else 0.0
        await self.ledger.reserve(most)
        cost = most  # unless it turns out otherwise: a call that was abandoned may be billed in full
        try:
            reply = await self.model.complete(request)
            cost = most if reply.usage.cost is None else reply.usage.cost
        except CallError as failure:
            cost = most if failure.kind == "timeout" else 0.0
            raise
        finally:
            self.ledger.settle(most, cost)
        self.ledger.usage = Usage.total([self.ledger.usage, reply.usage])
        return reply
