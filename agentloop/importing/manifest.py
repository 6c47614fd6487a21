"""Reads a study from a CSV file that has a row for each drawing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from agentloop.csvfile import read_table
from agentloop.errors import InputError
from agentloop.importing.details import CRITIQUE_SUFFIXES, FIELDS, Details, details_in, is_blank, whole_number
from agentloop.importing.folder import Attempt, Collection
from agentloop.importing.scenario_names import ScenarioNames
from agentloop.plaintext import one_line
from agentloop.scenario.generated.own_family import OWN_FAMILY
from agentloop.scenario.library import select_one
from agentloop.scenario.schema import Scenario
from agentloop.textfile import read_text

SUFFIXES = (".csv", ".tsv")
MOST_ROWS = 100_000
_COLUMNS = {
    "file": ("path", "file name", "file path", "drawing", "svg"),
    "scenario": ("scenario id", "task"),
    "model": ("agent", "model name"),
    "repeat": ("run", "sample", "episode"),
    "turn": ("iteration", "step", "revision"),
    **FIELDS,
}


class _Row(NamedTuple):
    where: str
    file: Path
    details: Details


def read_manifest(
    path: Path, given: Sequence[Scenario], *, model: str | None = None, one_shot: bool = False
) -> Collection:
    """Rows with one scenario, model and repeat are a sequence. With no `turn`, each is a first shot."""
    collection, names = Collection(path.parent, one_shot), ScenarioNames(given)
    sequences: defaultdict[tuple[str, str, object], dict[int, _Row]] = defaultdict(dict)
    table = list(islice(read_table(path, _COLUMNS, ["file"]), MOST_ROWS + 1))
    if len(table) > MOST_ROWS:
        raise InputError(
            f"{path}: it has more than {MOST_ROWS:,} rows; split it, and add the rest with --into"
        )
    for column in ("model", "repeat"):
        check_spellings(((where, cells.get(column, "")) for where, cells in table), column)
    for where, cells in table:
        row = _Row(where, _file(path.parent, cells["file"], where), _details(path.parent, cells, where))
        scenario = _scenario(cells, names, given, path.parent, where)
        if scenario is None:
            collection.of_other_scenarios.append(row.file)
            continue
        collection.scenarios[scenario.id], collection.texts[row.file] = scenario, read_text(row.file)
        maker = one_line(model or _filled(cells, "model", where) or path.resolve().parent.name) or "unnamed"
        turn = None if one_shot else whole_number(_filled(cells, "turn", where), f"{where}: turn")
        # With --model, the models that the file names stay apart, as its repeats.
        repeat = (
            where
            if turn is None
            else (one_line(cells.get("model", "")), _repeat(_filled(cells, "repeat", where)))
        )
        if (earlier := sequences[maker, scenario.id, repeat].setdefault(turn or 0, row)) is not row:
            raise InputError(
                f"{where}: {maker} already has a turn {turn} of {scenario.id}, on "
                f"{earlier.where.rpartition(', ')[2]}; if these are two episodes, give each its own `repeat`"
            )
    for (maker, name, _), turns in sequences.items():
        rows = [turns[turn] for turn in sorted(turns)]
        files, details = tuple(row.file for row in rows), tuple(row.details for row in rows)
        collection.attempts.append(Attempt(maker, files, name, details))
        collection.notes += [
            f"{turns[after].where}: the turns jump from {before} to {after}; they are taken in order."
            for before, after in pairwise(sorted(turns))
            if after > before + 1
        ]
    if not collection.attempts:
        why = "no row is of a scenario that -s names" if collection.of_other_scenarios else "it has no rows"
        raise InputError(f"{path}: {why}")
    return collection


def check_spellings(names: Iterable[tuple[str, str]], noun: str) -> None:
    """Each name follows where it is. Two that differ only in case may be a slip, and only the user knows."""
    first: dict[str, tuple[str, str]] = {}
    for where, name in names:
        place, earlier = first.setdefault(one_line(name).casefold(), (where, name))
        if one_line(earlier) != one_line(name):
            raise InputError(
                f'{where}: is the {noun} "{name}" the same as "{earlier}" ({place.rpartition(", ")[2]})? '
                "If so, spell them alike; if not, give them names that differ in more than case"
            )


def _filled(cells: dict[str, str], column: str, where: str) -> str:
    """A column may be left out, but an empty cell in one of these would put a row in the wrong place."""
    if column in cells and (is_blank(cells[column]) if column == "turn" else not cells[column]):
        raise InputError(f"{where}: `{column}` is empty; fill it in on every row, or remove the column")
    return cells.get(column, "")


def _repeat(cell: str) -> object:
    try:
        return whole_number(cell, "repeat")
    except InputError:
        return cell


def _file(folder: Path, cell: str, where: str) -> Path:
    if not (file := _existing(folder, cell)):
        raise InputError(f'{where}: there is no file "{one_line(cell, 80)}" in {folder.resolve()}')
    return file


def _existing(folder: Path, cell: str) -> Path | None:
    try:
        return file if (file := folder / cell.replace("\\", "/")).is_file() else None
    except OSError:  # too long for a name
        return None


def _details(folder: Path, cells: dict[str, str], where: str) -> Details:
    """A critique is its text, or the name of a file that holds it."""
    critique = cells.get("critique", "")
    if critique.lower().endswith(CRITIQUE_SUFFIXES) and (" " not in critique or _existing(folder, critique)):
        critique = read_text(_file(folder, critique, where))
    return details_in(cells | {"critique": critique}, where)


def _scenario(
    cells: dict[str, str], names: ScenarioNames, given: Sequence[Scenario], folder: Path, where: str
) -> Scenario | None:
    """None if it is one that -s leaves out."""
    if not (cell := _filled(cells, "scenario", where)):
        if len(given) != 1:
            raise InputError(f"{where}: add a `scenario` column, or name a single scenario with -s")
        return given[0]
    if (name := names.called(cell, where)) in names.wanted:
        return names.wanted[name]
    if name and given:
        return None
    if OWN_FAMILY.fullmatch(cell):
        raise InputError(
            f"{where}: a table cannot name code to run; give it with -s, and its tasks' ids here"
        )
    try:
        found = select_one(_existing(folder, cell) or cell)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return names.wanted.get(found.id) if given else found
