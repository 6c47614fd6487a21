"""`--until-decided`: a run grows in rounds, and each round is only for the arms that are still in doubt."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from agentloop.boards.difference import SMALLEST_EFFECT
from agentloop.boards.row_data import RowData
from agentloop.boards.scored_run import ScoredRun
from agentloop.compare.decisions import arms_going_on
from agentloop.errors import InputError
from agentloop.runner.config import RunConfig
from agentloop.runner.limits import check_samples, check_size
from agentloop.runner.plan import add_scenarios, planned_episodes, save_plan
from agentloop.scenario.generated.suite import SUITE_OF, generate
from agentloop.scenario.schema import Scenario
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Manifest, Settings, UntilDecided
from agentloop.trace.order import Order, order_of, task_of
from agentloop.trace.run import Run

SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1000)
"""The samples or repeats of each task after each round. `UntilDecided.looks` allows for all of these."""
USUAL_LIMIT = 32
_FEWEST_EPISODES = 8

Lengths = Mapping[str, Mapping[Arm, int]]
"""By model and arm, how much of the run's order it takes."""


def first_plan(config: RunConfig) -> tuple[Settings, list[Scenario]]:
    """What a new run begins with: all of it, or its first round. Later rounds' tasks are not generated."""
    settings = config.settings()
    check_samples(config.scenarios, config.levels, config.samples)
    scenarios = (config.changed(samples=1) if config.until_decided else config).selected()
    if not scenarios:
        raise InputError("name at least one scenario")
    if not config.until_decided:
        check_size(settings, len(scenarios))
        return settings, scenarios
    generated = [each for each in scenarios if _is_generated(each)]
    by_samples = config.repeats == 1 and (config.samples > 1 or generated == scenarios)
    by_samples |= config.samples > 1 and bool(generated)
    limit = config.samples if by_samples else config.repeats
    rule = UntilDecided(
        margin=SMALLEST_EFFECT if config.margin is None else config.margin / 100,
        adds="samples" if by_samples else "repeats",
        limit=limit if limit > 1 else USUAL_LIMIT,
    )
    settings = settings.model_copy(update={"until_decided": rule})
    check_limit(settings, scenarios)
    each_time = len(scenarios) * (settings.repeats if by_samples else 1)
    settings, added = _grown(settings, scenarios, Rounds(rule.limit, each_time).size_after(0))
    return settings, [*scenarios, *added]


def check_limit(settings: Settings, scenarios: Sequence[Scenario]) -> None:
    """Refuses a run that could not grow to its limit."""
    if not (rule := settings.until_decided):
        return
    if rule.limit > SIZES[-1]:
        raise InputError(f"--until-decided goes to at most {SIZES[-1]:,} {rule.adds}, not {rule.limit:,}")
    if rule.adds == "repeats":
        check_size(settings.model_copy(update={"repeats": rule.limit}), len(scenarios))
    elif fixed := [each.id for each in scenarios if not _is_generated(each)]:
        raise InputError(
            f"--until-decided adds samples, and {fixed[0]} is not of a bundled generated family; "
            "set the limit with --repeats alone, or run it apart"
        )
    else:
        check_samples(
            [each.family for each in scenarios], [each.level or 1 for each in scenarios], rule.limit
        )
        check_size(settings, len(set(map(task_of, scenarios))) * rule.limit)


@dataclass(frozen=True)
class Rounds:
    """How large each round leaves a run."""

    limit: int
    each_time: int
    """The episodes that one more sample or repeat adds for a model."""

    def size_after(self, episodes: int) -> int:
        """The samples or repeats of the first round that has more episodes than these, or else the limit."""
        least = max(episodes + 1, _FEWEST_EPISODES)
        return min(self.limit, next((size for size in SIZES if size * self.each_time >= least), self.limit))

    def next_lengths(self, lengths: Mapping[Arm, int], going_on: Collection[Arm]) -> dict[Arm, int]:
        """An arm that was stopped and is in doubt again catches up first."""
        goal = self.each_time * self.size_after(min((lengths[arm] for arm in going_on), default=0))
        return {arm: max(now, goal) if arm in going_on else now for arm, now in lengths.items()}


def rounds_of(manifest: Manifest, scenarios: Collection[Scenario]) -> Rounds | None:
    if not (rule := manifest.settings.until_decided):
        return None
    if rule.adds == "repeats":
        return Rounds(rule.limit, len(scenarios))
    return Rounds(rule.limit, len(set(map(task_of, scenarios))) * manifest.settings.repeats)


def next_round(run: Run) -> Lengths | None:
    """None if everything is decided or has reached the limit, and in an ordinary run."""
    if not run.manifest.settings.until_decided:
        return None
    source, now = _scored(run), _lengths(run.manifest)
    rounds = rounds_of(run.manifest, source.scores.scorer.rubrics.values())
    assert rounds
    wanted = {model: rounds.next_lengths(own, arms_going_on(source, model)) for model, own in now.items()}
    return None if wanted == now else wanted


def plan_round(run: Run, lengths: Lengths) -> None:
    manifest, scenarios = run.manifest, list(run.scores(run.manifest.scorer).scorer.rubrics.values())
    rounds = rounds_of(manifest, scenarios)
    assert rounds
    longest = max(length for own in lengths.values() for length in own.values())
    settings, added = _grown(manifest.settings, scenarios, math.ceil(longest / rounds.each_time))
    manifest = manifest.model_copy(update={"settings": settings})
    add_scenarios(run, with_lengths(run, manifest, lengths, [*scenarios, *added]), added)


def stop_at_the_gap(run: Run) -> bool:
    """Ends each arm where the cap did, so that what came before is a whole run. False if nothing came."""
    source, lengths = _scored(run), _lengths(run.manifest)
    for model, own in lengths.items():
        for arm in own:
            beyond = [key for key in RowData(source, model, arm).missing if key not in source.reached]
            if beyond:
                own[arm] = min(map(source.order.place, beyond))
    if min(length for own in lengths.values() for length in own.values()) < _FEWEST_EPISODES:
        return False
    scenarios = list(source.scores.scorer.rubrics.values())
    save_plan(run, with_lengths(run, run.manifest, lengths, scenarios), scenarios)
    return True


def with_newcomers(run: Run, manifest: Manifest, scenarios: Sequence[Scenario]) -> Manifest:
    """`manifest` is the run's with what `extend` adds. A new model or arm begins with a first round too."""
    if not (rounds := rounds_of(manifest, scenarios)):
        return manifest
    first, known = rounds.each_time * rounds.size_after(0), _lengths(run.manifest)
    lengths = {
        model: {arm: first for arm in own if arm not in known.get(model, ())}
        | manifest.stopped.get(model, {})
        for model, own in _lengths(manifest).items()
    }
    return with_lengths(run, manifest, lengths, scenarios)


def with_lengths(run: Run, manifest: Manifest, lengths: Lengths, scenarios: Sequence[Scenario]) -> Manifest:
    """With the episodes that some arm is to take, and those that were begun."""
    episodes = planned_episodes(manifest.settings, [each.id for each in scenarios])
    order = order_of(episodes, scenarios, manifest.order)
    short = {model: {arm: n for arm, n in own.items() if n < len(order)} for model, own in lengths.items()}
    manifest = manifest.model_copy(
        update={"order": order, "stopped": {m: own for m, own in short.items() if own}}
    )
    arms = Order(manifest).arms
    wanted = tuple(key for key in episodes if arms(key) or run.episode_folder(key).exists())
    return manifest.model_copy(update={"episodes": wanted})


def _lengths(manifest: Manifest) -> dict[str, dict[Arm, int]]:
    whole = dict.fromkeys(manifest.settings.arms, len(manifest.order))
    return {spec.title: whole | manifest.stopped.get(spec.title, {}) for spec in manifest.settings.models}


def _scored(run: Run) -> ScoredRun:
    scores = run.scores(run.manifest.scorer)
    return ScoredRun(run, scores, scores.results())


def _grown(settings: Settings, scenarios: Sequence[Scenario], size: int) -> tuple[Settings, list[Scenario]]:
    """The settings and the further scenarios that bring every task to `size` samples or repeats."""
    if settings.until_decided and settings.until_decided.adds == "repeats":
        return settings.model_copy(update={"repeats": size}), []
    seeds: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for each in scenarios:
        seeds[each.family, each.level or 1].append(each.seed or 0)
    return settings, [
        generate(family, level, max(had) + 1 + number).scenario
        for number in range(size)
        for (family, level), had in seeds.items()
        if len(had) + number < size
    ]


def _is_generated(scenario: Scenario) -> bool:
    return scenario.family in SUITE_OF and scenario.level is not None
