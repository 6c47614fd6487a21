"""A reply goes in, and a picture or the reason why there is none comes out."""

import copy
import re
import time
from dataclasses import replace
from importlib.metadata import version
from typing import TYPE_CHECKING

from agentloop.languages.language import Compiled
from agentloop.render.browser.find import NoBrowserError
from agentloop.render.compiled import of_the_answer, svg_of
from agentloop.render.compiling import compile_source
from agentloop.render.extract import extract_answer
from agentloop.render.rendering import DrawingError, Notice, Rendering, RenderOptions, excerpt
from agentloop.render.typefaces import fonts_hash
from agentloop.workers.local import WorkerLost, Workers

if TYPE_CHECKING:
    from agentloop.render.tree import Element

PIPELINE_VERSION = "2"
"""Raise this when a change to extraction, cleaning or lowering changes ordinary pictures. Older runs then
cannot be extended. To draw a rare feature as a browser does, a new release is enough: audits allow for it."""


async def render_reply(
    workers: Workers, reply: str, options: RenderOptions, previous: str | None = None, *, tries: int = 2
) -> Rendering:
    """Render a raw reply or an SVG file's text. Nothing in it can raise, hang or crash the caller.

    `previous` is the drawing being revised, so that a quotation of it is not taken for the revision.
    A missing browser is no fault of the reply's, and raises `NoBrowserError`.
    """
    started = time.perf_counter()
    for _ in range(tries):  # the first loss may be the machine's fault
        try:
            return await workers.run(render_text, reply, options, previous)
        except WorkerLost as lost:
            reason = lost.reason
    try:
        source: str | None = extract_answer(reply, options.language, previous)
    except DrawingError as error:
        source = error.source
    return replace(_killed(source, reason, options), seconds=time.perf_counter() - started)


async def render_again(workers: Workers, earlier: Rendering, options: RenderOptions) -> Rendering:
    """An earlier drawing, from what it compiled to then. Nothing that the model wrote is run."""
    if options.language.compile is None:
        return await render_reply(workers, earlier.source or "", options)
    if earlier.compiled is None:
        return earlier
    try:
        return await workers.run(draw_answer, earlier.source or "", earlier.compiled, options)
    except WorkerLost as lost:
        return _killed(earlier.source, lost.reason, options)


def _killed(source: str | None, reason: str, options: RenderOptions) -> Rendering:
    advice = "Make it smaller or simpler."
    if options.language.compile is None:
        advice = "Avoid extreme coordinates, pattern sizes and filter values."
    notice = Notice(code="renderer-killed", message=f"The renderer {reason} on this drawing. {advice}")
    return Rendering(source, error=notice, suffix=options.language.suffix)


async def with_playback_warnings(workers: Workers, still: Rendering) -> Rendering:
    """A still shows an animated drawing whole even if it falls apart when played. If a browser can tell
    that it does, say so."""
    if still.png is None or not still.source or not re.search("<animate|@keyframes", still.source):
        return still
    from agentloop.render.browser.capture import play_through

    try:
        found = await workers.run(play_through, still.source)
    except (NoBrowserError, WorkerLost):
        return still
    return replace(still, warnings=(*still.warnings, *found))


def render_text(reply: str, options: RenderOptions, previous: str | None = None) -> Rendering:
    """Render in this process, which a hostile drawing can kill. `render_reply` is the safe way."""
    started = time.perf_counter()
    source = None
    try:
        source = extract_answer(reply, options.language, previous)
        rendering = draw_answer(source, compile_source(source, options.language, options.files), options)
    except DrawingError as error:
        rendering = Rendering(source or error.source, error=error.notice, suffix=options.language.suffix)
    return replace(rendering, seconds=time.perf_counter() - started)


def draw_answer(source: str, compiled: Compiled | None, options: RenderOptions) -> Rendering:
    """The picture of an answer that has been found and compiled. This runs none of it."""
    try:
        if compiled and compiled.form == "html":
            from agentloop.render.pages.sheet import draw_page

            drawn = draw_page(compiled.text, options)
        else:
            drawn = _draw_svg(svg_of(source, compiled), options)
    except DrawingError as error:
        return Rendering(source, error=error.notice, compiled=compiled, suffix=options.language.suffix)
    noted = [Notice(code="compiler", message=excerpt(each)) for each in compiled.warnings] if compiled else []
    warnings = (*noted, *of_the_answer(drawn.warnings, compiled), *_length(source, options))
    answer = replace(drawn, source=source, compiled=compiled, suffix=options.language.suffix)
    return replace(answer, warnings=tuple(dict.fromkeys(warnings)))


def _draw_svg(svg: str, options: RenderOptions) -> Rendering:
    # Only workers pay for loading the XML, CSS and picture libraries.
    from agentloop.render.additions import clean_with, fonts_of

    cleaned = clean_with(svg, options.additions)
    with fonts_of(options.additions):
        drawn = (_draw_with_additions if options.additions else _draw)(cleaned.root, options)
    return replace(drawn, mends=cleaned.mends, warnings=(*cleaned.warnings, *drawn.warnings))


def _length(source: str, options: RenderOptions) -> list[Notice]:
    if (limit := options.longest_source) is None:
        return []
    spare = limit - len(source)
    standing = f"{spare:,} under" if spare >= 0 else f"{-spare:,} over"
    message = f"The source has {len(source):,} characters, which is {standing} the limit of {limit:,}."
    return [Notice(code="length", message=message)]


def _draw(root: "Element", options: RenderOptions) -> Rendering:
    if options.renderer == "chromium":
        from agentloop.render.browser.capture import capture

        return capture(root, options)
    from agentloop.render.resvg_compat import lower
    from agentloop.render.still import draw, summarise_own

    warnings = tuple(lower(root))
    png = draw(root, options.size)
    pixels, blank = summarise_own(png)
    return Rendering(None, png, pixels=pixels, blank=blank, warnings=warnings)


def _draw_with_additions(drawing: "Element", options: RenderOptions) -> Rendering:
    """Warnings and errors come from the drawing alone, so that none can quote what was added."""
    from agentloop.render.additions import with_additions, without_hidden_facts
    from agentloop.render.film import as_png
    from agentloop.render.laid import lay
    from agentloop.render.resvg_compat import lower
    from agentloop.render.still import pixels_hash

    warnings = tuple(lower(copy.deepcopy(drawing)))
    try:
        if options.renderer == "chromium":
            return _draw(with_additions(drawing, options.additions), options)
        laid = lay(drawing, options.additions, options.size)
    except DrawingError as error:
        raise without_hidden_facts(error) from None
    png, pixels = as_png(laid.picture, compress_level=6), pixels_hash(laid.picture.convert("RGBA"))
    return Rendering(None, png, pixels=pixels, blank=bool(laid.layer.getcolors(1)), warnings=warnings)


def renderer_identity(options: RenderOptions) -> dict[str, str]:
    """Everything besides the drawing that decides a picture, short of a browser's version."""
    return {
        "renderer": f"resvg-py {version('resvg-py')}" if options.renderer == "resvg" else options.renderer,
        "pipeline": PIPELINE_VERSION,
        "fonts": fonts_hash(),
        "size": str(options.size),
    }
