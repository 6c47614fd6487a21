import sys

import pytest

from agentloop import api
from agentloop.loop.user_command import filled
from agentloop.models.secrets import keys_in
from tests.stand_ins import DOT, Cast


def fingerprint(folder, script="pass", key="first-key", more="", arguments='"{prompt}"'):
    folder.mkdir(exist_ok=True)
    (folder / "agent.py").write_text(script)
    (folder / "s.toml").write_text(
        f'[workflows.a]\ncommand = ["python", "agent.py", "--token", "{key}", {arguments}]\n{more}'
    )
    config = api.RunConfig.from_file(folder / "s.toml")
    assert config.workflows["a"].command[1] == str(folder / "agent.py")
    assert config.arm("a").settings.command == ("python",)
    return config.arm("a").fingerprint


def test_a_fingerprint_covers_what_the_agent_does_and_not_its_place_or_key(tmp_path):
    usual = fingerprint(tmp_path / "here")
    assert fingerprint(tmp_path / "there", key="second-key", more="concurrency = 1") == usual
    changes = [{"script": "print()"}, {"arguments": '"-v"'}, {"more": "timeout = 5"}, {"more": "env.A = 'b'"}]
    assert len({usual, *(fingerprint(tmp_path, **each) for each in changes)}) == 5


@pytest.mark.parametrize(
    ("workflow", "complaint"),
    [
        ({"command": "agent {prompt}"}, "no shell reads it"),
        ({"command": []}, "at least 1 item"),
        ({"command": ["no-such-agent"]}, 'cannot run "no-such-agent"; check its spelling'),
        ({"command": ["agent --key hush"]}, 'cannot run "agent ..."; give each argument'),
        ({"command": ["sh", "-c", "agent '{prompt}'"]}, "a shell would run the words"),
        ({"command": ["sh"], "critic": "openai/gpt-4o"}, "`critic` cannot go with `command`"),
        ({"command": ["sh"], "code": "a.py:b"}, "`code` cannot go with `command`"),
        ({"timeout": 5}, "needs a `command`"),
    ],
)
def test_a_command_that_cannot_run_is_refused_before_anything_is_spent(
    tmp_path, workers, workflow, complaint
):
    cast = Cast(workers)
    with pytest.raises(api.InputError, match=complaint):
        config = api.RunConfig().changed(workflows={"a": workflow})
        cast.run(tmp_path / "run", arms=["a"], workflows=config.workflows)
    assert cast.calls == 0 and not (tmp_path / "run").exists()


def test_without_the_extra_it_says_what_to_install(tmp_path, workers, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    cast = Cast(workers)
    with pytest.raises(api.InputError, match=r"pip install '\.\[agents\]'"):
        cast.run(tmp_path / "run", arms=["a"], workflows={"a": {"command": ["sh"]}})
    assert cast.calls == 0


def test_an_estimate_counts_none_of_an_agents_calls_and_says_so():
    settings = {"models": ["scripted/drawer"], "scenarios": [DOT], "judge": "none", "max_cost": 1}
    estimate = api.estimate(api.RunConfig(arms=["a"], workflows={"a": {"command": ["sh"]}}, **settings))
    assert estimate.calls == 1 and "a is an outside agent" in estimate.assumptions
    assert estimate.warnings[-1].startswith("--max-cost cannot bind a")


def test_only_the_commands_own_placeholders_are_filled():
    values = {"prompt": "say {mcp_url}", "mcp_url": "URL"}
    assert filled('{"u": "{mcp_url}"} {x} {prompt}', values) == '{"u": "URL"} {x} say {mcp_url}'


def test_keys_are_known_however_a_command_gives_them():
    command = [
        *("agent", "--api-key", "key-1", "--token=key-2", "OPENAI_API_KEY=key-3", "--model", "not-a-key"),
        *('{"apiKey": "key-4"}', "Authorization: Bearer key-5678", "https://host/v1?key=key-6"),
    ]
    assert keys_in(command) == {"key-1", "key-2", "key-3", "key-4", "key-5678", "key-6"}
