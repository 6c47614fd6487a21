"""What each pane of the replay says about a turn."""

from collections.abc import Callable, Sequence

from textual.content import Content

from agentloop.errors import InputError
from agentloop.plaintext import counted
from agentloop.reading.candidates import Candidate, origin_of
from agentloop.reading.episode import ENDINGS
from agentloop.reading.notes import Note
from agentloop_tui.data.changes import moves
from agentloop_tui.data.episode import Playhead
from agentloop_tui.data.pictures import shown_pictures
from agentloop_tui.widgets import words
from agentloop_tui.widgets.panes.calls import calls_page, step, with_emphasis
from agentloop_tui.widgets.panes.source import difference, highlighted
from agentloop_tui.widgets.words import joined, phrase, prose, section


def critique(playhead: Playhead) -> Content:
    """What went wrong, what the model made of its drawing, and what the turn changed."""
    turn, rubric = playhead.turn, playhead.episode.rubric
    drawing, notes, before = turn.drawing, playhead.episode.notes(turn), playhead.before(turn)
    arm = playhead.episode.run.manifest.settings.arm(playhead.arm) if playhead.arm else None
    blocks: list[Content | None] = []
    if drawing and drawing.error:
        blocks.append(
            section(f"✗ Unrenderable: {drawing.error.code}", prose(drawing.error.message), "$error")
        )
    blocks += [section(f"! {heading}", prose(text), "$error") for heading, text in turn.troubles.items()]
    if drawing and drawing.imported_from:
        blocks.append(phrase(f"Imported from {drawing.imported_from}", "$muted"))
    origin = origin_of(drawing) if drawing else None
    blocks.append(_candidates(turn.candidates, origin))
    if arm and arm.kind in ("code", "command"):
        steps = (step(call, notes) for call in turn.calls if call.event.arm)
        blocks.append(section("Steps of this turn", joined(steps, "\n\n")))
    if rubric and (views := len(shown_pictures(turn, rubric))):
        blocks.append(phrase(f"It also saw {counted(views, 'other picture')} (press i).", "$muted"))
    blocks += [_note(note, asks_to_revise=bool(arm and arm.kind == "graph")) for note in notes]
    if turn.ending:
        blocks.append(section("Final drawing", prose(ENDINGS[turn.ending.reason])))
    if before and drawing and drawing.png:
        blocks.append(
            section(f"Since {before.title.partition(',')[0]}", words.moved(moves(before.card, turn.card)))
        )
        if not notes and arm and arm.revises and (earlier := playhead.episode.notes(before)):
            blocks += [
                section(f"Before this turn. {each.title}", with_emphasis(each.text)) for each in earlier
            ]
        elif arm and arm.kind == "code" and not turn.calls and not origin:
            made = [call for call in before.calls if call.event.arm][-1:]
            blocks.append(section("The step that made it", joined(step(call, ()) for call in made)))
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


def _note(note: Note, *, asks_to_revise: bool) -> Content | None:
    verdict = "→ done" if note.done else "→ revise" if asks_to_revise else ""
    return section(note.title, joined([with_emphasis(note.text), phrase(verdict, "bold $accent")]))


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
    return calls_page(playhead.turn, whole=playhead.whole_calls)


PAGES: dict[str, Callable[[Playhead], Content]] = {
    "Critique": critique,
    "Code": source,
    "Diff": diff,
    "Calls": raw,
}
