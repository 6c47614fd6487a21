"""Copies for use outside the terminal. None is ever written into a run."""

import io
import tempfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from agentloop.boards.figures import points
from agentloop.errors import InputError
from agentloop.plaintext import file_name, one_line
from agentloop.reading.episode import Turn
from agentloop.render.clean import clean
from agentloop.render.film import font
from agentloop.render.rendering import DrawingError
from agentloop.render.tree import serialise
from agentloop.trace.events import Arm
from agentloop.trace.manifest import scenario_stem
from agentloop.trace.run import MANIFEST_NAME
from agentloop_tui.data.episode import Episode
from agentloop_tui.data.pictures import Film, film_of

_WIDTH, _CAPTION, _HOLD = 512, 52, 1500


def copy_to_open(turn: Turn) -> Path:
    """Of an answer in another language than SVG, only the picture: a browser would run a page's scripts."""
    if turn.drawing is None or turn.drawing.code is None:
        return browser_copy(turn.source())
    if (film := film_of(turn)) is None:
        raise InputError("This turn has no picture.")
    return picture_copy(film)


def browser_copy(source: str) -> Path:
    """The drawing as the renderer got it: with no script, and no reference to anything outside itself."""
    try:
        return _temporary("drawing.svg", serialise(clean(source).root).encode())
    except DrawingError as error:
        raise InputError(f"This SVG cannot be made safe to open. {error}") from None


def picture_copy(film: Film) -> Path:
    """Pixels alone, under a name that says nothing of who drew them."""
    file = io.BytesIO()
    step = round(1000 * film.seconds / len(film.frames))
    film.frames[0].save(file, "PNG", save_all=True, append_images=film.frames[1:], duration=step)
    return _temporary("drawing.png", file.getvalue())


def save_gif(episode: Episode, arm: Arm | None, turns: Sequence[Turn], folder: Path) -> Path:
    """Under a new name in `folder`, or if that is within a run, beside that run."""
    key, folder = episode.key, folder.resolve()
    runs = [each for each in (folder, *folder.parents) if (each / MANIFEST_NAME).is_file()]
    folder = runs[-1].parent if runs else folder
    data = _gif(
        [turn for turn in turns if turn.drawing], f"{key.model} · {key.scenario} · {arm or 'one-shot'}"
    )
    stem = f"{file_name(key.model)}-{scenario_stem(key.scenario)}-{key.repeat}-{arm or 'first'}"
    names = (folder / (f"{stem}-{number}.gif" if number > 1 else f"{stem}.gif") for number in count(1))
    while True:
        try:
            with (path := next(names)).open("xb") as file:
                file.write(data)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        return path


def _gif(turns: Sequence[Turn], title: str) -> bytes:
    films = [_film_or_none(turn) for turn in turns]
    if (model := next(filter(None, films), None)) is None:
        raise InputError("This episode has no picture to save.")
    size = _WIDTH, min(_WIDTH, max(64, _WIDTH * model.frames[0].height // model.frames[0].width))
    pages, durations = [], []
    for turn, film in zip(turns, films, strict=True):
        caption = f"{one_line(title, 66)}\n{turn.title} · {_standing(turn) if film else 'no picture'}"
        for frame in film.frames if film else [Image.new("RGB", size, "#d9dce3")]:
            page = Image.new("RGB", (_WIDTH, size[1] + _CAPTION), "#161a22")
            page.paste(ImageOps.pad(frame, size, color="white"))
            ImageDraw.Draw(page).text((10, size[1] + 8), caption, "white", font(14), spacing=6)
            pages.append(page.quantize(method=Image.Quantize.FASTOCTREE))
            durations.append(
                round(1000 * film.seconds / len(film.frames)) if film and film.seconds else _HOLD
            )
    file = io.BytesIO()
    pages[0].save(file, "GIF", save_all=True, append_images=pages[1:], duration=durations, loop=0)
    return file.getvalue()


def _film_or_none(turn: Turn) -> Film | None:
    try:
        return film_of(turn)
    except InputError:
        return None


def _standing(turn: Turn) -> str:
    if turn.card is None or turn.card.task is None:
        return "no score"
    return f"{'task' if turn.card.judged else 'measured'} {points(turn.card.task)}"


def _temporary(name: str, data: bytes) -> Path:
    """It outlives the app, since a browser may take its time."""
    try:
        path = Path(tempfile.mkdtemp(prefix="agentloop-")) / name
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"No temporary copy could be made: {error.strerror}.") from None
    return path
