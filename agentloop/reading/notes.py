"""Who wrote a critique. A workflow's code notes a model's words and its own in the same way."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import JsonValue

from agentloop.models.protocol import Reply
from agentloop.trace.arms import ArmSpec
from agentloop.trace.events import CritiqueEvent, Event, ReplyEvent


class Note(NamedTuple):
    title: str
    text: str
    done: bool
    is_reply: bool
    """It quotes one of the arm's calls."""


def note_of(event: CritiqueEvent, arm: ArmSpec, events: Sequence[Event]) -> Note:
    """In an arm that is code, it is a model's only if one of its replies holds every line."""
    replies = [each for each in events[: events.index(event)] if isinstance(each, ReplyEvent)]
    quoted = next((each for each in reversed(replies) if _holds(each.reply, event.text)), None)
    if arm.kind == "command":
        title = "The agent's note"
    elif quoted or arm.kind != "code":
        author = event.model or (quoted.model if quoted else None)
        title = f"Critique by {author}" if author else "The model's critique"
        title += "" if arm.sees else ", from the source alone"
    else:
        title = "A note from the workflow's code" + (f", signed {event.model}" if event.model else "")
    return Note(title, event.text, event.done, is_reply=quoted is not None)


def _holds(reply: Reply, note: str) -> bool:
    said = "\n".join(_strings([reply.text, reply.data, *(call.arguments for call in reply.tool_calls)]))
    return all(line.strip() in said for line in note.splitlines())


def _strings(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
