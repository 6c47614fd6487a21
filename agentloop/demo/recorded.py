"""The two runs of a real model that come with agentloop: one stored whole, and one as its replies alone."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from itertools import count
from pathlib import Path

from agentloop.compare.summary import Summary
from agentloop.models.spec import ModelSpec
from agentloop.records import validated
from agentloop.runner.config import NO_JUDGE, RunConfig
from agentloop.trace.files import make_folder
from agentloop.trace.run import MANIFEST_NAME, TRACES, Run

ABOUT = "Recorded from a strong reasoning model, with no token counts or prices."
READING = (
    "overlay led on 13 of the 14 tasks. On the other, its last reply was unfinished and scored 0, which "
    "leaves its final lead undecided. `agentloop compare demo --at-calls 3` shows it at equal calls."
)
MODEL = ModelSpec(name="recorded/strong", label="strong-model")
REPLICA = RunConfig(
    models=[MODEL],
    scenarios=["replica"],
    levels=[2],
    samples=2,
    arms=["blind", "look", "overlay", "one_fix"],
    judge=NO_JUDGE,
)


def recorded_run() -> Path:
    """Of the unseen suite."""
    return Path(str(files("agentloop_recorded")))


def recorded_replies() -> Path:
    """Of the replica suite."""
    return Path(str(files("agentloop_replies"))) / "replica.jsonl"


def recorded_summary() -> Summary:
    """What `compare` finds in those replies. It is stored, so that the demo can show it at once."""
    path = recorded_replies().with_name("summary.json")
    return validated(Summary, path.read_bytes(), path)


def copy_recorded_run() -> Path:
    """Into traces/demo-unseen, where it can be voted on."""
    source = recorded_run()
    if not (folder := place_of("demo-unseen", Run.open(source).manifest.settings.arms)).exists():
        with draft_of(folder) as draft:
            for file in source.rglob("*"):  # an installed package may be read-only, and the copy must not be
                if file.is_file() and file.suffix not in (".py", ".pyc"):
                    make_folder((target := draft / file.relative_to(source)).parent)
                    shutil.copyfile(file, target)
    return folder


def place_of(name: str, arms: Sequence[str]) -> Path:
    """Where the recording with these arms already is in traces/, or else a free name for it."""

    def holds_it(folder: Path) -> bool:
        if not (folder / MANIFEST_NAME).is_file():
            return False
        settings = Run.open(folder).manifest.settings
        return list(settings.arms) == list(arms) and [each.name for each in settings.models] == [MODEL.name]

    folders = (TRACES / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in folders if not folder.exists() or holds_it(folder))


@contextmanager
def draft_of(folder: Path) -> Iterator[Path]:
    """A folder that takes the other's name once it is whole."""
    make_folder(folder.parent)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as drafts:
        yield (draft := Path(drafts, folder.name))
        draft.rename(folder)
