"""run.json: what was planned, and under which conditions."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal, Self

from pydantic import Field, model_validator

from agentloop.models.retry import CallPolicy
from agentloop.models.spec import ModelSpec
from agentloop.plaintext import file_name
from agentloop.records import Record
from agentloop.render.rendering import RenderOptions
from agentloop.scenario.schema import Kind, Name
from agentloop.trace.arms import DEFAULT_ARM, STANDARD, ArmSpec
from agentloop.trace.checksum import Sealed
from agentloop.trace.events import Arm, now

FORMAT = 3
"""Readers reject unknown keys, so any new field raises this. Give the field a default or migrate on reading,
add a small run in the new format to tests/cases/runs, and leave the older ones as they are."""
Slot = tuple[str, int]
"""A scenario and a repeat, which make an episode for each model."""


class UntilDecided(Record):
    """A run that grows in rounds until its contrasts are decided."""

    margin: float = Field(gt=0, lt=1)
    """A smaller difference does not matter. Like scores, it runs from 0 to 1."""
    adds: Literal["samples", "repeats"]
    limit: int = Field(ge=1)
    """The most of those."""
    looks: int = 12
    """Each round holds the data of those before it, so even the longest run's rounds give chance no more
    room than this many separate tests."""


class Settings(Record):
    models: tuple[ModelSpec, ...] = Field(min_length=1)
    judge: ModelSpec | None = None
    turns: int = Field(default=3, ge=0, le=99)
    """The most revisions. The resample arm draws this many more times."""
    repeats: int = Field(default=1, ge=1)
    arms: tuple[Arm, ...] = Field(default=(DEFAULT_ARM,), min_length=1)
    workflows: dict[Arm, ArmSpec] = {}
    """What each arm is."""
    helpers: tuple[ModelSpec, ...] = ()
    """Models that workflows may ask, and that draw no first shots."""
    every_turn: bool = False
    """Also judge the turns between the first shot and the final drawing."""
    render: RenderOptions = RenderOptions()
    calls: CallPolicy = CallPolicy()
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """US dollars, for drawers and judge together, over the run's whole life."""
    until_decided: UntilDecided | None = None

    @model_validator(mode="after")
    def _rows_can_be_told_apart(self) -> Self:
        titles = [spec.title for spec in self.models]
        if repeated := [title for title in titles if titles.count(title) > 1]:
            raise ValueError(f'two models are both called "{repeated[0]}"; give one a label')
        if len(set(self.arms)) < len(self.arms):
            raise ValueError("an arm is named twice")
        if unknown := [arm for arm in self.arms if arm not in self.workflows and arm not in STANDARD]:
            raise ValueError(f'nothing describes the arm "{unknown[0]}"')
        return self

    def arm(self, name: Arm) -> ArmSpec:
        return self.workflows.get(name) or STANDARD[name]

    @property
    def arm_specs(self) -> list[ArmSpec]:
        return [self.arm(name) for name in self.arms]

    @property
    def lead_arm(self) -> Arm:
        """The one that gates and summaries mean when none is named."""
        rank = {name: place for place, name in enumerate(STANDARD)}
        return min(self.arm_specs, key=lambda arm: (arm.control, rank.get(arm.name, len(rank)))).name

    def blind_control(self, name: Arm) -> Arm | None:
        return next((arm.name for arm in self.arm_specs if arm.is_blind_control_of(self.arm(name))), None)

    def baselines(self, name: Arm, against: Arm | None = None) -> list[Arm]:
        """The run's arms that this one is compared with, its blind control first.

        `against` takes the default arm's place as the baseline.
        """
        arm = self.arm(name)
        wanted = [
            self.blind_control(name),
            *(each for each in arm.against if not against or each != DEFAULT_ARM),
        ]
        wanted += [] if arm.control else [against]
        return [each for each in dict.fromkeys(wanted) if each and each in self.arms and each != name]

    @property
    def looks(self) -> int:
        """What p-values are multiplied by: a run in rounds has that many tests against each baseline."""
        if not self.until_decided:
            return 1
        return self.until_decided.looks * max(
            1, len({over for arm in self.arms for over in self.baselines(arm)})
        )

    @property
    def askable(self) -> list[ModelSpec]:
        """Every model that a workflow can name."""
        critics = (arm.critic for arm in self.arm_specs)
        return [*filter(None, critics), *self.helpers, *self.models, *filter(None, [self.judge])]

    def model(self, title: str) -> ModelSpec:
        return next(spec for spec in self.models if spec.title == title)


class EpisodeKey(Record):
    model: str
    """The model's title."""
    scenario: str
    repeat: int
    """Counts from 0."""

    @property
    def folder(self) -> PurePosixPath:
        return PurePosixPath(file_name(self.model), scenario_stem(self.scenario), str(self.repeat))

    @property
    def slot(self) -> Slot:
        """What it shares with the same episode of another model."""
        return self.scenario, self.repeat


class Task(Record):
    """A scenario as the drawer met it."""

    family: Name
    kind: Kind
    fingerprint: str
    """Of the prompt."""
    sha256: str
    """Of the frozen copy in scenarios/."""


class Conditions(Record):
    """The ingredients of the protocol fingerprint, kept apart so that a board can say which differ."""

    picture: dict[str, str]
    """Size, renderer and fonts. Both boards depend on these."""
    loop: dict[str, str]
    """Loop prompts and turn limit. The one-shot board ignores these."""


class Manifest(Sealed):
    format: int = FORMAT
    created: datetime = Field(default_factory=now)
    packages: dict[str, str]
    settings: Settings
    tasks: dict[str, Task]
    """By scenario id."""
    protocol: Conditions
    scorer: str
    """The folder in scores/ that `run` and `resume` fill."""
    episodes: tuple[EpisodeKey, ...]
    order: tuple[Slot, ...] = ()
    """In which every model takes its episodes. Formats 1 and 2 have none."""
    stopped: dict[str, dict[Arm, int]] = {}
    """By model, the arms that `until_decided` has stopped, each with how much of `order` it takes."""


def scenario_stem(scenario_id: str) -> str:
    return file_name(scenario_id.replace("/", "."))
