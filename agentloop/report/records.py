"""Episodes and turns as flat records. They are dataclasses, which `pandas.DataFrame` takes as they are.

The records of a run with a sweep have one more field for each setting that it varies.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, make_dataclass
from functools import cache
from typing import Any, TypeVar

from agentloop.boards.row_data import reader
from agentloop.boards.scored_run import ScoredRun, open_runs
from agentloop.models.protocol import Usage
from agentloop.plaintext import spreadsheet_cell
from agentloop.reading.episode import EpisodeReader
from agentloop.reading.outcome import ArmOutcome
from agentloop.report.episodes import arms_of, keys_of
from agentloop.scenario.schema import Kind
from agentloop.trace.arms import Choice
from agentloop.trace.events import Arm, Ending
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.run import RunLike
from agentloop.trace.scorecard import Weights

_PREFERENCE, _BLEND = reader("preference", Weights()), reader("blend", Weights())


@dataclass(frozen=True)
class _OfAnArm:
    run: str
    model: str
    scenario: str
    family: str
    kind: Kind
    unseen: bool
    repeat: int
    arm: Arm | None
    """None in an import of first shots alone."""
    origin: str
    scorer: str


_R = TypeVar("_R", bound=_OfAnArm)


@dataclass(frozen=True)
class EpisodeRecord(_OfAnArm):
    """One arm of one episode. Scores run from 0 to 1, and whatever is unknown is None."""

    first_task: float | None
    task: float | None
    """Of the final drawing, like every score that does not say `first`."""
    gain: float | None
    first_measured: float | None
    measured: float | None
    first_preference: float | None
    preference: float | None
    blend: float | None
    turns: int | None
    """How many drawings it made after the first shot."""
    final_turn: int | None
    ending: Ending | None
    calls: int | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    """US dollars. Calls, tokens, cost and seconds include the first shot, and leave out the judge."""
    seconds: float | None
    problem: str | None
    """Why it has no score."""
    cached_tokens: int | None = None


@dataclass(frozen=True)
class TurnRecord(_OfAnArm):
    """One drawing. Turn 0, the first shot, comes under every arm."""

    turn: int
    final: bool
    rendered: bool
    judged: bool | None
    task: float | None
    """None for a turn that the run's judge has not seen. `measured` is on one scale at every turn."""
    measured: float | None
    preference: float | None
    calls: int | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    """US dollars. Calls, tokens, cost and seconds are those since the arm's drawing before."""
    seconds: float | None
    cached_tokens: int | None = None


def episode_records(runs: RunLike | Iterable[RunLike], *, scorer: str | None = None) -> list[EpisodeRecord]:
    """A record for each planned episode and arm: the rows of a report's episodes.csv."""
    return [record for source in open_runs(runs, scorer) for record in episodes_of(source)]


def turn_records(runs: RunLike | Iterable[RunLike], *, scorer: str | None = None) -> list[TurnRecord]:
    """A record for each drawing of each arm: the rows of a report's turns.csv."""
    return [record for source in open_runs(runs, scorer) for record in turns_of(source)]


def episodes_of(source: ScoredRun) -> Iterator[EpisodeRecord]:
    settings = _swept_settings(source)
    for key in keys_of(source):
        result = source.results.get(key)
        for arm in _arms(source, key):
            first, final = (result.score(None), result.score(arm)) if result else (None, None)
            outcome = ArmOutcome.of(result, arm) if result else ArmOutcome(key, arm, problem="not started")
            yield _record(
                EpisodeRecord,
                settings[arm],
                **_whose(source, key, arm),
                first_task=outcome.first,
                task=outcome.task,
                gain=outcome.gain,
                first_measured=first.measured if first else None,
                measured=final.measured if final else None,
                first_preference=_PREFERENCE(first) if first else None,
                preference=_PREFERENCE(final) if final else None,
                blend=_BLEND(final) if final else None,
                turns=outcome.turns,
                final_turn=outcome.final,
                ending=outcome.ending,
                **_spent(source, key, result.usage(arm) if result else None),
                problem=outcome.problem,
            )


def turns_of(source: ScoredRun) -> Iterator[TurnRecord]:
    settings = _swept_settings(source)
    has_judge = source.scores.scorer.judge is not None
    for key in keys_of(source):
        if not (result := source.results.get(key)) or not result.first:
            continue
        episode = EpisodeReader.as_scored(source, key)
        for arm in _arms(source, key):
            usage = episode.spent_by_drawing(arm)
            for turn in result.turns(arm) if arm else [result.first]:
                score = turn.score
                yield _record(
                    TurnRecord,
                    settings[arm],
                    **_whose(source, key, arm),
                    turn=turn.turn,
                    final=turn is (result.final(arm) if arm else result.first),
                    rendered=turn.rendered,
                    judged=score.judged if score else None,
                    task=score.task if score and (score.judged or not has_judge) else None,
                    measured=score.measured if score else None,
                    preference=_PREFERENCE(score) if score else None,
                    **_spent(source, key, usage.get(turn.turn)),
                )


def to_csv(kind: type[_OfAnArm], records: Iterable[_OfAnArm]) -> str:
    rows, text = [vars(record) for record in records], io.StringIO()
    columns = dict.fromkeys(
        [*(field.name for field in fields(kind)), *(name for row in rows for name in row)]
    )
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([spreadsheet_cell(row.get(name)) for name in columns] for row in rows)
    return text.getvalue()


def _arms(source: ScoredRun, key: EpisodeKey) -> tuple[Arm | None, ...]:
    return source.order.arms(key) if arms_of(source) else (None,)


def _swept_settings(source: ScoredRun) -> dict[Arm | None, dict[str, Choice | None]]:
    """For each arm, every column. Where an arm's sweep does not vary a setting, that is None."""
    own = {
        arm.name: {_column(setting): value for setting, value in arm.swept.values.items()}
        for arm in source.manifest.settings.arm_specs
        if arm.swept
    }
    empty: dict[str, Choice | None] = dict.fromkeys(column for values in own.values() for column in values)
    return {arm: empty | own.get(arm or "", {}) for arm in (None, *source.manifest.settings.arms)}


def _column(setting: str) -> str:
    """`params.tone` is params_tone. `turns` is sweep_turns, since a record has its own `turns`."""
    name = re.sub(r"\W", "_", setting, flags=re.ASCII)
    return f"sweep_{name}" if name in (field.name for field in fields(EpisodeRecord)) else name


def _record(base: type[_R], settings: dict[str, Choice | None], /, **values: Any) -> _R:
    kind: Any = base
    record: _R = (_widened(kind, tuple(settings)) if settings else kind)(**values, **settings)
    return record


@cache
def _widened(base: type, columns: tuple[str, ...]) -> Any:
    return make_dataclass(
        base.__name__, [(name, Choice | None) for name in columns], bases=(base,), frozen=True, kw_only=True
    )


def _whose(source: ScoredRun, key: EpisodeKey, arm: Arm | None) -> dict[str, Any]:
    scenario = source.scores.scorer.rubrics[key.scenario]
    return dict(
        key,
        run=source.name,
        family=source.family(key),
        kind=scenario.kind,
        unseen=scenario.is_unseen,
        arm=arm,
        origin=source.manifest.settings.model(key.model).origin,
        scorer=source.scores.id,
    )


def _spent(source: ScoredRun, key: EpisodeKey, usage: Usage | None) -> dict[str, Any]:
    """An import made no call here, so only the tokens and cost that it reports are known."""
    imported = source.manifest.settings.model(key.model).origin == "imported"
    if usage is None:
        return dict.fromkeys(Usage.model_fields)
    return dict(usage) | ({"calls": None, "seconds": None} if imported else {})
