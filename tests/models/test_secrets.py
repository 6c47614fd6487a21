import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from agentloop import api
from agentloop.models.secrets import without_keys
from tests.agents.test_agent import scripted
from tests.loop.workflows import events
from tests.provider import circle
from tests.runs import everything_in

KEYS = {"LLM_CRED": "namedcred1234567890", "GATE": 'Bearer gate"way123456', "IDLE": "idle-model-1234567890"}
SETTINGS = """
arms = ["notes", "raises", "agent"]
judge = "none"
[[models]]
name = "openai/gpt-4o"
api_key_env = "LLM_CRED"
headers_env = {{ X-Gateway = "GATE" }}
[[models]]
name = "openai/gpt-4o-mini"
api_key_env = "IDLE"
[workflows.notes]
code = "mine.py:notes"
params = {{ search = "sk-proj-4kQ9zX2mB7vN1cL8pR5tY3wE6uA0sD" }}
[workflows.raises]
code = "mine.py:raises"
[workflows.agent]
command = {command}
"""
CODE = """
import os, sys
KEYS = " ".join(os.environ[name] for name in ("LLM_CRED", "GATE", "IDLE", "OPENAI_API_KEY"))

async def notes(ctx):
    print("out", KEYS), print("err", KEYS, file=sys.stderr)
    ctx.note(f"config: {KEYS} {ctx.params}")
    await ctx.ask(f"Use {KEYS}")
    await ctx.draw(ctx.first.svg.replace("</svg>", f"<desc>{KEYS}</desc></svg>"))

async def raises(ctx):
    raise RuntimeError("x" * 265 + KEYS)
"""
AGENT = """
import os
call("task", debug={"auth": [os.environ["OPENAI_API_KEY"]], os.environ["IDLE"]: 1})
print(os.environ["LLM_CRED"], os.environ["GATE"])
"""


def test_no_key_reaches_the_run_the_report_or_the_terminal(run, cli, provider, monkeypatch, tmp_path):
    for name, value in (KEYS | {"AGENT_NOTES": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    Path("mine.py").write_text(CODE)
    Path("s.toml").write_text(SETTINGS.format(command=json.dumps(scripted(AGENT)["command"])))
    printed = run("--config", "s.toml", "--size", 64, scenario="red-circle/open", status=1)
    cli("report", "run", "--out", "report")

    files = everything_in(Path("run")) | everything_in(Path("report"))
    files |= {"out": printed.out.encode(), "err": printed.err.encode()}
    pieces = [b"namedcred", b"way123456", b"idle-model", b"sk-openai", b"4kQ9zX2m"]
    assert [(str(name), each) for name, data in files.items() for each in pieces if each in data] == []
    assert "out *** *** *** ***\nerr ***" in printed.err
    assert events("run", "critique", "notes")[0].text == "config: *** *** *** *** {'search': '***'}"
    assert events("run", "reply", "agent")[-1].reply.text == "*** ***\n"
    assert api.audit("run").verdict == "pass"


def test_a_variable_that_only_has_a_keys_name_does_not_break_the_run(run, cli, provider, monkeypatch):
    monkeypatch.setenv("CACHE_KEY", "red-circle/open")
    monkeypatch.setenv("BUILD_KEY", "nightly-2041")
    run("--label", "nightly-2041", "--judge", "none", "--turns", 1, scenario="red-circle/open")
    assert api.audit("run").verdict == "pass" and api.board("run").looped[0].model == "nightly-2041"


@pytest.mark.parametrize("name", ["sk-left-wheel-spoke-12", "task-0123456789abcdef01234567", "placeholder"])
def test_a_drawing_keeps_what_is_no_key(name, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "placeholder")
    assert without_keys(circle(fill=name)) == circle(fill=name)


def test_a_crash_prints_no_key():
    crash = "from agentloop.cli import app; app.app = lambda *_, **__: int('crashkey-123456'); app.main()"
    environment = os.environ | {"A_KEY": "crashkey-123456"}
    said = subprocess.run([sys.executable, "-c", crash], env=environment, capture_output=True, text=True)
    assert said.stderr.endswith("invalid literal for int() with base 10: '***'\n")
