"""Reads a JSON schema as questions that can be put to a small model one at a time."""

from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from agentloop.models.protocol import CallError, Schema

Kind = Literal["yes-no", "rating", "choice", "free"]


@dataclass(frozen=True)
class Question:
    """An object of two properties: a free string that gives the grounds, then the answer."""

    text: str
    kind: Kind
    grounds_key: str
    answer_key: str
    options: tuple[str, ...] = ()

    def answered(self, grounds: str, answer: str) -> Schema:
        return {self.grounds_key: grounds, self.answer_key: int(answer) if self.kind == "rating" else answer}


def read_questions(schema: Schema) -> dict[str, Question]:
    """One question for each property, worded by that property's description."""
    questions = {}
    for name, node in _properties(schema, schema).items():
        text = node.get("description")
        if not isinstance(text, str) or not text.strip():
            raise _unsupported(f'"{name}" has no description to ask')
        questions[name] = read_question(text, node, schema)
    return questions


def read_question(text: str, node: Schema, root: Schema) -> Question:
    properties = _properties(node, root)
    if len(properties) != 2:
        raise _unsupported(f"expected grounds and an answer, found {', '.join(properties)}")
    (grounds_key, grounds), (answer_key, answer) = properties.items()
    if _kind(grounds_key, grounds) != "free":
        raise _unsupported(f'"{grounds_key}" comes first, so it must be a free string')
    options = tuple(str(option) for option in _options(answer))
    return Question(text, _kind(answer_key, answer), grounds_key, answer_key, options)


def _kind(name: str, node: Schema) -> Kind:
    options = _options(node)
    if not options and node.get("type") == "string":
        return "free"
    if "yes" in options and "no" in options:
        return "yes-no"
    if options and all(type(option) is int and 0 <= option <= 9 for option in options):
        return "rating"
    if options and all(isinstance(option, str) for option in options):
        return "choice"
    raise _unsupported(f'"{name}" is not a string, an enum of strings or an enum of digits')


def _options(node: Schema) -> list[JsonValue]:
    options = [node["const"]] if "const" in node else node.get("enum")
    return options if isinstance(options, list) else []


def _properties(node: Schema, root: Schema) -> dict[str, Schema]:
    properties = node.get("properties")
    if not isinstance(properties, dict) or not properties:
        raise _unsupported("expected an object with properties")
    return {name: _resolved(child, root) for name, child in properties.items()}


def _resolved(node: JsonValue, root: Schema) -> Schema:
    """Follows a `$ref`, as pydantic writes for a nested model."""
    if not isinstance(node, dict):
        raise _unsupported(f"{node!r} is not a schema")
    reference = node.get("$ref")
    if not isinstance(reference, str):
        return node
    target: JsonValue = root
    for key in reference.removeprefix("#/").split("/"):
        target = target.get(key) if isinstance(target, dict) else None
    if not isinstance(target, dict):
        raise _unsupported(f"{reference} is not defined")
    return target | node


def _unsupported(reason: str) -> CallError:
    return CallError("bad-request", f"the embedded model cannot follow this schema: {reason}")
