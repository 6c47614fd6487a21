"""A model and its settings. One spec is one row on a board."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import (
    Field,
    JsonValue,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    field_serializer,
    field_validator,
)

from agentloop.models.embedded.identity import IDENTITY, LABEL
from agentloop.models.secrets import note_secrets, public_url
from agentloop.records import Record, fingerprint, spelt, validated

EMBEDDED = "local"
UNLISTED_LIMIT = 32_768
"""Sent where a token limit is needed and the model's is unknown. It is halved while a server refuses it."""
_NOT_A_PARAMETER = re.compile(
    r"^(model|messages|tools|n|timeout|stream_options|response_format|drop_params|max_completion_tokens)$"
    r"|(key|secret|token|password|credentials|headers|api_base|retries|callbacks?|fallbacks|_fn|mock_.*)$",
    re.IGNORECASE,
)
Origin = Literal["hosted", "embedded", "scripted", "imported", "recorded"]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_VARIABLE = spelt(
    r"^[A-Z_][A-Z0-9_]*$", "give the name of an environment variable, in capitals, and not its value"
)


class Price(Record):
    """US dollars per million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class ModelSpec(Record):
    name: Text
    """Any litellm name, or `local` for the embedded model."""
    label: Text | None = None
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    reasoning_effort: Text | None = None
    max_tokens: int | None = Field(default=None, ge=1)
    base_url: Text | None = Field(default=None, repr=False)
    api_key_env: Text | None = Field(default=None, pattern=_VARIABLE)
    """The environment variable that holds the key, if it is not the provider's usual one."""
    headers_env: dict[str, Annotated[str, StringConstraints(pattern=_VARIABLE)]] = {}
    """Extra HTTP headers, each mapped to the environment variable that holds its value."""
    price: Price | None = None
    """Overrides litellm's price list."""
    schemas: bool = True
    """False asks for JSON in the prompt instead of through the provider's schema support."""
    concurrency: int | None = Field(default=None, ge=1)
    """Overrides the run's limit on calls in flight."""
    stream: bool | None = None
    """None streams where the provider asks for that on long replies."""
    idle_timeout: float = Field(default=300, gt=0, allow_inf_nan=False)
    """Seconds for which a stream may be silent."""
    params: dict[str, JsonValue] = {}
    """Any other parameters of the provider's, such as `top_p` or `num_ctx`."""

    @field_validator("params")
    @classmethod
    def _are_for_the_provider(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in params:
            if name in cls.model_fields:
                raise ValueError(f"`{name}` is a setting of its own; move it out of `params`")
            if _NOT_A_PARAMETER.search(name):
                raise ValueError(
                    f"`{name}` cannot be in `params`, which is stored in the run and sent as it is"
                )
        return params

    def model_post_init(self, _: object) -> None:
        """Users' code and agents can read the keys of every model in the settings, even one that is idle."""
        note_secrets(filter(None, [self.api_key_env, *self.headers_env.values()]), url=self.base_url)

    @field_serializer("base_url")
    def _without_credentials(self, url: str | None) -> str | None:
        return url and public_url(url)

    @property
    def origin(self) -> Origin:
        if self.name == EMBEDDED:
            return "embedded"
        prefixes: tuple[Origin, ...] = ("scripted", "imported", "recorded")
        return next((each for each in prefixes if self.name.startswith(f"{each}/")), "hosted")

    @property
    def title(self) -> str:
        """What boards call it: the label, or the name with the settings that tell rows apart."""
        if self.label:
            return self.label
        name = LABEL if self.origin == "embedded" else self.name
        settings = [self.reasoning_effort, None if self.temperature is None else f"t={self.temperature:g}"]
        return f"{name} ({', '.join(filter(None, settings))})" if any(settings) else name

    @property
    def fingerprint(self) -> str:
        """Covers the settings that can change an answer."""
        decisive = {"name", "temperature", "reasoning_effort", "max_tokens", "base_url", "schemas", "params"}
        settings = self.model_dump(include=decisive, exclude_defaults=True)
        return fingerprint(settings, IDENTITY if self.origin == "embedded" else None)


def _name_or_spec(value: object) -> str | ModelSpec:
    return value if isinstance(value, str) else ModelSpec.model_validate(value)


ModelLike = Annotated[str | ModelSpec, PlainValidator(_name_or_spec), PlainSerializer(lambda each: each)]


def find_spec(model: str | ModelSpec, among: Sequence[str | ModelSpec | None]) -> ModelSpec | None:
    """The one with this title, or else with this name."""
    specs = [each for each in among if isinstance(each, ModelSpec)]
    found = [each for each in specs if each.title == model] or [each for each in specs if each.name == model]
    return found[0] if found else None


def as_spec(model: str | ModelSpec) -> ModelSpec:
    return validated(ModelSpec, {"name": model}, "model") if isinstance(model, str) else model
