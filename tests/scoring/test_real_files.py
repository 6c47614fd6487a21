"""Drawings that a browser shows rightly, and that were once scored or drawn wrongly."""

import numpy as np
import pytest

from tests.render.pictures import CASES, pixels, render

FOLDER = CASES / "real-files"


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
