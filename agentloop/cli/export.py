from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from agentloop.cli.options import RunArgument, ScorerOption


def export(
    run: RunArgument,
    out: Annotated[
        Path, Option("--out", "-o", metavar="DIR", help="A new folder, or an earlier export to replace.")
    ] = Path("data"),
    form: Annotated[
        Literal["chat", "pairs"],
        Option("--format", help="Conversations, or better and worse revisions of one drawing."),
    ] = "chat",
    min_score: Annotated[
        float, Option(metavar="POINTS", help="The least score of an arm, or of a pair's better revision.")
    ] = 0,
    arms: Annotated[
        str | None, Option(metavar="LIST", help="Only these workflows. `first` is the first shot.")
    ] = None,
    splits: Annotated[
        list[str] | None,
        Option("--split", metavar="NAME", help="Only this split, such as train or test. Repeatable."),
    ] = None,
    scorer: ScorerOption = None,
) -> None:
    """Write a run's conversations and pictures as a dataset to train on."""
    from agentloop.cli.settings import parse_arms
    from agentloop.cli.terminal import say, tell
    from agentloop.plaintext import counted
    from agentloop.training.export import export

    made = export(
        run,
        out,
        format=form,
        min_score=min_score / 100,
        arms=parse_arms(arms) or (),
        splits=[each.strip().lower() for each in splits or ()],
        scorer=scorer,
    )
    for name, count in made.rows.items():
        say(f"{made.folder / name}: {counted(count, 'conversation' if form == 'chat' else 'pair')}")
    say(f"{made.folder / 'pictures'}: {counted(made.pictures, 'picture')}")
    for reason, count in made.left_out.items():
        tell(f"Left out {reason}: {count:,}.")
    if made.held_out:
        tell(f"Held-out families gave {counted(made.held_out, 'row')}; --split train leaves those out.")
