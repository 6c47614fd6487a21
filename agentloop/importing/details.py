"""What a study says of a drawing besides its text: the critique that it got, and what it cost."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentloop.errors import InputError
from agentloop.importing.filenames import place_of
from agentloop.languages.language import Language
from agentloop.models.structured import find_object
from agentloop.plaintext import uncoloured, words
from agentloop.render.extract import holds_answer
from agentloop.textfile import read_text
from agentloop.trace.reported import Reported

FIELDS = {
    "critique": ("feedback", "review"),
    "input_tokens": ("prompt tokens", "tokens in"),
    "output_tokens": ("completion tokens", "tokens out"),
    "tokens": ("total tokens",),
    "cost": ("cost usd", "total cost", "total cost usd", "usd"),
}
"""Each with its other names."""
CRITIQUE_SUFFIXES = (".txt", ".md")
_CRITIQUE_WORDS = {"critique", *FIELDS["critique"]}
_UNKNOWN = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "\\n", "\u2013", "\u2014"}
_THOUSANDS = re.compile(r"([1-9]\d{0,2}([,.'\s\u2019])\d{3}(?:\2\d{3})*)(?:[.,]00?)?")


@dataclass(frozen=True)
class Details:
    critique: str = ""
    reported: Reported | None = None


def details_in(cells: Mapping[str, str], where: object) -> Details:
    """`cells` are by the keys of `FIELDS`. A total that is not split is kept as output tokens."""
    inputs, outputs, total = (
        whole_number(cells.get(name, ""), f"{where}: {name}") for name in FIELDS if name.endswith("tokens")
    )
    if total is not None and None in (inputs, outputs):
        if (rest := total - (inputs or 0) - (outputs or 0)) < 0:
            raise InputError(f"{where}: tokens is the total, so it cannot be less than a part of it")
        inputs, outputs = (inputs or 0, rest) if outputs is None else (rest, outputs)
    cost = _dollars(cells.get("cost", ""), f"{where}: cost")
    reported = Reported(input_tokens=inputs, output_tokens=outputs, cost=cost)
    critique = uncoloured(cells.get("critique", "")).replace("\u00a0", " ").strip()
    return Details("" if is_blank(critique) else critique, None if reported == Reported() else reported)


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _UNKNOWN


def whole_number(cell: str, where: str) -> int | None:
    """A spreadsheet saves 1200 as 1,200, 1.200, 1200.00 or 1.2E+03."""
    if is_blank(text := _unquoted(cell)):
        return None
    if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        raise InputError(f'{where} is "{cell}", which can be read in two ways; write it in digits alone')
    if found := _THOUSANDS.fullmatch(text):
        return int(re.sub(r"\D", "", found[1]))
    if (number := _decimal(text)) is None or not number.is_integer():
        raise InputError(f'{where} is "{cell}"; write a whole number, or leave it empty')
    return int(number)


def _dollars(cell: str, where: str) -> float | None:
    if is_blank(text := re.sub(r"(?i)^(US\$|USD|\$)|(US\$|USD|\$)$", "", _unquoted(cell)).strip()):
        return None
    if "," in text and _THOUSANDS.fullmatch(text):
        raise InputError(f'{where} is "{cell}", which can be read in two ways; write it with a decimal point')
    if (number := _decimal(text)) is None:
        raise InputError(f'{where} is "{cell}"; write US dollars, such as 0.012, or leave it empty')
    return number


def _decimal(text: str) -> float | None:
    plain = re.fullmatch(r"\+?(\d{1,15}(?:[.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?", text)
    return float(text.replace(",", ".")) if plain else None


def _unquoted(cell: str) -> str:
    """Without the marks that keep a number as text in a spreadsheet."""
    return re.sub(r"""^'|^="(.*)"$""", r"\1", cell.strip())


def critiques_among(files: Sequence[Path]) -> dict[Path, list[Path]]:
    """Files such as 02-critique.txt or feedback_2.md, each with the files that it could be about."""
    named = [each for each in files if _CRITIQUE_WORDS & set(words(each.stem))]
    others = [each for each in files if each not in named]
    found = {each: _subjects(each, others) for each in named if each.suffix.lower() in CRITIQUE_SUFFIXES}
    return {critique: subjects for critique, subjects in found.items() if subjects}


def _subjects(critique: Path, files: Sequence[Path]) -> list[Path]:
    rest = [word for word in words(critique.stem) if word not in _CRITIQUE_WORDS]
    if same := [each for each in files if words(each.stem) == rest]:
        return same
    if len(rest) != 1 or not (own := place_of(Path(rest[0]))) or own.series:
        return []
    numbered = {each: place for each in files if (place := place_of(each)) and place.number == own.number}
    return list(numbered) if len({place.series for place in numbered.values()}) == 1 else []


def details_beside(
    drawing: Path,
    files: Sequence[Path],
    critiques: Mapping[Path, Sequence[Path]],
    languages: Sequence[Language],
) -> tuple[Details, list[Path]]:
    """From its folder's `files`, and which of them were used."""
    cells, used = {}, [each for each, subjects in critiques.items() if drawing in subjects]
    namesakes = [each for each in files if each.stem == drawing.stem and each != drawing]
    texts = [each for each in namesakes if each.suffix.lower() in CRITIQUE_SUFFIXES]
    used = used or [each for each in texts if not holds_any_answer(read_text(each), languages)]
    critique, where = "\n\n".join(read_text(each).strip() for each in used), drawing
    for file in namesakes:
        if file.suffix.lower() == ".json" and (found := cells_of(file)):
            cells, used, where = found, [*used, file], file
    return details_in(cells | ({"critique": critique} if critique else {}), where), used


def holds_any_answer(text: str, languages: Sequence[Language]) -> bool:
    return any(holds_answer(text.replace("<SVG", "<svg"), each) for each in languages)


def cells_of(file: Path) -> dict[str, str]:
    """Its keys may also be under `usage`, as in a provider's response. Any other JSON file gives none."""
    text = read_text(file)
    data = None if text.lstrip().startswith("[") else find_object(text, ())
    names = {"".join(words(each)): name for name, others in FIELDS.items() for each in (name, *others)}
    tables: Iterable[object] = (data.get("usage"), data) if data else ()
    return {
        names[key]: str(value)
        for table in tables
        if isinstance(table, dict)
        for heading, value in table.items()
        if (key := "".join(words(heading))) in names and isinstance(value, str | int | float)
    }
