import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agentloop.errors import AgentloopError
from agentloop.plaintext import one_line


def render(
    file: Annotated[Path, Argument(metavar="FILE", help="An SVG file or a model's raw reply.")],
    out: Annotated[Path, Option("--out", "-o", metavar="PNG", help="Where to write the picture.")],
    size: Annotated[int, Option(metavar="PX", help="The picture's longer side.")] = 512,
) -> None:
    """Render a drawing exactly as the loop would."""
    from agentloop.runner.render_file import render

    rendering = render(file, out, size=size)
    if rendering.error:
        raise AgentloopError(f"{file}: {rendering.error.message} ({rendering.error.code})")
    for kind, notices in (("mended", rendering.mends), ("warning", rendering.warnings)):
        for notice in notices:
            print(one_line(f"{kind}: {notice.code}: {notice.message}"), file=sys.stderr)
