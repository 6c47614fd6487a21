"""What litellm knows about a model without calling it."""

import math
from dataclasses import dataclass
from typing import Any

import litellm

from agentloop.errors import InputError
from agentloop.models.hosted.prices import CACHE_WRITE, Ceilings, ceilings, longest_priced, usual_price
from agentloop.models.spec import ModelSpec, Price

litellm.suppress_debug_info = True  # it prints a banner to stdout with every error


@dataclass(frozen=True)
class Listing:
    provider: str
    price: Price | None
    max_tokens: int | None
    retires: str | None = None
    """The date, as 2026-12-31."""
    ceilings: Ceilings = ()
    caches_on_request: bool = False
    """Claude caches a prompt only if it is asked to, while others do it unasked."""
    longest_priced: float = math.inf
    """The cost of a call with more input tokens is unknown."""


def look_up(spec: ModelSpec) -> Listing:
    """The spec's own price and token limit where it has them, and litellm's otherwise."""
    try:
        name, provider, _, _ = litellm.get_llm_provider(spec.name)
    except litellm.exceptions.BadRequestError:
        raise InputError(
            f'litellm does not know who serves "{spec.name}"; write it as provider/model, '
            f"such as openai/{spec.name} for any OpenAI-compatible server"
        ) from None
    # get_model_info would ask some providers over the network, and prices unknown models at 0.
    keys = (f"{provider}/{name}", spec.name, name)
    entry: dict[str, Any] = next((litellm.model_cost[key] for key in keys if key in litellm.model_cost), {})
    caches = "claude" in name.lower() and bool(
        provider in ("anthropic", "openrouter")
        or (provider != "openai" and entry.get("supports_prompt_caching"))
    )
    if price := spec.price:
        dearest: Ceilings = (
            ((0, Price(input=price.input * CACHE_WRITE, output=price.output)),) if caches else ()
        )
    else:
        price, dearest = usual_price(spec, entry), ceilings(spec, entry)
    limit = spec.max_tokens or entry.get("max_output_tokens")
    retires = entry.get("deprecation_date")
    return Listing(provider, price, limit, retires, dearest, caches, longest_priced(spec, entry))
