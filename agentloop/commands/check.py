"""`agentloop check`: scores drawings that belong to no run."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from agentloop.errors import InputError
from agentloop.models.spec import ModelSpec
from agentloop.plaintext import file_name
from agentloop.records import Record
from agentloop.render.extract import reply_in
from agentloop.render.renderer import render_reply, with_playback_warnings
from agentloop.render.rendering import Notice, RenderOptions
from agentloop.render.requirements import compiler_identity, needs_browser, options_for
from agentloop.runner.config import RunConfig
from agentloop.runner.resources import Hooks, Resources
from agentloop.scenario.checks import Method
from agentloop.scenario.library import Selector, select_one
from agentloop.scenario.schema import Dimension, Scenario
from agentloop.scoring.judge.client import Judge
from agentloop.scoring.scorer import Scored, score_drawing
from agentloop.textfile import read_text
from agentloop.trace.calls import CallStore
from agentloop.trace.files import make_folder, write_file
from agentloop.trace.scorecard import Status, Weights
from agentloop.workers.local import Workers

_FILES_AT_ONCE = 16


class CheckedItem(Record):
    id: str
    dimension: Dimension
    method: Method
    status: Status
    measurement: float | None
    credit: float | None = None
    """Of a graded item, from 0 to 1."""
    tolerance: str | None
    at: float | None = None
    """In an animation, the second that decided it."""
    reason: str
    answer: str | None
    """The judge's own answer."""
    evidence: Path | None
    """Where the picture of the measurement was saved, if it was."""


class CheckedFile(Record):
    file: str
    scenario: str
    task: float | None = None
    dimensions: dict[Dimension, float] = {}
    measured: float | None = None
    """`task` by rules and geometry alone."""
    preference: float | None = None
    blend: float | None = None
    judged: bool = False
    items: tuple[CheckedItem, ...] = ()
    warnings: tuple[Notice, ...] = ()
    mends: tuple[Notice, ...] = ()
    broken: Notice | None = None
    """Why there is no picture. The drawing scores 0."""
    unscored: str | None = None
    """Why scoring did not finish."""
    unreadable: str | None = None
    """Why the file could not be read."""


def check(
    files: str | Path | Iterable[str | Path],
    scenario: Selector,
    *,
    judge: str | ModelSpec | None = None,
    evidence: str | Path | None = None,
    size: int | None = None,
    config: RunConfig | None = None,
    hooks: Hooks | None = None,
) -> list[CheckedFile]:
    """Score answers or raw replies, in the order given. No judge is asked unless one is named.

    A file that cannot be read gets a result that says so. `evidence` is a folder for the pictures of
    what was measured, which holds one folder for each file.
    """
    names = [str(file) for file in ([files] if isinstance(files, str | Path) else files)]
    rubric, resources = select_one(scenario), Resources((config or RunConfig()).changed(size=size), hooks)
    options = options_for(rubric, resources.config.render_options())
    compiler_identity([options.language])
    if evidence is not None:
        make_folder(Path(evidence))
    folders = [None if evidence is None else Path(evidence, stem) for stem in _distinct_stems(names)]
    with temporary_judge(resources, judge) as asked:
        return resources.run(
            lambda workers: Checker(rubric, options, workers, asked).check_all(names, folders),
            browser=needs_browser(options, [rubric]),
        )


@contextmanager
def temporary_judge(resources: Resources, judge: str | ModelSpec | None) -> Iterator[Judge | None]:
    """Its cache lasts for this block, so that identical pixels still get one verdict."""
    named = resources.models((), None if judge is None else resources.config.judge_spec(judge)).judge
    with TemporaryDirectory(prefix="agentloop-") as cache:
        yield named and Judge(named[1], named[0].fingerprint, CallStore(Path(cache)))


@dataclass(frozen=True)
class Checker:
    scenario: Scenario
    options: RenderOptions
    workers: Workers
    judge: Judge | None

    async def check_all(self, names: list[str], folders: list[Path | None]) -> list[CheckedFile]:
        room = asyncio.Semaphore(_FILES_AT_ONCE)

        async def in_turn(name: str, folder: Path | None) -> CheckedFile:
            async with room:
                return await self.check(name, folder)

        return await asyncio.gather(*map(in_turn, names, folders))

    async def check(self, name: str, folder: Path | None = None) -> CheckedFile:
        try:
            text = read_text(Path(name))
        except InputError as error:
            return CheckedFile(file=name, scenario=self.scenario.id, unreadable=str(error))
        return await self.check_text(name, text, folder)

    async def check_text(self, name: str, text: str, folder: Path | None = None) -> CheckedFile:
        reply = reply_in(Path(name), text, self.options.language)
        rendering = await render_reply(self.workers, reply, self.options)
        if self.options.renderer != "chromium" and not rendering.compiled:
            rendering = await with_playback_warnings(self.workers, rendering)
        scored = await score_drawing(rendering, self.scenario, self.options, self.workers, self.judge)
        if folder and rendering.png:
            write_file(folder / "drawing.png", rendering.png)
        card, weights = scored.card, Weights()
        preference = weights.preference(card.qualities) if card.qualities and not card.unscored else None
        task = None if card.unscored else card.task
        return CheckedFile(
            file=name,
            scenario=card.scenario,
            task=task,
            dimensions={} if card.unscored else card.dimensions,
            measured=card.measured,
            preference=preference,
            blend=None if task is None or preference is None else weights.blend(task, preference),
            judged=card.judged,
            items=tuple(_items(scored, folder)),
            warnings=card.warnings,
            mends=rendering.mends,
            broken=card.broken,
            unscored=card.unscored,
        )


def _items(scored: Scored, folder: Path | None) -> Iterator[CheckedItem]:
    for verdict in scored.card.items:
        picture = None
        if folder and verdict.evidence:
            picture = folder / "items" / f"{verdict.id}{Path(verdict.evidence.path).suffix}"
            write_file(picture, scored.evidence[verdict.evidence.path])
        shared = {name: getattr(verdict, name) for name in CheckedItem.model_fields}
        yield CheckedItem.model_validate(shared | {"evidence": picture})


def _distinct_stems(names: list[str]) -> Iterator[str]:
    """a/01.svg and b/01.svg must not overwrite each other's pictures."""
    taken: set[str] = set()
    for name in names:
        stem = file_name(Path(name).stem)
        candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        taken.add(free := next(each for each in candidates if each not in taken))
        yield free
