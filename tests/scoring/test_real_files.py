"""Drawings that a browser shows rightly, and that plain resvg or a plain reading gets wrong."""

import numpy as np
import pytest

from agentloop import api
from tests.render.pictures import CASES, pixels, render

FOLDER = CASES / "real-files"


class InProcess:
    """Workers that a patch can reach."""

    async def run(self, job, *arguments):
        return job(*arguments)


def check(cli, name, *flags, status=0):
    files = FOLDER / f"{name}.svg", "-s", FOLDER / f"{name}.toml"
    return cli("check", *files, *flags, status=status).out


@pytest.mark.parametrize("name", ["short-arrow", "labelled-arrow"])
def test_an_arrow_passes(cli, name):
    assert "link points from start to end" in " ".join(
        check(cli, name, "--fail-under", 100, "--format", "json").split()
    )


@pytest.mark.parametrize(
    "name", ["blend-on-nothing", "pixelated", "shadow-current-colour", "symbol-transform", "rare-unit"]
)
def test_a_copy_matches_as_it_does_in_a_browser(cli, name):
    assert "unsupported" not in check(cli, name, "--fail-under", 95, "--format", "json")


@pytest.mark.parametrize(
    ("name", "lacking"), [("html-label", "<foreignObject>"), ("turned-flood", "<feFlood>")]
)
def test_an_item_says_what_resvg_left_out(cli, name, lacking):
    out = check(cli, name, "--fail-under", 95, "--format", "json", status=1)
    assert f"The renderer left something out: {lacking}" in out and "nothing has the id" not in out


@pytest.mark.browser
@pytest.mark.parametrize("name", ["html-label", "turned-flood"])
def test_chromium_measures_what_resvg_left_out(cli, tmp_path, name):
    (tmp_path / "settings.toml").write_text('renderer = "chromium"')
    assert "left something out" not in check(cli, name, "--config", "settings.toml", "--fail-under", 95)


def test_a_path_scales_about_its_own_centre():
    picture = pixels(render((FOLDER / "render-fill-box.svg").read_text(), 512).png)
    rows, columns = np.nonzero(picture.max(axis=2) < 128)
    assert (columns.mean() + 0.5, rows.mean() + 0.5, len(rows)) == pytest.approx((200, 160, 60 * 60), abs=0.5)


def test_a_run_of_an_earlier_release_is_not_called_altered(tmp_path, workers, monkeypatch):
    """It stored the picture in which the blended shape had vanished."""
    source = (FOLDER / "blend-on-nothing.svg").read_text()
    config = api.RunConfig(models=["scripted/old"], scenarios=["red-circle"], judge="none", turns=0)
    backends = {"scripted/old": api.ScriptedModel(lambda request: source)}
    with monkeypatch.context() as earlier:
        earlier.setattr("agentloop.runner.plan.__version__", "0.1.0")
        earlier.setattr("agentloop.render.resvg_compat._isolate_blending", lambda root: None)
        run = api.run(config, out=tmp_path / "run", hooks=api.Hooks(backends=backends, workers=InProcess()))

    audit = api.audit(run.folder, hooks=api.Hooks(workers=workers))

    assert audit.verdict == "inconclusive" and {each.kind for each in audit.findings} == {"not-repeated"}
