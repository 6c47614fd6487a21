import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from PIL import Image

from agentloop import api
from agentloop.agents.supervisor import OUTPUT_KEPT
from agentloop.runner.budget import spent_on
from agentloop.scenario.library import select_one, to_toml
from agentloop.trace.episode import EpisodeLog
from tests.loop.workflows import events, result, run_workflows
from tests.provider import Says, circle, obliging, svg
from tests.runs import ending, everything_in, only_log
from tests.stand_ins import DOT, Cast

HERE = Path(__file__).parent
MANUAL = HERE.parents[1] / "docs/agents.md"
SQUARE = svg('<rect x="50" y="50" width="90" height="90" fill="red"/>')


def scripted(steps, *arguments, **settings):
    return {
        "command": [sys.executable, "-IS", str(HERE / "scripted_agent.py"), steps, *arguments],
        **settings,
    }


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("it never happened")


class Notes:
    def __init__(self, folder):
        self.folder = folder

    def __getitem__(self, name):
        return json.loads((self.folder / name).read_text())

    @property
    def left_behind(self):
        """The processes that still run, and the ports that still answer."""
        found = []
        for file in self.folder.glob("pid-*"):
            with socket.socket() as probe:
                found += [file.name] * (probe.connect_ex(("127.0.0.1", urlsplit(self[file.name]).port)) == 0)
            found += [file.name] * psutil.pid_exists(int(file.name.removeprefix("pid-")))
        return found


@pytest.fixture
def notes(tmp_path, monkeypatch):
    (folder := tmp_path / "notes").mkdir()
    monkeypatch.setenv("AGENT_NOTES", str(folder))
    yield Notes(folder)
    assert Notes(folder).left_behind == []


@pytest.fixture
def play(tmp_path, workers, notes):
    def run(turns=2, **workflows):
        Cast(workers).run(
            tmp_path / "run", arms=list(workflows), workflows=workflows, judge="none", turns=turns
        )
        return tmp_path / "run"

    return run


def output(folder, arm):
    return events(folder, "reply", arm)[-1].reply.text


def test_the_sdks_client_and_a_frameworks_agent_are_paired_with_look(provider, workers, tmp_path):
    steps = [("task", {}), ("render", {"svg": circle(77)}), ("finish", {})]

    def script(call):
        if call.tools:
            step = steps[len(call.tool_results) :][:1]
            return Says(None, calls=step) if step else "All done."
        return SQUARE if call.step in ("generate", "revise") else obliging(call)

    provider.script, warnings = script, []
    workflows = {
        "sdk": {"command": [sys.executable, str(HERE / "sdk_agent.py"), "{mcp_config}"]},
        "framework": {"command": [sys.executable, str(HERE / "framework_agent.py"), "{prompt}"]},
    }
    hooks, run = api.Hooks(workers=workers, warn=warnings.append), tmp_path / "run"
    arms = ["look", *workflows]
    assert run_workflows(workers, run, hooks=hooks, workflows=workflows, arms=arms, max_cost=5).complete

    gains = {each.contrast: (each.mean, each.episodes) for each in api.compare(run).contrasts}
    assert (gains["sdk-look"], gains["framework-look"], gains["look-first"]) == ((1, 1), (1, 1), (0, 1))
    assert (
        output(run, "sdk")
        == "tools: task render preview keep zoom grid boxes colours finish\npictures: image/png image/png\n"
    )
    assert [each.text for each in events(run, "critique", "sdk")] == ["It is square."]
    asked = [call for call in provider.calls if call.tools]
    assert DOT.prompt in asked[0].text and len(asked[-1].pictures) == 2
    sdk, framework = (result(run).arms[arm].usage for arm in workflows)
    assert (sdk.tokens, sdk.cost, framework.tokens, framework.cost) == (1000, 0.25, 4 * 150, None)
    marks = {row.arm: row.marks[:-1] for row in api.board(run).looped}
    assert marks == {
        "look": (),
        "sdk": ("outside agent", "self-reported cost"),
        "framework": ("outside agent", "self-reported tokens"),
    }
    assert [each.split(":")[0] for each in warnings] == [f"--max-cost cannot bind {arm}" for arm in workflows]
    own = result(run).usage("look").cost
    assert spent_on(api.Run.open(run), {}, None) == pytest.approx(own)
    assert api.audit(run, hooks=hooks).verdict == "pass"


def test_an_agent_that_goes_wrong_keeps_its_last_drawing_under_a_named_ending(play, notes, monkeypatch):
    monkeypatch.setattr("agentloop.agents.agent.SECONDS_AFTER_FINISH", 0.1)
    run = play(
        crashes=scripted("render(); call('render', svg='<svg'); sys.exit(3)"),
        floods=scripted("render(); print('word ' * 10**6, flush=True)\nwhile True: call('task')", calls=5),
        overdraws=scripted("note('third', [render(r) for r in (50, 60, 70)][-1])"),
        daemonises=scripted("leave_a_daemon(); render()"),
        lingers=scripted("leave_a_child(); call('finish'); note('late', render()); hang()"),
    )
    arms = result(run).arms
    assert {name: (arm.ending, arm.final) for name, arm in arms.items()} == {
        "crashes": ("crashed", 1),
        "floods": ("call-limit", 1),
        "overdraws": ("turn-limit", 2),
        "daemonises": ("done", 1),
        "lingers": ("done", 0),
    }
    assert {(arm.usage.tokens, arm.usage.cost) for arm in arms.values()} == {(None, None)}
    assert notes["third"]["isError"] and "no renders left" in notes["third"]["content"][0]["text"]
    assert OUTPUT_KEPT - 10 < len(output(run, "floods")) < OUTPUT_KEPT + 50
    assert events(run, "reply", "crashes")[-1].reply.note == "The agent exited with status 3."
    assert "1 crashed" in next(row.marks for row in api.board(run).looped if row.arm == "crashes")
    assert len(list(notes.folder.glob("pid-*"))) == 7


def test_an_agent_that_hangs_is_stopped_and_keeps_its_drawing(play, monkeypatch):
    from agentloop.agents import agent

    async def expire_once_it_has_drawn(process, events, seconds, real=agent._first_of):
        while not list(Path(os.environ["AGENT_NOTES"]).glob("hanging-*")):
            await real(process, events, 0.02)
        await real(process, events, seconds)

    monkeypatch.setattr(agent, "_first_of", expire_once_it_has_drawn)
    run = play(hangs=scripted("leave_a_child(); render(); hang()", timeout=0.1))
    assert ending("hangs", run) == ("timed-out", 1)


def test_an_agent_that_calls_no_tool_is_missing_until_its_command_is_mended(play, workers):
    idle = scripted("post('tools/list', {})")
    run = play(absent=scripted("sys.exit('no such flag: ' + URL)"), idle=idle)
    never, unused = result(run).problems
    assert "absent never connected. Check that it is given {mcp_url}" in never
    assert never.endswith('exited with status 1; its last line was "no such flag: ***".')
    assert "idle connected, but called no tool" in unused
    assert [row.missing for row in api.board(run).looped] == [1, 1]

    def resume(**workflows):
        return api.resume(run, config=api.RunConfig(workflows=workflows), hooks=Cast(workers).hooks)

    with pytest.raises(api.InputError, match=r"is a command .* which a stored run never starts"):
        resume()
    assert resume(absent=scripted("render()"), idle=idle).problems == {unused: 1}
    assert ending("absent", run) == ("done", 1)
    with pytest.raises(api.InputError, match=r"has changed since this run began \(command\)"):
        resume(absent=scripted("render(9)"), idle=idle)


def test_another_episodes_token_and_senseless_calls_change_nothing(tmp_path, workers, notes):
    steps = """
(other,) = others(1)
task = {'name': 'task', 'arguments': {}}
refused = [post('tools/call', task, path) for path in (urlsplit(other).path, '/mcp')]
refused += [post('tools/call', task, Origin='http://example.com'), call('render', svg='x' * 5 * 2**20)]
errors = [call('score'), call('render', svg=7), call('finish', cost=-1), call('finish', tokens='many')]
zooms = [len(call('zoom', x=0, y=0, width=w, height=1)['content']) for w in (0, -1, 'nan', 'inf', None)]
note(f'saw-{os.getpid()}', [refused, [each['isError'] for each in errors], zooms])
"""
    run = tmp_path / "run"
    assert (
        Cast(workers).run(run, arms=["a"], workflows={"a": scripted(steps)}, repeats=2, judge="none").complete
    )
    seen = [notes[file.name] for file in notes.folder.glob("saw-*")]
    assert seen == [[[404, 404, 403, 413], [True] * 4, [1] * 5]] * 2
    assert [row.turns for row in api.board(run).looped] == [0]


def test_only_so_many_agents_run_at_once_each_in_an_empty_folder(tmp_path, workers, notes):
    steps = """
(NOTES / 'only-one').mkdir(); assert os.listdir() == []; Path('litter').touch()
note(f'folder-{os.getpid()}', os.getcwd()); render(); (NOTES / 'only-one').rmdir()
"""
    workflows = {"a": scripted(steps, concurrency=1)}
    Cast(workers).run(tmp_path / "run", arms=["a"], workflows=workflows, repeats=2, judge="none")
    results = api.Run.open(tmp_path / "run").scores().results().values()
    assert [each.arms["a"].ending for each in results] == ["done"] * 2
    folders = {notes[file.name] for file in notes.folder.glob("folder-*")}
    assert len(folders) == 2 and not any(map(os.path.exists, folders))


def test_an_unseen_task_comes_with_its_pictures_and_none_of_its_hidden_facts(tmp_path, workers, notes):
    Image.new("RGB", (32, 32), "blue").save(tmp_path / "logo.png")
    (tmp_path / "start.svg").write_text(SQUARE)
    (tmp_path / "page.svg").write_text(svg('<rect id="hidden-fact" width="200" height="200" fill="lime"/>'))
    extras = 'pictures = ["logo.png"]\nstart = "start.svg"\nunseen = { under = "page.svg" }\n'
    (tmp_path / "dot.toml").write_text(extras + to_toml(DOT))
    scenario = select_one(tmp_path / "dot.toml")
    steps = "note(sys.argv[2], [post('tools/list', {}), call('task'), render(), sys.argv[3]])"
    workflows = {name: scripted(steps, name, "{prompt}", sees=name == "a") for name in "ab"}
    config = api.RunConfig(
        models=["scripted/drawer"],
        scenarios=[scenario],
        judge="none",
        arms=[*"ab"],
        workflows=workflows,
        size=64,
    )
    api.run(config, out=tmp_path / "run", preflight=False, hooks=Cast(workers).hooks)

    for name, tools, pictures in (("a", 10, [2, 1]), ("b", 5, [1, 0])):
        listed, task, drawn, prompt = notes[name]
        assert scenario.request_text in task["content"][0]["text"] and scenario.request_text in prompt
        assert (len(listed["tools"]), [len(each["content"]) - 1 for each in (task, drawn)]) == (
            tools,
            pictures,
        )
        assert task["content"][1]["data"] == api.content_blocks("", *scenario.request_pictures)[1]["base64"]
        assert not any(secret in str(notes[name]) for secret in ("hidden-fact", "Is the background", "score"))


def test_no_key_reaches_the_trace(play, monkeypatch):
    keys = ["from-the-environment", "after-a-flag", "in-the-table", "sk-0123456789abcdefgh", "never-printed"]
    monkeypatch.setenv("SOME_API_KEY", keys[0])
    steps = "said = str([*sys.argv[2:-1], *map(os.getenv, ('SOME_API_KEY', 'MY_TOKEN')), URL]); print(said); "
    arguments = ("--api-key", keys[1], keys[3], keys[4])
    run = play(a=scripted(steps + "render(critique=said)", *arguments, env={"MY_TOKEN": keys[2]}))
    assert output(run, "a") == "['--api-key', '***', '***', '***', '***', '***']\n"
    stored = b"".join(everything_in(run).values()).decode(errors="replace")
    assert [key for key in (*keys, "/mcp") if key in stored] == []


DRIVER = """
import sys
from agentloop import api
from tests.stand_ins import StandIn
config = api.RunConfig.model_validate_json(sys.argv[1])
api.run(config, out=sys.argv[2], preflight=False, hooks=api.Hooks(backends={"scripted/drawer": StandIn()}))
"""


def interrupt(settings, run, notes, workers):
    def press_ctrl_c(_):
        if list(notes.folder.glob("hanging-*")) and not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    hooks, pressed = replace(Cast(workers).hooks, watcher=press_ctrl_c), []
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with pytest.raises(KeyboardInterrupt):
        api.run(api.RunConfig(**settings), out=run, preflight=False, hooks=hooks)
    signal.signal(signal.SIGINT, usual)
    assert notes.left_behind == []


def kill(settings, run, notes, _):
    command = [sys.executable, "-c", DRIVER, json.dumps(settings), run]
    with subprocess.Popen(
        command, cwd=HERE.parents[1], env=os.environ | {"TMPDIR": str(run.parent)}
    ) as driver:
        try:
            wait_until(lambda: list(notes.folder.glob("hanging-*")))
        finally:
            driver.kill()
    wait_until(lambda: not notes.left_behind and not list(run.parent.glob("agentloop-*")))


@pytest.mark.parametrize("stop", [interrupt, kill])
def test_stopping_the_run_ends_the_agent_and_resume_starts_it_again(tmp_path, workers, notes, stop):
    steps = """
render(50)
if not (NOTES / 'again').exists(): leave_a_child(); render(); print('hi', flush=True); hang()
"""
    (tmp_path / "dot.toml").write_text(to_toml(DOT))
    settings = {"models": ["scripted/drawer"], "scenarios": [str(tmp_path / "dot.toml")], "judge": "none"}
    settings |= {"size": 64, "arms": ["a"], "workflows": {"a": scripted(steps)}}
    stop(settings, run := tmp_path / "run", notes, workers)

    (notes.folder / "again").touch()
    warnings = []
    hooks = replace(Cast(workers).hooks, warn=warnings.append)
    assert api.resume(run, config=api.RunConfig(**settings), hooks=hooks).complete
    assert warnings == ["a was interrupted, so it starts again from the first shot."]
    assert ending("a", run) == ("done", 1) and len(events(run, "drawing", "a")) == 1
    earlier = EpisodeLog(only_log(run).folder / "a-interrupted-1", "draft.jsonl").events
    assert sum(each.type == "drawing" for each in earlier) == 2
    assert stop is kill or earlier[-1].reply.text == "hi\n"
    assert api.audit(run, hooks=hooks).verdict == "pass"


def test_an_agent_that_had_ended_is_not_paid_for_twice(play, notes, tmp_path, workers, monkeypatch):
    def append_until_the_ending(log, event, real=EpisodeLog.append):
        if event.type == "ending" and type(log) is EpisodeLog:
            raise OSError("power cut")
        real(log, event)

    workflows = {"a": scripted("render()")}
    with monkeypatch.context() as patch, pytest.raises(OSError, match="power cut"):
        patch.setattr(EpisodeLog, "append", append_until_the_ending)
        play(**workflows)
    run = tmp_path / "run"
    assert api.resume(run, config=api.RunConfig(workflows=workflows), hooks=Cast(workers).hooks).complete
    assert len(events(run, "drawing", "a")) == len(list(notes.folder.glob("pid-*"))) == 1


def test_the_manuals_recipes_are_valid_settings(tmp_path):
    for text in re.findall(r"^```toml\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE):
        (tmp_path / "agent.py").touch()
        (tmp_path / "agents.toml").write_text(text)
        config = api.RunConfig.from_file(tmp_path / "agents.toml")
        assert {config.arm(name).kind for name in config.workflows} == {"command"}
