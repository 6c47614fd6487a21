"""What a language says of itself, and what its compiler returns and raises."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal

from agentloop.errors import InputError, install_hint

Form = Literal["svg", "html", "png"]
SHORTENED = "data-shortened"
"""An attribute by which a compiler tells the checks that it dropped part of a text."""


@dataclass(frozen=True)
class Compiled:
    """What an answer became. A run stores it, and draws and measures it without the compiler."""

    form: Form
    data: bytes
    warnings: tuple[str, ...] = ()
    """The compiler's own, for the model to read."""

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")


class CompileError(ValueError):
    """A fault in the answer. The model is told the message, and is quoted the line, which counts from 1."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


Compiler = Callable[[str, Path], Compiled | str | bytes]
"""From the source, and a fresh folder that holds the scenario's `files`, to SVG or HTML as text or a PNG.

It runs in a worker. A `ValueError` is the model's fault, and an `InputError` is the user's."""


@dataclass(frozen=True)
class Language:
    """It is sent to workers, so its functions must be ones that pickle."""

    name: str
    noun: str
    """What prompts call an answer, as in "Reply with the complete SVG"."""
    fences: tuple[str, ...]
    """The tags of a code block that holds an answer, in lower case. Prompts use the first."""
    suffix: str
    """Of a file that holds an answer."""
    whole: str | None = None
    """A pattern that spans a whole answer. It finds one that has no fence, and tells one from a snippet."""
    compile: Compiler | None = None
    """None for SVG, which is drawn as it is."""
    ready: Callable[[], str] | None = None
    """Gives the compiler's name and version, or raises an `InputError` that says what to install.

    It is called before any model is, and never to read or score a run."""
    indented: bool = False
    """Indentation has meaning, so edits must keep it."""

    @property
    def title(self) -> str:
        """What a reader knows it by. The name of a user's own language is only where its compiler is."""
        return self.noun if ":" in self.name or self.noun.lower() == self.name else self.name

    def writes(self, file: Path) -> bool:
        """The file's name says that it is in this language."""
        return file.name.lower().endswith((self.suffix, *(f".{tag}" for tag in self.fences)))

    def is_same(self, one: str, other: str) -> bool:
        """They differ at most in spacing that means nothing."""
        if not self.indented:
            return one.split() == other.split()
        return re.findall(r".*\S", one) == re.findall(r".*\S", other)

    def quoted(self, source: str) -> str:
        """As a code block, which nothing in the source can close."""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"^[ \t]*(`{3,})", source, re.M))])
        return f"{fence}{self.fences[0]}\n{source}\n{fence}"

    def worded(self, prompt: str) -> str:
        """A prompt that was written for SVG, as it reads for this language. Fill it in afterwards."""
        if self.compile:  # nobody wrote the units of what a compiler makes
            prompt = re.sub("the SVG's (own )?units", "the picture's pixels", prompt)
        article = "an" if re.match("[AEIOUaeiou]|[FHLMNRSX][A-Z]", self.noun) else "a"
        prompt = prompt.replace("```svg", f"```{self.fences[0]}").replace("an SVG", f"{article} SVG")
        return prompt.replace("SVG", self.noun)


def installed(extra: str, *packages: str) -> str:
    """For `ready`: the packages with their versions, or an error that names the extra that has them."""
    try:
        return ", ".join(f"{package} {version(package)}" for package in packages)
    except PackageNotFoundError as missing:
        raise InputError(f"this language needs {missing.name}: {install_hint(extra)}") from None
