import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agentloop.cli import options
from agentloop.errors import AgentloopError
from agentloop.plaintext import one_line


def render(
    file: Annotated[Path, Argument(metavar="FILE", help="An answer, or a model's raw reply.")],
    out: Annotated[
        Path, Option("--out", "-o", metavar="PNG", help="Where to write. A .gif or .webp plays the motion.")
    ],
    size: Annotated[int, Option(metavar="PX", help="The picture's longer side.")] = 512,
    at: Annotated[float | None, Option(metavar="SECONDS", help="Show this instant of the animation.")] = None,
    seconds: Annotated[
        float | None,
        Option(metavar="S", help="Film this long; in a .png, as a filmstrip. Default for a .gif: 4."),
    ] = None,
    renderer: options.RendererOption = None,
    language: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Such as html, dot or mine.py:compile. Default: svg if it holds one, or else by its suffix.",
        ),
    ] = None,
    scenario: Annotated[
        str | None,
        Option(
            "--scenario", "-s", metavar="ID", help="Use this scenario's language, viewports, files and page."
        ),
    ] = None,
) -> None:
    """Render a drawing exactly as the loop would."""
    from agentloop.commands.render import render

    rendering = render(
        file, out, size=size, renderer=renderer, at=at, seconds=seconds, language=language, scenario=scenario
    )
    if rendering.error:
        raise AgentloopError(f"{file}: {rendering.error.message} ({rendering.error.code})")
    for kind, notices in (("mended", rendering.mends), ("warning", rendering.warnings)):
        for notice in notices:
            print(one_line(f"{kind}: {notice.code}: {notice.message}"), file=sys.stderr)
