"""Our short cut must give what litellm would have."""

import random

import pytest

from agentloop import api
from agentloop.models.hosted import costs
from agentloop.models.hosted.catalogue import look_up
from tests.models.calling import DRAW, calls
from tests.provider import Says
from tests.wire_formats import completion


def costs_of(name, count, **settings):
    return [reply.usage.cost for reply in calls(name, *[DRAW] * count, stream=False, **settings)]


@pytest.fixture
def asked(monkeypatch):
    """Each time that litellm works out a cost. The clock stands still."""
    heard, calculate = [], costs._calculate
    monkeypatch.setattr(costs, "_calculate", lambda *a, **k: heard.append(1) or calculate(*a, **k))
    monkeypatch.setattr(costs, "_minute", lambda: 0)
    return heard


@pytest.mark.parametrize(
    "name",
    ["openai/gpt-5.5", "openai/gpt-5.5-pro", "anthropic/claude-sonnet-5", "gemini/gemini-3.1-pro-preview"],
)
def test_short_long_cached_and_substituted_replies_cost_what_litellm_says(provider, monkeypatch, name):
    chance = random.Random(name)
    kinds = [{}, {"cached": (500, 0)}, {"model": "gpt-4o-mini"}, {"finish": "content_filter"}]
    replies = [
        Says("Here.", tokens=(length + chance.randrange(999), chance.randrange(1, 999)), **kind)
        for length in (1000, 2000, 300_000)
        for kind in kinds
    ]
    script = iter(replies * 2)
    provider.script = lambda _: next(script)
    ours = costs_of(name, len(replies))
    assert not costs.has_listeners()
    monkeypatch.setattr(costs, "has_listeners", lambda: True)
    assert ours == pytest.approx(costs_of(name, len(replies))) and any(ours)


def test_litellm_prices_one_plain_reply_a_minute_and_none_at_the_users_price(provider, asked, monkeypatch):
    assert costs_of("openai/gpt-4o", 3, price=api.Price(input=1, output=2)) == [0.0002] * 3 and not asked
    assert costs_of("openai/gpt-4o", 3) == [0.00075] * 3 and len(asked) == 1
    monkeypatch.setattr(costs, "_minute", iter(range(9)).__next__)
    assert costs_of("openai/gpt-4o", 3) == [0.00075] * 3 and len(asked) == 4


def test_a_cost_that_the_provider_states_is_never_taken_for_the_usual_one(provider, asked):
    name, reach = "openrouter/openai/gpt-6.2-sol", {"base_url": provider.url, "api_key_env": "OPENAI_API_KEY"}
    stated = [look_up(api.ModelSpec(name=name)).price.of(100, 50), 0.002]
    usages = iter({"prompt_tokens": 100, "completion_tokens": 50, "cost": each} for each in stated)
    provider.script = lambda _: completion({"content": "Here."}, next(usages))
    assert costs_of(name, 2, **reach) == stated
