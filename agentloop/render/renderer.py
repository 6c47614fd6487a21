"""A reply goes in, and a picture or the reason why there is none comes out."""

import time
from importlib.metadata import version

from agentloop.render.extract import extract_svg
from agentloop.render.rendering import DrawingError, Notice, Rendering, RenderOptions
from agentloop.render.typefaces import fonts_hash
from agentloop.render.workers import WorkerLost, Workers

PIPELINE_VERSION = "1"
"""Raise this when a change to extraction, cleaning or lowering can change a picture."""


async def render_reply(
    workers: Workers, reply: str, options: RenderOptions, previous: str | None = None, *, tries: int = 2
) -> Rendering:
    """Render a raw reply or an SVG file's text. Nothing in it can raise, hang or crash the caller.

    `previous` is the drawing being revised, so that a quotation of it is not taken for the revision.
    """
    started = time.perf_counter()
    for _ in range(tries):  # the first loss may be the machine's fault
        try:
            return await workers.run(render_text, reply, options, previous)
        except WorkerLost as lost:
            reason = lost.reason
    try:
        source: str | None = extract_svg(reply, previous)
    except DrawingError as error:
        source = error.source
    message = (
        f"The renderer {reason} on this drawing. Avoid extreme coordinates, pattern sizes and filter values."
    )
    notice = Notice(code="renderer-killed", message=message)
    return Rendering(source, error=notice, seconds=time.perf_counter() - started)


def render_text(reply: str, options: RenderOptions, previous: str | None = None) -> Rendering:
    """Render in this process, which a hostile drawing can kill. `render_reply` is the safe way."""
    # Only workers pay for loading the XML, CSS and picture libraries.
    from agentloop.render.clean import clean
    from agentloop.render.lower import lower
    from agentloop.render.still import draw, summarise

    started = time.perf_counter()
    source = None
    try:
        source = extract_svg(reply, previous)
        cleaned = clean(source)
        warnings = (*cleaned.warnings, *lower(cleaned.root))
        png = draw(cleaned.root, options.size)
    except DrawingError as error:
        return Rendering(source or error.source, error=error.notice, seconds=time.perf_counter() - started)
    pixels, blank = summarise(png)
    return Rendering(
        source,
        png,
        pixels=pixels,
        blank=blank,
        mends=cleaned.mends,
        warnings=tuple(dict.fromkeys(warnings)),
        seconds=time.perf_counter() - started,
    )


def renderer_identity(options: RenderOptions) -> dict[str, str]:
    """Everything besides the drawing that decides a picture."""
    return {
        "renderer": f"resvg-py {version('resvg-py')}",
        "pipeline": PIPELINE_VERSION,
        "fonts": fonts_hash(),
        "size": str(options.size),
    }
