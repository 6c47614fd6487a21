import re
import shlex
from pathlib import Path

import pytest
from PIL import Image, ImageDraw
from typer.cli import get_docs_for_click
from typer.main import get_command

from agentloop.api import RunConfig
from agentloop.cli.app import app
from agentloop.cli.document import print_document
from agentloop.demo.recorded import recorded_summary
from agentloop.tables.summary import summary_sheet

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_the_cli_reference_is_current():
    command = get_command(app)
    written = get_docs_for_click(
        obj=command, ctx=command.context_class(command), name="agentloop", title="Command reference"
    )
    assert (ROOT / "docs/cli.md").read_text().strip() == written.strip(), "run `make docs`"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@each_page
def test_examples_use_only_commands_and_flags_that_exist(page):
    for line in re.findall(r"^(?:\w+=\S+ )*agentloop (.*)", "".join(blocks(page, "sh")), re.MULTILINE):
        command, words = get_command(app), shlex.split(line.removesuffix("\\"), comments=True)
        while hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known | {"--help"}, line


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_settings_example_loads(tmp_path):
    (example,) = blocks(ROOT / "docs/models.md", "toml")
    (tmp_path / "settings.toml").write_text(example)
    settings = RunConfig.from_file(tmp_path / "settings.toml").settings()
    assert [spec.title for spec in settings.models] == ["openai/gpt-5.5 (low)", "qwen, self-hosted"]


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks(ROOT / "docs/python-api.md", "python")
    exec(example, {})
    assert "scripted/mine look-blind 1.0" in capsys.readouterr().out


def test_the_files_on_a_drawings_way_exist():
    named = re.findall(r"`([a-z_/]+\.py)`", (ROOT / "docs/architecture.md").read_text())
    assert len(named) > 20 and [name for name in named if not (ROOT / "agentloop" / name).exists()] == []


def test_the_manual_is_short():
    assert sum(len(page.read_text().split()) for page in PAGES if page.name != "cli.md") <= 23_000


def test_the_readmes_board_is_the_recorded_runs(capsys):
    print_document([summary_sheet(recorded_summary())], as_markdown=False)
    (board,) = re.findall(r"^```\n(Results.*?)^```", PAGES[0].read_text(), re.DOTALL | re.MULTILINE)
    assert set(board.splitlines()) <= set(capsys.readouterr().out.splitlines())


def save_files_of(page, folder):
    """The blocks whose first line is a comment that names a file."""
    for block in (block for language in ("python", "toml", "xml") for block in blocks(page, language)):
        (folder / re.match(r"(?:#|<!--) (\S+)", block)[1]).write_text(block)


def test_the_tutorial_ends_in_a_paired_result(cli, provider, tmp_path):
    """The scripted model finds the ring only when it is sent a picture."""
    badge = '<svg viewBox="0 0 400 300"><circle id="badge" cx="{}" cy="88" r="20" fill="red"/></svg>'
    provider.on("generate", lambda call: badge.format(291 if call.pictures else 100))
    provider.on("revise", lambda call: badge.format(291 if call.pictures else 100))
    page = ROOT / "docs/tutorial.md"
    save_files_of(page, tmp_path)
    (tmp_path / "near.svg").write_text(badge.format(300))
    lines = re.findall(
        r"^agentloop ((?:check|run|compare|report).*)", "".join(blocks(page, "sh")), re.MULTILINE
    )

    checked, _, _, compared, _ = (
        cli(*shlex.split(line), *["--no-preflight"] * line.startswith("run")).out for line in lines
    )

    assert "task 75." in checked
    assert "looking added 100.0 points (on these tasks" in compared and "the grid workflow" in compared


def test_the_tutorial_on_pictures_ends_decided_before_its_limit(cli, provider, tmp_path):
    """The scripted model traces the disc only when it is shown an overlay."""
    disc = '<svg viewBox="0 0 512 128"><circle cx="256" cy="64" r="{}"/></svg>'
    provider.on("generate", disc.format(5))
    provider.on("revise", lambda call: disc.format(50 if "overlaid" in call.text else 5))
    page = ROOT / "docs/tutorial-pictures.md"
    save_files_of(page, tmp_path)
    (tmp_path / "photos").mkdir()
    for radius, name in enumerate(["IMG_1.JPG", "b.png", "c.webp", "my cat.jpeg", "e.png"], start=48):
        photo = Image.new("RGB", (512, 128), "white")
        ImageDraw.Draw(photo).circle((256, 64), radius, "black")
        photo.save(tmp_path / "photos" / name)

    listed, shown, estimate, ran, compared, _, extended = (
        cli(*shlex.split(line), *["--no-preflight"] * line.startswith(("run", "extend")))
        for line in re.findall(r"^agentloop (.*)", "".join(blocks(page, "sh")), re.MULTILINE)
    )

    assert "5 scenarios" in listed.out and "5,000 characters" in shown.out and "40 episodes" in estimate.out
    assert re.search(r"overlay is better than look \(.*, 10 episodes\)", ran.out + ran.err)
    assert re.search(r"the overlay workflow added \S+ points \(on these tasks", compared.out)
    assert (tmp_path / "report/index.html").exists() and "Nothing was left to do" in extended.err


def test_the_readmes_workflow_runs(cli, provider, tmp_path):
    save_files_of(PAGES[0], tmp_path)
    flags = "-m", "openai/gpt-4o", "-s", "red-circle", "--judge", "none", "--turns", 1, "--no-preflight"
    cli("run", "--config", "mine.toml", *flags, "--out", "mine")
    assert "the mine workflow" in cli("compare", "mine").out
