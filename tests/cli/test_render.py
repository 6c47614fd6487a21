import subprocess
import sys

from PIL import Image

from tests.provider import svg


def test_renders_a_raw_reply_at_the_size_asked(cli, tmp_path):
    drawing = svg('<rect width="400" height="200" fill="blue"/><script>x()</script>', "0 0 400 200")
    (tmp_path / "reply.txt").write_text(f"Sure!\n```xml\n{drawing}\n```", encoding="utf-16")

    result = cli("render", "reply.txt", "-o", "new/out.png", "--size", 100)

    picture = Image.open(tmp_path / "new/out.png").convert("RGB")
    assert (picture.size, picture.getpixel((50, 25))) == ((100, 50), (0, 0, 255))
    assert "script-dropped" in result.err


def test_a_broken_drawing_gets_one_line_and_no_picture(cli, tmp_path):
    (tmp_path / "bad.svg").write_text(svg("\n<text>a & b</text>"))

    result = cli("render", "bad.svg", "-o", "out.png", status=1)

    assert "line 2" in result.err.lower() and result.err.count("\n") == 1
    assert not (tmp_path / "out.png").exists()


def test_a_missing_file_is_bad_input(cli):
    assert "absent.svg: No such file" in cli("render", "absent.svg", "-o", "out.png", status=2).err


def test_help_loads_nothing_heavy():
    probe = "import sys, agentloop.cli.app; print({'pydantic', 'litellm', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
