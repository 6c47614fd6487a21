"""What an arm is. Boards, compare, the report and replay read these descriptions, and know no arm by name."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, PlainSerializer, field_validator, model_validator

from agentloop.models.spec import ModelLike, ModelSpec
from agentloop.records import Record, fingerprint
from agentloop.trace.events import Arm

DEFAULT_ARM = "look"
View = Literal["previous", "grid", "difference", "overlay"]
Choice = bool | int | float | str
_OF_THE_GRAPH = ("critic", "history", "views", "edits", "inspect", "revise")
_OF_A_COMMAND = ("env", "timeout", "concurrency")


class Workflow(Record):
    """A `[workflows.NAME]` table: settings for the built-in graph, your own `code`, or a `command`."""

    critic: ModelLike | None = None
    """Who inspects. None leaves it to the drawer."""
    history: Literal["latest", "full"] = "latest"
    views: tuple[View, ...] = ()
    """More pictures at each look."""
    edits: bool = False
    """Revisions are search-and-replace edits."""
    inspect: str | None = None
    revise: str | None = None
    """The paths of prompt templates."""
    code: Annotated[Any, PlainSerializer(str, when_used="json-unless-none")] = None
    """`file.py:name` or `package.module:name`. In Python, also the function or compiled graph itself."""
    params: dict[str, JsonValue] = {}
    """Values of your own, for `ctx.params`, or for `params` in a template."""
    uses_tools: bool = False
    """The code gives the drawer tools, so preflight tries one."""
    files: tuple[str, ...] = ()
    """What the code or command reads, so that the fingerprint covers it. A run stores only their names."""
    command: tuple[str, ...] | None = Field(default=None, min_length=1)
    """An outside agent's program and arguments. They may hold a key, so a run stores only the program."""
    env: dict[str, str] = {}
    """More environment variables for the agent. A run stores only their names."""
    timeout: float = Field(default=900, gt=0, allow_inf_nan=False)
    """The agent's seconds for one episode."""
    concurrency: int = Field(default=4, ge=1)
    """How many of these agents run at once."""
    size: int | None = Field(default=None, ge=16, le=4096)
    """Of the pictures that it sees. Scoring is unchanged."""
    sees: bool = True
    turns: int | None = Field(default=None, ge=0, le=99)
    """None takes the run's."""
    calls: int | None = Field(default=None, ge=1)
    """The most model calls, or agent's tool calls, in an episode. None allows 10 a turn, and 10 more."""
    previews: int | None = Field(default=None, ge=0)
    """The most renders that are not turns, in an episode. None allows 3 a turn."""
    system: str | None = None
    """The system prompt of every call after the first shot."""
    sweep: dict[str, Any] = {}
    """A list of values for any of these settings. Each combination is an arm."""

    @field_validator("command", mode="before")
    @classmethod
    def _is_a_list(cls, command: object) -> object:
        if isinstance(command, str):
            raise ValueError('no shell reads it, so give a list, such as ["my-agent", "{prompt}"]')
        return command

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        def first_set(*names: str) -> str | None:
            return next((name for name in names if getattr(self, name) != fields[name].default), None)

        fields = Workflow.model_fields
        if self.sweep:  # each of its combinations is checked instead
            return self
        if isinstance(self.code, int | float | list | dict):
            raise ValueError('`code` names a file and what is in it, such as "mine.py:flow"')
        if self.code is not None and (name := first_set(*_OF_THE_GRAPH)):
            raise ValueError(f"`{name}` is a setting of the built-in graph, so it cannot go with `code`")
        if self.command and (name := first_set(*_OF_THE_GRAPH, "code", "system", "params")):
            raise ValueError(f"`{name}` cannot go with `command`: an outside agent makes its own calls")
        if not self.command and (name := first_set(*_OF_A_COMMAND)):
            raise ValueError(f"`{name}` is a setting of an outside agent, so it needs a `command`")
        if self.uses_tools and self.code is None:
            raise ValueError("`uses_tools` says what your `code` does, so it needs that")
        if self.files and self.code is None and not self.command:
            raise ValueError("`files` lists what your `code` or `command` reads, so it needs one of them")
        if self.params and self.code is None and not (self.inspect or self.revise):
            raise ValueError("only your own `code`, `inspect` or `revise` can read `params`")
        return self


class Swept(Record):
    """Which combination of a sweep an arm is."""

    workflow: Arm
    values: dict[str, Choice]
    """By setting, such as `size` or `params.tone`."""


class ArmSpec(Record):
    """An arm as a run describes it. Reading one never imports or starts anything."""

    name: Arm
    about: str
    doing: str
    """What a sentence calls it."""
    credit: str | None = None
    """What a sentence may call it instead, once a control shows that the gain is not merely a second try."""
    kind: Literal["graph", "resample", "code", "command"] = "graph"
    sees: bool = True
    control: bool = False
    """It is there to be compared with, and is nobody's candidate."""
    against: tuple[Arm, ...] = (DEFAULT_ARM,)
    """The arms that it is compared with, if the run has them."""
    settings: Workflow = Workflow()
    sources: dict[str, str] = {}
    """Its own prompt templates, as text, and the hashes of its code or command and its files."""
    fingerprint: str = ""
    """Of all that. The prompts of look, blind and resample are in the run's protocol."""
    swept: Swept | None = None

    @classmethod
    def of(cls, name: Arm, settings: Workflow, sources: dict[str, str], **rest: Any) -> Self:
        arm = cls(name=name, settings=settings, sources=sources, sees=settings.sees, **rest)
        return arm.model_copy(update={"fingerprint": fingerprint(arm.recipe, arm.sees)})

    @property
    def recipe(self) -> str:
        """What an arm shares with its blind control. Moving a file or a key changes nothing."""
        paths = {"sees", "inspect", "revise", "code", "files", "critic", "command", "env", "concurrency"}
        settings = self.settings.model_dump(exclude={*paths, "uses_tools"}, exclude_defaults=True)
        return fingerprint(self.kind, settings, self.critic and self.critic.fingerprint, self.sources)

    @property
    def critic(self) -> ModelSpec | None:
        return self.settings.critic if isinstance(self.settings.critic, ModelSpec) else None

    @property
    def is_bundled(self) -> bool:
        return self.name in STANDARD or self.settings.code == f"agentloop.loop.workflows.{self.name}:flow"

    @property
    def needs_settings(self) -> bool:
        """It is the user's own code or command, which a stored run never starts."""
        bundled = str(self.settings.code).startswith("agentloop.loop.workflows.")
        return self.kind in ("code", "command") and not bundled

    @property
    def revises(self) -> bool:
        """Each drawing builds on the one before."""
        return self.kind != "resample"

    @property
    def turn_word(self) -> str:
        return "turn" if self.revises else "draw"

    def turns(self, usual: int) -> int:
        return usual if self.settings.turns is None else self.settings.turns

    def calls(self, usual_turns: int) -> int:
        return self.settings.calls or 10 * (self.turns(usual_turns) + 1)

    def previews(self, usual_turns: int) -> int:
        return 3 * self.turns(usual_turns) if self.settings.previews is None else self.settings.previews

    def doing_against(self, other: "ArmSpec | None") -> str:
        return self.credit if self.credit and other and other.control else self.doing

    def is_blind_control_of(self, other: "ArmSpec") -> bool:
        return other.sees and not self.sees and self.recipe == other.recipe


STANDARD = {
    arm.name: arm
    for arm in (
        ArmSpec.of(
            DEFAULT_ARM,
            Workflow(),
            {},
            about="The model sees its picture, critiques it and revises.",
            doing="the loop",
            credit="looking",
            against=("resample",),
        ),
        ArmSpec.of(
            "blind",
            Workflow(sees=False),
            {},
            about="The model critiques and revises without the picture.",
            doing="blind revision",
            control=True,
            against=(),
        ),
        ArmSpec.of(
            "resample",
            Workflow(),
            {},
            about="The model draws afresh, then picks one of its pictures.",
            doing="resampling",
            kind="resample",
            control=True,
            against=(),
        ),
    )
}
"""Format 1 had only these, and did not describe them."""
