"""What goes into a render and what comes out. Importing this loads no renderer."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, InstanceOf, model_validator

from agentloop.languages.language import Compiled, Language
from agentloop.languages.svg import SVG
from agentloop.plaintext import one_line
from agentloop.records import Record

Renderer = Literal["resvg", "chromium"]
Files = tuple[tuple[str, bytes], ...]
"""Each with its name, which has no folder in it."""
Viewport = tuple[int, int]
DESKTOP: Viewport = (1280, 800)


class Notice(Record):
    """An error, warning or mend: a stable code, and one line for a person or a model."""

    code: str
    message: str


@dataclass(frozen=True, repr=False)
class Additions:
    """What a scenario adds to every drawing. `under` and `over` are SVG text or a bitmap's bytes."""

    under: str | bytes | None = None
    over: str | bytes | None = None
    assets: str | None = None
    css: str | None = None
    fonts: tuple[bytes, ...] = ()
    prompt: str = ""
    """An asset that it names can be used, however deep it lies in its file."""


class RenderOptions(Record):
    size: int = Field(default=512, ge=16, le=4096)
    """The picture's longer side, in pixels. In a filmstrip, each frame's."""
    renderer: Renderer = "resvg"
    at: float = Field(default=0.0, ge=0, le=86_400)
    """The second of the animation that a single frame shows."""
    film: float | None = Field(default=None, ge=0.2, le=600)
    """Film this many seconds. The picture is then a filmstrip."""
    additions: InstanceOf[Additions] | None = Field(default=None, exclude=True, repr=False)
    """They go to the workers, and are never written out with the settings."""
    longest_source: int | None = Field(default=None, exclude=True, repr=False)
    """The scenario's limit in characters. A model cannot count them, so each render says how many it had."""
    language: InstanceOf[Language] = Field(default=SVG, exclude=True, repr=False)
    files: Files = Field(default=(), exclude=True, repr=False)
    """What the answer can load."""
    viewports: tuple[Viewport, ...] = Field(default=(DESKTOP,), exclude=True, repr=False)
    """The windows that a page is shown in."""

    @model_validator(mode="after")
    def _has_a_clock(self) -> Self:
        if (self.at or self.film) and self.renderer != "chromium":
            raise ValueError("only the chromium renderer plays animation")
        return self


@dataclass(frozen=True)
class Rendering:
    """A picture, or the reason why there is none. Exactly one of `png` and `error` is set."""

    source: str | None
    """The answer as the model wrote it, even if it is broken. None if the reply held none."""
    png: bytes | None = None
    error: Notice | None = None
    pixels: str | None = None
    """A hash that is the same for the same pixels from the same renderer. A film's covers every frame."""
    blank: bool = False
    """The drawing is one flat colour, whatever a scenario adds under or over it."""
    mends: tuple[Notice, ...] = ()
    warnings: tuple[Notice, ...] = ()
    seconds: float = 0.0
    frames: bytes | None = None
    """Of a film: an animated WebP, which `film.read_frames` opens. `png` is then its filmstrip."""
    frame_times: tuple[float, ...] = ()
    compiled: Compiled | None = None
    """What an answer in another language than SVG became."""
    suffix: str = SVG.suffix
    """Of a file that holds the source."""


class DrawingError(Exception):
    """The reply holds nothing that can be drawn. This is the model's fault, and the notice tells it why."""

    def __init__(self, code: str, message: str, source: str | None = None) -> None:
        super().__init__(code, message, source)
        self.notice = Notice(code=code, message=excerpt(message))
        self.source = source
        """As much of the drawing as there is, when extraction is what failed."""

    def __str__(self) -> str:
        return self.notice.message


def excerpt(text: str, limit: int = 300) -> str:
    """Messages quote the drawing, which may hold line breaks, escape codes or a megabyte of base64."""
    return one_line(text[: 4 * limit], limit, "...")


def png_size(png: bytes) -> tuple[int, int]:
    return int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
