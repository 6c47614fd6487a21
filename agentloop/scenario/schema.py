"""A scenario is a prompt and the rubric that scores drawings of it."""

import re
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, StringConstraints, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from agentloop.languages.catalogue import LANGUAGES, language_named
from agentloop.languages.language import Language
from agentloop.languages.own import REFERENCE, own_language
from agentloop.records import Record, fingerprint, spelt
from agentloop.scenario.checks import Check, Length, Plain, Read, Recognise, SeeThrough, ViewBox, Words
from agentloop.scenario.files import (
    BY_HASH,
    ArtFile,
    BitmapFile,
    CodeFile,
    CssFile,
    DataFile,
    FontFile,
    InputFile,
    SvgFile,
    TextFile,
    svg_problem,
)
from agentloop.scenario.graded import Fills, Graded, OfParts, Python, Unchanged
from agentloop.scenario.measure import Measure
from agentloop.scenario.motion import Motion, Period
from agentloop.scenario.parts import PartPattern, PartSpec, matches
from agentloop.scenario.phrases import mentions
from agentloop.scenario.tracing import CHARACTERS, SIDE, tracing_task

Kind = Literal["open", "constrained", "animated", "unseen", "replica"]
Dimension = Literal["subject", "structure", "relation", "presentation", "motion"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
LEAVES_OUT: dict[Dimension, str] = {
    "subject": "Detail, style and polish: it asks only whether each thing is there and can be recognised.",
    "structure": "What a thing is, and how it stands to others: it asks whether its own parts fit together.",
    "relation": "How well each thing is drawn: it asks how things are placed against one another.",
    "presentation": "Taste, which `preference` rates: it asks about format, framing and legibility.",
    "motion": "How any one frame looks: it asks what moves, and what holds while it does.",
}
_INPUTS = ("pictures", "start", "unseen", "language", "compiler", "viewports", "files")
Viewport = tuple[Annotated[int, Field(ge=100, le=3840)], Annotated[int, Field(ge=100, le=3840)]]
Name = Annotated[
    str,
    StringConstraints(
        pattern=spelt(r"^[a-z0-9]+(-[a-z0-9]+)*$", "use lower-case words joined by hyphens, such as cat-box"),
        max_length=60,
    ),
]
Split = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=60)]
TRAIN, TEST = "train", "test"


class Item(Record):
    """One thing that the prompt asks for, and how it is checked."""

    id: Name
    dimension: Dimension
    quote: Words | None = None
    """The words of the prompt that this item checks."""
    implied: Words | None = None
    """In place of a quote, in an open task: why this is clear and necessary."""
    requires: tuple[Name, ...] = ()
    """Items that must pass for this one to earn credit."""
    leaves_out: Words | None = None
    """What this item deliberately ignores."""
    viewport: Viewport | None = None
    """The one of a page's `viewports` in which it is measured. Without this, it must hold in each."""
    check: Check

    @model_validator(mode="after")
    def _is_grounded(self) -> Self:
        if (self.quote is None) == (self.implied is None):
            raise ValueError("give either `quote` (words of the prompt) or `implied` (a reason)")
        if isinstance(self.check, Recognise | Read) and mentions(self.check.question, self.check.accept):
            raise ValueError("the question gives its own answer away")
        return self


class Unseen(Record):
    """What the renderer adds to every drawing. The model meets it only in the picture."""

    under: ArtFile | None = None
    """Lies behind the drawing, and fills its canvas."""
    over: ArtFile | None = None
    """Lies in front of it."""
    assets: SvgFile | None = None
    """The drawing can <use> the children of its root and of its <defs>, by their ids."""
    css: CssFile | None = None
    """The host's style sheet. Its rules win over the drawing's."""
    fonts: tuple[FontFile, ...] = ()
    """The drawing can name them by the families stated in them."""


class OwnReplica(Record):
    """A replica task in short. Its prompt and items are written for it."""

    family: Name
    kind: Literal["replica"]
    level: int | None = None
    seed: int | None = None
    suites: tuple[Name, ...] = ()
    split: Split | None = None
    pictures: tuple[BitmapFile, ...] = Field(min_length=1, max_length=1)
    """The picture to trace."""
    characters: int = Field(default=CHARACTERS, ge=100, le=1_000_000)
    """How long the source may be."""


class Scenario(Record):
    family: Name
    """Scenarios of one family share a subject, and count as one in intervals."""
    kind: Kind
    level: int | None = Field(default=None, ge=1)
    seed: int | None = Field(default=None, ge=0)
    """With `level`, what a generated task was made from. Both are part of its id."""
    suites: tuple[Name, ...] = ()
    split: Split | None = None
    """The part of a dataset that it belongs to, such as "train" or "test". No score depends on it."""
    prompt: Words
    """Exactly what the model is sent for its first shot."""
    pictures: tuple[BitmapFile, ...] = ()
    """Sent with the prompt. Like every file, each is found from the folder of the scenario's own."""
    language: str = "svg"
    """What the answer is written in. The prompt must ask for it. "mine.py:compile" is your own."""
    compiler: SkipJsonSchema[CodeFile | None] = None
    """The file that a language of the user's own names."""
    viewports: tuple[Viewport, ...] = Field(default=(), max_length=4)
    """The width and height of each window that a page is shown in. The default is one, 1280 by 800."""
    files: tuple[DataFile, ...] = ()
    """The answer can load them by name. The model knows only what the prompt says of them."""
    start: TextFile | None = None
    """An answer to edit, quoted after the prompt."""
    unseen: Unseen | None = None
    period: float = Field(default=2.0, ge=0.1, le=300)
    """The seconds that one cycle of an animated task takes. Two cycles are filmed and measured."""
    parts: dict[PartPattern, PartSpec] = {}
    """What geometry knows of each part beforehand, by its name."""
    items: tuple[Item, ...] = Field(min_length=1)

    @property
    def id(self) -> str:
        sample = "" if self.level is None else f"@{self.level}.{self.seed}"
        return f"{self.family}/{self.kind}{sample}"

    @property
    def is_unseen(self) -> bool:
        """Its picture holds facts that its prompt does not."""
        return self.unseen is not None

    @property
    def written_in(self) -> Language:
        if self.compiler:
            return own_language(self.language, self.compiler.text, trusted=not self.compiler.frozen)
        return language_named(self.language)

    @property
    def code(self) -> list[InputFile]:
        """The user's Python: that of its language, and of its `python` checks."""
        checks = [item.check.code for item in self.items if isinstance(item.check, Python)]
        return [self.compiler, *checks] if self.compiler else checks

    @property
    def is_a_page(self) -> bool:
        """A compiler of the user's own is known to make pages if its scenario has `viewports`."""
        return self.language == "html" or bool(self.viewports)

    @property
    def request_text(self) -> str:
        if self.start is None:
            return self.prompt
        return f"{self.prompt}\n\n{self.written_in.quoted(self.start.text.strip())}"

    @property
    def request_pictures(self) -> tuple[bytes, ...]:
        """As PNG, in a run of the default size."""
        return self.pictures_at(SIDE)

    def pictures_at(self, size: int) -> tuple[bytes, ...]:
        """As PNG. A picture to trace is sent at the size of the renders that are compared with it."""
        if not self.pictures:
            return ()
        from agentloop.bitmaps import png_to_send  # most commands need no picture library

        side = size if self.kind == "replica" else None
        return tuple(png_to_send(picture.data, side) for picture in self.pictures)

    @property
    def longest_source(self) -> int | None:
        """In characters, if a rule limits it."""
        limits = (item.check.characters for item in self.items if isinstance(item.check, Length))
        return min(limits, default=None)

    @property
    def measurable(self) -> bool:
        """It can be scored without a judge."""
        return any(item.check.method == "geometry" for item in self.items)

    @property
    def part_names(self) -> tuple[str, ...]:
        """Every part that the parts table or a check names. Some may be patterns, such as `ball-*`."""
        named = (name for item in self.items if isinstance(item.check, Measure) for name in item.check.names)
        return tuple(dict.fromkeys((*self.parts, *named)))

    def part(self, name: str) -> PartSpec:
        by_pattern = (spec for pattern, spec in self.parts.items() if matches(pattern, name))
        return self.parts.get(name) or next(by_pattern, PartSpec())

    @property
    def span(self) -> float | None:
        """The longer side of the prescribed viewBox, if there is one."""
        return next((max(item.check.box[2:]) for item in self.items if isinstance(item.check, ViewBox)), None)

    @property
    def task_fingerprint(self) -> str:
        """Covers what the model is sent, and what is added to its pictures."""
        inputs = self.model_dump(include=set(_INPUTS), exclude_defaults=True, context=BY_HASH)
        return fingerprint(self.prompt, inputs) if inputs else fingerprint(self.prompt)

    @property
    def rubric_fingerprint(self) -> str:
        """Covers what can change a score, so that rewording a note costs no rescoring."""
        notes = {"quote", "implied", "leaves_out"}
        unscored = {
            "family": True,
            "suites": True,
            "split": True,
            "prompt": True,
            "items": {"__all__": notes},
        }
        scored = self.model_dump(exclude=unscored, exclude_defaults=True, context=BY_HASH)  # type: ignore[arg-type]
        return fingerprint(scored)

    def items_in_order(self) -> list[Item]:
        """Every item after those that it requires."""
        by_id = {item.id: item for item in self.items}
        order = TopologicalSorter({item.id: item.requires for item in self.items}).static_order()
        return [by_id[name] for name in order]

    def problems(self) -> Iterator[str]:
        """Where the prompt, the parts and the items disagree. Loading stops at the first; lint lists all."""
        yield from self._not_in_its_language()
        yield from self._unasked()
        yield from self._unmeasurable()
        yield from self._unplayable()
        yield from self._unsupplied()
        yield from self._misfits()

    @model_validator(mode="before")
    @classmethod
    def _written_out(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict) or data.get("kind") != "replica" or data.keys() & {"prompt", "items"}:
            return data
        fields = dict(OwnReplica.model_validate(data, context=info.context))
        return tracing_task(fields["pictures"][0], fields.pop("characters")) | fields

    @model_validator(mode="before")
    @classmethod
    def _with_its_compiler(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not (named := REFERENCE.fullmatch(str(data.get("language")))):
            return data
        return {"compiler": named[1]} | data | {"language": f"{PureWindowsPath(named[1]).name}:{named[2]}"}

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if problem := next(self.problems(), None):
            raise ValueError(problem)
        return self

    def _not_in_its_language(self) -> Iterator[str]:
        if not (REFERENCE.fullmatch(self.language) if self.compiler else self.language in LANGUAGES):
            choices = f'{", ".join(LANGUAGES)}, or your own as "mine.py:compile"'
            yield f'language: "{self.language}" is not one; choose from {choices}'
        names = [file.name for file in self.files]
        for name in names:
            if names.count(name) > 1 or re.search(r"[/\\\0]|^\.*$", name):
                yield f'files: each needs a plain name of its own, and "{name}" is not one'
        if self.language == "svg":
            if (
                isinstance(self.start, InputFile)
                and not self.start.frozen
                and (problem := svg_problem(self.start))
            ):
                yield f"start: {self.start.name}: {problem}"
            if self.files:
                yield "files: an SVG loads none; set `language`, or give them as [unseen] `assets`"
        elif self.kind == "animated":
            yield "only SVG is played; an animated task can have no other `language`"
        if self.viewports and self.language != "html" and self.language in LANGUAGES:
            yield 'viewports: only a page has them; set language = "html"'
        if len(set(self.viewports)) < len(self.viewports):
            yield "viewports: one is given twice"
        if self.is_a_page and self.unseen and (self.unseen.under or self.unseen.over or self.unseen.assets):
            yield "[unseen] gives a page only `css` and `fonts`; its CSS can name pictures in `files`"
        for item in self.items:
            if problem := self._cannot_check(item):
                yield f'item "{item.id}": {problem}'

    def _cannot_check(self, item: Item) -> str | None:
        check = item.check
        if item.viewport and item.viewport not in self.viewports:
            return "its viewport is not one of `viewports`"
        if item.viewport and not isinstance(check, Measure | Graded):
            return "only a measured item has a viewport; a judge sees every window at once"
        if isinstance(check, Unchanged) and self.language not in ("svg", "html"):
            return "`unchanged` is for SVG and HTML, since scoring never compiles `start`"
        if self.is_a_page and isinstance(check, ViewBox | SeeThrough | Plain):
            return f"`{check.type}` is about SVG; a page's units are CSS pixels"
        if self.is_a_page and isinstance(check, Fills) and check.says:
            return "on a page, check the words with a `says` item of their own"
        return None

    def _unasked(self) -> Iterator[str]:
        prompt = _squeezed(self.prompt)
        for item in self.items:
            if item.quote and _squeezed(item.quote) not in prompt:
                yield f'item "{item.id}": quote is not in the prompt'
            if item.implied and self.kind != "open":
                yield f'item "{item.id}": only an open task may imply; state it in the prompt'
        if all(item.check.method == "rule" for item in self.items):
            yield "rules earn no points; add an item that is measured or judged"

    def _unmeasurable(self) -> Iterator[str]:
        for name in self.part_names:
            colour, stem = self.part(name).colour, name.rstrip("*0123456789")
            if colour and not mentions(self.prompt.casefold().replace("gray", "grey"), [colour]):
                yield f'part "{name}": the prompt does not name the colour {colour}'
            if not colour and stem not in self.prompt:
                yield f'part "{name}": the prompt does not ask for this id'
        sized = [
            f'part "{n}"' for n, spec in self.parts.items() if spec.size and isinstance(spec.size[1], float)
        ]
        sized += [f'item "{i.id}"' for i in self.items if isinstance(i.check, Measure) and i.check.uses_units]
        placed = [i.id for i in self.items if isinstance(i.check, Graded) and i.check.uses_units]
        if placed and not (self.span or self.is_a_page):
            yield f'item "{placed[0]}": its coordinates need a view-box rule; add one'
        if sized and not (self.span or self.is_a_page):
            yield f'{sized[0]}: units need a view-box rule; add one, or write a length as "2%"'

    def _unplayable(self) -> Iterator[str]:
        for name, check in ((item.id, item.check) for item in self.items if isinstance(item.check, Measure)):
            if self.kind != "animated" and (check.throughout or isinstance(check, Motion)):
                yield f'item "{name}": only an animated task is played; set kind = "animated"'
            if isinstance(check, Motion) and any(self.part(part).colour for part in check.names):
                yield f'item "{name}": a motion check follows parts by id, not by colour'
            if isinstance(check, Period) and not self.period / 10 <= check.seconds <= 1.5 * self.period:
                yield f'item "{name}": seconds must be 0.1 to 1.5 times the scenario\'s `period`'

    def _unsupplied(self) -> Iterator[str]:
        if (self.level is None) != (self.seed is None):
            yield "give both `level` and `seed`, or neither"
        if self.unseen == Unseen() or (self.kind == "unseen" and self.unseen is None):
            yield "[unseen] must name `under`, `over`, `assets`, `css` or `fonts`"
        has_assets = self.unseen is not None and self.unseen.assets is not None
        for item in self.items:
            if isinstance(item.check, Unchanged) and self.start is None:
                yield f'item "{item.id}": `unchanged` needs a `start` drawing'
            if isinstance(item.check, OfParts) and not has_assets:
                for name in (name for name in item.check.names if name not in self.prompt):
                    yield f'part "{name}": the prompt does not ask for this id'

    def _misfits(self) -> Iterator[str]:
        uses = Counter(item.id for item in self.items)
        for item in self.items:
            if uses[item.id] > 1:
                yield f'item "{item.id}": this id is used twice'
            for unknown in (name for name in item.requires if name not in uses):
                yield f'item "{item.id}": requires "{unknown}", which is not an item'
        try:
            TopologicalSorter({item.id: item.requires for item in self.items}).prepare()
        except CycleError as error:
            yield f"items require each other: {' -> '.join(error.args[1])}"


def _squeezed(text: str) -> str:
    return " ".join(text.casefold().split())
