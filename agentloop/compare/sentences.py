"""Says in plain words what a model's contrasts show, and no more than they show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from agentloop.boards.caveats import marks_of
from agentloop.boards.figures import dollars, in_points, interval, points
from agentloop.boards.pace import pace_of
from agentloop.boards.row_data import RowData
from agentloop.boards.stats import is_clear
from agentloop.compare.advice import caveats_on
from agentloop.compare.contrasts import Contrast
from agentloop.plaintext import counted, listed
from agentloop.records import Record


class Headline(Record):
    model: str
    run: str
    contrast: str
    """The one that the sentence is about: the main arm against the best control that the run has."""
    sentence: str
    caveats: tuple[str, ...]
    marks: tuple[str, ...]
    others: tuple[str, ...] = ()
    """A sentence for each of its other workflows."""
    unseen: bool = False


def headline(entry: RowData, contrasts: Sequence[Contrast]) -> Headline:
    """`contrasts` are those of the entry's model, in any arm."""
    leads = leading(entry, contrasts)
    sentences = [_with_pace(entry, each) for each in leads]
    return Headline(
        model=entry.model,
        run=entry.source.name,
        contrast=leads[0].contrast if leads else "",
        sentence=sentences[0] if leads else "there are only first shots, so there is no gain to measure.",
        caveats=tuple(caveats_on(entry, leads)),
        marks=marks_of(entry),
        others=tuple(sentences[1:]),
        unseen=entry.unseen,
    )


def leading(entry: RowData, contrasts: Sequence[Contrast]) -> list[Contrast]:
    """For each of a model's workflows, the contrast that says most. The main arm's comes first."""
    settings = entry.source.manifest.settings
    strongest = (_strongest([each for each in contrasts if each.arm == arm]) for arm in settings.arms)
    leads = sorted(
        filter(None, strongest),
        key=lambda each: (each.mean is None, each.control, each.arm != settings.lead_arm),
    )
    return leads[:1] + [each for each in leads[1:] if not each.control]


def _strongest(contrasts: Sequence[Contrast]) -> Contrast | None:
    """A baseline says more than the first shot, and baselines come strongest first."""
    return min(contrasts, key=lambda each: (each.mean is None, each.over is None), default=None)


def findings(models: Mapping[str, tuple[RowData, Sequence[Contrast]]]) -> list[str]:
    """The sentences of several models, by title. What the data cannot tell of many is said once."""
    groups: defaultdict[object, list[tuple[str, RowData, Contrast]]] = defaultdict(list)
    for title, (entry, contrasts) in models.items():
        for lead in leading(entry, contrasts):
            shared = _is_open(lead) and not _why_open(lead)
            groups[lead.doing, lead.doing_over, shared or title].append((title, entry, lead))
    sentences = []
    for (title, entry, lead), *others in groups.values():
        if others:
            each = [f"{name} ({one.task.shown})" for name, _, one in [(title, entry, lead), *others]]
            sentences.append(f"The data {_cannot_tell(lead)} for {listed(each, 3)}.")
        else:
            sentences.append(f"{title}: {_with_pace(entry, lead)}")
    return sentences


def _with_pace(entry: RowData, contrast: Contrast) -> str:
    """On unseen tasks looking helps by construction, so the question is how well."""
    if not entry.unseen:
        return sentence(contrast)
    row = replace(entry, arm=contrast.arm)
    said, found = f"on unseen tasks, {sentence(contrast)}", pace_of(row)
    if found.pace is None:
        return said
    said += f" The pace of {contrast.arm}, its mean over the revisions, was {points(found.pace)}"
    said += f", and {found.reached_90} of {found.paced} episodes reached 90"
    if found.turns_to_90 is None:
        return f"{said}."
    said += f", after {found.turns_to_90:.1f} revisions on average."
    cost = found.cost_to_90
    return said if cost is None else f"{said} With the failures, each of those cost {dollars(cost)}."


def sentence(contrast: Contrast) -> str:
    doing, over, task = contrast.doing, contrast.doing_over, contrast.task
    if contrast.mean is None:
        return f"no episode has a score for both {doing} and {over}, so there is nothing to compare."
    if _is_open(contrast):
        return _open(contrast)
    here = contrast.standard.on_these_tasks or contrast.finding == "undecided"
    low, high = (task.tasks_low, task.tasks_high) if here else (task.low, task.high)
    spread = f"95% CI {interval(low, high)}"
    if low == high:
        spread = "no spread" if here else f"the same in all {_families(contrast)}"
    spread = f"on these tasks, {spread}" if here else spread
    if (task.tasks_finding if here else task.finding) in ("better", "worse"):
        said = _moved(contrast, spread)
    else:
        near = f"came within {in_points(contrast.standard.margin)} of {over}"
        said = f"{doing} {near} ({task.shown}, {spread}){_price(contrast)}."
    if contrast.finding == "undecided":
        return f"{said} The data cannot tell whether that holds for other families."
    return said


def _is_open(contrast: Contrast) -> bool:
    return contrast.finding == contrast.task.tasks_finding == "undecided"


def _open(contrast: Contrast) -> str:
    if why := _why_open(contrast):
        did = "led" if (contrast.mean or 0) > 0 else "trailed"
        size = f"{points(abs(contrast.mean or 0))} {_points(contrast)}"
        return f"{contrast.doing} {did} {contrast.doing_over} by {size}, but {why}."
    low, high = contrast.task.deciding_interval
    here = "on these tasks, " if contrast.standard.on_these_tasks else ""
    spread = f"on {_families(contrast)}" if low is None else f"({here}95% CI {interval(low, high)})"
    if contrast.unchanged == contrast.episodes:
        same = f"scored the same as {contrast.doing_over} in {counted(contrast.episodes, 'episode')}"
        same += ", too few to rule out a difference" + ("" if low is None else f" {spread}")
        return f"{contrast.doing} {same}{_price(contrast)}."
    seen = f"{contrast.task.shown} {_points(contrast)} {spread}"
    return f"the data {_cannot_tell(contrast)}: {seen}{_price(contrast)}."


def _why_open(contrast: Contrast) -> str | None:
    """Why an interval that is clear of 0 is still no finding."""
    low, high = contrast.task.deciding_interval
    if low is None or high is None or low <= 0 <= high:
        return None
    if is_clear(contrast.tasks_p if contrast.standard.on_these_tasks else contrast.p):
        return "among this many workflows one gap this large could be chance"
    return "the missing episodes could overturn that"


def _families(contrast: Contrast) -> str:
    return counted(contrast.families, "family", "families")


def _cannot_tell(contrast: Contrast) -> str:
    return f"cannot tell whether {contrast.doing} beats {contrast.doing_over}"


def _moved(contrast: Contrast, sure: str) -> str:
    change = contrast.mean or 0.0
    size = f"{points(abs(change))} {_points(contrast)} ({sure})"
    did = f"added {size} over" if change > 0 else f"lost {size} against"
    return f"{contrast.doing} {did} {contrast.doing_over}{_price(contrast)}."


def _points(contrast: Contrast) -> str:
    return "points" if contrast.metric == "task" else f"{contrast.metric} points"


def _price(contrast: Contrast) -> str:
    for ratio, what in ((contrast.cost_ratio, "cost"), (contrast.token_ratio, "tokens")):
        if ratio is not None:
            return f", for {times(ratio)} times the {what}"
    return ""


def times(ratio: float) -> str:
    return f"{ratio:.1f}" if ratio >= 0.1 else f"{ratio:.1g}"
