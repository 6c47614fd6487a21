"""What a model costs under its settings, from its entry in litellm's price list."""

import json
import math
import re
from typing import Any

from agentloop.models.spec import ModelSpec, Price

Ceilings = tuple[tuple[int, Price], ...]
"""The dearest prices, each with the number of input tokens past which it can apply."""

CACHE_READ, CACHE_WRITE = 0.1, 1.25
"""What Claude's cache costs, as shares of the price of input."""
_SIDES = ("input", "output")
_RATE = re.compile(
    r"(?P<kind>input|output|cache_creation)_(?:cost_per_(?:reasoning_)?token|input_token_cost)"
    r"(?P<lasting>_above_\d+hr)?(?:_above_(?P<past>\d+)k_tokens)?(?:_(?P<tier>[a-z]+))?"
)
_TIER = re.compile(r'"service_?tier": (?:\{"type": )?"(\w+)"', re.IGNORECASE)
_NO_DEARER = ("", "auto", "default", "standard", "standard_only", "on_demand", "flex")


def usual_price(spec: ModelSpec, entry: dict[str, Any]) -> Price | None:
    """Of a short call with no cache. None if the list lacks the model, or its dearer tier."""
    tier = _tier(spec)
    for suffix in [f"_{tier}", *([""] if tier in _NO_DEARER else [])]:
        rates = [entry.get(f"{side}_cost_per_token{suffix}") for side in _SIDES]
        if None not in rates:
            return _price(rates, _surcharge(spec, entry))
    return None


def ceilings(spec: ModelSpec, entry: dict[str, Any]) -> Ceilings:
    """Writing to a cache, a long prompt, a tier and a region each raise the price. All may apply at once."""
    tier, lasting = _tier(spec), re.search(r'"ttl"|retention', json.dumps(spec.params))
    rates = []
    for band in (entry, *entry.get("tiered_pricing", ())):
        for key, rate in band.items():
            if (found := _RATE.fullmatch(key)) and rate and (lasting or not found["lasting"]):
                side = "output" if found["kind"] == "output" else "input"
                past = int(band.get("range", [0])[0]) or int(found["past"] or 0) * 1000
                if found["tier"] in (None, tier):
                    rates.append((past, side, rate if found["tier"] else rate * _markup(entry, side, tier)))
    regional = max([1.0, *(value for key, value in entry.items() if "uplift_multiplier" in key)])

    def dearest(length: int) -> Price:
        most = [
            max([0.0, *(rate for past, of, rate in rates if of == side and past <= length)])
            for side in _SIDES
        ]
        return _price(most, regional * _surcharge(spec, entry))

    return tuple((length, dearest(length)) for length in sorted({past for past, _, _ in rates}))


def longest_priced(spec: ModelSpec, entry: dict[str, Any]) -> float:
    """Past this many input tokens the list has no rate for a dearer tier, and litellm takes a lower one."""
    tier = _tier(spec)
    if spec.price or tier in _NO_DEARER:
        return math.inf
    bands = (re.fullmatch(r"input_cost_per_token_above_(\d+)k_tokens", key) for key in entry)
    unlisted = (int(band[1]) * 1000 for band in bands if band and f"{band[0]}_{tier}" not in entry)
    return min(unlisted, default=math.inf)


def _tier(spec: ModelSpec) -> str:
    found = _TIER.search(json.dumps(spec.params))
    tier = found[1].lower() if found else ""
    return "priority" if tier == "fast" else tier


def _markup(entry: dict[str, Any], side: str, tier: str) -> float:
    """The list leaves out some of a tier's rates. A cheaper tier may be served at the standard price."""
    standard = entry.get(f"{side}_cost_per_token")
    return float(max(1.0, entry.get(f"{side}_cost_per_token_{tier}", 0) / standard)) if standard else 1.0


def _surcharge(spec: ModelSpec, entry: dict[str, Any]) -> float:
    """Such as for Claude's `speed = "fast"`."""
    factors = entry.get("provider_specific_entry") or {}
    return float(math.prod(factors.get(value, 1) for value in spec.params.values() if isinstance(value, str)))


def _price(rates: list[Any], factor: float) -> Price:
    return Price(input=rates[0] * factor * 1e6, output=rates[1] * factor * 1e6)
