"""The files that a scenario names: pictures, drawings, style sheets, fonts and code."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, SerializationInfo, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from agentloop.errors import InputError
from agentloop.records import sha256
from agentloop.textfile import read_text

BY_NAME, BY_HASH = "name", "hash"
"""Contexts for `model_dump`: a file as a user names it, or as a fingerprint covers it."""
_TEXT = (".svg", ".css", ".py", ".html", ".htm", ".dot", ".gv", ".mmd")
_MOST_BYTES = 20_000_000


@dataclass(frozen=True)
class Origin:
    """The context in which a scenario is validated: where its files are."""

    folder: Path
    stored: bool = False
    """It comes from a run, which may be someone else's, so it can name only the files frozen with it."""


@dataclass(frozen=True)
class InputFile:
    """A user writes its path. A run stores its name and hash, and its bytes once, in `frozen_path`."""

    name: str
    sha256: str
    source: bytes | Path | None = field(default=None, compare=False, repr=False)
    frozen: bool = field(default=False, compare=False)
    """It is a run's copy, and not a file that the user named."""

    @classmethod
    def of(cls, name: str, content: bytes | str) -> Self:
        data = content.encode() if isinstance(content, str) else content
        return cls(name, sha256(data), data)

    @property
    def suffix(self) -> str:
        suffix = PurePosixPath(self.name).suffix.lower()
        return suffix if re.fullmatch(r"\.[a-z0-9]{1,5}", suffix) else ""

    @property
    def frozen_path(self) -> str:
        """From the folder of a run's scenarios."""
        return f"inputs/{self.sha256[:16]}{self.suffix}"

    @property
    def data(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        if self.source is None:
            raise InputError(f"{self.name}: this scenario was read without its files")
        data = _read(self.source)
        if sha256(data) != self.sha256:
            raise InputError(f"{self.source}: this is not the {self.name} that the run was made with")
        return data

    @property
    def text(self) -> str:
        return self.data.decode()

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """A job may run on another machine, so it carries the bytes."""
        return type(self), (self.name, self.sha256, self.data, self.frozen)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(
            _validate,
            json_schema_input_schema=core_schema.str_schema(min_length=1),
            serialization=core_schema.plain_serializer_function_ser_schema(_serialise, info_arg=True),
        )


def files_in(value: object) -> Iterator[InputFile]:
    """Every file of a record, however deep."""
    if isinstance(value, InputFile):
        yield value
    elif isinstance(value, BaseModel | tuple):
        for each in dict(value).values() if isinstance(value, BaseModel) else value:
            yield from files_in(each)


def _serialise(file: InputFile, info: SerializationInfo) -> object:
    if info.context in (BY_NAME, BY_HASH):
        return file.name if info.context == BY_NAME else file.sha256
    return {"name": file.name, "sha256": file.sha256}


def _validate(value: Any, info: ValidationInfo) -> InputFile:
    origin: Origin | None = info.context
    if isinstance(value, InputFile):
        return value
    if isinstance(value, dict) and value.keys() == {"name", "sha256"}:
        name, digest = str(value["name"]), str(value["sha256"])
        if not re.fullmatch("[0-9a-f]{64}", digest):
            raise ValueError("sha256 must be 64 hexadecimal digits")
        path = origin.folder / InputFile(name, digest).frozen_path if origin else None
        return InputFile(name, digest, path, frozen=True)
    if info.mode == "json" or (origin and origin.stored):
        raise ValueError("a stored scenario names its files by their hashes")
    if isinstance(value, bytes):
        return InputFile.of(f"{sha256(value)[:8]}.png", value)
    if isinstance(value, str) and value.lstrip().startswith(("<svg", "<?xml")):  # as datasets keep icons
        return InputFile.of(f"{sha256(value.encode())[:8]}.svg", value)
    if not isinstance(value, str | Path) or not str(value).strip():
        raise ValueError("give the path of a file, in quotes")
    path = (origin.folder if origin else Path()) / Path(str(value).replace("\\", "/")).expanduser()
    try:
        # Text is hashed as text, so that a checkout with other line ends is the same task.
        return InputFile.of(path.name, read_text(path) if path.suffix.lower() in _TEXT else _read(path))
    except InputError as error:
        raise ValueError(str(error)) from None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _checked(problem: Callable[[InputFile], str | None]) -> AfterValidator:
    def check(file: InputFile) -> InputFile:
        if not file.frozen:
            too_large = len(file.data) > _MOST_BYTES and f"it is over {_MOST_BYTES // 10**6} MB"
            if found := too_large or problem(file):
                raise ValueError(f"{file.name}: {found}")
        return file

    return AfterValidator(check)


def svg_problem(file: InputFile) -> str | None:
    from lxml import etree

    if file.suffix != ".svg":
        return "give an .svg file"
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(file.data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        return f"not well-formed XML: {error.msg}"
    return None if root.tag.rpartition("}")[2] == "svg" else "its root is not <svg>"


def _bitmap_problem(file: InputFile) -> str | None:
    from PIL import Image

    if file.suffix == ".svg":
        return "a model is sent bitmaps; make a PNG with `agentloop render`"
    try:
        with Image.open(io.BytesIO(file.data), formats=("PNG", "JPEG", "WEBP", "GIF", "BMP")) as picture:
            picture.load()
    except Image.DecompressionBombError:
        return "it has too many pixels"
    except (OSError, SyntaxError, ValueError):
        return "not a whole PNG, JPEG, WebP, GIF or BMP picture"
    return None


def _art_problem(file: InputFile) -> str | None:
    return svg_problem(file) if file.suffix == ".svg" else _bitmap_problem(file)


def _font_problem(file: InputFile) -> str | None:
    readable = file.data[:4] in (b"\0\1\0\0", b"OTTO", b"true", b"wOFF", b"wOF2")
    return None if readable else "give a TrueType, OpenType, WOFF or WOFF2 font (collections are not read)"


def _text_problem(file: InputFile) -> str | None:
    try:
        return None if file.text.strip() else "it is empty"
    except UnicodeDecodeError:
        return "give a text file, saved as UTF-8"


def _code_problem(file: InputFile) -> str | None:
    try:
        compile(file.data, file.name, "exec")
    except (SyntaxError, ValueError) as error:
        return f"not valid Python: {error}"
    return None


SvgFile = Annotated[InputFile, _checked(svg_problem)]
TextFile = Annotated[InputFile, _checked(_text_problem)]
DataFile = Annotated[InputFile, _checked(lambda file: None)]
BitmapFile = Annotated[InputFile, _checked(_bitmap_problem)]
ArtFile = Annotated[InputFile, _checked(_art_problem)]
"""An SVG or a bitmap."""
CssFile = Annotated[InputFile, _checked(lambda file: None if file.suffix == ".css" else "give a .css file")]
FontFile = Annotated[InputFile, _checked(_font_problem)]
CodeFile = Annotated[InputFile, _checked(_code_problem)]
