"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

RunArgument = Annotated[Path, Argument(metavar="RUN", help="A run's folder, or its name in traces/.")]
RunsArgument = Annotated[
    list[Path], Argument(metavar="RUN...", help="Runs' folders, or their names in traces/.")
]

BoardFormat = Literal["table", "json", "csv", "markdown"]
BoardFormatOption = Annotated[BoardFormat, Option("--format", help="How to print the results.")]
FormatOption = Annotated[Literal["table", "json"], Option("--format", help="How to print the results.")]
ScorerOption = Annotated[
    str | None,
    Option(metavar="NAME", help="Whose scores to use: a judge, or a folder in scores/. Default: the newest."),
]

ModelsOption = Annotated[
    list[str] | None,
    Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A litellm name, a label in the config, or `local`. Repeatable.",
    ),
]
ScenariosOption = Annotated[
    list[str] | None,
    Option(
        "--scenario",
        "-s",
        metavar="SCENARIO",
        help="An id, family, suite, path or FILE.py:FUNCTION. Repeatable.",
    ),
]
LevelsOption = Annotated[
    list[int] | None,
    Option("--level", metavar="L", help="Of generated tasks: 1, 2 or 3. Repeatable. Default: 1."),
]
SamplesOption = Annotated[
    int | None, Option(metavar="N", help="Tasks for each generated family and level. Default: 1.")
]
SeedOption = Annotated[int | None, Option(metavar="S", help="The first sample's seed. Default: 0.")]
ArmsOption = Annotated[
    str | None, Option(metavar="LIST", help="Workflows, such as look,blind. See `agentloop workflows list`.")
]
ConfigOption = Annotated[
    Path | None, Option(metavar="FILE", help="A TOML file of settings. Flags override it.")
]
ConcurrencyOption = Annotated[
    int | None, Option(metavar="C", help="Calls in flight for each model. Default: 8.")
]
ClusterOption = Annotated[
    str | None, Option(metavar="ADDRESS", help="Render and measure on this Dask scheduler's workers.")
]
MaxCostOption = Annotated[
    float | None, Option(metavar="USD", help="Never spend more than this, on drawers and judge together.")
]
WatchOption = Annotated[
    bool, Option("--watch", help="Follow the run in the replay app. Leaving the app does not stop it.")
]
DryRunOption = Annotated[bool, Option("--dry-run", help="Print the calls and likely cost; send nothing.")]
NoPreflightOption = Annotated[bool, Option("--no-preflight", help="Skip the check of keys and of vision.")]
EveryTurnOption = Annotated[
    bool, Option("--every-turn", help="Also judge the turns between first and final.")
]
SizeOption = Annotated[int | None, Option(metavar="PX", help="The picture's longer side. Default: 512.")]
RendererOption = Annotated[
    Literal["resvg", "chromium"] | None,
    Option(help="What draws stills. Animation always needs chromium. Default: resvg."),
]

TemperatureOption = Annotated[
    float | None, Option(metavar="T", help="For every drawer. Default: the provider's.")
]
EffortOption = Annotated[
    list[str] | None, Option(metavar="EFFORT", help="For every drawer. Repeat it for one row per effort.")
]
MaxTokensOption = Annotated[
    int | None, Option(metavar="N", help="The token limit of every drawer's replies.")
]
BaseUrlOption = Annotated[str | None, Option(metavar="URL", help="Where every drawer is served.")]
LabelsOption = Annotated[
    list[str] | None,
    Option("--label", metavar="TEXT", help="What boards call a row. Give one for each, in order."),
]

OneScenarioOption = Annotated[
    list[str],
    Option("--scenario", "-s", metavar="SCENARIO", help="One scenario's id, or the path of its file."),
]
OptionalJudgeOption = Annotated[
    str | None, Option(metavar="MODEL", help="Who answers the rubric's questions. Default: nobody.")
]
