"""Every file, key and port here is the test's own, and every excess is a small one."""

import os
import socket
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest

from agentloop.languages.catalogue import LANGUAGES
from agentloop.languages.language import CompileError
from agentloop.languages.matplotlib import MATPLOTLIB, run_script
from agentloop.trace.run import Run
from agentloop.workers.sandbox import confine, host, self_test
from agentloop.workers.sandbox.limits import Limits, NoSandboxError

DRAW = "\nimport matplotlib.pyplot as plt\nplt.figure(figsize=(1, 1)).text(0, 0, str(globals().get('seen')))"
SMALL = Limits(processor_seconds=1, seconds=30, memory_mb=64, output_mb=1, files=20)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "own").mkdir()
    return tmp_path / "own"


@pytest.fixture
def stopped(folder):
    def run(script, limits=SMALL):
        with pytest.raises(CompileError) as raised:
            run_script(script + DRAW, folder, limits)
        return str(raised.value)

    return run


def test_a_script_can_use_its_folder_and_its_libraries(folder):
    (folder / "given.txt").write_text("given")
    script = (
        "import os, sqlite3, tempfile, zoneinfo, scipy.special\n"
        "os.makedirs('out')\ntempfile.TemporaryFile()\n"
        "open('out/a', 'w').write(open('given.txt').read())\nprint('chatter')\nseen = open('out/a').read()"
    )
    assert ">given<" in run_script(script + DRAW, folder).text


@pytest.mark.parametrize(
    "attempt",
    [
        "open(path).read()",
        "open('../private.txt').read()",
        "open(path, 'a').write('more')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.listdir('..')",
        "os.remove(path)",
        "os.chmod(path, 0o777)",
        "os.symlink(path, 'link')",
    ],
)
def test_a_file_outside_the_folder_is_out_of_reach(attempt, stopped, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    before = private.stat().st_mode
    assert "only its own folder" in stopped(f"import os\npath = {str(private)!r}\n{attempt}")
    assert (private.read_text(), private.stat().st_mode) == ("private", before)


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_a_loopback_port_is_out_of_reach(kind, stopped):
    with socket.socket(type=getattr(socket, kind)) as own:
        own.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            own.listen()
        script = f"import socket\ns = socket.socket(type=socket.{kind})\ns.connect({own.getsockname()})"
        assert "no network" in stopped(script + "\ns.send(b'x')")
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept() if kind == "SOCK_STREAM" else own.recv(1)


@pytest.mark.library
def test_a_script_has_no_keys_and_cannot_read_the_project_that_runs_it(tmp_path, folder):
    (tmp_path / ".env").write_text("MADE_UP_KEY=made-up")
    scripts = ["import os\nos.environ['MADE_UP_KEY']", f"open({str(tmp_path / '.env')!r})"]
    driver = (
        "import pathlib\nfrom agentloop.languages.matplotlib import run_script\n"
        f"for script in {scripts}:\n try: run_script(script, pathlib.Path('own'))\n"
        " except ValueError as e: print(e)"
    )
    environment = os.environ | {"MADE_UP_KEY": "made-up", "PYTHONPATH": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", driver], cwd=tmp_path, env=environment, text=True)
    assert [line.partition(":")[0] for line in said.splitlines()] == ["KeyError", "PermissionError"]


def test_installed_scenarios_are_not_among_the_libraries(tmp_path, monkeypatch):
    for name in ("agentloop_scenarios", "other"):
        (tmp_path / "site-packages" / name).mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    readable = confine.libraries.__wrapped__()
    assert readable.path_covered(str(tmp_path / "site-packages/other"))
    assert not readable.path_covered(str(tmp_path / "site-packages/agentloop_scenarios"))


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("import os\nos.fork() or os._exit(0)", "no other process"),
        ("import subprocess, sys\nsubprocess.run([sys.executable, '-V'])", "no other process"),
        ("import threading\nthreading.Thread().start()", "can't start new thread"),
        ("import resource\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))", "Permission denied"),
        ("held = [bytearray(2**24) for _ in range(12)]", "MemoryError"),
        ("while True: pass", "computed for more than 1 s"),
        ("open('big', 'wb').write(bytes(2**21))", "File too large"),
        ("for n in range(3): open(str(n), 'wb').write(bytes(2**19))", "wrote more than 1 MB"),
        ("import os\nos.makedirs('a/' * 30)", "20 files"),
        ("import os\nfor _ in range(40): os.write(3, bytes(2**16))", "result of more than 1 MB"),
        ("import os\nos.write(3, bytes(16))", "had not opened"),
        ("import os\nos._exit(0)", "ended its own process"),
    ],
)
def test_a_script_that_passes_a_limit_is_stopped_and_told_which(script, told, stopped):
    assert told in stopped(script)


@pytest.mark.library
def test_in_a_run_a_stopped_script_scores_0_and_is_not_missing(run, provider, monkeypatch, tmp_path):
    monkeypatch.setitem(
        LANGUAGES, "matplotlib", replace(MATPLOTLIB, compile=partial(run_script, limits=SMALL))
    )
    (private := tmp_path / "private.txt").write_text("private")
    scripts = [
        f"open({str(private)!r})",
        f"import socket\nsocket.create_connection({provider.server_address})",
        "import os\nos.environ['OPENAI_API_KEY']",
        "import os\nos.fork() or os._exit(0)",
        "held = [bytearray(2**24) for _ in range(12)]",
        "while True: pass",
    ]
    provider.on("generate", lambda call: MATPLOTLIB.quoted(scripts.pop() + DRAW))
    (row,) = run("--turns", 0, "--repeats", len(scripts), scenario="support-topics").json["one_shot"]
    opened = Run.open("run")
    drawings = [opened.episode(key).drawing(None, 0) for key in opened.manifest.episodes]
    assert [each.error.code for each in drawings] == ["compile-error"] * 6
    assert (row["task"], row["episodes"], row["missing"]) == (0, 6, 0)


def test_a_script_that_sleeps_is_stopped_by_the_clock(stopped):
    assert "ran for more than 0.2 s" in stopped("import time\ntime.sleep(600)", Limits(seconds=0.2))


def test_one_script_leaves_nothing_for_the_next(folder):
    run_script("import builtins\nbuiltins.left = 1" + DRAW, folder)
    assert ">False<" in run_script("import builtins\nseen = hasattr(builtins, 'left')" + DRAW, folder).text


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("broken", "told"),
    [
        (lambda folder, limits: os.chdir(folder), "could read a file outside its folder.*loopback port"),
        (lambda folder, limits: int("no Landlock"), "no Landlock"),
    ],
)
def test_nothing_runs_where_the_sandbox_does_not_hold(broken, told, monkeypatch, folder):
    monkeypatch.setattr("agentloop.workers.sandbox.child.confine", broken)
    self_test.self_test.cache_clear()
    with pytest.raises(NoSandboxError, match=told):
        host._serve(lambda: pytest.fail("it was loaded"), "", folder, SMALL)
