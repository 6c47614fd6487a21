import shutil

import pytest

from tests.boards.drawers import FAILS, GOOD, Drawer, make_run
from tests.runs import everything_in


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    return [make_run(folder / name, {name: Drawer(look=(GOOD,))}) for name in ("one", "two")]


def test_a_new_report_replaces_the_old_one_and_nothing_else(cli, runs, tmp_path):
    site = tmp_path / "site"
    cli("report", runs[0], "-o", site)
    (site / "episodes" / "notes.txt").write_text("mine")

    assert cli("report", runs[1], "-o", site).out.strip() == str(site / "index.html")

    assert sorted(path.name for path in (site / "episodes").iterdir()) == ["notes.txt", "two"]


@pytest.mark.parametrize("name", ["index.html", "items.csv", "media"])
def test_someone_elses_file_stops_the_report_and_nothing_changes(cli, runs, tmp_path, name):
    (tmp_path / name).write_text("mine")

    assert "is not from an earlier report" in cli("report", runs[0], "-o", tmp_path, status=2).err

    assert everything_in(tmp_path) == {tmp_path / name: b"mine"}


def test_an_export_that_was_edited_is_kept(cli, runs, tmp_path):
    cli("report", runs[0], "-o", tmp_path)
    (tmp_path / "items.csv").write_text("my annotations")
    before = everything_in(tmp_path)

    assert "was changed after the last report" in cli("report", runs[1], "-o", tmp_path, status=2).err

    assert everything_in(tmp_path) == before


def test_a_file_is_no_place_for_a_report(cli, runs):
    assert "cannot write a report here" in cli("report", runs[0], "-o", runs[0] / "run.json", status=2).err


def test_lost_files_are_named_and_links_out_of_a_run_are_not_followed(cli, runs, tmp_path):
    run = shutil.copytree(runs[0], tmp_path / "run")
    (tmp_path / "private.txt").write_text("not for sharing")
    (source,) = run.glob("episodes/**/turn-00.svg")
    source.unlink()
    source.symlink_to(tmp_path / "private.txt")
    source.with_suffix(".png").unlink()

    assert "lacks 2 files" in cli("report", run, "-o", "site", status=1).err

    assert not any(b"not for sharing" in data for data in everything_in(tmp_path / "site").values())


def test_a_run_with_nothing_scored_still_has_a_report(cli, tmp_path):
    cli("report", make_run(tmp_path / "run", {"m": Drawer(FAILS)}), "-o", "site")

    assert "nothing to compare" in (tmp_path / "site" / "index.html").read_text()
