"""A run as one scorer saw it: all that a board needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from agentloop.boards.difference import USUAL, Standard
from agentloop.boards.judge_status import JudgeStatus, judge_status
from agentloop.errors import InputError
from agentloop.trace.events import Arm
from agentloop.trace.manifest import EpisodeKey, Manifest
from agentloop.trace.order import Order
from agentloop.trace.results import EpisodeResult
from agentloop.trace.run import Run, RunLike
from agentloop.trace.scores import ScoreStore


@dataclass(frozen=True)
class ScoredRun:
    run: Run
    scores: ScoreStore
    results: dict[EpisodeKey, EpisodeResult]
    alias: str | None = None
    """Tells it from another run whose folder has the same name."""
    unseen: bool | None = None
    """Of one of a run's `parts`: whether it holds the unseen tasks or the others. None for the whole."""
    margin: float | None = None
    """The difference that the reader finds too small to matter, if not the usual one."""

    @classmethod
    def open(cls, run: RunLike, scorer: str | None = None) -> Self:
        opened = Run.open(run)
        scores = opened.scores(scorer)
        return cls(opened, scores, scores.results())

    @property
    def name(self) -> str:
        return self.alias or self.run.name

    @property
    def manifest(self) -> Manifest:
        return self.run.manifest

    @cached_property
    def scenarios(self) -> list[str]:
        """A scorer that is older than `extend` knows nothing of the scenarios that it added."""
        rubrics = self.scores.scorer.rubrics
        known = (name for name in self.manifest.tasks if name in rubrics)
        return [name for name in known if self.unseen in (None, rubrics[name].is_unseen)]

    @cached_property
    def parts(self) -> list[Self]:
        """Looking helps on unseen tasks by construction, so they are never pooled with the others."""
        kinds = {self.scores.scorer.rubrics[name].is_unseen for name in self.scenarios}
        return [replace(self, unseen=kind) for kind in sorted(kinds, reverse=True)]

    @cached_property
    def planned(self) -> dict[str, list[EpisodeKey]]:
        """Episodes by model. One with no result counts as missing."""
        by_model: dict[str, list[EpisodeKey]] = {spec.title: [] for spec in self.manifest.settings.models}
        scenarios = set(self.scenarios)
        for key in self.manifest.episodes:
            if key.scenario in scenarios and self.order.arms(key):
                by_model[key.model].append(key)
        return by_model

    def planned_for(self, model: str, arm: Arm | None) -> list[EpisodeKey]:
        """An arm that was stopped is owed no more."""
        return [key for key in self.planned[model] if arm is None or arm in self.order.arms(key)]

    @cached_property
    def order(self) -> Order:
        return Order(self.manifest)

    @cached_property
    def reached(self) -> set[EpisodeKey]:
        """Each model's finished stretch. What lies beyond is left out by the order, whatever it scored."""
        return {key for model in self.planned for key in self.order.stretch(model, self.results)}

    @cached_property
    def counted(self) -> dict[EpisodeKey, EpisodeResult]:
        """`results`, with no scores beyond the finished stretch, but in a row that has every one."""
        beyond = {key: each for key, each in self.results.items() if key not in self.reached}
        partial = {
            model: [arm for arm in (None, *self.manifest.settings.arms) if not self._is_whole(model, arm)]
            for model in {key.model for key in beyond}
        }
        return self.results | {key: each.without_scores(partial[key.model]) for key, each in beyond.items()}

    def _is_whole(self, model: str, arm: Arm | None) -> bool:
        keys = self.planned_for(model, arm)
        return all(key in self.results and self.results[key].score(arm) for key in keys)

    @cached_property
    def standing(self) -> JudgeStatus | None:
        """Of the judge, if there is one."""
        served_by = (name for result in self.results.values() for name in result.judged_by)
        return judge_status(self.run, self.scores.scorer, served_by)

    @cached_property
    def standard(self) -> Standard:
        """More samples and repeats only say more about these tasks, so a run in rounds decides on those."""
        settings, standard = self.manifest.settings, USUAL
        if rule := settings.until_decided:
            standard = Standard(margin=rule.margin, looks=settings.looks, on_these_tasks=True)
        return standard if self.margin is None else standard.model_copy(update={"margin": self.margin})

    @property
    def is_rescoring(self) -> bool:
        """`resume` and `extend` fill only the run's own scorer, and this is another."""
        return self.scores.id != self.manifest.scorer

    @property
    def remedy(self) -> str:
        """How to fill in what is missing."""
        if self.is_rescoring:
            return f"after any `agentloop resume`, repeat the `agentloop score` that made {self.scores.id}"
        return "`agentloop resume` finishes it"

    def family(self, key: EpisodeKey) -> str:
        return self.manifest.tasks[key.scenario].family


def open_runs(runs: RunLike | Iterable[RunLike], scorer: str | None = None) -> list[ScoredRun]:
    """Each run once, however often it is named."""
    opened = [ScoredRun.open(run, scorer) for run in ([runs] if isinstance(runs, RunLike) else runs)]
    if not opened:
        raise InputError("name at least one run")
    return told_apart(opened)


def told_apart(sources: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Each run once, named by as much of its path as it takes."""
    by_folder = {each.run.folder.resolve(): each for each in sources}

    def shortest(folder: Path) -> str:
        tails = (folder.parts[-length:] for length in range(1, len(folder.parts) + 1))
        others = [other for other in by_folder if other != folder]
        return "/".join(next(tail for tail in tails if all(o.parts[-len(tail) :] != tail for o in others)))

    return [replace(source, alias=shortest(folder)) for folder, source in by_folder.items()]
