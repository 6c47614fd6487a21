"""The stages of a tuning: the untuned workflow on the training tasks, the search, and the held-out run."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from agentloop.commands.resume import resume
from agentloop.commands.run import run
from agentloop.compare.comparison import Comparison, compare
from agentloop.errors import AgentloopError, InputError, InputWarning, install_hint
from agentloop.models.protocol import Usage
from agentloop.models.spec import ModelSpec
from agentloop.plaintext import counted
from agentloop.records import Record, fingerprint
from agentloop.runner.config import NO_JUDGE, RunConfig
from agentloop.runner.progress import RunOutcome
from agentloop.runner.resources import Hooks
from agentloop.scenario.schema import TEST, TRAIN, Scenario
from agentloop.trace.arms import Workflow
from agentloop.trace.events import Arm
from agentloop.trace.files import make_folder, read_record, write_file, write_record
from agentloop.trace.run import MANIFEST_NAME, writing
from agentloop.training.splits import OWN_SPLIT, measured, split_of
from agentloop.training.trials import trials_of
from agentloop.training.tuning.purse import HELD_OUT, TRAINING, Purse
from agentloop.training.tuning.settings_file import settings_text
from agentloop.training.tuning.texts import Texts
from agentloop.training.tuning.tuner import Tuner
from agentloop.workers.local import LocalWorkers

_PLAN, _SETTINGS = "tune.json", "tuned.toml"


@dataclass(frozen=True)
class Tuned:
    settings: Path
    """A settings file that has the tuned workflow."""
    arm: Arm
    """Its name there, and in the held-out run."""
    workflow: Workflow
    changed: dict[str, str]
    """The new texts, by name. Empty if no candidate beat the original, and then nothing was left to test."""
    held_out: Path | None
    comparison: Comparison | None
    """Of tuned against untuned in that run. It is the only evidence that tuning helped."""
    usage: Usage
    """What this invocation used."""


class _Plan(Record):
    """tune.json."""

    fingerprints: dict[str, str]
    """Of all that a resumed tuning must share with its start."""
    max_cost: float | None
    found: dict[str, str] | None = None
    """Once this is written the search never runs again, so no held-out result can steer it."""


def tune(
    config: RunConfig,
    workflow: Arm,
    out: str | Path,
    *,
    tuner: str | ModelSpec | None = None,
    rounds: int = 10,
    texts: Sequence[str] = (),
    preflight: bool = True,
    hooks: Hooks | None = None,
    tell: Callable[[str], None] = lambda news: None,
) -> Tuned:
    """Improve a workflow's prompts and text `params` on the training families, and test that on the rest.

    In each of `rounds` the `tuner`, by default the first model, rewrites one of `texts`, by default any.
    `config.max_cost` covers every call. If `out` holds this tuning already, it is carried on.
    """
    if find_spec("gepa") is None:
        raise InputError(f"tuning needs gepa: {install_hint('tune')}")
    if not config.models or rounds < 1:
        raise InputError("tuning needs a model (-m), and at least one round")
    if config.judge not in (None, NO_JUDGE) or config.until_decided:
        warnings.warn("tuning uses neither `judge` nor `until_decided`", InputWarning, stacklevel=2)
    train, test = _divided(measured(config.selected()))
    own = {name: each for name, each in config.own_workflows().items() if name == workflow}
    tunable, folder = Texts.of(config, workflow, texts, train), Path(out)
    config = config.changed(
        scenarios=train, arms=[workflow], workflows=own, judge=NO_JUDGE, until_decided=False
    )
    config = config.model_copy(update={"margin": None})
    settings, spec = config.settings(), config.spec(tuner or config.models[0])
    settings_text(config, folder)  # whatever cannot be written is refused before it costs anything
    parts = {
        "workflow": [workflow, settings.arm(workflow).fingerprint, tunable.original],
        "models": [each.fingerprint for each in settings.models],
        "tuner": spec.fingerprint,
        "tasks": [(each.id, each.task_fingerprint, each.rubric_fingerprint) for each in (*train, *test)],
        "rounds": rounds,
        **{name: getattr(config, name) for name in ("turns", "repeats", "size", "renderer")},
    }
    if not (folder / _PLAN).exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} is neither an empty folder nor a tuning; choose another --out")
    make_folder(folder)
    with writing(folder), ExitStack() as stack:
        plan = _plan(folder, {name: fingerprint(each) for name, each in parts.items()}, config.max_cost)
        hooks = hooks or Hooks()
        if not (hooks.workers or config.cluster):  # every trial would start its own
            hooks = replace(hooks, workers=stack.enter_context(LocalWorkers()))
        held_out = len(test) * settings.repeats * len(settings.models)
        purse = Purse(folder, plan.max_cost, [spec, *settings.askable], hooks, held_out)
        tell(f"Tuning on {_named(train)}. Holding out {_named(test)}.")
        if (found := plan.found) is None:
            found = _search(tunable, Tuner(spec, config, hooks, purse), rounds, preflight, tell)
            write_record(folder / _PLAN, plan.model_copy(update={"found": found}))

        arm, tuned = f"{workflow[:34]}_tuned", tunable.workflow_with(found, folder)
        paired = config.changed(scenarios=test, arms=[workflow, arm], workflows=own | {arm: tuned})
        write_file(folder / _SETTINGS, settings_text(paired, folder).encode())
        if not found:
            return Tuned(folder / _SETTINGS, arm, tuned, found, None, None, purse.usage)
        tell(f"Testing the new {', '.join(found)} on the held-out tasks.")
        tested = _finished(purse, HELD_OUT, paired, preflight=False).folder
        return Tuned(
            folder / _SETTINGS, arm, tuned, found, tested, compare(tested, against=workflow), purse.usage
        )


def _divided(scenarios: Sequence[Scenario]) -> tuple[list[Scenario], list[Scenario]]:
    train, test = ([each for each in scenarios if split_of(each) == side] for side in (TRAIN, TEST))
    if not train or not test:
        lacking = "held out" if train else "for training"
        raise InputError(f"none of these tasks is {lacking}; choose a whole suite, or {OWN_SPLIT}")
    if both := {each.family for each in train} & {each.family for each in test}:
        raise InputError(f"the family {min(both)} is in both splits; a family is held out whole")
    if others := len(scenarios) - len(train) - len(test):
        warnings.warn(f"left out {counted(others, 'task')} of other splits", InputWarning, stacklevel=3)
    return train, test


def _named(scenarios: Sequence[Scenario]) -> str:
    families = counted(len({each.family for each in scenarios}), "family", "families")
    return f"{counted(len(scenarios), 'task')} of {families}"


def _plan(folder: Path, fingerprints: dict[str, str], max_cost: float | None) -> _Plan:
    plan = _Plan(fingerprints=fingerprints, max_cost=max_cost)
    if (folder / TRAINING / MANIFEST_NAME).exists():  # until then nothing rests on it
        plan = read_record(_Plan, folder / _PLAN)
        if changed := [name for name, now in fingerprints.items() if plan.fingerprints.get(name) != now]:
            raise InputError(f"{folder} was begun with other {', '.join(changed)}; choose another --out")
        plan = plan if max_cost is None else plan.model_copy(update={"max_cost": max_cost})
    write_record(folder / _PLAN, plan)
    return plan


def _search(
    texts: Texts, tuner: Tuner, rounds: int, preflight: bool, tell: Callable[[str], None]
) -> dict[str, str]:
    """The texts that the best candidate changed."""
    from agentloop.training.tuning.search import Search

    config, purse = tuner.config, tuner.purse
    is_new = not (purse.folder / TRAINING / MANIFEST_NAME).exists()
    tuner.check(preflight and is_new and tuner.spec not in config.settings().models)
    untuned = trials_of(_finished(purse, TRAINING, config, preflight), config.arms[0])
    search = Search(texts, untuned, tuner, tell)
    try:
        best = search.best(rounds)
    except AgentloopError as error:
        raise AgentloopError(f"the search stopped, and the same command carries it on: {error}") from None
    if search.capped and not search.tried:
        raise AgentloopError(
            "the cap leaves no room for a candidate, once money is kept for the held-out run; "
            "the same command with a higher --max-cost carries on"
        )
    if search.capped:
        tell("The search stopped early, to keep enough of the cap for the held-out run.")
    return texts.changed(best)


def _finished(purse: Purse, name: str, config: RunConfig, preflight: bool) -> RunOutcome:
    """One of the two ordinary runs, made or carried on."""
    place = purse.folder / name

    def work(cap: float | None, hooks: Hooks) -> RunOutcome:
        if (place / MANIFEST_NAME).exists():
            return resume(place, max_cost=cap, config=config, hooks=hooks)
        return run(config.changed(max_cost=cap), out=place, preflight=preflight, hooks=hooks)

    if not (outcome := purse.pay_for(place, work)).complete:
        advice = "with a higher --max-cost " if outcome.capped else ""
        problem = next(iter(outcome.problems))
        raise AgentloopError(f"{place} is incomplete ({problem}); the same command {advice}carries on")
    return outcome
