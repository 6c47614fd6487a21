"""What the front page says: what was measured, each ranking with its charts, and the cost."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from agentloop.boards.figures import dollars
from agentloop.boards.row_data import RowData
from agentloop.boards.scored_run import ScoredRun
from agentloop.compare.comparison import Comparison
from agentloop.compare.summary import Summary, SummaryRow
from agentloop.models.protocol import Usage
from agentloop.plaintext import counted, listed
from agentloop.report.answer import did_looking_help
from agentloop.report.episodes import arms_of, keys_of
from agentloop.report.scenarios import Attempt, ScenarioView
from agentloop.tables.sheet import Sheet
from agentloop.tables.summary import best_and_cheapest, particulars, summary_sheet, top_title
from agentloop.trace.events import FIRST


@dataclass(frozen=True)
class Ranking:
    sheet: Sheet
    best: SummaryRow | None
    sentences: list[str]
    findings: Sequence[str]
    top_title: str
    answer: str
    """To the page's title."""

    @classmethod
    def of(cls, summary: Summary, entries: Sequence[RowData], comparison: Comparison) -> "Ranking":
        best = None if summary.best is None else summary.rows[summary.best]
        sentences = [*best_and_cheapest(summary), *particulars(summary)]
        answer = did_looking_help(summary, entries, comparison.contrasts)
        if not summary.cohort.arm and sentences:
            answer, *sentences = sentences
        return cls(summary_sheet(summary), best, sentences, summary.findings, top_title(summary), answer)


def what_was_measured(sources: Sequence[ScoredRun]) -> str:
    keys = [key for source in sources for key in keys_of(source)]
    models = counted(len({key.model for key in keys}), "model")
    scenarios = counted(len({key.scenario for key in keys}), "scenario")
    arms = list(dict.fromkeys(arm for source in sources for arm in arms_of(source)))
    looped = f", then tried to improve each drawing ({listed(arms, 6)})" if arms else ""
    runs = ("the runs " if sources[1:] else "the run ") + listed([source.name for source in sources], 3)
    names = {each.written_in.title for source in sources for each in source.scores.scorer.rubrics.values()}
    languages = listed(sorted(names), 6)
    return f"{models} drew {scenarios} as {languages}{looped}: {counted(len(keys), 'episode')} in {runs}."


def total_cost(comparison: Comparison, judging: Iterable[Usage]) -> str:
    """`judging` has each call once. The bills do not, since models that drew alike share a verdict."""
    parts = {
        "drawing": [each.cost for bill in comparison.bills for each in bill.drawing.values()],
        "judging": [each.cost for each in judging],
    }
    known = {name: sum(filter(None, costs)) for name, costs in parts.items() if set(costs) - {None}}
    unpriced = any(None in costs for costs in parts.values())
    if unpriced and not any(known.values()):
        return "Total cost: unknown, since no price was recorded."
    split = " and ".join(f"{dollars(cost)} for {name}" for name, cost in known.items() if cost)
    total = dollars(sum(known.values())) + (f" ({split})" if split else "")
    if unpriced:
        return f"Total cost: at least {total}, since some calls have no price."
    return f"Total cost: {total}."


def shared_cost(comparison: Comparison) -> str | None:
    """Why the costs of the rows add up to more than the total for drawing."""
    shared = [bill.drawing[FIRST].cost for bill in comparison.bills if len(bill.drawing) > 2]
    if not any(shared):
        return None
    return (
        f"A model's workflows share its first shots ({dollars(sum(filter(None, shared)))}). "
        "Each row's cost includes them, and the total counts them once."
    )


def in_ranked_order(attempts: Sequence[Attempt], comparison: Comparison) -> list[Attempt]:
    rows = (row.on_board for summary in comparison.summaries for row in summary.rows)
    places = {each: place for place, each in enumerate(dict.fromkeys((row.run, row.model) for row in rows))}
    return sorted(attempts, key=lambda each: places[each.source.name, each.key.model])


def by_family(scenarios: Sequence[ScenarioView]) -> Mapping[str, list[ScenarioView]]:
    families = defaultdict(list)
    for each in scenarios:
        families[each.scenario.family].append(each)
    return families
