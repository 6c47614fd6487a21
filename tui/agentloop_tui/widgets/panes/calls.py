"""A turn's calls as text: what was new in each, or all of it."""

from collections.abc import Sequence

from textual.content import Content

from agentloop.plaintext import counted
from agentloop.reading.calls import Call
from agentloop.reading.episode import Turn
from agentloop.reading.notes import Note
from agentloop.reading.parts import Attachment, Code, Part, name_of
from agentloop.reading.text import emphasised
from agentloop_tui.widgets.panes.source import shortened
from agentloop_tui.widgets.words import joined, phrase, prose, section

_STYLES = {"strong": "bold", "em": "italic", "code": "$secondary"}


def calls_page(turn: Turn, *, whole: bool) -> Content:
    troubles = (section(f"! {heading}", prose(text), "$error") for heading, text in turn.troubles.items())
    text = joined([*(_call(call, whole) for call in turn.calls), *troubles], "\n\n")
    return text or phrase("No call was made at this turn.", "italic $muted")


def _call(call: Call, whole: bool) -> Content:
    lines: list[Content | None] = [_heading(call, "bold reverse"), phrase(" · ".join(call.facts), "$muted")]
    for title, parts in call.request() if whole else call.news():
        lines.append(section(f"→ {title}" if whole else f"→ {title}: what is new", _parts(parts, whole)))
    if call.messages and not whole:
        lines.append(phrase(f"e shows it whole: {call.size}", "italic $muted"))
    if whole and call.reply and call.reply.reasoning:
        lines.append(section("← Reasoning", _text(call.reply.reasoning), "$secondary"))
    return joined([*lines, section("← Reply", _parts(call.answer(), whole), "$accent")])


def step(call: Call, notes: Sequence[Note]) -> Content:
    """In brief. A reply that the workflow passed on as its note is shown once, as that."""
    pictures = sum(len(message.pictures) for message in call.messages[call.earlier :])
    facts = [f"shown {counted(pictures, 'picture')}" if pictures else "", *([] if call.reply else call.facts)]
    heading = joined([_heading(call, "bold"), *(phrase(each, "$muted") for each in facts)], " · ")
    noted = call.reply and any(note.text == call.reply.text for note in notes)
    return joined([heading, None if noted else _parts(call.answer(), whole=False)])


def with_emphasis(text: str) -> Content:
    shown, note = shortened(text)
    spans = ((span.text, " ".join(_STYLES[tag] for tag in span.tags)) for span in emphasised(shown))
    return joined([Content.assemble(*spans), note])


def _heading(call: Call, style: str) -> Content:
    facts = [call.event.model and f"by {call.event.model}", call.made and f"made {name_of(call.made)}"]
    return joined(
        [phrase(call.event.step, style), *(phrase(each, "$muted") for each in facts if each)], " · "
    )


def _parts(parts: Sequence[Part], whole: bool) -> Content:
    def shown(part: Part) -> Content:
        match part:
            case Attachment():
                return phrase(
                    f"[picture: {part.label}{f', {part.file.path}' if whole else ''}]", "$secondary"
                )
            case Code():
                return _text(part.text) if whole else phrase(f"[{part.label}]", "$secondary")
        return _text(part.removeprefix("\n").removesuffix("\n") if whole else part.strip())

    return joined(map(shown, parts))


def _text(text: str) -> Content:
    shown, note = shortened(text)
    return joined([Content(shown), note])
