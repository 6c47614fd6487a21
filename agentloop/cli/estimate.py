"""Prints what `--dry-run` found."""

from collections.abc import Iterator

from agentloop.boards.figures import dollars, in_points, points
from agentloop.boards.power import USUAL_DEVIATION
from agentloop.cli import options
from agentloop.cli.terminal import print_json, print_sheets
from agentloop.plaintext import counted
from agentloop.runner.estimate import CostEstimate
from agentloop.tables.sheet import Column, Sheet


def print_estimate(estimate: CostEstimate, form: options.BoardFormat) -> None:
    if form == "json":
        print_json(estimate)
        return
    loads = estimate.models
    columns = (
        Column("model", tuple(load.model for load in loads), numeric=False, key=True),
        Column("role", tuple(load.role for load in loads), numeric=False),
        Column("calls", tuple(f"{load.calls:,}" for load in loads)),
        Column("tokens in", tuple(f"{load.input_tokens:,}" for load in loads)),
        Column("tokens out", tuple(f"{load.output_tokens:,}" for load in loads)),
        Column("cost", tuple(dollars(load.cost) for load in loads)),
    )
    total = f"{counted(estimate.episodes, 'episode')}, at most {counted(estimate.calls, 'call')}"
    print_sheets(
        [Sheet("Dry run", f"{total}, estimated cost {dollars(estimate.cost)}", columns)],
        [*_reach(estimate), estimate.assumptions, *estimate.warnings],
    )


def _reach(estimate: CostEstimate) -> Iterator[str]:
    if estimate.first_round is not None:
        yield f"That is at its limit. It can stop after {counted(estimate.first_round, 'episode')}."
    if estimate.can_see is None:
        yield "A run of this size cannot show any difference: that takes 5 families, samples or repeats."
    else:
        yield (
            f"A run of this size can see a difference of about {points(estimate.can_see)} points, if the "
            f"difference in one episode has a standard deviation of {in_points(USUAL_DEVIATION)}."
        )
