"""The chart of what each workflow had scored by the time that it had spent the same as the others."""

from collections.abc import Sequence
from dataclasses import replace

from agentloop.boards.figures import points
from agentloop.boards.row_data import Reader, RowData, measured_of, task_of
from agentloop.boards.stats import mean
from agentloop.compare.spend import CUT_SHORT, Spend, Stage, Unit, amount_of, is_known, stage_at, stages
from agentloop.report.axes import spending_axis
from agentloop.report.charts import MEASURES, Chart, covering, line_chart, named_lines, scenarios_scored
from agentloop.report.links import SiteLinks
from agentloop.report.plot import Point
from agentloop.trace.manifest import EpisodeKey

_MOST_POINTS = 16
_Episodes = dict[EpisodeKey, list[Stage]]


def score_against_spend(entries: Sequence[RowData], links: SiteLinks) -> Chart | None:
    """Against calls if a price is unknown. Each point is what `compare --at-cost` or `--at-calls` gives."""
    entries = [each for each in entries if each.scored]
    priced = all(is_known(each, "cost") and each.scored[0][0].usage(each.arm).cost for each in entries)
    unit: Unit = "cost" if priced else "calls"
    rows = [
        (entry, {result.key: stages(entry, entry.arm, result) for result, _ in entry.scored})
        for entry in entries
        if entry.arm and is_known(entry, unit)
    ]
    scores = (stage.score for _, episodes in rows for own in episodes.values() for stage in own)
    measured = not all(score and score.judged for score in scores)
    read = measured_of if measured else task_of
    curves = [(entry, _curve(entry, own, unit, read)) for entry, own in rows]
    curves = [(entry, curve) for entry, curve in curves if curve]
    if not any(len(set(curve.values())) > 1 for _, curve in curves):
        return None
    written, spent = MEASURES[unit][1], [amount for _, curve in curves for amount in curve]
    x, position = spending_axis(f"{unit} allowed for an episode", spent, written, 6)
    lines = []
    for (entry, curve), line in zip(curves, named_lines([entry for entry, _ in curves]), strict=True):
        href = links.gallery_of(entry, entry.arm).href()
        dots = [
            Point(position(amount), 100 * score, href, f"{line.name}: {points(score)} at {written(amount)}")
            for amount, score in curve.items()
        ]
        lines.append(replace(line, points=dots))
    about = covering(scenarios_scored(entry, read) for entry, _ in curves)
    about += f" Each episode as it stood at that spend, first shot included. {CUT_SHORT}"
    return line_chart("Score at equal spend", about, x, lines, links, measured=measured)


def _curve(entry: RowData, episodes: _Episodes, unit: Unit, read: Reader) -> dict[float, float]:
    """From the amount that buys every first shot to the one that lets every episode finish."""
    amounts = [[round(amount_of(stage.spent, unit), 9) for stage in own] for own in episodes.values()]
    least = max(own[0] for own in amounts)
    steps = sorted({amount for own in amounts for amount in own if amount >= least})
    if unit == "calls":
        steps = list(range(int(least), int(steps[-1]) + 1))
    if len(steps) > _MOST_POINTS:
        steps = [steps[(len(steps) - 1) * n // (_MOST_POINTS - 1)] for n in range(_MOST_POINTS)]

    def score_at(amount: float) -> float | None:
        stood = ((key, stage_at(Spend(unit=unit, amount=amount), own)) for key, own in episodes.items())
        return mean(entry.observations((key, read(at.score)) for key, at in stood if at and at.score))

    return {amount: score for amount in steps if (score := score_at(amount)) is not None}
