"""Puts a turn on a picture, under its name and score."""

from functools import partial

from textual.content import Content

from agentloop.boards.figures import UNKNOWN
from agentloop.errors import InputError
from agentloop.reading.candidates import Candidate
from agentloop.reading.episode import Turn
from agentloop.trace.files import inside
from agentloop.trace.scorecard import Verdict
from agentloop_tui.data.episode import Episode
from agentloop_tui.data.pictures import evidence, film_of
from agentloop_tui.widgets import words
from agentloop_tui.widgets.pictures.gallery import Thumbnail
from agentloop_tui.widgets.pictures.picture import Picture
from agentloop_tui.widgets.words import joined, phrase


def turn_score(turn: Turn, episode: Episode, *, short: bool = False, bare: bool = False) -> Content:
    """One that the run's judge has not seen is on another scale: it says so, or if `bare`, has a ~."""
    card, scores = turn.card, episode.scores
    if turn.drawing and turn.drawing.error:
        return phrase("✗" if bare else "✗ unrenderable", "$error")
    if card is None and scores:
        return phrase(("…" if short or bare else "not scored yet") if turn.drawing else "", "$muted")
    if card is None or card.unscored:
        return phrase(("!" if bare else "unscored") if turn.drawing else "", "$warning")
    if card.task is None:
        return phrase(UNKNOWN if bare else "not judged", "$muted")
    apart = not card.judged and scores is not None and scores.scorer.judge is not None
    if bare:
        return Content.assemble(("~" if apart else "", "$muted"), words.score(card.task))
    if short:
        return joined([words.score(card.task), phrase("meas." if apart else "", "$muted")], " ")
    return joined([phrase("task" if card.judged else "measured", "$muted"), words.score(card.task)], " ")


def caption(turn: Turn, episode: Episode, name: str | None = None) -> Content:
    return joined([phrase(name or turn.title, "bold"), turn_score(turn, episode)], " · ")


def candidate_thumbnails(turn: Turn, most: int) -> list[Thumbnail]:
    """Where there are too many, the kept ones are among those shown."""
    shown = sorted(turn.candidates, key=lambda each: each.kept_as is None)[:most]
    return [
        Thumbnail(turn.folder, each.preview.arm, turn.number, _candidate_caption(each), each.stem)
        for each in turn.candidates
        if each in shown
    ]


def _candidate_caption(candidate: Candidate) -> Content:
    number = candidate.preview.number
    return phrase(f"{number} ✓ kept", "bold $success") if candidate.fate else phrase(number, "$muted")


def show_turn(
    picture: Picture, turn: Turn, episode: Episode, instant: float, worst: Verdict | None = None
) -> None:
    """A worst instant that lies beyond the stored frames is shown by its evidence."""
    if worst is None or worst.at is None:
        picture.show(partial(film_of, turn), caption(turn, episode), instant)
        return
    heading = words.status(worst.status, f"{worst.id}, worst at {worst.at:.2f} s")
    picture.show(partial(film_of, turn), heading, instant)
    if picture.film and worst.at > picture.film.seconds and worst.evidence:
        show_evidence(picture, worst, episode, heading)


def show_evidence(
    picture: Picture, verdict: Verdict, episode: Episode, heading: Content | None = None
) -> None:
    assert verdict.evidence is not None and episode.scores is not None
    try:
        film, tints = evidence(inside(episode.scores.evidence_folder(episode.key), verdict.evidence.path))
    except InputError as error:
        picture.show_message(str(error))
        return
    legend = joined((Content.assemble(("■ ", tint), phrase(part)) for part, tint in tints.items()), "  ")
    picture.show(lambda: film, heading or legend)
