"""`agentloop export`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from agentloop.errors import InputError
from agentloop.records import Record
from agentloop.runner.resources import Hooks, Resources
from agentloop.scenario.schema import TRAIN
from agentloop.trace.events import FIRST, Arm
from agentloop.trace.files import make_folder
from agentloop.trace.run import Run, RunLike
from agentloop.training.dataset import Dataset, Form, earlier_export
from agentloop.training.exchanges import Episode
from agentloop.training.rows import Example, Pair, conversations, pairs
from agentloop.training.splits import split_of
from agentloop.workers.local import Workers


class Export(Record):
    folder: Path
    rows: dict[str, int]
    """By the name of their file."""
    pictures: int
    held_out: int
    """How many rows of train.jsonl are of held-out families, because no split was asked for."""
    left_out: dict[str, int]
    """What could not be used, by reason. What the filters removed is not counted."""


def export(
    run: RunLike,
    out: str | Path = "data",
    *,
    format: Form = "chat",
    min_score: float = 0.0,
    arms: Sequence[str] = (),
    splits: Sequence[str] = (),
    scorer: str | None = None,
    hooks: Hooks | None = None,
) -> Export:
    """Write a run's conversations, or pairs of its revisions, as a dataset. It replaces an earlier export.

    `min_score` is from 0 to 1. `arms` may name "first", the first shot. Each of `splits` gets a file, and
    with none, train.jsonl gets every row.
    """
    if format not in get_args(Form):
        raise InputError(f'"{format}" is not a format; choose chat or pairs')
    if not 0 <= min_score <= 1:
        raise InputError(f"--min-score: {100 * min_score:g} points is not between 0 and 100")
    opened, folder = Run.open(run), Path(out)
    scores, wanted = opened.scores(scorer), _arms(opened, arms)
    split = {name: split_of(each) for name, each in scores.scorer.rubrics.items()}
    _require("--split", splits, sorted(set(split.values())))
    earlier_export(folder)
    make_folder(folder)
    results, left_out = scores.results(), Counter[str]()

    async def write(workers: Workers, dataset: Dataset) -> int:
        held_out = 0
        for key in (key for key in opened.manifest.episodes if not splits or split[key.scenario] in splits):
            if key not in results:
                left_out["unfinished episodes"] += 1
                continue
            episode, its_split = Episode(opened, results[key], left_out), split[key.scenario]
            rows: Sequence[Example | Pair] = (
                await pairs(episode, wanted, min_score, scores, workers)
                if format == "pairs"
                else list(conversations(episode, wanted, min_score))
            )
            for row in rows:
                dataset.add(_file_of(its_split) if splits else TRAIN, row, key, its_split)
            held_out += len(rows) if its_split != TRAIN and not splits else 0
        return held_out

    with TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
        dataset = Dataset(folder, Path(draft), format)
        held_out = Resources(hooks=hooks).run(lambda workers: write(workers, dataset))
        if not dataset.rows:
            raise InputError(_why_empty(opened, format, +left_out))
        dataset.publish()
    rows = {f"{name}.jsonl": count for name, count in dataset.rows.items()}
    return Export(
        folder=folder, rows=rows, pictures=len(dataset.pictures), held_out=held_out, left_out=+left_out
    )


def _arms(run: Run, names: Sequence[str]) -> list[Arm | None]:
    present = [FIRST, *run.manifest.settings.arms]
    _require("--arms", names, present)
    return [None if name == FIRST else name for name in present if not names or name in names]


def _require(flag: str, names: Sequence[str], present: Sequence[str]) -> None:
    if isinstance(names, str):
        raise TypeError(f'give a list, such as ["{names}"]')
    if unknown := [name for name in names if name not in present]:
        raise InputError(f'{flag}: the run has no "{unknown[0]}", only {", ".join(present)}')


def _file_of(split: str) -> str:
    """A split is a user's own text, and `datasets` takes only letters, digits and _ in its name."""
    return "".join(each if each.isalnum() else "_" for each in split)


def _why_empty(run: Run, form: Form, left_out: Counter[str]) -> str:
    needs = {
        "chat": "no logged conversation passes the filters",
        "pairs": "no two revisions of one drawing differ in score and pass the filters "
        "(they come from two arms, or from a workflow with previews, such as best_of)",
    }
    reasons = "".join(f"; left out {reason}: {count:,}" for reason, count in left_out.items())
    return f"{run.given}: nothing to export, since {needs[form]}{reasons}"
