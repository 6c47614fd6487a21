"""Spares litellm from working out a cost that is only tokens times price: a sixth of a call's CPU time.

litellm still decides. It prices the first reply of each kind, and only if that comes to the usual price do we
price the next ones. It has no switch for this, so its method is wrapped. Other callers see no change.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import litellm
from litellm.litellm_core_utils.litellm_logging import Logging

from agentloop.models.hosted.catalogue import Listing
from agentloop.models.hosted.litellm_logging import has_listeners

_IN_CHARGE: ContextVar["Costs | None"] = ContextVar("costs", default=None)


@dataclass
class Costs:
    listing: Listing
    own_price: bool
    """The user gave it, so litellm's does not count."""
    _usual: dict[object, int] = field(default_factory=dict)
    """Kinds of reply, with the minute in which they had the usual price. Some prices follow the clock."""

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        token = _IN_CHARGE.set(None if has_listeners() else self)
        try:
            yield
        finally:
            _IN_CHARGE.reset(token)

    def of(self, response: Any, calculate: Callable[[], float | None]) -> float | None:
        if self.own_price:
            return None
        if not (self.listing.price and (kind := self._kind(response))):
            return calculate()
        usual = self.listing.price.of(response.usage.prompt_tokens, response.usage.completion_tokens)
        if self._usual.get(kind) != (minute := _minute()):
            if (listed := calculate()) is None or not math.isclose(listed, usual):
                return listed
            self._usual[kind] = minute
        return usual

    def _kind(self, response: Any) -> object:
        """All but the counts that a price depends on. None if the provider states a cost of its own."""
        if not (isinstance(response, litellm.ModelResponse) and (usage := getattr(response, "usage", None))):
            return None
        counted, hidden = frozenset(_in_use(usage.model_dump())), response._hidden_params
        if any("cost" in str(each) for each in (*counted, *_in_use(hidden))):
            return None
        band = sum(usage.prompt_tokens > past for past, _ in self.listing.ceilings)
        is_refused = any(choice.finish_reason == "content_filter" for choice in response.choices)
        return response.model, getattr(response, "service_tier", None), counted, band, is_refused


def _minute() -> int:
    return int(time.time() // 60)


def _in_use(fields: dict[str, Any]) -> Iterator[object]:
    """The names of counts that are not 0, and other values with their names."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from ((name, each) for each in _in_use(value))
        elif value:
            yield name if isinstance(value, int | float) else (name, str(value))


def _cost(self: Logging, result: Any, *arguments: Any, **options: Any) -> float | None:
    calculate = partial(_calculate, self, result, *arguments, **options)
    return costs.of(result, calculate) if (costs := _IN_CHARGE.get()) else calculate()


_calculate = Logging.response_cost_calculator
Logging.response_cost_calculator = _cost  # type: ignore[method-assign]
