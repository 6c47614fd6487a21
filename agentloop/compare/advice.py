"""What to know before believing a finding, and what the user can do to settle one."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from agentloop.boards.figures import interval
from agentloop.boards.ranking import LEAST_COVERAGE
from agentloop.boards.row_data import RowData, task_of
from agentloop.boards.stats import FEWEST_FAMILIES, mean
from agentloop.compare.contrasts import Contrast
from agentloop.plaintext import counted, listed
from agentloop.trace.arms import STANDARD

CEILING = 0.95
"""First shots that score this leave looking next to nothing to gain."""


def caveats_on(entry: RowData, leads: Sequence[Contrast]) -> Iterator[str]:
    """`entry` is a model's first shots, and `leads` are the contrasts of its sentences."""
    if not leads:
        return
    yield from _missing(entry, leads[0])
    undecided = [each for each in leads if each.finding == "undecided" and not each.tasks_clear]
    if leads[0].metric == "task" and (mean(entry.observe(task_of)) or 0) >= CEILING:
        yield _at_the_ceiling(entry)
    elif undecided and not leads[0].missing and (advice := _to_settle(entry, undecided[0])):
        yield advice
    settings, arm = entry.source.manifest.settings, leads[0].arm
    control = next(
        (each.name for each in STANDARD.values() if each.is_blind_control_of(settings.arm(arm))), None
    )
    if control and not settings.blind_control(arm):
        command = f" {_extend(entry, f'--arms {control}')} adds it." if _can_extend(entry) else ""
        yield f"With no blind arm, looking cannot be told from a second try.{command}"


def each_once(caveats: Mapping[str, Sequence[str]]) -> list[str]:
    """From caveats by model. One that does not hold for all names its models."""
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for title, own in caveats.items():
        for caveat in dict.fromkeys(own):
            holders[caveat].append(title)
    return [
        text if len(titles) == len(caveats) else f"{listed(titles, 3)}: {text}"
        for text, titles in holders.items()
    ]


def _missing(entry: RowData, lead: Contrast) -> Iterator[str]:
    planned = lead.episodes + lead.missing
    if lead.missing and not lead.episodes:
        yield f"Every episode is missing; {entry.source.remedy}."
    elif lead.missing:
        unsafe = "Provisional: " if lead.episodes < LEAST_COVERAGE * planned else ""
        ends = (
            f", and could move the difference anywhere from {interval(*lead.bounds)}" if lead.bounds else ""
        )
        are = "is" if lead.missing == 1 else "are"
        missing = f"{lead.missing:,} of {counted(planned, 'episode')} {are} missing"
        yield f"{unsafe}{missing}{ends}; {entry.source.remedy}."


def _at_the_ceiling(entry: RowData) -> str:
    scorer, said = entry.source.scores.scorer, "already score 95 or more, which leaves little to gain."
    if entry.unseen:
        return f"On unseen tasks, first shots {said} Try `--level 3`."
    judged = " `--metric preference` compares how good they look." if scorer.judge else ""
    if any(each.is_unseen for each in scorer.rubrics.values()):
        return f"Outside the unseen tasks, first shots {said}{judged}"
    return f"First shots {said} `-s replica` has no ceiling.{judged}"


def _to_settle(entry: RowData, contrast: Contrast) -> str | None:
    """Never "add more and look again": ten looks find a false difference about one time in four."""
    if entry.spec.origin == "imported":
        return f"An interval takes {FEWEST_FAMILIES} families." if contrast.low is None else None
    if not _can_extend(entry) or contrast.standard.looks > 1:
        return None
    return (
        "To settle it, start a run with `--until-decided`. "
        "Extending this one until a difference shows would often find a false one."
    )


def _can_extend(entry: RowData) -> bool:
    return entry.spec.origin not in ("imported", "recorded")


def _extend(entry: RowData, flags: str) -> str:
    arms = entry.source.manifest.settings.arm_specs
    config = " --config FILE" if any(arm.needs_settings for arm in arms) else ""
    return f"`agentloop extend {shlex.quote(entry.source.name)}{config} {flags}`"
