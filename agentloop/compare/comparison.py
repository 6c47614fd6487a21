"""`agentloop compare`: did looking help, at what cost, and who is ahead?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from agentloop.boards.board import cohort_of
from agentloop.boards.caveats import notes_on
from agentloop.boards.row_data import Metric, RowData, entries_of, reader
from agentloop.boards.scored_run import ScoredRun, open_runs
from agentloop.compare.advice import each_once
from agentloop.compare.contrasts import Contrast, Spending, contrasts_among
from agentloop.compare.decisions import Decision, decisions_of
from agentloop.compare.effect_sentences import effect_sentences, one_for_each_sweep
from agentloop.compare.effects import Effect, effects_among, only
from agentloop.compare.head_to_head import Match, matches_among
from agentloop.compare.sentences import Headline, findings, headline, leading
from agentloop.compare.spend import AtSpend, Spend
from agentloop.compare.summary import Summary, summary_of
from agentloop.compare.turns import Curve, Stops, curves_of, stops_of
from agentloop.compare.votes import Votes, votes_of
from agentloop.compare.wins import where_it_won
from agentloop.errors import InputError
from agentloop.models.protocol import Usage
from agentloop.records import Record
from agentloop.trace.events import FIRST, Arm
from agentloop.trace.run import RunLike
from agentloop.trace.scorecard import Weights

_Model = tuple[str, list[RowData], list[Contrast]]
"""Its title, its rows with first shots first, and their contrasts."""


class Bill(Record):
    """What one model's episodes consumed. The parts add up: the first shot is in none of the arms."""

    model: str
    run: str
    drawing: dict[str, Spending]
    """By arm, and `first`."""
    judging: Spending
    """The judge calls that its scores rest on, each counted once."""
    unseen: bool = False


class Comparison(Record):
    headlines: tuple[Headline, ...]
    contrasts: tuple[Contrast, ...]
    """Each workflow against the first shot and against its baselines: look-first, look-blind, ours-look."""
    controls: tuple[Contrast, ...]
    """The control arms against the first shot: blind-first and resample-first."""
    curves: tuple[Curve, ...]
    stops: tuple[Stops, ...]
    bills: tuple[Bill, ...]
    matches: tuple[Match, ...]
    notes: tuple[str, ...]
    summaries: tuple[Summary, ...] = ()
    """One for each looped board, and for first shots that have none."""
    caveats: tuple[str, ...] = ()
    """Those of all the headlines, each once."""
    votes: tuple[Votes, ...] = ()
    """What raters chose, in the runs that have votes."""
    effects: tuple[Effect, ...] = ()
    """One for each setting that a sweep varies."""
    decisions: tuple[Decision, ...] = ()
    """Where each `--until-decided` run stands, on whole episodes."""


def compare(
    runs: RunLike | Iterable[RunLike],
    *,
    scorer: str | None = None,
    against: Arm | None = None,
    metric: Metric = "task",
    margin: float | None = None,
    at_cost: float | None = None,
    at_calls: int | None = None,
    by: str | Sequence[str] = (),
) -> Comparison:
    """Compare the arms, models and runs, each run as scored by `scorer`, or else by its newest scorer.

    `against` is the arm that workflows are held against, in place of `look`. `margin` is the difference, from
    0 to 1, that is too small to matter. `at_cost` (US dollars) or `at_calls` cuts each episode off there.
    `by` names the settings of a sweep whose effects are wanted, if not all.
    """
    if margin is not None and not 0 < margin < 1:
        raise InputError(f"--margin: {100 * margin:g} points is not between 0 and 100")
    spend = Spend.of(at_cost, at_calls)
    sources = [replace(source, margin=margin) for source in open_runs(runs, scorer)]
    return comparison_of(sources, against, metric, spend, [by] if isinstance(by, str) else by)


def comparison_of(
    sources: Sequence[ScoredRun],
    against: Arm | None = None,
    metric: Metric = "task",
    spend: Spend | None = None,
    by: Sequence[str] = (),
) -> Comparison:
    known = dict.fromkeys(arm for source in sources for arm in source.manifest.settings.arms)
    if against and against not in known:
        raise InputError(f'--against: there is no arm "{against}", only {", ".join(known)}')
    cut = AtSpend(sources, spend, metric) if spend else None
    entries = cut.entries if cut else [entry for source in sources for entry in entries_of(source)]
    _require_scores(entries, metric)
    models = sorted(
        (entry for entry in entries if entry.arm is None), key=lambda entry: entry.cohort.scripted
    )
    arms = [[e for e in entries if e.source is model.source and e.model == model.model] for model in models]
    contrasts = [contrasts_among(own, against, metric) for own in arms]
    everything = [contrast for own in contrasts for contrast in own]
    matches, unpaired = matches_among(entries, metric)
    curves = [curve for own in arms for entry in own for curve in curves_of(entry)]
    stops = [each for own in arms for entry in own for each in stops_of(entry)]
    notes = [note for source in sources for note in (*notes_on(source), *_unjudged_turns(source, curves))]
    headlines = [headline(model, own) for model, own in zip(models, contrasts, strict=True)]
    titles = [title_among(headlines, each.model, each.run) for each in headlines]
    caveats: defaultdict[str, list[str]] = defaultdict(list)
    for title, each in zip(titles, headlines, strict=True):
        caveats[title] += each.caveats
    effects = [effect for own in arms for effect in effects_among(own, metric)]
    effects = only(effects, by) if by else effects
    summaries = _summaries(list(zip(titles, arms, contrasts, strict=True)), metric, curves, stops, effects)
    return Comparison(
        summaries=tuple(each.model_copy(update={"spend": spend}) for each in summaries),
        caveats=tuple(each_once(caveats)),
        votes=votes_of(sources),
        effects=tuple(effects),
        decisions=tuple(each for source in sources for each in decisions_of(source)),
        headlines=tuple(headlines),
        contrasts=tuple(each for each in everything if not each.control),
        controls=tuple(each for each in everything if each.control),
        curves=tuple(curves),
        stops=tuple(stops),
        bills=tuple(map(_bill, models)),
        matches=tuple(matches),
        notes=tuple(dict.fromkeys([*(cut.notes if cut else ()), *unpaired, *notes])),
    )


def title_among(headlines: Iterable[Headline], model: str, run: str) -> str:
    """The model, and its run if another run has it too."""
    return (
        f"{model} in {run}" if any(each.model == model and each.run != run for each in headlines) else model
    )


def _require_scores(entries: Sequence[RowData], metric: Metric) -> None:
    read = reader(metric, Weights())
    if metric != "task" and any(e.scored for e in entries) and not any(e.observe(read) for e in entries):
        why = (
            "no item is measured"
            if metric in ("measured", "pace")
            else "`agentloop score RUN --judge MODEL` makes them"
        )
        raise InputError(f"--metric: there are no {metric} scores; {why}")


def _summaries(
    models: Sequence[_Model],
    metric: Metric,
    curves: Sequence[Curve],
    stops: Sequence[Stops],
    effects: Sequence[Effect],
) -> Iterator[Summary]:
    boards: defaultdict[str, list[_Model]] = defaultdict(list)
    for model in models:
        boards[model[1][-1].cohort.id].append(model)
    for group in boards.values():
        titled = [(title, entry) for title, rows, _ in group for entry in rows[1:] or rows]
        entries = [entry for _, entry in titled]
        said = [each for title, rows, _ in group for each in effect_sentences(title, rows[0], effects)]
        said += findings({title: (rows[0], one_for_each_sweep(rows[0], own)) for title, rows, own in group})
        summary = summary_of(cohort_of(entries), entries, [title for title, _ in titled], metric, said)
        yield summary.model_copy(update={"won": tuple(_won(summary, group, curves, stops))})


def _won(
    summary: Summary, models: Sequence[_Model], curves: Sequence[Curve], stops: Sequence[Stops]
) -> list[str]:
    leads = {(title, lead.arm): lead for title, rows, own in models for lead in leading(rows[0], own)}
    for row in summary.rows:
        win = leads.get((row.title, row.arm)) if row.arm else None
        if win and "better" in (win.finding, win.task.tasks_finding):
            return where_it_won(row.name if len(models) > 1 else win.arm, win, curves, stops)
    return []


def _bill(entry: RowData) -> Bill:
    drawing = {FIRST: Usage.total(result.first_usage for result in entry.results)}
    for arm in entry.source.manifest.settings.arms:
        drawing[arm] = Usage.total(result.arms[arm].usage for result in entry.results if arm in result.arms)
    # Episodes that drew the same picture share a verdict, so their `judge_usage` cannot be added up.
    cards = (
        entry.source.scores.card(result.key, arm, turn.turn)
        for result in entry.results
        for arm, turn in result.drawings()
        if turn.score and turn.score.judged
    )
    calls = {call.key: call.usage for card in cards if card for call in card.calls}
    return Bill(
        model=entry.model,
        run=entry.source.name,
        drawing={part: Spending.of(usage) for part, usage in drawing.items()},
        judging=Spending.of(Usage.total(calls.values())),
        unseen=entry.unseen,
    )


def _unjudged_turns(source: ScoredRun, curves: Sequence[Curve]) -> list[str]:
    if all(step.score is not None for each in curves if each.run == source.name for step in each.steps):
        return []
    return [
        f"The judge has not seen the turns between first and final in {source.name}; "
        "`agentloop score RUN --every-turn` fills them in."
    ]
