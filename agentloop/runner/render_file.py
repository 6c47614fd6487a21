"""`agentloop render`."""

from pathlib import Path

from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.records import validated
from agentloop.render.renderer import render_reply
from agentloop.render.rendering import Rendering, RenderOptions
from agentloop.render.workers import LocalWorkers
from agentloop.textfile import read_text
from agentloop.trace.files import write_file


def render(file: str | Path, out: str | Path | None = None, *, size: int = 512) -> Rendering:
    """Render an SVG file or a raw reply as the loop would, and write the picture to `out` if there is one."""
    options, text = validated(RenderOptions, {"size": size}, "settings"), read_text(Path(file))
    if out is not None and Path(out).suffix.lower() != ".png":
        raise InputError(f"{out}: the picture is a PNG, so its name must end in .png")
    with LocalWorkers(1) as workers:
        rendering = wait_for(render_reply(workers, text, options, tries=1))  # no score hangs on it
    if out is not None and rendering.png:
        try:
            write_file(Path(out), rendering.png)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}") from None
    return rendering
