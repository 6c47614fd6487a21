"""Makes Graphviz measure text in the font that the renderer will draw it in, and in none of the system's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from agentloop.font_names import FALLBACK, FOLDER, KINDS, SERIF

_RENAMED = "Wide"
"""Graphviz measures Helvetica in DejaVu Sans if it finds a font of that name."""


@contextmanager
def bundled_fonts() -> Iterator[None]:
    """fontconfig reads its settings once, so put this round a process's first layout."""
    rules = [
        _rule(word, _RENAMED if family == FALLBACK else family)
        for kind, family in KINDS
        for word in kind.pattern.split("|")
    ]
    rules += [_rule("", SERIF), _rule(FALLBACK, _RENAMED, target="scan", mode="assign_replace")]
    with TemporaryDirectory() as folder, patch.dict(os.environ, FONTCONFIG_FILE=f"{folder}/fonts.conf"):
        Path(folder, "fonts.conf").write_text(
            f"<fontconfig><dir>{escape(str(FOLDER))}</dir><cachedir>{escape(folder)}</cachedir>"
            f"<config><rescan><int>0</int></rescan></config>{''.join(rules)}</fontconfig>",
            encoding="utf-8",
        )
        yield


def _rule(word: str, family: str, target: str = "pattern", mode: str = "append_last") -> str:
    test = f'<test name="family" compare="contains"><string>{word}</string></test>' if word else ""
    edit = f'<edit name="family" mode="{mode}" binding="strong"><string>{family}</string></edit>'
    return f'<match target="{target}">{test}{edit}</match>'
