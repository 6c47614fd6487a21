"""A prompt with a list of requirements, as other benchmarks write tasks, and the scenario that it becomes."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agentloop.errors import InputError
from agentloop.languages.catalogue import LANGUAGES
from agentloop.plaintext import one_line, uncoloured, words
from agentloop.records import fingerprint, validated
from agentloop.scenario.files import Origin, files_in
from agentloop.scenario.schema import Scenario

NAME_HEADINGS = ("id", "family", "name")
_FILLER = re.compile(
    "a|an|the|of|for|to|in|on|at|with|and|its|from|is|that|please"
    "|svg|code|write|draw|generate|create|make|image|picture"
)


@dataclass(frozen=True)
class Requirement:
    text: str
    dimension: str = ""
    skill: str = ""


class Inputs(NamedTuple):
    """The optional columns, as they are written."""

    pictures: tuple[str, ...] = ()
    start: str = ""
    reference: str = ""
    """A picture that the answer should look like. The model does not see it."""
    language: str = ""
    split: str = ""


@dataclass(frozen=True)
class Entry:
    where: str
    """The file and the line, for errors."""
    prompt: str
    name: str = ""
    requirements: list[Requirement] = field(default_factory=list)
    inputs: Inputs = field(default_factory=Inputs)


def scenario_of(entry: Entry, folder: Path = Path()) -> Scenario:
    """The drawer is shown the requirements, so each item can quote its own, and a judge is asked about it."""
    wanted = {one_line(_tidy(each.text)): each for each in entry.requirements if one_line(_tidy(each.text))}
    task, inputs = _tidy(entry.prompt), entry.inputs
    if not task:
        raise InputError(f"{entry.where}: the prompt is empty")
    if not wanted and not inputs.reference:
        raise InputError(
            f"{entry.where}: this prompt has no requirements or reference, so there is nothing to score"
        )
    # Only a bundled one, since a list may be someone else's, and must not name code to run.
    if (language := LANGUAGES.get("-".join(words(inputs.language)) or "svg")) is None:
        raise InputError(
            f'{entry.where}: "{inputs.language}" is not a language; choose from {", ".join(LANGUAGES)}'
        )
    listed = "".join(f"\n{number}. {text}" for number, text in enumerate(wanted, start=1))
    asked = [f"The picture must meet each of these requirements:{listed}"] if wanted else []
    prompt = "\n\n".join([task, *asked, language.worded("Reply with one complete SVG.")])
    items: list[dict[str, object]] = [
        {
            "id": f"requirement-{number}",
            # All in one dimension, `task` is the share that are met, as in the benchmarks that they are from.
            "dimension": each.dimension.strip().lower() or "subject",
            "quote": text,
            "check": {
                "type": "ask",
                "skill": each.skill.strip().lower() or "presence",
                "question": f"Does the picture meet this requirement in full? {text}",
            },
        }
        for number, (text, each) in enumerate(wanted.items(), start=1)
    ]
    if inputs.reference:
        check = {"type": "matches", "picture": inputs.reference}
        items.append({"id": "likeness", "dimension": "subject", "quote": task, "check": check})
    given = {"pictures": inputs.pictures, "start": inputs.start or None, "split": inputs.split or None}
    fields = {
        "family": "unnamed",
        "kind": "constrained",
        "prompt": prompt,
        "language": language.name,
        "items": items,
    }
    scenario = validated(Scenario, fields | given, entry.where, Origin(folder))
    return scenario.model_copy(update={"family": as_name(entry.name) or _made_up_name(entry, scenario)})


def as_name(text: str) -> str | None:
    """As a family is spelt, if that loses no word."""
    name = "-".join(words(_plain(text)))
    return name if name and name.isascii() and len(name) <= 60 else None


def _made_up_name(entry: Entry, scenario: Scenario) -> str:
    """It ends in a hash, so that it stays the same when the file is sorted or added to."""
    telling = [word for word in words(_plain(entry.prompt)) if word.isascii() and not _FILLER.fullmatch(word)]
    digest = fingerprint(scenario.prompt, *(file.sha256 for file in files_in(scenario)))
    return f"{'-'.join(telling[:4])[:40].strip('-') or 'prompt'}-{digest[:6]}"


def _plain(text: str) -> str:
    """A sign such as ™ is made of capitals, which must come out before the case is folded."""
    return unicodedata.normalize("NFKC", uncoloured(text))


def _tidy(text: str) -> str:
    """Differences that nobody can see must not make another task."""
    return unicodedata.normalize("NFC", uncoloured(text)).replace("\xa0", " ").strip()
