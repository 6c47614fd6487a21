"""The front page's first words: did looking help?"""

from collections import defaultdict
from collections.abc import Sequence

from agentloop.boards.row_data import RowData
from agentloop.compare.contrasts import Contrast
from agentloop.compare.summary import Summary
from agentloop.plaintext import listed
from agentloop.report.links import whose
from agentloop.trace.events import Arm

_YES, _YES_HERE = "Yes{}.", "On these tasks, yes{}."
_REVISING = "Revising helped{}, but no control shows that looking is why."
_REVISING_HERE = "On these tasks revising helped{}, but no control shows that looking is why."
_NO, _NO_HERE, _OPEN = "No{}.", "On these tasks, no{}.", "The data cannot tell{}."
_BETTER_WAY = {
    _YES: "One way of looking beat another{}.",
    _YES_HERE: "On these tasks, one way of looking beat another{}.",
}
_NO_GAIN = {"worse", "negligible", "unchanged"}


def did_looking_help(summary: Summary, entries: Sequence[RowData], contrasts: Sequence[Contrast]) -> str:
    """For each model of a ranking. It is empty if none had a workflow that looks."""
    titles = {whose(row.on_board): row.title for row in summary.rows}
    models: defaultdict[str, list[str]] = defaultdict(list)
    for model, title in titles.items():
        arms = [each.workflow for each in entries if whose(each) == model and each.workflow]
        looking = {arm.name for arm in arms if arm.sees and not arm.control}
        if own := [each for each in contrasts if whose(each) == model and each.arm in looking]:
            models[_answer(own, looking)].append(title)
    if len(titles) == 1:
        return "".join(verdict.format("") for verdict in models)
    return " ".join(verdict.format(f" for {_named(own, len(titles))}") for verdict, own in models.items())


def _answer(contrasts: Sequence[Contrast], looking: set[Arm]) -> str:
    """A workflow must beat its strongest control, which comes first. One with none may still beat another."""
    controlled = {each.arm: each for each in reversed(contrasts) if each.over not in (None, *looking)}
    if not controlled:
        return _verdict([each for each in contrasts if each.over is None])
    if (verdict := _verdict([*controlled.values()])) in _BETTER_WAY:
        return verdict
    others = [each for each in contrasts if each.arm not in controlled and each.over]
    verdict = _verdict([*controlled.values(), *others])
    return _BETTER_WAY.get(verdict, verdict)


def _verdict(contrasts: Sequence[Contrast]) -> str:
    """Their findings are corrected for the number of workflows, so one win is enough."""
    beyond = {each.task.families_finding for each in contrasts}
    here = {each.task.tasks_finding for each in contrasts}
    if any(each.standard.on_these_tasks for each in contrasts):
        beyond = {"undecided"}
    controlled = any(each.over for each in contrasts)
    if "better" in beyond:
        return _YES if controlled else _REVISING
    if "better" in here:
        return _YES_HERE if controlled else _REVISING_HERE
    return _NO if beyond <= _NO_GAIN else _NO_HERE if here <= _NO_GAIN else _OPEN


def _named(titles: Sequence[str], among: int) -> str:
    """Names can be long, and the answer has to fit a phone."""
    names = listed(titles, 3)
    return names if len(names) <= 40 else f"{len(titles)} of the {among} models"
