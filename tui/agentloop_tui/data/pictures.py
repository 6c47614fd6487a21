"""Stored pictures, opened for showing. Whatever stands in the way is an `InputError` in plain words."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from PIL import Image, ImageChops, ImageFilter, ImageOps

from agentloop.errors import InputError
from agentloop.reading.episode import Turn
from agentloop.reading.parts import Attachment
from agentloop.records import sha256
from agentloop.render.film import read_frames
from agentloop.scenario.schema import Scenario
from agentloop.trace.episode import turn_stem
from agentloop.trace.events import Arm, FailureEvent
from agentloop.trace.files import inside
from agentloop.trace.legend import LEGEND_CHUNK, Legend
from agentloop_tui.data.tail import stamp

CHANGE_COLOUR = "#e6007e"
_LARGEST_FRAME = (640, 640)
_CLEAR = 48
"""A smaller change of a channel is only tinted, so that a new shade of sky does not hide a moved foot."""


@dataclass(frozen=True, eq=False)
class Film:
    """A still is a film of one frame."""

    frames: tuple[Image.Image, ...]
    times: tuple[float, ...] = (0.0,)

    @property
    def seconds(self) -> float:
        """Of one pass, with the last frame held as long as the one before it."""
        return 2 * self.times[-1] - self.times[-2] if len(self.times) > 1 else 0.0

    def nearest(self, instant: float) -> int:
        return min(range(len(self.times)), key=lambda number: abs(self.times[number] - instant))


def film_of(turn: Turn) -> Film:
    drawing = turn.drawing
    if drawing is None:
        failure = turn.find(FailureEvent)
        waiting = "Nothing is drawn yet." if turn.events else "This episode has not started."
        if turn.candidates and not failure:
            waiting = "No candidate has been kept."
        raise InputError(f"No reply ({failure.kind}): {failure.message}" if failure else waiting)
    if drawing.png is None:
        raise InputError(f"No picture. {drawing.error.message if drawing.error else ''}")
    if drawing.frames and drawing.frame_times:
        path = inside(turn.folder, drawing.frames.path)
        if path.exists():
            return _animation(path, drawing.frame_times, stamp(path))
    return still(inside(turn.folder, drawing.png.path))


def still(path: Path) -> Film:
    with _opening(path), Image.open(path) as picture:
        return Film((_opaque(picture),))


def task_picture(scenario: Scenario, place: int) -> Film:
    """As the model was sent it."""
    with Image.open(io.BytesIO(scenario.request_pictures[place])) as picture:
        return Film((_opaque(picture),))


def shown_pictures(turn: Turn, scenario: Scenario) -> list[Callable[[], Film]]:
    """What this turn's calls added to the task's pictures and the drawings, such as a zoom or a grid."""
    given = {sha256(png) for png in scenario.request_pictures}
    paths = {
        file.path: None
        for call in turn.calls
        for passage in call.news()
        for part in passage.parts
        if isinstance(part, Attachment) and part.is_view and (file := part.file).sha256 not in given
    }
    return [partial(lambda path: still(inside(turn.folder, path)), path) for path in paths]


def side_by_side(left: Film, right: Film) -> Film:
    clock, gap, frames = max(left, right, key=lambda film: len(film.times)), 24, []
    for time in clock.times:
        one, other = (film.frames[film.nearest(time)] for film in (left, right))
        both = Image.new("RGB", (one.width + gap + other.width, max(one.height, other.height)), "grey")
        both.paste(one)
        both.paste(other, (one.width + gap, 0))
        frames.append(both)
    return Film(tuple(frames), clock.times)


def evidence(path: Path) -> tuple[Film, dict[str, str]]:
    """A measurement's picture without its caption, and the tint of each part in it."""
    with _opening(path), Image.open(path) as picture:
        whole = _opaque(picture)
        if LEGEND_CHUNK not in picture.info:
            return Film((whole,)), {}
        legend = Legend.model_validate_json(picture.info[LEGEND_CHUNK])
        return Film((whole.crop((0, 0, whole.width, min(whole.height, legend.height))),)), legend.tints


def thumbnail(folder: Path, arm: Arm | None, turn: int, stem: str | None = None) -> Film:
    """A turn's picture, or that of its preview at `stem`. Of an animation, the first frame."""
    stem = turn_stem(arm, turn) if stem is None else stem
    paths = [path for suffix in ("webp", "png") if (path := inside(folder, f"{stem}.{suffix}")).exists()]
    if not paths:
        raise InputError("No picture.")
    return still(paths[0])


def with_changes(before: Film, after: Film) -> tuple[Film, float]:
    """`after` in pale grey with its changed pixels marked, and the share of pixels that changed."""
    marked, shares = [], []
    for frame, time in zip(after.frames, after.times, strict=True):
        earlier = before.frames[before.nearest(time)].resize(frame.size)
        red, green, blue = ImageChops.difference(earlier, frame).split()
        distance = ImageChops.lighter(red, ImageChops.lighter(green, blue))
        shares.append(1 - distance.histogram()[0] / (frame.width * frame.height))
        # Thickened, so that a moved hairline still shows in half-cells.
        clear = distance.point(lambda value: 255 * (value > _CLEAR)).filter(
            ImageFilter.BoxBlur(frame.width / 200)
        )
        mask = ImageChops.lighter(
            clear.point(lambda value: 4 * value), distance.point(lambda value: 48 * (value > 0))
        )
        grey = frame.convert("L")
        pale = ImageOps.colorize(grey, "#969696", "white")
        pale.paste(ImageOps.colorize(grey, "#38001e", "#ff5cb4", CHANGE_COLOUR, midpoint=150), mask=mask)
        marked.append(pale)
    return Film(tuple(marked), after.times), sum(shares) / len(shares)


def shrunk(picture: Image.Image, width: int, height: int) -> Image.Image:
    """As large as fits, in proportion. Sharpening gives back the contrast that thin lines lose."""
    scale = min(width / picture.width, height / picture.height)
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    small = picture.resize(size, Image.Resampling.HAMMING, reducing_gap=3)
    return small.filter(ImageFilter.UnsharpMask(0.8, 75, 2)) if scale < 0.5 else small


@lru_cache(maxsize=2)
def _animation(path: Path, times: tuple[float, ...], _version: tuple[int, int]) -> Film:
    with _opening(path):
        frames = read_frames(path.read_bytes(), times)
    for frame in frames:
        frame.thumbnail(_LARGEST_FRAME)
    return Film(tuple(frames), times)


def _opaque(picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert(
        "RGB"
    )


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"The picture {path.name} is missing from the run.") from None
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        raise InputError(f"The picture {path.name} is damaged.") from None
