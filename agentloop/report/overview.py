"""Which charts and tables the front page, the boards and the models' pages show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from markupsafe import Markup

from agentloop.boards.board import Boards
from agentloop.boards.caveats import marks_of
from agentloop.boards.cohorts import Cohort
from agentloop.boards.row_data import RowData
from agentloop.compare.comparison import Comparison
from agentloop.compare.sentences import Headline
from agentloop.compare.turns import Curve
from agentloop.report import charts
from agentloop.report.charts import Chart
from agentloop.report.gallery import Gallery, Strip
from agentloop.report.gallery_builder import IMPROVED, UNCHANGED, WORSENED
from agentloop.report.links import SiteLinks, whose
from agentloop.report.plot import MARKERS
from agentloop.report.spend_chart import score_against_spend
from agentloop.scenario.schema import DIMENSIONS, Kind
from agentloop.tables.boards import sheets
from agentloop.tables.compare import belongs, model_sheets, title_of
from agentloop.tables.sheet import Sheet


@dataclass(frozen=True)
class ModelView:
    title: str
    headline: Headline
    page: str
    evidence: Gallery
    """The pairs behind the headline."""
    forest: Markup | None
    samples: dict[str, Strip]
    sheets: list[Sheet]
    galleries: dict[str, Gallery]
    charts: Sequence[Chart] = ()


@dataclass(frozen=True)
class ChartGroup:
    cohort: Cohort
    runs: list[str]
    charts: list[Chart]
    caveats: str = ""


def model_views(comparison: Comparison, links: SiteLinks, entries: Sequence[RowData] = ()) -> list[ModelView]:
    views = []
    for each in comparison.headlines:
        contrasts = [contrast for contrast in comparison.contrasts if belongs(contrast, each)]
        controls = [contrast for contrast in comparison.controls if belongs(contrast, each)]
        evidence = links.gallery_of(each, each.contrast)
        rows = [entry for entry in entries if entry.arm and belongs(entry, each)]
        curves = [curve for curve in comparison.curves if belongs(curve, each)]
        drawn = [
            *charts.score_by_turn("", curves, links),
            score_against_spend(rows, links),
            charts.first_against_final(rows, links),
        ]
        views.append(
            ModelView(
                title=title_of(comparison, each),
                headline=each,
                page=links.model_page(each.run, each.model),
                evidence=evidence,
                forest=charts.forest(contrasts or controls, comparison.contrasts, links),
                samples=_samples(evidence),
                sheets=model_sheets(comparison, each),
                galleries=links.galleries(*whose(each)),
                charts=list(filter(None, drawn)),
            )
        )
    return views


def board_tables(boards: Boards) -> list[tuple[Sheet, Sheet]]:
    """Each board, and apart from it the parts of its score, since a page cannot hold both side by side."""
    parts = {*DIMENSIONS, *get_args(Kind)}
    tables = []
    for sheet in sheets(boards):
        main = tuple(column for column in sheet.columns if column.id not in parts)
        split = tuple(column for column in sheet.columns if column.key or column.id in parts)
        tables.append((replace(sheet, columns=main), replace(sheet, columns=split)))
    return tables


def chart_groups(entries: Sequence[RowData], comparison: Comparison, links: SiteLinks) -> list[ChartGroup]:
    groups = []
    for group in charts.comparable(entries):
        members = set(map(whose, group))
        curves = _most_telling([curve for curve in comparison.curves if whose(curve) in members])
        if len(members) == 1:
            by_turn = charts.score_by_turn("", curves, links)
        else:
            arms = {curve.arm: [each for each in curves if each.arm == curve.arm] for curve in curves}
            by_turn = [chart for arm, own in arms.items() for chart in charts.score_by_turn(arm, own, links)]
        by_spend = score_against_spend(group, links) if 1 < len(group) <= MARKERS else None
        by_cost = list(filter(None, [charts.score_against_cost(group, links), by_spend]))
        priced = any(result.usage(entry.arm).cost for entry in group for result in entry.results)
        cohort, runs = group[0].cohort, list(dict.fromkeys(entry.run for entry in group))
        marks = (mark for entry in group for mark in marks_of(entry) if mark not in cohort.conditions)
        tasks = ["unseen tasks"] if cohort.unseen else []
        caveats = dict.fromkeys([*tasks, *(f"run {run}" for run in runs), cohort.limits_and_judge, *marks])
        drawn = by_cost + by_turn if priced else by_turn + by_cost
        groups.append(ChartGroup(cohort, runs, drawn, ", ".join(caveats)))
    return [group for group in groups if group.charts]


def _most_telling(curves: Sequence[Curve]) -> list[Curve]:
    """The whole score if the judge saw every turn. If not, the measured score, which every turn has."""
    whole = [curve for curve in curves if curve.scale == "task"]
    if whole and all(step.score is not None for curve in whole for step in curve.steps):
        return whole
    return [curve for curve in curves if curve.scale == "measured"] or whole


def _samples(pairs: Gallery) -> dict[str, Strip]:
    """The middle and the worst stand beside the best, so that the page is no advertisement."""
    if IMPROVED not in pairs.sections:  # first shots alone
        return {}
    ordered = [*pairs.sections[IMPROVED], *pairs.sections[UNCHANGED], *reversed(pairs.sections[WORSENED])]
    if len(ordered) < 3:
        return dict(
            zip(("Best pair", "Worst pair") if ordered[1:] else ("The only pair",), ordered, strict=False)
        )
    return {"Best pair": ordered[0], "Median pair": ordered[len(ordered) // 2], "Worst pair": ordered[-1]}
