"""The flags that make `run`, `board` and `compare` a CI gate."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

if TYPE_CHECKING:
    from agentloop.boards.gates import GatedBoard, Gates

FailUnderOption = Annotated[
    float | None, Option(metavar="SCORE", help="Exit with 1 if a model scores less. 0.8 and 80 are the same.")
]
BaselineOption = Annotated[
    Path | None,
    Option("--fail-on-regression", metavar="BASELINE", help="Exit with 1 if a model did better in that run."),
]
MaxDropOption = Annotated[
    float | None,
    Option(metavar="POINTS", help="The regression to allow, out of 100. Default: what noise can explain."),
]
GateOnOption = Annotated[
    str | None,
    Option(metavar="BOARD", help="Gate on `first`, an arm, or `all` arms. Default: look, if it ran."),
]


def gates_from(
    fail_under: float | None, baseline: Path | None, max_drop: float | None, on: "GatedBoard | None"
) -> "Gates":
    from agentloop.boards.gates import Gates

    return Gates(as_fraction(fail_under), baseline, None if max_drop is None else max_drop / 100, on)


def as_fraction(score: float | None) -> float | None:
    """Tables show points and JSON shows fractions, and people copy both. At 1, the stricter reading wins."""
    return score / 100 if score is not None and score > 1 else score


def enforce(runs: Sequence[Path], gates: "Gates", scorer: str | None) -> None:
    """Says on stderr how each model fared, and exits with 1 if any failed."""
    from agentloop.boards.gates import gate
    from agentloop.cli.terminal import tell

    if gates.fail_under is None and gates.baseline is None:
        return
    results = gate(runs, gates, scorer=scorer)
    for each in results:
        who = f"{each.model} in {each.run}" if len(runs) > 1 else each.model
        outcome = "skipped" if each.skipped else "passed" if each.passed else "FAILED"
        board = (each.arm or "first shot") + (" on unseen tasks" if each.unseen else "")
        tell(f"--{each.gate} {outcome} for {who}, {board}: {each.reason}.")
    if ungated := dict.fromkeys(arm for each in results for arm in each.ungated):
        tell(f"Not gated: {', '.join(ungated)}. `--gate-on all` gates every arm.")
    if not all(each.passed for each in results):
        raise Exit(1)
