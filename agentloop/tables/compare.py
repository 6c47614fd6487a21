"""A comparison as tables, each narrow enough for 80 columns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Protocol

from agentloop.boards.difference import Difference
from agentloop.boards.figures import UNKNOWN, dollars, points
from agentloop.boards.stats import FEWEST_FAMILIES
from agentloop.compare.comparison import Bill, Comparison, title_among
from agentloop.compare.contrasts import Contrast, Spending
from agentloop.compare.head_to_head import Match, Side
from agentloop.compare.sentences import Headline, times
from agentloop.compare.turns import Curve, Step, Stops
from agentloop.scenario.schema import DIMENSIONS
from agentloop.tables.sheet import Lines, Sheet

_Shown = Callable[[float | None], str]
_MOST_MATCHES = 15
_SCALES = {"task": "Score by turn", "measured": "Score by turn, measured items alone"}


class _OfAModel(Protocol):
    @property
    def model(self) -> str: ...
    @property
    def run(self) -> str: ...
    @property
    def unseen(self) -> bool: ...


def title_of(comparison: Comparison, row: Headline | Side) -> str:
    """The model, and its run if another run has it too."""
    return title_among(comparison.headlines, row.model, row.run)


def belongs(record: _OfAModel, headline: Headline) -> bool:
    return (record.model, record.run, record.unseen) == (headline.model, headline.run, headline.unseen)


def model_sheets(comparison: Comparison, headline: Headline) -> list[Sheet]:
    """One model's tables. Models never share one, since their conditions may differ."""
    contrasts = Lines(
        each for each in (*comparison.contrasts, *comparison.controls) if belongs(each, headline)
    )
    scored = Lines(each for each in contrasts.records if each.episodes)
    curves = [each for each in comparison.curves if belongs(each, headline)]
    return [
        *_contrasts(contrasts),
        *_paces(scored),
        *_sources(scored),
        *_families(scored),
        *_dimensions(scored),
        *(sheet for scale in _SCALES for sheet in _turns([each for each in curves if each.scale == scale])),
        *_stops(Lines(each for each in comparison.stops if belongs(each, headline))),
        *_bill(next(each for each in comparison.bills if belongs(each, headline))),
    ]


def _contrasts(lines: Lines[Contrast]) -> list[Sheet]:
    def ratio(value: float | None) -> str:
        return UNKNOWN if value is None else f"{times(value)}x"

    few = any(0 < each.families < FEWEST_FAMILIES for each in lines.records)
    return lines.sheet(
        "Contrasts",
        f"{lines.records[0].metric if lines.records else 'task'}, in points out of 100, paired by episode",
        lines.key("contrast", lambda each: each.contrast),
        lines.always("points", lambda each: each.task.shown, id="score"),
        lines.telling("95% CI", lambda each: each.task.shown_interval),
        lines.telling("on these tasks", lambda each: each.task.shown_on_these_tasks),
        lines.telling("p (Holm)", lambda each: _p_value(each.p_holm) if each.p_holm != each.p else UNKNOWN),
        lines.always("families", lambda each: each.families),
        lines.always("episodes", lambda each: each.episodes),
        lines.telling("missing", lambda each: each.missing, id="missing"),
        lines.telling("cost", lambda each: ratio(each.cost_ratio)),
        lines.telling("tokens", lambda each: ratio(each.token_ratio)),
        lines.telling("time", lambda each: ratio(each.time_ratio)),
        notes=[f"There is no interval under {FEWEST_FAMILIES} families."] if few else [],
    )


def _p_value(p: float | None) -> str:
    return UNKNOWN if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _paces(lines: Lines[Contrast]) -> list[Sheet]:
    def sheet(title: str, about: str, test: Callable[[Contrast], Difference], shown: _Shown) -> list[Sheet]:
        def between(low: float | None, high: float | None) -> str:
            return UNKNOWN if low is None or high is None else f"{shown(low)} to {shown(high)}"

        known = Lines(each for each in lines.records if each.over and test(each).mean is not None)
        return known.sheet(
            title,
            about,
            known.key("contrast", lambda each: each.contrast),
            known.always("difference", lambda each: shown(test(each).mean)),
            known.telling("95% CI", lambda each: between(test(each).low, test(each).high)),
            known.telling(
                "on these tasks", lambda each: between(test(each).tasks_low, test(each).tasks_high)
            ),
            known.telling("p (Holm)", lambda each: _p_value(test(each).p_holm)),
        )

    return [
        *sheet("Pace", "the mean measured score over the revisions", lambda each: each.pace, points),
        *sheet("Cost to 90", "of one success, with the failures", lambda each: each.cost_to_90, dollars),
    ]


def _sources(lines: Lines[Contrast]) -> list[Sheet]:
    return lines.sheet(
        "Where it came from",
        "repair is where the first shot did not render",
        lines.key("contrast", lambda each: each.contrast),
        lines.always("repair", lambda each: each.repair.shown, id="repair"),
        lines.always("refinement", lambda each: each.refinement.shown),
        lines.telling("measured alone", lambda each: each.measured.shown),
        lines.telling("its 95% CI", lambda each: each.measured.shown_interval),
    ) + lines.sheet(
        "Episodes",
        "by what became of their score",
        lines.key("contrast", lambda each: each.contrast),
        lines.always("improved", lambda each: each.improved, id="improved"),
        lines.always("unchanged", lambda each: each.unchanged, id="unchanged"),
        lines.always("made worse", lambda each: each.worsened, id="worsened"),
    )


def _families(lines: Lines[Contrast]) -> list[Sheet]:
    """Of each workflow against its strongest baseline, which comes first after the first shot."""
    contrasts = sorted((each for each in lines.records if not each.control), key=lambda each: not each.over)
    leads = [
        next(each for each in contrasts if each.arm == arm) for arm in dict.fromkeys(e.arm for e in contrasts)
    ]
    parts = Lines(
        (each, name) for each in leads for name in sorted(each.by_family, key=lambda n: -each.by_family[n])
    )
    return parts.sheet(
        "By family",
        "the largest gain first",
        parts.key("contrast", lambda part: part[0].contrast),
        parts.key("family", lambda part: part[1]),
        parts.always("points", lambda part: points(part[0].by_family[part[1]], signed=True), id="score"),
    )


def _dimensions(lines: Lines[Contrast]) -> list[Sheet]:
    contrasts = [each for each in lines.records if not each.control] or lines.records
    parts = Lines((each, name) for each in contrasts for name in DIMENSIONS if name in each.dimensions)
    return parts.sheet(
        "By dimension",
        "not corrected for the number of intervals",
        parts.key("contrast", lambda part: part[0].contrast),
        parts.key("dimension", lambda part: part[1]),
        parts.always("points", lambda part: part[0].dimensions[part[1]].shown, id="score"),
        parts.telling("95% CI", lambda part: part[0].dimensions[part[1]].shown_interval),
        parts.always("families", lambda part: part[0].dimensions[part[1]].families),
    )


def _turns(curves: Sequence[Curve]) -> list[Sheet]:
    if not curves or len(curves[0].steps) < 2:
        return []

    def items(step: Step, count: int | None) -> object:
        return count if step.turn and count is not None else UNKNOWN

    lines: Lines[tuple[Curve, Step]] = Lines((curve, step) for curve in curves for step in curve.steps)
    return lines.sheet(
        _SCALES[curves[0].scale],
        "stopped episodes carried forward",
        lines.key("arm", lambda line: line[0].arm),
        lines.key("turn", lambda line: line[1].turn),
        lines.always("score", lambda line: points(line[1].score)),
        lines.always("drawings", lambda line: line[1].drawn),
        lines.telling("not rendered", lambda line: line[1].unrendered),
        lines.always("items fixed", lambda line: items(line[1], line[1].fixed)),
        lines.always("items broken", lambda line: items(line[1], line[1].broken)),
    )


def _stops(lines: Lines[Stops]) -> list[Sheet]:
    return lines.sheet(
        "Stopping and slipping",
        "a slip is a revision that made a drawing worse",
        lines.key("arm", lambda each: each.arm),
        lines.telling("slips", lambda each: f"{each.worse} of {each.compared}" if each.compared else UNKNOWN),
        lines.always("stopped early", lambda each: f"{each.early} of {each.episodes}"),
        lines.always("said done", lambda each: f"{each.done} of {each.episodes}"),
        lines.telling(
            "with a measured item failing",
            lambda each: f"{each.premature} of {each.checkable}" if each.checkable else UNKNOWN,
            id="premature",
        ),
    )


def _bill(bill: Bill) -> list[Sheet]:
    parts = [*bill.drawing.items(), ("judge", bill.judging)]
    lines: Lines[tuple[Bill, str, Spending]] = Lines((bill, *part) for part in parts if part[1].calls)
    return lines.sheet(
        "Spending",
        "each arm without the first shot, and the judge apart",
        lines.key("part", lambda line: line[1]),
        lines.always("calls", lambda line: f"{line[2].calls:,}"),
        lines.always("tokens", lambda line: "unknown" if line[2].tokens is None else f"{line[2].tokens:,}"),
        lines.always("cost", lambda line: dollars(line[2].cost)),
        lines.always("seconds", lambda line: f"{line[2].seconds:,.1f}"),
    )


def match_sheets(comparison: Comparison, *, only_across: bool = False) -> list[Sheet]:
    """`only_across` leaves the pairs that no one ranking holds."""
    groups: defaultdict[str, list[Match]] = defaultdict(list)
    for match in comparison.matches:
        if match.differs or not only_across:
            groups[match.group].append(match)
    return [sheet for group in groups.values() for sheet in _matches(comparison, group)]


def _nearest(matches: Sequence[Match]) -> list[Match]:
    """Each row against the one just ahead of it, and against the nearest that is clearly ahead."""
    nearest = {(match.behind, match.clear): match for match in matches}  # they come widest first
    return [match for match in matches if nearest[match.behind, match.clear] is match]


def _matches(comparison: Comparison, matches: Sequence[Match]) -> list[Sheet]:
    def verdict(match: Match) -> str:
        if match.provisional:
            return "too much missing"
        if match.clear:
            return "clear"
        return "level" if match.finding in ("unchanged", "negligible") else "cannot tell"

    lines = Lines(matches if len(matches) <= _MOST_MATCHES else _nearest(matches))
    differs = dict.fromkeys(each for match in matches for each in match.differs)
    notes = []
    if differs:
        notes.append(f"These differ too: {'; '.join(differs)}. Only unchanged scenarios are paired.")
    if len(lines.records) < len(matches):
        notes.append(
            f"Each row is shown against those nearest above it; the JSON has all {len(matches)} pairs."
        )
    title = f"Head to head, {lines.records[0].arm or 'first shots'}"
    return lines.sheet(
        f"{title} on unseen tasks" if matches[0].unseen else title,
        "paired by scenario, with Holm's correction",
        lines.key("ahead", lambda match: title_of(comparison, match.ahead)),
        lines.key("behind", lambda match: title_of(comparison, match.behind)),
        lines.always("points", lambda match: match.shown, id="score"),
        lines.telling("95% CI", lambda match: match.shown_interval),
        lines.telling("on these tasks", lambda match: match.shown_on_these_tasks),
        lines.telling("p (Holm)", lambda match: _p_value(match.p_holm if match.low != match.high else None)),
        lines.always("result", verdict, numeric=False),
        notes=notes,
    )
