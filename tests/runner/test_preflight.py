from functools import cache
from pathlib import Path

import pytest

from agentloop.runner import preflight
from agentloop.trace.run import Run
from tests.provider import Fails, Says, obliging

FLAGS = "run", "-m", "openai/drawer", "-s", "pelican-bicycle/open", "--turns", 0, "--out", "run"


@pytest.fixture
def read(monkeypatch):
    """Reads the number off the picture that really arrived, by comparing it with every possible card."""
    monkeypatch.setattr(preflight, "NUMBERS", range(4700, 4704))
    card = cache(preflight.number_card)
    return lambda call: next(str(number) for number in preflight.NUMBERS if card(number) == call.pictures[0])


def test_a_guess_passes_under_1_percent_of_the_time():
    assert preflight.TRIES / len(preflight.NUMBERS) < 0.01


def test_drawer_and_judge_that_read_the_number_may_start(cli, provider, read):
    provider.on("preflight", lambda call: f"It says **{read(call)}**.")

    cli(*FLAGS, "--judge", "openai/judge")

    assert sorted(call.model for call in provider.calls[:2]) == ["drawer", "judge"]
    assert Run.open("run").preflight_log().usage().calls == 2


@pytest.mark.parametrize("sightless", ["drawer", "judge"])
def test_a_gateway_that_drops_pictures_stops_the_run(cli, provider, read, sightless, tmp_path):
    provider.on("preflight", lambda call: "I see no picture." if call.model == sightless else read(call))

    result = cli(*FLAGS, "--judge", "openai/judge", status=2)

    assert f"openai/{sightless} does not seem to receive pictures" in result.err
    assert provider.calls == provider.steps("preflight") and not list(tmp_path.iterdir())


def test_listing_every_number_does_not_pass(cli, provider, read):
    provider.on("preflight", ", ".join(map(str, preflight.NUMBERS)))

    assert "does not seem to receive pictures" in cli(*FLAGS, status=2).err


def test_a_text_only_model_can_run_blind(cli, provider):
    cli(*FLAGS, "--arms", "blind", "--judge", "none", "--turns", 1)

    assert [call.step for call in provider.calls] == ["preflight", "generate", "inspect", "revise"]
    assert not any(call.pictures for call in provider.calls)


def test_a_bad_key_is_named_and_not_retried(cli, provider):
    provider.on("preflight", Fails(401, "Incorrect API key"))

    assert "bad-key" in cli(*FLAGS, status=2).err
    assert len(provider.calls) == 1


@pytest.mark.parametrize("model", ["openai/gpt-4o", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash"])
def test_a_missing_key_is_named(cli, provider, monkeypatch, model):
    variable = f"{model.partition('/')[0].upper()}_API_KEY"
    for name in (variable, "GOOGLE_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)

    result = cli("run", "-m", model, status=2)

    assert "bad-key" in result.err and variable in result.err


def test_a_server_that_takes_too_few_pictures_is_found_out_first(cli, provider, read):
    too_many = Fails(400, "At most 1 image(s) may be provided in one request.")
    provider.on("preflight", lambda call: too_many if call.pictures[1:] else Says(read(call), model="other"))
    assert "send up to 3 pictures" in cli(*FLAGS, "--arms", "resample", "--turns", 2, status=2).err
    assert provider.calls == provider.steps("preflight")
    assert 'answered by "other"' in cli(*FLAGS).err


def test_a_tool_is_tried_there_and_back_only_if_an_arm_needs_it(cli, provider, read):
    def script(call):
        if call.tool_results:
            return Fails(400, "Function call is missing a thought_signature.")
        return obliging(call) if call.tools else read(call)

    provider.on("preflight", script)
    cli("workflows", "new", "mine", "--like", "tools")
    for flags in (("--arms", "tools"), ("--config", "mine.toml")):
        said = cli(*FLAGS, "--turns", 1, *flags, status=2).err
        assert "thought_signature" in said and "calls tools" in said
    assert provider.calls == provider.steps("preflight") and provider.calls[-1].pictures
    cli(*FLAGS, "--arms", "chat")


def test_a_model_that_calls_no_tool_and_a_setting_that_is_not_sent_are_warned_of(cli, provider, read):
    provider.on("preflight", lambda call: "<tool_call>echo" if call.tools else read(call))
    Path("kimi.toml").write_text(
        f'[[models]]\nname = "moonshot/kimi-k3"\nbase_url = "{provider.url}"\n'
        'api_key_env = "OPENAI_API_KEY"\ntemperature = 0'
    )
    said = cli("run", *FLAGS[3:], "--config", "kimi.toml", "--arms", "tools", "--turns", 1).err
    assert "does not read tool calls" in said and "`temperature` is not sent" in said
