"""The caveats that travel with a row, and with a run."""

from collections import defaultdict

from agentloop.boards.row_data import RowData
from agentloop.boards.scored_run import ScoredRun
from agentloop.boards.vendors import kinship
from agentloop.plaintext import counted, listed
from agentloop.scenario.checks import Skill
from agentloop.scenario.schema import Dimension
from agentloop.trace.exams import Trap

_ORIGINS = {
    "embedded": ("weak model", "constrained decoding"),
    "scripted": ("scripted",),
    "imported": ("imported",),
    "recorded": ("recorded",),
}


def marks_of(entry: RowData) -> tuple[str, ...]:
    marks = [*_ORIGINS.get(entry.spec.origin, ()), *_of_outsiders(entry)]
    if cut := sum(not {None, entry.arm}.isdisjoint(result.cut_off) for result in entry.results):
        marks.append(f"{cut} cut off by a token limit")
    arms = [result.arms[entry.arm] for result in entry.results if entry.arm in result.arms]
    if stopped := sum(arm.stopped_by_limit for arm in arms):
        marks.append(f"{stopped} stopped by a limit")
    if restarted := sum(arm.restarted for arm in arms):
        marks.append(f"{restarted} started again")
    if entry.arm in entry.source.manifest.stopped.get(entry.model, ()):
        marks.append(f"stopped after {len(entry.planned):,}")
    judge = entry.source.scores.scorer.judge
    if judge is None:
        marks.append("measured only")
    elif kin := kinship(judge, entry.spec):
        marks.append(kin)
    elif judge.origin == "embedded":
        marks.append("weak judge")
    if (
        judge
        and (critic := entry.workflow and entry.workflow.critic)
        and kinship(judge, critic) == "self-judged"
    ):
        marks.append("its critic is the judge")
    if failed := dict.fromkeys(name for names in undermined(entry).values() for name in names):
        marks.append(f"judge failed {', '.join(failed)}" if len(failed) < 3 else "judge failed the exam")
    return tuple(marks)


def _of_outsiders(entry: RowData) -> list[str]:
    """An outside agent or an import works out of sight, so what it spent is its own word."""
    agent = entry.arm if entry.workflow and entry.workflow.kind == "command" else None
    if not agent and entry.spec.origin != "imported":
        return []
    marks = ["outside agent"] if agent else []
    usages = [result.usage(entry.arm) for result in entry.results]
    if any(each.cost is not None for each in usages):
        marks.append("self-reported cost")
    elif any(each.tokens is not None for each in usages):
        marks.append("self-reported tokens")
    endings = [result.arms[agent].ending for result in entry.results if agent in result.arms]
    stopped = {"crashed": endings.count("crashed"), "timed out": endings.count("timed-out")}
    return marks + [f"{count} {how}" for how, count in stopped.items() if count]


def undermined(entry: RowData) -> dict[Dimension, list[Skill | Trap]]:
    """The row's dimensions that rest on what its judge failed in the exam."""
    standing, rubrics = entry.source.standing, entry.source.scores.scorer.rubrics
    return standing.undermined(rubrics[name] for name in entry.cohort.task) if standing else {}


def _has_gaps(source: ScoredRun) -> bool:
    results, arms = source.results.values(), source.order.arms
    unfinished = any(result.problems or set(arms(result.key)) - result.arms.keys() for result in results)
    return unfinished or len(results) < sum(map(len, source.planned.values()))


def notes_on(source: ScoredRun) -> list[str]:
    name, scorer = source.name, source.scores.scorer
    notes = []
    if others := [store.id for store in source.run.scorers() if not scorer.includes(store.scorer)]:
        notes.append(
            f"{name} is shown as scored by {source.scores.id}; --scorer also takes {', '.join(others)}."
        )
    if source.is_rescoring and _has_gaps(source):
        notes.append(f"This scorer has not scored all of {name}; {source.remedy}.")
    if left_out := sum(
        result != source.counted[key] for key, result in source.results.items() if not result.problems
    ):
        notes.append(
            f"{name} is not finished, and quick episodes finish first. So it is scored only up to the first "
            f"gap in its planned order, which leaves out {counted(left_out, 'finished episode')}."
        )
    if unscorable := [each for each in source.scenarios if not scorer.can_score(each)]:
        remedy = f"run `agentloop score {source.run.folder} --judge MODEL`"
        notes.append(f"Only a judge can score {listed(unscorable, 3)}: {remedy}.")
    if agents := [arm.name for arm in source.manifest.settings.arm_specs if arm.kind == "command"]:
        notes.append(
            f"An outside agent ({listed(agents, 4)}) may use another model, render for itself or read files, "
            "and its tokens and cost are self-reported."
        )
    served: defaultdict[str, set[str]] = defaultdict(set)
    for result in source.results.values():
        served[result.key.model].update(result.served_by)
        served["the judge"].update(result.judged_by)
    notes += [
        f"The provider's name for {who} changed within {name}: {', '.join(sorted(names))}."
        for who, names in served.items()
        if len(names) > 1
    ]
    if standing := source.standing:
        notes += [standing.summary, *standing.warnings]
    return notes
