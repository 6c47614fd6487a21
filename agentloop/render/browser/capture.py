"""Takes a drawing's pictures in the browser: one frame, or the frames of a film."""

import hashlib
from collections.abc import Sequence

from PIL import Image

from agentloop.render.browser.document import is_animated, page_document
from agentloop.render.browser.page import open_page
from agentloop.render.browser.placement import misplaced_elements
from agentloop.render.clean import clean
from agentloop.render.composite import composite
from agentloop.render.film import as_png, filmstrip, frame_times, write_frames
from agentloop.render.rendering import Notice, Rendering, RenderOptions
from agentloop.render.still import summarise
from agentloop.render.tree import Element

_MOTIONLESS = Notice(code="no-motion", message="Nothing moves: every frame is the same.")


def capture(root: Element, options: RenderOptions) -> Rendering:
    """The pictures of a cleaned tree, and what playing it gave cause to warn of."""
    times = frame_times(options.film) if options.film else (options.at,)
    added = options.additions
    with open_page(*page_document(root), options.size) as tab:
        if added:
            tab.clear(tab.width, tab.height)
        frames = [tab.frame(time, "RGBA" if added else "RGB") for time in times]
        # These warnings give positions, which assets and a host's rules must not reveal.
        telling = added and (added.assets or added.css or added.fonts)
        warnings = misplaced_elements(tab) if is_animated(root) and not telling else ()
    blank = all(frame.getcolors(1) for frame in frames)
    if added:
        frames = [composite(frame, added) for frame in frames]
    if not options.film:
        png = as_png(frames[0])
        return Rendering(None, png, pixels=summarise(png)[0], blank=blank, warnings=warnings)
    return Rendering(
        None,
        as_png(filmstrip(frames, times)),
        pixels=film_hash(frames, times),
        blank=blank,
        warnings=(*warnings, _MOTIONLESS) if all(frame == frames[0] for frame in frames) else warnings,
        frames=write_frames(frames, times),
        frame_times=times,
    )


def first_layer(root: Element, size: int) -> Image.Image:
    """A cleaned tree at 0 seconds, in RGBA, transparent where nothing is painted."""
    with open_page(*page_document(root), size) as tab:
        tab.clear(tab.width, tab.height)
        return tab.frame(0, "RGBA")


def play_through(source: str) -> tuple[Notice, ...]:
    """A job that takes no picture, and only says what goes wrong when a drawing is played."""
    with open_page(*page_document(clean(source).root), RenderOptions().size) as tab:
        return misplaced_elements(tab)


def film_hash(frames: Sequence[Image.Image], times: Sequence[float]) -> str:
    """Covers every frame, since two motions can share a filmstrip."""
    digest = hashlib.sha256(f"{frames[0].size} at {tuple(times)}:".encode())
    for frame in frames:
        digest.update(frame.tobytes())
    return digest.hexdigest()
