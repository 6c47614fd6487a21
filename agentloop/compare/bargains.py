"""The buyer's question: does a cheap model with a loop reach a dear model's first shot, and for how much?"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from agentloop.boards.difference import Difference, corrected
from agentloop.boards.figures import in_points, interval, percent, points
from agentloop.boards.row_data import Metric, RowData
from agentloop.boards.row_scores import RowScores
from agentloop.boards.stats import ROUNDING, holm_where_tested, is_clear
from agentloop.compare.head_to_head import Side
from agentloop.compare.sentences import times
from agentloop.records import Record

Answer = Literal["beats", "reaches", "falls-short", "undecided"]


class Bargain(Record):
    cheap: Side
    """With its cheapest workflow that is shown to reach `dear`, or else its best."""
    dear: Side
    """The model whose first shots cost most. If a price is unknown, the one whose first shots score most."""
    gap: Difference
    """`cheap`'s finals minus `dear`'s first shots, corrected for all the rows that were tried."""
    answer: Answer
    """It reaches if it is shown to be behind by less than the margin."""
    cost_share: float | None
    """Of the price of `dear`'s first shot, for an episode."""
    sentence: str


def bargains_among(rows: Sequence[tuple[str, RowData]], metric: Metric) -> list[Bargain]:
    """`rows` share a looped board, and each comes with the title of its model. The best bargain is first."""
    metric = "measured" if metric == "pace" else metric
    firsts = {title: RowScores.of(entry.first_shots, metric) for title, entry in rows}
    prices = {title: _price(each.entry) for title, each in firsts.items() if each.values}
    priced = None not in prices.values()
    worth = {title: (prices[title] if priced else firsts[title].mean) or 0.0 for title in prices}
    if len(worth) < 2:
        return []
    dear = max(worth, key=worth.__getitem__)
    tried = [
        (title, own)
        for title, entry in rows
        if worth.get(title, worth[dear]) < worth[dear] - ROUNDING
        and (own := RowScores.of(entry, metric)).values
    ]
    gaps = corrected([own.minus(firsts[dear]) for _, own in tried])
    near = holm_where_tested([gap.p_not_behind for gap in gaps])
    by_model: defaultdict[str, list[Bargain]] = defaultdict(list)
    for (title, own), gap, p in zip(tried, gaps, near, strict=True):
        if gap.mean is not None:
            names = f"{title} with {own.entry.arm}", f"the first shot of {dear}"
            by_model[title].append(_bargain(own.entry, firsts[dear].entry, gap, _answer(gap, p), names))
    return sorted((min(each, key=_appeal) for each in by_model.values()), key=_appeal)


def _price(entry: RowData) -> float | None:
    costs = [result.usage(entry.arm).cost for result, _ in entry.scored]
    return None if not costs or None in costs else fmean(cost or 0.0 for cost in costs)


def _answer(gap: Difference, p_not_behind: float | None) -> Answer:
    found = {gap.finding, gap.tasks_finding}
    if "better" in found:
        return "beats"
    if is_clear(p_not_behind):
        return "reaches"
    return "falls-short" if "worse" in found else "undecided"


def _appeal(bargain: Bargain) -> tuple[bool, float, float]:
    enough = bargain.answer in ("beats", "reaches")
    return not enough, (bargain.cost_share or 0.0) if enough else 0.0, -(bargain.gap.mean or 0.0)


def _bargain(
    cheap: RowData, dear: RowData, gap: Difference, answer: Answer, names: tuple[str, str]
) -> Bargain:
    ours, theirs = _price(cheap), _price(dear)
    share = ours / theirs if ours is not None and theirs else None
    who, whom = names
    claim = {
        "beats": f"{who} beat {whom}",
        "reaches": f"{who} came within {in_points(gap.standard.margin)} of {whom}",
        "falls-short": f"{who} fell short of {whom}",
        "undecided": f"The data cannot tell whether {who} reaches {whom}",
    }[answer]
    return Bargain(
        cheap=Side(model=cheap.model, run=cheap.run, arm=cheap.arm),
        dear=Side(model=dear.model, run=dear.run),
        gap=gap,
        answer=answer,
        cost_share=share,
        sentence=f"{claim} ({_spread(gap, answer)}){_share(share)}.",
    )


def _share(share: float | None) -> str:
    if share is None:
        return ""
    return f", for {percent(share)} of its cost" if share < 1 else f", for {times(share)} times its cost"


def _spread(gap: Difference, answer: Answer) -> str:
    """With the interval over families, unless only the one on these tasks gives the answer."""
    families_answer = {
        "reaches": gap.low is not None and gap.low > -gap.standard.margin,
        "undecided": gap.low is not None,
    }.get(answer, gap.families_finding in ("better", "worse"))
    said = f"{points(gap.mean, signed=True)} points"
    if families_answer and not gap.standard.on_these_tasks:
        return f"{said}, 95% CI {gap.shown_interval}"
    if gap.tasks_low is None:
        return said
    return f"{said}, on these tasks 95% CI {interval(gap.tasks_low, gap.tasks_high)}"
