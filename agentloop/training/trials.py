"""Scores a candidate workflow on the first shots of a run, which stays as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from agentloop.commands.extend import require_a_loop
from agentloop.commands.resume import resume
from agentloop.commands.score import allow_configured_code
from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.records import validated
from agentloop.runner.config import RunConfig
from agentloop.runner.plan import conditions, free_folder, new_run
from agentloop.runner.progress import RunOutcome
from agentloop.runner.resources import Hooks
from agentloop.runner.workflows import carried_on
from agentloop.scenario.generated.rubrics import up_to_date
from agentloop.scenario.schema import Scenario
from agentloop.trace.arms import Workflow
from agentloop.trace.events import Arm, FailureEvent, ReplyEvent
from agentloop.trace.manifest import EpisodeKey, Settings
from agentloop.trace.run import MANIFEST_NAME, Run, RunLike, writing
from agentloop.trace.scorecard import Scorecard
from agentloop.training.splits import measured, split_of

CANDIDATE = "candidate"


@dataclass(frozen=True)
class Trial:
    """What a workflow made of one first shot."""

    key: EpisodeKey
    first: Scorecard | None
    card: Scorecard | None
    """Of the drawing that it handed in. None if it did not finish."""
    crash: str | None
    """What the workflow's own code or template raised."""

    @property
    def score(self) -> float | None:
        return self.card.task if self.card else None


@dataclass(frozen=True)
class Trials:
    episodes: tuple[Trial, ...]
    outcome: RunOutcome
    """Its folder is an ordinary run, which `replay` and `report` open."""

    @property
    def score(self) -> float | None:
        """The mean, from 0 to 1. None if any episode has no score."""
        scores = [each.score for each in self.episodes if each.score is not None]
        return fmean(scores) if len(scores) == len(self.episodes) else None


def score_workflow(
    run: RunLike,
    workflow: Workflow | Arm,
    *,
    split: str | None = None,
    episodes: Sequence[EpisodeKey] | None = None,
    out: str | Path | None = None,
    max_cost: float | None = None,
    config: RunConfig | None = None,
    hooks: Hooks | None = None,
) -> Trials:
    """Have a workflow revise a run's first shots, in a new run, and score it by measurement alone.

    `split` or `episodes` choose among them. If `out` holds this trial already, it is carried on, and no call
    is repeated. `config` gives base URLs, prices, and the workflows that can be named.
    """
    source, config = Run.open(run), config or RunConfig()
    require_a_loop(source.manifest.settings)
    if isinstance(workflow, str):
        arm = workflow
    else:
        arm, config = CANDIDATE, config.changed(workflows={CANDIDATE: workflow})
    allow_configured_code(source, config)
    keys, scenarios = _chosen(source, episodes, split)
    folder = Path(out) if out and (Path(out) / MANIFEST_NAME).exists() else free_folder(out, "trial-")
    if not (folder / MANIFEST_NAME).exists():
        settings = _settings(source, arm, config)
        protocol = conditions(settings, scenarios)
        # As the first shots were drawn, so that `resume` refuses to go on with another renderer.
        then = {
            name: source.manifest.protocol.picture.get(name, now) for name, now in protocol.picture.items()
        }
        with new_run(folder, settings, scenarios, protocol.model_copy(update={"picture": then}), keys):
            pass
    with writing(folder):
        trial = Run.open(folder)
        if trial.manifest.episodes != keys or trial.manifest.settings.arms != (arm,):
            raise InputError(f"{folder} holds another run; choose another `out`")
        carried_on(trial.manifest.settings.arm(arm), config, trial)
        for key in keys:
            _copy_first_shot(source, trial, key)
    return trials_of(resume(folder, max_cost=max_cost, config=config, hooks=hooks), arm)


def trials_of(outcome: RunOutcome, arm: Arm) -> Trials:
    run = Run.open(outcome.folder)
    scores, found = run.scores(outcome.scorer), []
    for key in run.manifest.episodes:
        log = run.episode(key)
        ending, failures = log.ending(arm), log.of(FailureEvent, arm)
        crash = failures[-1].message if not ending and failures and failures[-1].kind == "code" else None
        card = scores.card(key, arm, ending.turn) if ending else None
        found.append(Trial(key, scores.card(key, None, 0), card, crash))
    return Trials(tuple(found), outcome)


def _chosen(
    run: Run, episodes: Sequence[EpisodeKey] | None, split: str | None
) -> tuple[tuple[EpisodeKey, ...], list[Scenario]]:
    keys = tuple(dict.fromkeys(run.manifest.episodes if episodes is None else episodes))
    if unknown := set(keys) - set(run.manifest.episodes):
        raise InputError(f"{run.given} has no episode {unknown.pop().folder}")
    rubrics = run.scores(run.manifest.scorer).scorer.rubrics
    named = (rubrics[name] for name in dict.fromkeys(key.scenario for key in keys))
    kept = {each.id: each for each in measured([each for each in named if split in (None, split_of(each))])}
    if not kept:
        raise InputError(
            f"{run.given}: no episode was chosen" + (f' in the split "{split}"' if split else "")
        )
    keys = tuple(key for key in keys if key.scenario in kept)
    if undrawn := next((key for key in keys if not run.episode(key).drawing(None, 0)), None):
        raise InputError(f"{run.given} has no first shot yet for {undrawn.folder}; resume it")
    return keys, [up_to_date(each) for each in kept.values()]


def _settings(source: Run, arm: Arm, config: RunConfig) -> Settings:
    stored = source.manifest.settings
    helpers = {spec.title: spec for spec in (*stored.helpers, *config.helper_specs([arm]))}
    own = {"arms": [arm], "workflows": {arm: config.arm(arm)}, "helpers": list(helpers.values())}
    unused = dict.fromkeys(("judge", "max_cost", "until_decided"))
    return validated(Settings, dict(stored) | own | unused, "settings")


def _copy_first_shot(source: Run, trial: Run, key: EpisodeKey) -> None:
    """It costs the trial nothing."""
    theirs, ours = source.episode(key), trial.episode(key)
    reply, drawing = theirs.reply(None, 0, "generate"), theirs.drawing(None, 0)
    assert reply and drawing
    if (copied := ours.reply(None, 0, "generate")) and copied.text != reply.text:
        raise InputError(f"{trial.given} holds the first shots of another run; choose another `out`")
    if not copied:
        free = reply.model_copy(update={"usage": Usage()})
        origin = f"{source.name}/episodes/{key.folder}"
        ours.append(
            ReplyEvent(arm=None, turn=0, step="generate", call="first", reply=free, imported_from=origin)
        )
    if not ours.drawing(None, 0):
        ours.save_drawing(None, 0, theirs.load_drawing(drawing))
