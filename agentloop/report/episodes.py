"""An episode as its page and the exports show it: drawings, critiques and verdicts together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from agentloop.boards.figures import points
from agentloop.boards.item_changes import statuses_of
from agentloop.boards.scored_run import ScoredRun
from agentloop.plaintext import file_name
from agentloop.reading.episode import EpisodeReader, Turn
from agentloop.report.media import Media
from agentloop.scenario.schema import Item, Scenario
from agentloop.trace.events import FIRST, Arm, CritiqueEvent, DrawingEvent, Ending, RenderEvent, StoredFile
from agentloop.trace.files import inside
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

    def statuses(self, with_judge: bool) -> dict[str, Status]:
        return statuses_of(self.card, with_judge=with_judge) if self.card else {}


@dataclass(frozen=True)
class ItemTable:
    """Items against turns, all scored in the same way."""

    title: str
    drawings: list[DrawingView]
    with_judge: bool
    items: list[Item]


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
    turns: Sequence[Turn] = ()
    """The last may have calls or candidates, and no drawing."""

    def drawing(self, number: int) -> DrawingView | None:
        return next((each for each in self.drawings if each.event.turn == number), None)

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
    files: "EpisodeFiles | None" = None


@dataclass(frozen=True)
class EpisodeFiles:
    """Gives the site's copy of each file that a page asks for."""

    reader: EpisodeReader
    media: Media
    _sources: dict[str, str | None] = field(default_factory=dict)

    def picture(self, file: StoredFile | None) -> str | None:
        return self.media.stored(self._run, self.reader.folder, file) if file else None

    def source(self, drawn: RenderEvent) -> str | None:
        if (file := drawn.source) and file.path not in self._sources:
            self._sources[file.path] = self.media.source(self._run, inside(self.reader.folder, file.path))
        return self._sources[file.path] if file else None

    def thumbnail(self, drawn: RenderEvent) -> Thumbnail:
        """It has no score, and links to the picture itself."""
        still, frames = self.picture(drawn.png), self.picture(drawn.frames)
        problem = drawn.error.message if drawn.error else None if still else "its picture is lost"
        return Thumbnail(frames or still or "", frames or still, still, "", problem)

    @cached_property
    def targets(self) -> list[str]:
        """The task's own pictures."""
        pictures = self.reader.rubric.pictures if self.reader.rubric else ()
        return [copy for file in pictures if (copy := self.media.given(self.reader.run, file))]

    @cached_property
    def _run(self) -> Path:
        return self.reader.run.folder.resolve()


def episode_page(source: ScoredRun, key: EpisodeKey) -> str:
    return f"episodes/{file_name(source.name)}/{key.folder}.html"


def arms_of(source: ScoredRun) -> tuple[Arm, ...]:
    """None in an import of first shots alone, whose log has one only to hold their endings."""
    return source.manifest.settings.arms if source.manifest.protocol.loop else ()


def keys_of(source: ScoredRun) -> list[EpisodeKey]:
    return [key for keys in source.planned.values() for key in keys]


def load_episode(source: ScoredRun, key: EpisodeKey, media: Media) -> Episode:
    files, result = EpisodeFiles(EpisodeReader.as_scored(source, key), media), source.results.get(key)
    drawings = [
        _drawing(source, files, turn.drawing, turn.card, outcome)
        for arm, outcome in (result.drawings() if result else [])
        if (turn := files.reader.turn(arm, outcome.turn)) and turn.drawing
    ]
    return Episode(
        source=source,
        key=key,
        page=episode_page(source, key),
        scenario=source.scores.scorer.rubrics[key.scenario],
        drawings=drawings,
        courses=[_course(source, files.reader, arm, drawings) for arm in source.manifest.settings.arms],
        problems=result.problems if result else ("not started",),
        files=files,
    )


def _course(source: ScoredRun, reader: EpisodeReader, arm: Arm, drawings: list[DrawingView]) -> Course:
    turns, ending = reader.turns(arm), reader.final(arm).ending
    picks = (c.reply.text for turn in turns for c in turn.calls if c.reply and c.event.step == "pick")
    return Course(
        arm=arm,
        drawings=[each for each in drawings if each.event.arm in (None, arm)],
        critiques={turn.number: said for turn in turns if (said := turn.find(CritiqueEvent))},
        ending=ending.reason if ending else None,
        final=ending.turn if ending else None,
        pick=None if source.manifest.settings.arm(arm).revises else next(picks, None),
        turns=turns,
    )


def _drawing(
    source: ScoredRun, files: EpisodeFiles, event: DrawingEvent, card: Scorecard | None, turn: TurnResult
) -> DrawingView:
    key, anchor = files.reader.key, f"{event.arm}-{event.turn}" if event.arm else FIRST
    verdicts = {each.id: each for each in card.items} if card else {}
    run, folder = source.run.folder.resolve(), source.scores.evidence_folder(key)
    return DrawingView(
        event=event,
        anchor=anchor,
        thumbnail=replace(
            files.thumbnail(event),
            href=f"{episode_page(source, key)}#{anchor}",
            score=_score(turn),
            measured=turn.score.measured if turn.score else None,
            unjudged=bool(source.scores.scorer.judge and turn.score and not turn.score.judged),
        ),
        source=files.source(event),
        card=card,
        verdicts=verdicts,
        evidence={
            name: picture
            for name, each in verdicts.items()
            if each.evidence and (picture := files.media.stored(run, folder, each.evidence))
        },
    )


def _score(turn: TurnResult) -> str:
    """A score without the judge's items is on another scale, and always says so."""
    if turn.score is None:
        return "unscored"
    if turn.score.judged:
        return points(turn.score.task)
    return "not judged" if turn.score.measured is None else f"measured {points(turn.score.measured)}"
