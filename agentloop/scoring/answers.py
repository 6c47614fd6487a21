"""The shapes of a judge's answers: the schema that it is sent, and the check of what comes back."""

from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from agentloop.models.protocol import Schema
from agentloop.plaintext import encodable


def _tidy(value: object) -> object:
    """Prompted JSON says "Yes." or true as readily as "yes"."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.strip(" .").lower() if isinstance(value, str) else value


Prose = Annotated[
    str,
    BeforeValidator(lambda text: encodable(text) if isinstance(text, str) else text),
]
_STRING: JsonValue = {"type": "string"}


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)
    properties: ClassVar[Schema]
    """Written out because their order matters, and providers differ in the keywords that they keep."""


class YesNo(Answer):
    properties = {"evidence": _STRING, "answer": {"type": "string", "enum": ["yes", "no", "unclear"]}}
    evidence: Prose
    answer: Annotated[Literal["yes", "no", "unclear"], BeforeValidator(_tidy)]


class Naming(Answer):
    properties = {"evidence": _STRING, "answer": _STRING}
    evidence: Prose
    answer: Prose


class Rated(Answer):
    properties = {"reason": _STRING, "rating": {"type": "integer", "enum": [1, 2, 3, 4, 5]}}
    reason: Prose
    rating: Annotated[int, BeforeValidator(_tidy), Field(ge=1, le=5)]
