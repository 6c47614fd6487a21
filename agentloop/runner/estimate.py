"""`agentloop run --dry-run`: the calls that a run would make, and about what they would cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple, get_args

from agentloop.boards.power import foreseen
from agentloop.models.connect import tariff_of
from agentloop.models.names import retirement_warning
from agentloop.models.spec import ModelSpec
from agentloop.records import Record
from agentloop.render.requirements import not_installed
from agentloop.runner.admission import Forecast
from agentloop.runner.budget import too_dear, worst_case
from agentloop.runner.config import RunConfig
from agentloop.runner.rounds import first_plan
from agentloop.scenario.schema import Scenario
from agentloop.scoring.judge.questions import questions_per_call
from agentloop.trace.arms import ArmSpec
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Settings
from agentloop.trace.order import task_of

DRAWING, CRITIQUE, PICTURE, INSTRUCTIONS, ANSWER = 3000, 200, 500, 200, 60
EDITS = DRAWING // 5
FILMSTRIP = 3 * PICTURE
"""Assumed sizes, in tokens. Providers shrink a large picture, so nine frames cost as much as three."""
ASSUMPTIONS = (
    f"Assumes that no episode stops early, {DRAWING:,} tokens a drawing, {CRITIQUE} a critique and "
    f"{PICTURE} a picture ({FILMSTRIP:,} a filmstrip), and no reasoning tokens, "
    "which can cost several times more."
)
Role = Literal["drawer", "critic", "judge"]


class _Call(NamedTuple):
    input_tokens: int
    output_tokens: int
    critic: ModelSpec | None = None


class Workload(Record):
    model: str
    role: Role
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


class CostEstimate(Record):
    episodes: int
    calls: int
    """At most, without retries and preflight."""
    cost: float | None
    """None if any price is unknown."""
    models: tuple[Workload, ...]
    assumptions: str = ASSUMPTIONS
    warnings: tuple[str, ...] = ()
    can_see: float | None = None
    """The difference, from 0 to 1, that the run would find four times in five. None if it can find none."""
    first_round: int | None = None
    """With `until_decided`, the episodes before it can first stop. The other figures are at its limit."""


class Work(NamedTuple):
    """What is left to do of some episodes that are alike."""

    model: str
    scenario: Scenario
    arms: tuple[Arm, ...]
    first_shot: bool = True
    episodes: int = 1


def estimate(config: RunConfig) -> CostEstimate:
    """Sends nothing and writes nothing."""
    settings, scenarios = first_plan(config)
    pairs = product(settings.models, scenarios)
    work = [Work(spec.title, each, settings.arms, True, settings.repeats) for spec, each in pairs]
    return estimate_for(settings, scenarios, work)


def estimate_for(settings: Settings, scenarios: Sequence[Scenario], planned: Sequence[Work]) -> CostEstimate:
    """With what the run could see, and with all the rounds that could follow the `planned` work."""
    rule, tasks = settings.until_decided, {task_of(each): each for each in scenarios}
    samples, repeats = len(scenarios) // len(tasks), settings.repeats
    later: list[Work] = []
    if rule and rule.adds == "samples":
        more, samples = (rule.limit - samples) * repeats, rule.limit
        later = [
            Work(m.title, each, settings.arms, True, more) for m in settings.models for each in tasks.values()
        ]
    elif rule:
        more, repeats = rule.limit - repeats, rule.limit
        later = [
            Work(m.title, each, settings.arms, True, more) for m in settings.models for each in scenarios
        ]
    families, looks = len({each.family for each in scenarios}), settings.looks
    whole = estimate_of(settings, [*planned, *later])
    lacking = (f"The run cannot start here. {why}." for why in not_installed(settings.render, scenarios))
    return whole.model_copy(
        update={
            "warnings": (*whole.warnings, *lacking),
            "can_see": foreseen(families, len(tasks), samples * repeats, looks),
            "first_round": sum(each.episodes for each in planned) if rule else None,
        }
    )


def estimate_of(settings: Settings, work: Sequence[Work]) -> CostEstimate:
    calls: defaultdict[tuple[Role, str], list[tuple[_Call, int]]] = defaultdict(list)
    specs: dict[tuple[Role, str], ModelSpec] = {}
    for each in work:
        left = settings.model_copy(update={"arms": each.arms})
        for call in drawing_calls(each.scenario, left)[not each.first_shot :]:
            role: Role = "critic" if call.critic else "drawer"
            spec = call.critic or settings.model(each.model)
            specs[role, spec.title] = spec
            calls[role, spec.title].append((call, each.episodes))
        if settings.judge:
            times = each.episodes * (judged_drawings(left) - (not each.first_shot))
            specs["judge", settings.judge.title] = settings.judge
            calls["judge", settings.judge.title] += [(call, times) for call in _judge_calls(each.scenario)]
    in_order = sorted(calls, key=lambda key: get_args(Role).index(key[0]))
    loads = [_workload(specs[key], key[0], calls[key], settings) for key in in_order]
    costs = [load.cost for load in loads if load.cost is not None]
    return CostEstimate(
        episodes=sum(each.episodes for each in work),
        calls=sum(load.calls for load in loads),
        cost=sum(costs) if len(costs) == len(loads) else None,
        models=tuple(loads),
        warnings=(*warnings_about(settings.askable, settings.max_cost), *uncapped(settings)),
        assumptions=" ".join([ASSUMPTIONS, *_of_workflows(settings)]),
    )


def warnings_about(specs: Sequence[ModelSpec], cap: float | None) -> list[str]:
    """What can be told before any call."""
    found = [*map(retirement_warning, specs), *(too_dear(spec, cap) for spec in specs if cap)]
    return list(dict.fromkeys(filter(None, found)))


def uncapped(settings: Settings) -> list[str]:
    return [
        f"--max-cost cannot bind {arm.name}: an outside agent pays for its own calls."
        for arm in settings.arm_specs
        if arm.kind == "command" and settings.max_cost is not None
    ]


def forecast(
    settings: Settings, scenarios: Sequence[Scenario], drawer: ModelSpec | None, judge: ModelSpec | None
) -> Forecast:
    """For an episode of the scenario with the most items. With no drawer, for scoring alone."""
    scenario = max(scenarios, key=lambda each: len(each.items))
    calls = [(call.critic or drawer, call) for call in drawing_calls(scenario, settings)] if drawer else []
    calls += [(judge, call) for call in _judge_calls(scenario) * judged_drawings(settings)] if judge else []
    calls += [(helper, _Call(PICTURE, DRAWING)) for helper in settings.helpers if drawer]
    limits = [(*worst_case(spec), call) for spec, call in calls]
    # Code is counted as 2 calls a turn, and may make many more.
    coded = [arm for arm in settings.arm_specs if arm.kind == "code"]
    spare = sum(max(0, arm.calls(settings.turns) - 2 * arm.turns(settings.turns)) for arm in coded)
    possible = limits + limits[:1] * (spare if drawer else 0)
    return Forecast(
        likely=sum(
            price.of(call.input_tokens, min(call.output_tokens, limit)) for price, limit, call in limits
        ),
        most=sum(price.of(call.input_tokens, limit) for price, limit, call in possible),
    )


def most_pictures(arm: ArmSpec, turns: int) -> int:
    """In one request, besides the task's own. Code may send more."""
    if not arm.sees:
        return 0
    grows = not arm.revises or arm.settings.history == "full" or arm.kind == "code"
    return (1 + len(arm.settings.views)) * (arm.turns(turns) + (not arm.revises) if grows else 1)


def _of_workflows(settings: Settings) -> Iterator[str]:
    for arm in settings.arm_specs:
        if arm.kind == "code":
            most = arm.calls(settings.turns)
            yield f"{arm.name} is counted as 2 calls a turn, and may make {most} an episode."
        elif arm.kind == "command":
            yield f"{arm.name} is an outside agent, whose own calls and cost are not counted."


def judged_drawings(settings: Settings) -> int:
    turns = (arm.turns(settings.turns) for arm in settings.arm_specs)
    return 1 + sum(each if settings.every_turn else min(each, 1) for each in turns)


def drawing_calls(scenario: Scenario, settings: Settings) -> list[_Call]:
    """Those of one episode."""
    prompt = len(scenario.request_text) // 4 + PICTURE * len(scenario.pictures)
    arms = (
        _arm_calls(arm, arm.turns(settings.turns), prompt, _picture(scenario), settings)
        for arm in settings.arm_specs
    )
    return [_Call(prompt, DRAWING), *(call for calls in arms for call in calls)]


def _arm_calls(arm: ArmSpec, turns: int, prompt: int, picture: int, settings: Settings) -> list[_Call]:
    if arm.kind == "command":
        return []
    if not arm.revises:
        return (
            [*[_Call(prompt, DRAWING)] * turns, _Call(prompt + (turns + 1) * picture, ANSWER)]
            if turns
            else []
        )
    scale = ((arm.settings.size or settings.render.size) / settings.render.size) ** 2
    shown = round(picture * scale) * (1 + len(arm.settings.views)) * arm.sees
    keeps_all = arm.settings.history == "full" or arm.kind == "code"
    calls = []
    for turn in range(turns):
        context = prompt + INSTRUCTIONS + (DRAWING + shown) * (1 + turn * keeps_all) + turn * CRITIQUE
        calls += [
            _Call(context, CRITIQUE, arm.critic),
            _Call(context + CRITIQUE, EDITS if arm.settings.edits else DRAWING),
        ]
    return calls[: arm.calls(settings.turns)]


def _picture(scenario: Scenario) -> int:
    return FILMSTRIP if scenario.kind == "animated" else PICTURE


def _judge_calls(scenario: Scenario) -> list[_Call]:
    return [
        _Call(INSTRUCTIONS + _picture(scenario) + each * ANSWER, each * ANSWER)
        for each in questions_per_call(scenario)
    ]


def _workload(
    spec: ModelSpec, role: Role, calls: Sequence[tuple[_Call, int]], settings: Settings
) -> Workload:
    """Each call comes with the number of times that it is made."""
    price = tariff_of(spec).price if settings.max_cost is None else worst_case(spec)[0]
    inputs = sum(times * call.input_tokens for call, times in calls)
    outputs = sum(times * min(call.output_tokens, spec.max_tokens or DRAWING) for call, times in calls)
    cost = price.of(inputs, outputs) if price else None
    return Workload(
        model=spec.title,
        role=role,
        calls=sum(times for _, times in calls),
        input_tokens=inputs,
        output_tokens=outputs,
        cost=cost,
    )
