"""Chooses how pictures reach the terminal."""

import io
import os
import re
import sys
from functools import cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from textual_image.widget._base import Image

Graphics = Literal["kitty", "sixel"]
Pictures = Literal["auto", "cells", "kitty", "sixel"]

# Every terminal answers the second question, so there is no waiting for one that ignores the first.
_QUESTIONS = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\" + "\x1b[c"
_PATIENCE = 1.0


def choose_graphics(pictures: Pictures) -> Graphics | None:
    """None means half-cells. This talks to the terminal, which is impossible once the app holds it."""
    # A multiplexer may answer for a protocol that it then does not pass on.
    multiplexed = "TMUX" in os.environ or os.environ.get("TERM", "").startswith(("tmux", "screen"))
    if pictures == "cells" or (pictures == "auto" and (multiplexed or not sys.stdout.isatty())):
        return None
    from textual_image._terminal import TerminalError, capture_terminal_response, get_cell_size

    graphics = None if pictures == "auto" else pictures
    if graphics is None:
        try:
            with capture_terminal_response("\x1b", "c", _PATIENCE) as answer:
                print(_QUESTIONS, end="", flush=True)
        except (TerminalError, OSError):
            return None
        graphics = offered(answer.sequence)
    if graphics:
        get_cell_size()  # it remembers the answer
    return graphics


def offered(answer: str) -> Graphics | None:
    """Sixels come first: some terminals that have both lack the part of kitty's protocol that is needed."""
    attributes = re.search(r"\x1b\[\?([\d;]*)c", answer)
    if attributes and "4" in attributes[1].split(";")[1:]:
        return "sixel"
    return "kitty" if "i=31;OK" in answer else None


@cache
def image_widget(graphics: Graphics) -> "type[Image]":
    """Loaded for the first picture, because it brings numpy and the first screen has no need of that."""
    # On import it would put its own questions to any terminal that it saw, and the app would eat the answers.
    terminal, sys.__stdout__ = sys.__stdout__, io.StringIO()  # type: ignore[misc, assignment]
    try:
        from textual_image.widget import SixelImage, TGPImage
    finally:
        sys.__stdout__ = terminal  # type: ignore[misc]
    return SixelImage if graphics == "sixel" else TGPImage
