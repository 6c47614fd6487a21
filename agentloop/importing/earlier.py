"""What may be added to a run that an earlier import made."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import PurePosixPath

from agentloop.errors import InputError
from agentloop.importing.folder import Attempt, Collection
from agentloop.importing.manifest import check_spellings
from agentloop.scenario.schema import Scenario
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import CritiqueEvent, ReplyEvent
from agentloop.trace.reported import Reported
from agentloop.trace.run import Run

_Turn = tuple[str, str, str, Reported]
"""Its file's name, its text, its critique and its cost."""


def check_fits(run: Run, scenarios: Sequence[Scenario], picture: dict[str, str]) -> None:
    if any(spec.origin != "imported" for spec in run.manifest.settings.models):
        raise InputError(
            f"{run.folder} is not an import; import into a new run, and give both to `agentloop compare`"
        )
    for each in scenarios:
        if (task := run.manifest.tasks.get(each.id)) and task.fingerprint != each.task_fingerprint:
            raise InputError(f"{each.id}: its prompt is not the one that {run.folder} was imported under")
    if changed := [name for name, then in run.manifest.protocol.picture.items() if picture[name] != then]:
        raise InputError(
            f"{run.folder} was rendered under another protocol ({', '.join(changed)} changed), so new "
            "drawings would not be comparable; import them all into a new run"
        )


def new_attempts(run: Run, collection: Collection) -> list[Attempt]:
    """Those that the run lacks, so that a folder which has grown can be imported again."""
    known = {key.model for key in run.manifest.episodes}
    for newcomer, model in product({each.model for each in collection.attempts} - known, sorted(known)):
        check_spellings([(f"in {run.folder}", model), ("--into", newcomer)], "model")
    stored: defaultdict[tuple[str, str], list[list[_Turn]]] = defaultdict(list)
    for key in run.manifest.episodes:
        stored[key.model, key.scenario].append(_stored(run.episode(key)))
    new = []
    for attempt in collection.attempts:
        turns, earlier = _read(collection, attempt), stored[attempt.model, attempt.scenario]
        if same := [each for each in earlier if _anywhere(each) == _anywhere(turns)]:
            earlier.remove(same[0])
        else:
            new.append(attempt)
    for attempt in new:
        name, text, *_ = _read(collection, attempt)[0]
        if any(each[0][:2] == (name, text) for each in stored[attempt.model, attempt.scenario]):
            raise InputError(
                f"{name} is already in {run.folder}, with other revisions, critiques or costs. "
                "An episode cannot be changed, so import the study into a new run"
            )
    return new


def _read(collection: Collection, attempt: Attempt) -> list[_Turn]:
    return [
        (
            collection.name(file),
            collection.reply(attempt, file),
            details.critique,
            details.reported or Reported(),
        )
        for file, details in zip(attempt.files, attempt.details, strict=True)
    ]


def _stored(log: EpisodeLog) -> list[_Turn]:
    critiques = {each.turn: each.text for each in log.events if isinstance(each, CritiqueEvent)}
    return [
        (
            each.imported_from or "",
            each.reply.text,
            critiques.get(each.turn, ""),
            Reported(**each.reply.usage.model_dump(include=set(Reported.model_fields))),
        )
        for each in log.events
        if isinstance(each, ReplyEvent)
    ]


def _anywhere(turns: Sequence[_Turn]) -> list[object]:
    return [(PurePosixPath(name).name, *rest) for name, *rest in turns]
