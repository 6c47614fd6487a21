"""Chooses how pictures reach the terminal. It must be asked before the app takes the terminal over."""

import os
import sys
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from textual_image.widget._base import Image as BaseImage

Pictures = Literal["auto", "cells", "kitty", "sixel"]


def graphics_widget(pictures: Pictures) -> "type[BaseImage] | None":
    """The widget of a graphics protocol, or None for half-cells."""
    # A multiplexer may answer for a protocol that it then does not pass on.
    multiplexed = "TMUX" in os.environ or os.environ.get("TERM", "").startswith(("tmux", "screen"))
    if pictures == "cells" or (pictures == "auto" and (multiplexed or not sys.stdout.isatty())):
        return None
    from textual_image import renderable, widget  # importing them asks the terminal what it can do

    if pictures == "sixel" or (pictures == "auto" and renderable.Image is renderable.SixelImage):
        return widget.SixelImage
    return widget.TGPImage if pictures == "kitty" or renderable.Image is renderable.TGPImage else None
