"""An episode as its page and the exports show it: drawings, critiques and verdicts together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from agentloop.boards.figures import points
from agentloop.boards.item_changes import statuses_of
from agentloop.boards.scored_run import ScoredRun
from agentloop.compare.contrasts import FIRST
from agentloop.plaintext import file_name
from agentloop.report.media import Media
from agentloop.scenario.schema import Item, Scenario
from agentloop.trace.calls_made import CallMade, calls_made
from agentloop.trace.candidates import Candidate, candidates_of, makers_of, origin_of
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import (
    Arm,
    CritiqueEvent,
    DrawingEvent,
    Ending,
    FailureEvent,
    RenderEvent,
    ReplyEvent,
    RequestEvent,
    RestartEvent,
)
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import TurnResult
from agentloop.trace.scorecard import Scorecard, Status, Verdict


@dataclass(frozen=True)
class Thumbnail:
    """All that a gallery keeps of a drawing."""

    href: str
    picture: str | None
    """The animation, if there is one."""
    still: str | None
    score: str
    problem: str | None
    measured: float | None = None
    unjudged: bool = False
    """The run has a judge, which did not see this turn."""


@dataclass(frozen=True)
class DrawingView:
    event: DrawingEvent
    anchor: str
    thumbnail: Thumbnail
    source: str | None
    card: Scorecard | None
    verdicts: dict[str, Verdict]
    evidence: dict[str, str]
    """Pictures, by item."""

    @property
    def origin(self) -> str | None:
        return origin_of(self.event)

    def statuses(self, with_judge: bool) -> dict[str, Status]:
        return statuses_of(self.card, with_judge=with_judge) if self.card else {}


@dataclass(frozen=True)
class CandidateView:
    candidate: Candidate
    thumbnail: Thumbnail
    """It has no score, and links to the picture itself."""


@dataclass(frozen=True)
class ItemTable:
    """Items against turns, all scored in the same way."""

    title: str
    drawings: list[DrawingView]
    with_judge: bool
    items: list[Item]


@dataclass(frozen=True)
class CallView:
    call: CallMade
    speaker: str
    pictures: dict[str, str]
    """The site's copy of each picture that was new in it, by its path in the log."""
    made: str | None = None
    """The preview that came of its reply."""


@dataclass(frozen=True)
class Course:
    """One arm of an episode."""

    arm: Arm
    drawings: list[DrawingView]
    """The first shot, then the arm's own."""
    critiques: dict[int, CritiqueEvent]
    ending: Ending | None
    final: int | None
    pick: str | None
    """What the model said when it chose among resampled drawings."""
    calls: Sequence[CallView] = ()
    traceback: str | None = None
    candidates: dict[int, list[CandidateView]] = field(default_factory=dict)
    """By the turn that they were made for."""
    restarted: bool = False

    def troubled(self, scenario: Scenario, *, with_judge: bool = True) -> list[Item]:
        """The items that went wrong at some turn."""
        statuses = (each for drawing in self.drawings for each in drawing.statuses(with_judge).items())
        wrong = {item for item, status in statuses if status not in ("pass", "skipped")}
        return [item for item in scenario.items if item.id in wrong]

    def item_tables(self, scenario: Scenario) -> list[ItemTable]:
        """A judge can overrule a measurement, so the turns that it saw are compared only with each other."""
        seen = [each for each in self.drawings if not each.thumbnail.unjudged]
        tables = [ItemTable("Items that did not always pass", seen, True, self.troubled(scenario))]
        if len(seen) < len(self.drawings):
            judged = replace(self, drawings=seen).troubled(scenario)
            measured = self.troubled(scenario, with_judge=False)
            tables = [
                ItemTable("With the judge, on the turns that it saw", seen, True, judged),
                ItemTable("By measurement alone, on every turn", self.drawings, False, measured),
            ]
        return [table for table in tables if table.items]


@dataclass(frozen=True)
class Episode:
    source: ScoredRun
    key: EpisodeKey
    page: str
    scenario: Scenario
    drawings: list[DrawingView]
    courses: list[Course]
    problems: tuple[str, ...]


def episode_page(source: ScoredRun, key: EpisodeKey) -> str:
    return f"episodes/{file_name(source.name)}/{key.folder}.html"


def arms_of(source: ScoredRun) -> tuple[Arm, ...]:
    """None in an import of first shots alone, whose log has one only to hold their endings."""
    return source.manifest.settings.arms if source.manifest.protocol.loop else ()


def keys_of(source: ScoredRun) -> list[EpisodeKey]:
    return [key for keys in source.planned.values() for key in keys]


def load_episode(source: ScoredRun, key: EpisodeKey, media: Media) -> Episode:
    """Only what the episode's result covers is shown, so a run that is still going agrees with its boards."""
    log, result = source.run.episode(key), source.results.get(key)
    drawings = [
        _drawing(source, key, log, event, turn, media)
        for arm, turn in (result.drawings() if result else [])
        if (event := log.drawing(arm, turn.turn))
    ]
    return Episode(
        source=source,
        key=key,
        page=episode_page(source, key),
        scenario=source.scores.scorer.rubrics[key.scenario],
        drawings=drawings,
        courses=[_course(source, key, log, arm, drawings, media) for arm in source.manifest.settings.arms],
        problems=result.problems if result else ("not started",),
    )


def _course(
    source: ScoredRun, key: EpisodeKey, log: EpisodeLog, arm: Arm, drawings: list[DrawingView], media: Media
) -> Course:
    result, run = source.results.get(key), source.run.folder.resolve()
    outcome = result.arms.get(arm) if result else None
    own = [event for event in log.up_to(result.log_lines if result else 0).events if event.arm == arm]
    files = {each.event.png.path: each.event.png for each in drawings if each.event.png}
    files |= {file.path: file for event in own if isinstance(event, RequestEvent) for file in event.files}
    candidates = candidates_of(own)
    made = makers_of(chain(*candidates.values()))

    def view(call: CallMade) -> CallView:
        paths = (path for message in call.new_messages for path in message.pictures if path in files)
        copies = {path: copy for path in paths if (copy := media.stored(run, log.folder, files[path]))}
        return CallView(call, call.request.model or key.model, copies, made.get(call.request.call))

    def shown(candidate: Candidate) -> CandidateView:
        preview = candidate.preview
        still, frames = (
            media.stored(run, log.folder, each) if each else None for each in (preview.png, preview.frames)
        )
        picture = frames or still
        return CandidateView(
            candidate, Thumbnail(picture or "", picture, still, "", _problem(preview, still))
        )

    picks = (each.reply.text for each in log.of(ReplyEvent, arm) if each.step == "pick")
    return Course(
        arm=arm,
        drawings=[each for each in drawings if each.event.arm in (None, arm)],
        critiques={each.turn: each for each in log.of(CritiqueEvent, arm)},
        ending=outcome.ending if outcome else None,
        final=outcome.final if outcome else None,
        pick=None if source.manifest.settings.arm(arm).revises else next(picks, None),
        calls=list(map(view, calls_made(own))),
        traceback=own[-1].traceback if own and isinstance(own[-1], FailureEvent) else None,
        candidates={turn: list(map(shown, each)) for turn, each in candidates.items()},
        restarted=any(isinstance(event, RestartEvent) for event in own),
    )


def _drawing(
    source: ScoredRun, key: EpisodeKey, log: EpisodeLog, event: DrawingEvent, turn: TurnResult, media: Media
) -> DrawingView:
    run, card = source.run.folder.resolve(), source.scores.card(key, event.arm, event.turn)
    anchor = f"{event.arm}-{event.turn}" if event.arm else FIRST
    still, frames = (
        media.stored(run, log.folder, each) if each else None for each in (event.png, event.frames)
    )
    verdicts = {each.id: each for each in card.items} if card else {}
    folder = source.scores.evidence_folder(key)
    return DrawingView(
        event=event,
        anchor=anchor,
        thumbnail=Thumbnail(
            href=f"{episode_page(source, key)}#{anchor}",
            picture=frames or still,
            still=still,
            score=_score(turn),
            problem=_problem(event, still),
            measured=turn.score.measured if turn.score else None,
            unjudged=bool(source.scores.scorer.judge and turn.score and not turn.score.judged),
        ),
        source=media.source(run, log.file(event.source)) if event.source else None,
        card=card,
        verdicts=verdicts,
        evidence={
            name: picture
            for name, each in verdicts.items()
            if each.evidence and (picture := media.stored(run, folder, each.evidence))
        },
    )


def _problem(event: RenderEvent, still: str | None) -> str | None:
    if event.error:
        return event.error.message
    return None if still else "its picture is lost"


def _score(turn: TurnResult) -> str:
    """A score without the judge's items is on another scale, and always says so."""
    if turn.score is None:
        return "unscored"
    if turn.score.judged:
        return points(turn.score.task)
    return "not judged" if turn.score.measured is None else f"measured {points(turn.score.measured)}"
