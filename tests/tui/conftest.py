import shutil

import pytest

from agentloop.trace.run import Run
from agentloop_tui import feed
from agentloop_tui.screens import turns
from tests.tui import sample


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return sample.build(tmp_path_factory.mktemp("replay") / "sample")


@pytest.fixture
def stored(original, tmp_path, monkeypatch):
    """A copy of the sample run in ./traces, free to damage."""
    monkeypatch.chdir(tmp_path)
    return Run.open(shutil.copytree(original.folder, tmp_path / "traces" / "sample"))


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(feed, "POLL_SECONDS", 0.25)
    monkeypatch.setattr(turns, "POLL_SECONDS", 0.25)
    monkeypatch.setattr(turns, "SECONDS_PER_TURN", 0.05)


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """The addresses that a browser was asked for."""
    addresses = []
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv("BROWSER", "stand-in")
    monkeypatch.setattr("webbrowser.open", lambda address: addresses.append(address) or True)
    return addresses
