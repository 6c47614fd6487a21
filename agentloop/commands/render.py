"""`agentloop render`."""

from pathlib import Path

from agentloop.errors import InputError
from agentloop.languages.catalogue import LANGUAGES, language_named
from agentloop.languages.language import Language
from agentloop.languages.own import REFERENCE, own_language
from agentloop.languages.svg import SVG
from agentloop.records import validated
from agentloop.render.extract import reply_in
from agentloop.render.film import read_frames, write_frames
from agentloop.render.renderer import render_reply
from agentloop.render.rendering import Renderer, Rendering, RenderOptions
from agentloop.render.requirements import compiler_identity, options_for
from agentloop.runner.resources import Resources
from agentloop.scenario.library import Selector, select_one
from agentloop.textfile import read_text
from agentloop.trace.files import write_file

_MOVING = (".gif", ".webp")
_DEFAULT_SECONDS = 4.0


def render(
    file: str | Path,
    out: str | Path | None = None,
    *,
    size: int = 512,
    renderer: Renderer | None = None,
    at: float | None = None,
    seconds: float | None = None,
    language: str | None = None,
    scenario: Selector | None = None,
) -> Rendering:
    """Render an answer or a raw reply as the loop would, and write the picture to `out` if there is one.

    `at` asks for one frame of its animation. `seconds` films it: a .gif or .webp plays, and a .png is the
    filmstrip. A `scenario` gives the language, and all else that it adds to a drawing.
    """
    suffix = ".png" if out is None else Path(out).suffix.lower()
    if suffix not in (".png", *_MOVING):
        raise InputError(f"{out}: the name must end in .png, or in .gif or .webp for the whole motion")
    if suffix in _MOVING and seconds is None:
        seconds = _DEFAULT_SECONDS
    options, text = _options(size, renderer, at, seconds), read_text(Path(file))
    options = _in_its_language(options, Path(file), text, language, scenario)
    compiler_identity([options.language])
    reply = reply_in(Path(file), text, options.language)
    rendering = Resources().run(lambda workers: render_reply(workers, reply, options, tries=1))
    if out is not None and (data := _encoded(rendering, suffix)):
        try:
            write_file(Path(out), data)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}") from None
    return rendering


def _options(size: int, renderer: Renderer | None, at: float | None, seconds: float | None) -> RenderOptions:
    if at is not None and seconds is not None:
        raise InputError("--at gives one frame, so it goes with a .png and without --seconds")
    played = at is not None or seconds is not None
    chosen = renderer or ("chromium" if played else "resvg")
    if played and chosen != "chromium":
        raise InputError(f"{chosen} does not play animation; leave out --renderer")
    options = {"size": size, "renderer": chosen, "at": at or 0.0, "film": seconds}
    return validated(RenderOptions, options, "settings")


def _in_its_language(
    options: RenderOptions, file: Path, text: str, language: str | None, scenario: Selector | None
) -> RenderOptions:
    if scenario is not None and language is not None:
        raise InputError("a scenario has its own language; leave out --language")
    if scenario is not None:
        chosen = options_for(select_one(scenario), options)
    else:
        written_in = _named(language) if language else _by_suffix(file, text)
        chosen = options.model_copy(update={"language": written_in})
    if (options.at or options.film) and chosen.language.compile:
        raise InputError(f"only SVG is played, and this is {chosen.language.name}; ask for a still .png")
    return chosen


def _named(language: str) -> Language:
    if own := REFERENCE.fullmatch(language):
        return own_language(language, read_text(Path(own[1])), trusted=True)
    return language_named(language)


def _by_suffix(file: Path, text: str) -> Language:
    """A page or a JSON reply that holds an SVG is read as that SVG, unless a language is named."""
    return SVG if "<svg" in text else next((each for each in LANGUAGES.values() if each.writes(file)), SVG)


def _encoded(rendering: Rendering, suffix: str) -> bytes | None:
    if suffix == ".gif" and rendering.frames:
        times = rendering.frame_times
        return write_frames(read_frames(rendering.frames, times), times, "GIF")
    return rendering.frames if suffix == ".webp" else rendering.png
