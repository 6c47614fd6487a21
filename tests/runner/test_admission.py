import asyncio
import json
import random
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from agentloop import api
from agentloop.models.connect import ModelFactory
from agentloop.models.hosted.catalogue import litellm
from agentloop.models.hosted.reply import most_tokens
from agentloop.runner.budget import Ledger, worst_case
from tests.provider import Says, answers, circle
from tests.stand_ins import RUBRIC

SHAPES = [
    lambda said, thought: {"completion_tokens": said + thought},
    lambda said, thought: {"completion_tokens": said, "total_tokens": 500 + said + thought},
    lambda said, thought: {"completion_tokens": -1, "total_tokens": 500 + said + thought},
]
SCENARIOS = [
    api.Scenario.model_validate(
        RUBRIC | {"family": f"dot-{number}", "items": RUBRIC["items"][1:], "parts": {}}
    )
    for number in range(6)
]


class InProcess:
    async def run(self, job, *args, **kwargs):
        return job(*args, **kwargs)


class Billing:
    """Keeps its own account of what it bills, and reports usage in any of the shapes that gateways use."""

    def __init__(self, spec, chance, overshoot=1):
        self.spec, self.chance, self.overshoot, self.billed = spec, chance, overshoot, 0.0

    async def complete(self, request):
        for _ in range(self.chance.randrange(20)):
            await asyncio.sleep(0)
        tokens = round(self.chance.uniform(0.3, 1) * self.spec.max_tokens * self.overshoot)
        self.billed += self.spec.price.of(500, tokens)
        counts = SimpleNamespace(
            prompt_tokens=500, **self.chance.choice(SHAPES)(tokens // 4, tokens - tokens // 4)
        )
        inputs, outputs = most_tokens(counts, True)
        text = answers(request) if request.schema else circle(fill=f"#{self.chance.randrange(2**23):06x}")
        return api.Reply(text=text, usage=api.Usage(input_tokens=inputs, output_tokens=outputs))


def spend(out, seed, cap=None, overshoot=1, warn=None):
    """What was billed, and the episodes that were finished."""
    chance = random.Random(seed)
    specs = [
        api.ModelSpec(
            name=name, max_tokens=chance.choice([2000, 8000]), price=api.Price(input=price / 10, output=price)
        )
        for name in ("one", "two", "judge")
        for price in [chance.uniform(1, 30)]
    ]
    models = {spec.name: Billing(spec, chance, overshoot) for spec in specs}
    settings = {
        "turns": 1,
        "repeats": 3,
        "size": 16,
        "concurrency": chance.choice([1, 4, 32]),
        "max_cost": cap,
    }
    config = api.RunConfig(models=specs[:2], judge=specs[2], scenarios=SCENARIOS, **settings)
    outcome = api.run(config, out=out, preflight=False, hooks=api.Hooks(None, models, InProcess(), warn))
    results = api.Run.open(outcome.folder).scores().results().values()
    return sum(model.billed for model in models.values()), [each.key for each in results if not each.problems]


@pytest.mark.parametrize("seed", range(5))
def test_a_third_of_the_money_buys_most_of_a_third_of_the_run_and_no_cap_is_passed(tmp_path, seed):
    whole, episodes = spend(tmp_path / "whole", seed)
    billed, finished = spend(tmp_path / "third", seed, whole / 3)

    assert billed <= whole / 3 and len(finished) >= 0.75 * len(episodes) / 3
    by_model = Counter(key.model for key in finished)
    assert abs(by_model["one"] - by_model["two"]) <= 1
    assert len({key.scenario for key in finished}) >= min(6, *by_model.values())
    cap = random.Random(seed).uniform(0, whole / 4)
    assert spend(tmp_path / "any", seed, cap)[0] <= cap


def test_a_limit_that_is_no_bound_is_learned_and_named(tmp_path):
    whole, warnings = spend(tmp_path / "whole", 0, overshoot=8)[0], []
    assert spend(tmp_path / "third", 0, whole / 3, 8, warnings.append)[0] <= whole / 3
    assert "its limit does not bound its cost" in warnings[0]


def test_a_call_that_cannot_fit_the_cap_is_named_before_anything_is_spent(cli, provider):
    flags = "run", "-m", "anthropic/claude-opus-4-8", "--max-cost", 1
    assert "lower its --max-tokens" in cli(*flags, "--dry-run").out
    assert "lower its --max-tokens" in cli(*flags, status=1).err and not provider.calls


PRICED = [
    ("openai/gpt-5.5", {}),
    ("openai/gpt-5.5", {"service_tier": "priority"}),
    ("openai/gpt-5.5", {"service_tier": "flex"}),
    ("gemini/gemini-3.1-pro-preview", {}),
    ("anthropic/claude-sonnet-5", {}),
    ("anthropic/claude-sonnet-5", {"cache_control": {"type": "ephemeral", "ttl": "1h"}}),
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("name", "params"), PRICED)
def test_no_tier_cache_or_long_prompt_passes_the_cap(provider, name, params, seed):
    """The server bills as many tokens as a request can hold, and keeps an account at the listed rates."""
    chance, bills = random.Random(f"{name}{params}{seed}"), []
    length, listed = (
        (20_000, 300_000)[seed],
        litellm.model_cost[name if "gemini" in name else name.partition("/")[2]],
    )
    tier = f"_{params['service_tier']}" if "service_tier" in params else ""
    long = next(
        (key[20:] for key in listed if re.fullmatch(r"input_cost_per_token_above_\d+k_tokens", key)), ""
    )

    def rate(kind):
        return listed.get(kind + long * seed + tier) or listed[kind + tier]

    def script(call):
        read = chance.choice([0, 0, length // 2])
        written = (length - read) * ("cache_control" in json.dumps(call.body))
        writing = listed.get(
            "cache_creation_input_token_cost" + "_above_1hr" * ("cache_control" in params), 0
        )
        plain = (length - read - written) * rate("input_cost_per_token") + 500 * rate("output_cost_per_token")
        bills.append(plain + read * rate("cache_read_input_token_cost") + written * writing)
        return Says("Here.", tokens=(length, 500), cached=(read, written))

    provider.script, ledger = script, Ledger(chance.uniform(3, 6) * length * rate("input_cost_per_token"))
    spec = api.ModelSpec(name=name, params=params, max_tokens=500, stream=chance.random() < 0.5)
    turns = [api.Message("user", "x" * length), api.Message("assistant", "y"), api.Message("user", "z")]

    async def all_at_once():
        model = ledger.connect(ModelFactory(), spec)
        return await asyncio.gather(
            *(model.complete(api.Request.of("revise", turns)) for _ in range(30)), return_exceptions=True
        )

    stops = {each.kind for each in asyncio.run(all_at_once()) if isinstance(each, Exception)}
    assert stops == {"budget"} and 0 < sum(bills) <= ledger.cap
    is_listed = not (seed and tier and long) or f"input_cost_per_token{long}{tier}" in listed
    assert ledger.usage.cost == (pytest.approx(sum(bills)) if is_listed else None)
    assert ledger.cap - ledger.left >= sum(bills) - 1e-9


def test_a_dearer_tier_is_estimated_and_one_with_no_listed_price_cannot_be_capped():
    def price(name, **params):
        return worst_case(api.ModelSpec(name=name, params=params))[0].output

    assert price("openai/gpt-5.5", service_tier="priority") == pytest.approx(2.5 * price("openai/gpt-5.5"))
    assert price("anthropic/claude-opus-5-5", speed="fast") == pytest.approx(
        2 * price("anthropic/claude-opus-5-5")
    )
    with pytest.raises(api.InputError, match="no known price"):
        price("openai/gpt-5.5", service_tier="scale")
