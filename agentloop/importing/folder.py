"""Reads a folder of someone else's drawings as scenarios, models, episodes and turns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from agentloop.errors import InputError
from agentloop.importing.details import Details, cells_of, critiques_among, details_beside, holds_any_answer
from agentloop.importing.filenames import natural, place_of, series_in
from agentloop.importing.scenario_names import Named, ScenarioNames
from agentloop.languages.language import Language
from agentloop.languages.svg import SVG
from agentloop.plaintext import listed, one_line
from agentloop.render.extract import reply_in
from agentloop.scenario.schema import Scenario
from agentloop.textfile import read_text

_REPLY_SUFFIXES = {".txt", ".md", ".markdown", ".html", ".htm", ".xml", ".log"}
_PAPERWORK = {"readme", "license", "licence", "notes", "prompt", "changelog", "index"}


@dataclass(frozen=True)
class Attempt:
    """What becomes one episode: a first shot, and any revisions of it."""

    model: str
    files: tuple[Path, ...]
    scenario: str = ""
    details: tuple[Details, ...] = ()
    """Of each file."""


@dataclass
class Collection:
    folder: Path
    one_shot: bool = False
    attempts: list[Attempt] = field(default_factory=list)
    texts: dict[Path, str] = field(default_factory=dict)
    left_out: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    of_other_scenarios: list[Path] = field(default_factory=list)
    languages: tuple[Language, ...] = (SVG,)
    """Those in which a folder's files may be answers."""

    @property
    def looped(self) -> bool:
        return any(len(attempt.files) > 1 for attempt in self.attempts)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(attempt.model for attempt in self.attempts))

    def reply(self, attempt: Attempt, file: Path) -> str:
        return reply_in(file, self.texts[file], self.scenarios[attempt.scenario].written_in)

    def standing(self, file: Path) -> int:
        """2 for an answer, 1 for a reply that holds one, and 0 for any other text."""
        if any(each.writes(file) for each in self.languages):
            return 2
        return int(holds_any_answer(self.texts[file], self.languages))

    def name(self, file: Path) -> str:
        inside = file.is_relative_to(self.folder) and file.is_absolute() == self.folder.is_absolute()
        return one_line(file.relative_to(self.folder).as_posix() if inside else file.name)


def read_collection(
    folder: Path,
    *,
    model: str | None = None,
    one_shot: bool = False,
    scenarios: Sequence[Scenario] | None = None,
) -> Collection:
    """`model` names the maker of everything; `one_shot` takes no file for a revision of another.

    Paths say which of the `scenarios` each drawing is of. An empty list stands for all the bundled ones.
    """
    if not folder.is_dir():
        problem = "this is not a folder or a .csv file" if folder.exists() else "no such folder"
        raise InputError(f"{folder}: {problem}")
    languages = tuple(dict.fromkeys(each.written_in for each in scenarios or ())) or (SVG,)
    collection, folders = Collection(folder, one_shot, languages=languages), dict(_walk(folder, set()))
    critiques = {each: critiques_among(files) for each, files in folders.items()}
    drawings = [
        file
        for each, files in folders.items()
        for file in _drawings(collection, [file for file in files if file not in critiques[each]])
    ]
    if not drawings:
        wanted = "no {} file, and no .txt, .md or .html file that holds an SVG"
        hint = "" if scenarios else ". For answers in another language, name their scenarios with -s"
        raise InputError(f"{folder}: {languages[0].worded(wanted).format(languages[0].suffix)}{hint}")
    used: set[Path] = set()
    for (each, named), files in _by_scenario(collection, drawings, scenarios).items():
        found = _attempts(collection, files)
        for title, sequence in found:
            is_alone = each == folder and not named.by and len(found) == 1 and len(sequence) > 1
            title = named.folders[0] if named.folders else "" if is_alone else named.title(title)
            maker = one_line(model or title or folder.resolve().name) or "unnamed"
            details, beside = zip(
                *(details_beside(file, folders[each], critiques[each], languages) for file in sequence),
                strict=True,
            )
            collection.attempts.append(Attempt(maker, sequence, named.scenario, details))
            used.update(*beside)
    if collection.looped:  # a loose picture beside the models' folders is not one more model
        collection.attempts = [
            each for each in collection.attempts if len(each.files) > 1 or each.files[0].parent != folder
        ]
    used.update(collection.of_other_scenarios, *(attempt.files for attempt in collection.attempts))
    collection.left_out = [file for files in folders.values() for file in files if file not in used]
    return collection


def _by_scenario(
    collection: Collection, drawings: Sequence[Path], given: Sequence[Scenario] | None
) -> dict[tuple[Path, Named], list[Path]]:
    """The drawings that share a folder and a scenario."""
    paths = [file.relative_to(collection.folder) for file in drawings]
    groups: defaultdict[tuple[Path, Named], list[Path]] = defaultdict(list)
    if given is None:
        for file, path in zip(drawings, paths, strict=True):
            groups[file.parent, Named("", path.parent.parts)].append(file)
        return groups
    names = ScenarioNames(given)
    for file, named in zip(drawings, names.in_paths(paths), strict=True):
        if named and named.scenario in names.wanted:
            groups[file.parent, named].append(file)
            collection.scenarios[named.scenario] = names.wanted[named.scenario]
        elif named:
            collection.of_other_scenarios.append(file)
    if names.overruled:
        others = listed(names.overruled, 4)
        collection.notes.append(f"Some paths name {others}, but all are scored as {given[0].id}, as -s says.")
    if not groups:
        which, example = "one of these scenarios" if given else "a scenario", next(iter(names.wanted))
        raise InputError(
            f"{collection.folder}: no folder or file in it is named for {which}, as "
            f"{example.replace('/', '-')} would be; if all are of one scenario, give only that to -s"
        )
    return groups


def _walk(folder: Path, seen: set[Path]) -> Iterator[tuple[Path, list[Path]]]:
    seen.add(folder.resolve())
    try:
        entries = [each for each in folder.iterdir() if not each.name.startswith((".", "__MACOSX"))]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    entries.sort(key=lambda each: (natural(each), each.name))
    yield folder, [each for each in entries if each.is_file()]
    for each in entries:
        if each.is_dir() and each.resolve() not in seen and not (each / "scores").is_dir():  # not a run
            yield from _walk(each, seen)


def _drawings(collection: Collection, files: Sequence[Path]) -> list[Path]:
    """Every answer, and every reply. A refusal is known for a reply by the company that it keeps."""
    texts = collection.texts
    for file in files:
        suffix = file.suffix.lower()
        is_answer = any(each.writes(file) for each in collection.languages) and not _is_usage(file)
        if is_answer or (suffix in _REPLY_SUFFIXES and file.stem.lower() not in _PAPERWORK):
            texts[file] = read_text(file)
    suffixes = {file.suffix.lower() for file in files if file in texts and collection.standing(file)}
    return [file for file in files if file in texts and file.suffix.lower() in suffixes]


def _is_usage(file: Path) -> bool:
    """Tokens and cost are kept in JSON beside a drawing, and a Vega-Lite answer is JSON too."""
    return file.suffix.lower() == ".json" and bool(cells_of(file))


def _best(collection: Collection, files: Sequence[Path]) -> list[Path]:
    """Of files about one drawing, the answer beats the reply that it came from, and that beats a critique."""
    standings = {file: collection.standing(file) for file in files}
    return [file for file in files if standings[file] == max(standings.values())]


def _attempts(collection: Collection, files: Sequence[Path]) -> list[tuple[str, tuple[Path, ...]]]:
    by_stem: dict[str, list[Path]] = {}
    for file in files:
        by_stem.setdefault(file.stem, []).append(file)
    files = [_best(collection, same)[0] for same in by_stem.values()]
    series = {} if collection.one_shot else series_in(files)
    in_series = {file for steps in series.values() for step in steps for file in step}
    # Among many models, grok-1 and grok-2 are two more. 1.svg and 2.svg are iterations in any company.
    bare = "" in series and series[""][0][0].stem[-1].isdigit()
    if not series or (2 * len(in_series) < len(files) and not bare):
        return [(file.stem, (file,)) for file in files]
    sequences = {
        name: _sequence(collection, steps)
        for name, steps in series.items()
        if any(collection.standing(file) for step in steps for file in step)
    }
    return list(sequences.items())


def _sequence(collection: Collection, steps: Sequence[Sequence[Path]]) -> tuple[Path, ...]:
    files: list[Path] = []
    for step in steps:
        best = sorted(_best(collection, step), key=lambda file: "final" in file.stem.lower())
        if len(best) > 1 + ("final" in best[-1].stem.lower()):
            raise InputError(
                f"{best[0]} and {best[1].name} have the same number; rename or remove one, "
                "or give --one-shot if they are not iterations"
            )
        for file in best:
            is_copy = files and collection.texts[file] == collection.texts[files[-1]]
            if not (is_copy and "final" in file.stem.lower()):
                files.append(file)
    for before, after in pairwise(files):
        one, other = place_of(before), place_of(after)
        if one and other and other.number > one.number + 1:
            collection.notes.append(
                f"The numbers jump from {collection.name(before)} to {after.name}; they are taken in order."
            )
    return tuple(files)
