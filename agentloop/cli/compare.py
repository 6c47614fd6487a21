from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from agentloop.cli import gates
from agentloop.cli.options import RunsArgument, ScorerOption
from agentloop.errors import InputError

if TYPE_CHECKING:
    from agentloop.compare.comparison import Comparison
    from agentloop.compare.scorer_diff import Drift

Format = Literal["table", "json", "markdown"]


def compare(
    runs: RunsArgument,
    scorer: ScorerOption = None,
    scorers: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Compare two scorers of one run instead, on the same drawings."),
    ] = None,
    fail_under: gates.FailUnderOption = None,
    baseline: gates.BaselineOption = None,
    max_drop: gates.MaxDropOption = None,
    gate_on: gates.GateOnOption = None,
    form: Annotated[Format, Option("--format", help="How to print the results.")] = "table",
    against: Annotated[
        str | None, Option(metavar="ARM", help="The baseline that workflows are held against. Default: look.")
    ] = None,
    metric: Annotated[
        Literal["task", "preference", "blend", "measured", "pace"], Option(help="The score to compare.")
    ] = "task",
    detail: Annotated[bool, Option("--detail", help="Also print every contrast, turn and bill.")] = False,
    margin: Annotated[
        float | None, Option(metavar="POINTS", help="A difference that is too small to matter. Default: 2.")
    ] = None,
    at_cost: Annotated[
        float | None, Option(metavar="DOLLARS", help="Score each episode as it stood at this cost.")
    ] = None,
    at_calls: Annotated[
        int | None, Option(metavar="N", help="Score each episode as it stood after this many model calls.")
    ] = None,
    by: Annotated[
        list[str] | None, Option(metavar="SETTING", help="Show the effect of a sweep's setting. Repeatable.")
    ] = None,
) -> None:
    """Say whether looking helped, by how much, and at what cost.

    Arms are paired by episode, and models and runs by scenario.
    """
    from agentloop.compare.comparison import compare
    from agentloop.compare.scorer_diff import compare_scorers

    wanted = gates.gates_from(fail_under, baseline, max_drop, gate_on)
    cut = at_cost is not None or at_calls is not None
    if cut and (fail_under is not None or baseline):
        raise InputError("gates read whole episodes, so they cannot go with --at-cost or --at-calls")
    if scorers is None:
        comparison = compare(
            runs,
            scorer=scorer,
            against=against,
            metric=metric,
            margin=None if margin is None else margin / 100,
            at_cost=at_cost,
            at_calls=at_calls,
            by=[name.strip() for names in by or () for name in names.split(",")],
        )
        _print_comparison(comparison, form, detail=detail, by_setting=bool(by))
    elif metric != "task" or cut or margin is not None or by:
        raise InputError(
            "--scorers compares verdicts, so it takes no --metric, --margin, --by, --at-cost or --at-calls"
        )
    elif len(runs) > 1 or scorer:
        raise InputError("--scorers compares two scorers of one run; give one RUN and no --scorer")
    else:
        _print_drift(compare_scorers(runs[0], *scorers), form)
    gates.enforce(runs, wanted, scorers[1] if scorers else scorer)


def _print_comparison(comparison: "Comparison", form: Format, *, detail: bool, by_setting: bool) -> None:
    from agentloop.cli.document import Block, Heading, Paragraph, print_document
    from agentloop.cli.terminal import print_json
    from agentloop.tables.compare import match_sheets, model_sheets, title_of
    from agentloop.tables.experiments import effect_sheets, how_rounds_ended, what_can_be_seen
    from agentloop.tables.summary import summary_sentences, summary_sheet
    from agentloop.tables.votes import vote_sheets

    if form == "json":
        print_json(comparison)
        return
    blocks: list[Block] = [*effect_sheets(comparison.effects)] if by_setting or detail else []
    for summary in comparison.summaries:
        blocks += [summary_sheet(summary, brief=not detail), Paragraph(summary_sentences(summary))]
    blocks += vote_sheets(comparison.votes)
    blocks += [] if detail else match_sheets(comparison, only_across=True)
    size = [*what_can_be_seen(comparison.contrasts), *how_rounds_ended(comparison.decisions)]
    blocks.append(Paragraph([*size, *comparison.caveats, *comparison.notes], warns=True))
    if detail:
        for each in comparison.headlines:
            title = title_of(comparison, each) + (" on unseen tasks" if each.unseen else "")
            blocks += [Heading(title), *model_sheets(comparison, each)]
        if comparison.matches:
            blocks += [Heading("Between models and runs"), *match_sheets(comparison)]
    elif form == "table":
        blocks.append(Paragraph(["--detail adds every contrast, the score by turn and the spending."]))
    print_document(blocks, as_markdown=form == "markdown")


def _print_drift(drift: "Drift", form: Format) -> None:
    from agentloop.cli.document import Block, Note, print_document
    from agentloop.cli.terminal import print_json
    from agentloop.tables.scorer_diff import drift_sheets, summary

    if form == "json":
        print_json(drift)
    else:
        blocks: list[Block] = [summary(drift), *drift_sheets(drift), *map(Note, drift.notes)]
        print_document(blocks, as_markdown=form == "markdown")
