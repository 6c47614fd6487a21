import pytest

from agentloop.errors import InputError
from agentloop.textfile import read_text

SYMBOLS = ["Draw │\n", 'prompt = "½✓"\n', "© 🙂\n", "ÅÄÖ åäö", "猫,1\n", "\x1b[31m\x01", "a", ""]
DECLARED = '<?xml version="1.0" encoding="ISO-8859-1"?><svg><text>Zürich</text></svg>'


def saved(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    return read_text(tmp_path / "file")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_taken_for_anything_else(tmp_path, encoding):
    texts = [*SYMBOLS, DECLARED, "x" * 300_000 + "é"]
    assert [saved(tmp_path, text.encode(encoding)) for text in texts] == texts


def test_windows_text_reads_like_unicode(tmp_path):
    texts = ["café", "€5 \u2013 “quoted”\n", "name\nJosé\n", DECLARED]
    assert [saved(tmp_path, text.replace("\n", "\r\n").encode("cp1252")) for text in texts] == texts


def test_a_picture_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a text file"):
        saved(tmp_path, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
