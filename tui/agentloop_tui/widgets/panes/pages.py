"""What each pane of the replay says about a turn."""

import re
from collections.abc import Callable, Iterator, Sequence

from textual.content import Content

from agentloop.boards.figures import dollars
from agentloop.errors import InputError
from agentloop.plaintext import counted, one_line, without_svg
from agentloop.trace.calls_made import CallMade, calls_made
from agentloop.trace.candidates import Candidate, makers_of, origin_of
from agentloop.trace.events import CritiqueEvent, Ending, FailureEvent, ReplyEvent, RequestEvent, RestartEvent
from agentloop_tui.data.changes import moves
from agentloop_tui.data.episode import Playhead
from agentloop_tui.data.pictures import shown_pictures
from agentloop_tui.widgets import words
from agentloop_tui.widgets.panes.source import difference, highlighted, shortened
from agentloop_tui.widgets.words import joined, phrase, prose, section

_ENDINGS: dict[Ending, str] = {
    "turn-limit": "The model had made every revision that it was allowed.",
    "done": "The model called this drawing done.",
    "call-limit": "The workflow had made every call that it was allowed.",
    "unchanged": "The model handed back the drawing that it was asked to revise.",
    "context-too-long": "The next request no longer fitted the model.",
    "preview-limit": "The workflow asked for more previews than it was allowed.",
    "picked": "The workflow picked this drawing from those that it made.",
    "no-pick": "The model's choice was unusable, so chance picked this drawing.",
    "nothing-to-pick": "Fewer than two draws rendered, so there was nothing to pick from.",
    "crashed": "The agent exited with an error, and keeps this drawing.",
    "timed-out": "The agent was stopped at its time limit, and keeps this drawing.",
    "imported": "This is the last imported drawing that rendered.",
}
_RESTARTED = "On a resume the workflow did not repeat what it had logged, so its earlier steps do not count."
_FENCED_SVG = re.compile(r"```\w*\s*(\[an SVG [^\]]*\])\s*```")


def critique(playhead: Playhead) -> Content:
    """What went wrong, what the model made of its drawing, and what the turn changed."""
    turn, rubric = playhead.turn, playhead.episode.rubric
    drawing, said, before = turn.drawing, turn.find(CritiqueEvent), playhead.before(turn)
    arm = playhead.episode.run.manifest.settings.arm(playhead.arm) if playhead.arm else None
    blocks: list[Content | None] = []
    if drawing and drawing.error:
        blocks.append(
            section(f"✗ Unrenderable: {drawing.error.code}", prose(drawing.error.message), "$error")
        )
    if turn.events and isinstance(failure := turn.events[-1], FailureEvent):
        heading = (
            "The workflow raised" if failure.traceback else f"No reply to {failure.step}: {failure.kind}"
        )
        blocks.append(section(f"! {heading}", prose(failure.traceback or failure.message), "$error"))
    if drawing and drawing.imported_from:
        blocks.append(phrase(f"Imported from {drawing.imported_from}", "$muted"))
    if turn.find(RestartEvent):
        blocks.append(section("Started again", prose(_RESTARTED), "$warning"))
    origin = origin_of(drawing) if drawing else None
    blocks.append(_candidates(turn.candidates, origin))
    if arm and arm.kind in ("code", "command"):
        calls = [call for call in calls_made(turn.events) if call.request.arm]
        makers = makers_of(turn.candidates)
        steps = (_step(call, said, makers.get(call.request.call)) for call in calls)
        blocks.append(section("Steps of this turn", joined(steps, "\n\n")))
    if rubric and (views := len(shown_pictures(turn, rubric))):
        blocks.append(phrase(f"It also saw {counted(views, 'other picture')} (press i).", "$muted"))
    if said:
        seen = "from the source alone" if arm and not arm.sees else "on seeing this picture"
        verdict = phrase("→ done" if said.done else "→ revise", "bold $accent")
        blocks.append(section(f"{said.model or 'The model'}, {seen}", joined([_text(said.text), verdict])))
    if turn.ending:
        blocks.append(section("Final drawing", prose(_ENDINGS[turn.ending.reason])))
    if before and drawing and drawing.png:
        blocks.append(
            section(f"Since {before.title.partition(',')[0]}", words.moved(moves(before.card, turn.card)))
        )
        if not said and arm and arm.revises and (earlier := before.find(CritiqueEvent)):
            blocks.append(section("The critique that it answers", _text(earlier.text)))
        elif arm and arm.kind == "code" and not turn.find(ReplyEvent) and not origin:
            made = [call for call in calls_made(before.events) if call.request.arm][-1:]
            blocks.append(section("The step that made it", joined(_step(call, None) for call in made)))
    if drawing:
        notices = dict.fromkeys(
            (*drawing.mends, *drawing.warnings, *(turn.card.warnings if turn.card else ()))
        )
        blocks.append(section("Warnings", joined(prose(f"· {each.message}") for each in notices), "$warning"))
    if rubric:
        given = f", with {counted(len(rubric.pictures), 'picture')} (press i)" if rubric.pictures else ""
        blocks.append(section(f"Prompt{given}", prose(rubric.prompt, "$muted")))
    return joined(blocks, "\n\n")


def _candidates(candidates: Sequence[Candidate], origin: str | None) -> Content | None:
    lines = [phrase(f"It {origin}.", "bold $success") if origin else None]
    for each in candidates:
        if each.preview.error:
            lines.append(phrase(f"✗ {each.name}: {each.preview.error.message}", "$error"))
        if each.kept_as not in (None, each.preview.turn):
            lines.append(phrase(f"✓ {each.name}: {each.fate}", "$success"))
    if not candidates:
        return joined(lines)
    body = joined(lines) or phrase("None has been kept.", "$muted")
    return section(f"{counted(len(candidates), 'candidate')} (press i)", body)


def _step(call: CallMade, note: CritiqueEvent | None, made: str | None = None) -> Content:
    """A reply that the workflow passed on as its `note` is shown once, as that."""
    request, reply = call.request, call.outcome.reply if isinstance(call.outcome, ReplyEvent) else None
    pictures = sum(len(message.pictures) for message in call.new_messages)
    facts = [
        made,
        request.model and f"by {request.model}",
        pictures and f"shown {counted(pictures, 'picture')}",
        not reply and ("failed" if call.outcome else "no reply yet"),
    ]
    lines = [
        joined([phrase(request.step, "bold"), *(phrase(each, "$muted") for each in facts if each)], " · ")
    ]
    if reply:
        if not (note and note.text == reply.text):
            lines.append(_text(_FENCED_SVG.sub(r"\1", without_svg(reply.text)).strip()))
        for each in reply.tool_calls:
            signature = one_line(without_svg(each.signature, "…"), 200).replace("… )", "…)")
            lines.append(phrase(f"→ {signature}", "$accent"))
    return joined(lines)


def source(playhead: Playhead) -> Content:
    return highlighted(playhead.turn.source())


def diff(playhead: Playhead) -> Content:
    turn = playhead.turn
    earlier = [
        each for each in playhead.turns if each.number < turn.number and each.drawing and each.drawing.source
    ]
    if not earlier:
        raise InputError("There is no earlier source to compare this one with.")
    changes = difference(earlier[-1].source(), turn.source()) or phrase("The source is the same.", "$muted")
    return joined([phrase(f"Turn {earlier[-1].number} → turn {turn.number}", "bold $primary"), changes])


def raw(playhead: Playhead) -> Content:
    if not (text := joined(_exchanges(playhead), "\n\n")):
        raise InputError("No request has been made.")
    return text


def _exchanges(playhead: Playhead) -> Iterator[Content | None]:
    for event in playhead.turn.events:
        match event:
            case RequestEvent():
                to = f" to {event.model}" if event.model else ""
                yield section(f"→ {event.step}: request{to}", joined(_request(CallMade(event))))
                yield section("→ its short form, for the embedded model", _text(event.gist))
            case ReplyEvent():
                yield section(f"← {event.step}: reasoning", _text(event.reply.reasoning or ""), "$secondary")
                called = (_text(f"→ {each.signature}") for each in event.reply.tool_calls)
                body = joined([phrase(_facts(event), "$muted"), _text(event.reply.text), *called])
                yield section(f"← {event.step}: reply", body, "$accent")
            case FailureEvent():
                yield section(
                    f"! {event.step}: {event.kind}", prose(event.traceback or event.message), "$error"
                )


def _request(call: CallMade) -> Iterator[Content]:
    if call.earlier_messages:
        yield phrase(f"after {counted(call.earlier_messages, 'earlier message')}", "$muted")
    if call.request.tools:
        yield phrase(f"tools: {', '.join(tool.name for tool in call.request.tools)}", "$muted")
    for message in call.new_messages:
        if call.request.messages:
            yield phrase(f"[{message.role}]", "bold $muted")
        if message.pictures:
            yield phrase(f"attached: {', '.join(message.pictures)}", "$muted")
        yield _text(message.text)


def _facts(event: ReplyEvent) -> str:
    reply, usage = event.reply, event.reply.usage
    if event.imported_from:
        cost = "cost unknown" if usage.cost is None else f"{dollars(usage.cost)}, self-reported"
        return f"imported from {event.imported_from} · {cost}"
    facts = [
        reply.outcome,
        f"{words.tokens(usage.input_tokens)} tokens in, {words.tokens(usage.output_tokens)} out",
        f"{words.tokens(usage.cached_tokens)} cached" if usage.cached_tokens else None,
        "cost unknown" if usage.cost is None else dollars(usage.cost),
        words.duration(usage.seconds),
        reply.served_by,
        reply.note,
        *(f"{name}={value}" for name, value in reply.sent.items()),
    ]
    return " · ".join(filter(None, facts))


def _text(text: str) -> Content:
    shown, note = shortened(text)
    return joined([Content(shown), note])


PAGES: dict[str, Callable[[Playhead], Content]] = {
    "Critique": critique,
    "Code": source,
    "Diff": diff,
    "Raw": raw,
}
