"""A scenario's page: what the models were given, and each one's first shot beside its finals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agentloop.blocking import wait_for
from agentloop.boards.scored_run import ScoredRun
from agentloop.plaintext import file_name
from agentloop.render.renderer import render_reply
from agentloop.render.rendering import RenderOptions
from agentloop.report.episodes import Thumbnail, arms_of, episode_page, keys_of
from agentloop.report.gallery_builder import Place
from agentloop.report.media import Media
from agentloop.scenario.schema import Scenario
from agentloop.trace.manifest import EpisodeKey, scenario_stem
from agentloop.trace.results import TurnResult
from agentloop.workers.local import LocalWorkers, Workers


@dataclass(frozen=True)
class Attempt:
    """An episode in brief, for the pages of its scenario and of its model."""

    source: ScoredRun
    key: EpisodeKey
    page: str
    first: Thumbnail | None
    finals: dict[str, Thumbnail | None]
    turns: dict[str, list[Thumbnail]]
    """By arm, from turn 1."""
    problems: tuple[str, ...]


@dataclass(frozen=True)
class ScenarioView:
    page: str
    scenario: Scenario
    inputs: dict[str, str | None]
    """Its pictures and its starting drawing, by caption. None is one that cannot be shown."""
    attempts: list[Attempt]

    @property
    def cover(self) -> Thumbnail | None:
        """The first drawing in the order of the ranking that has a picture."""
        drawings = (each for attempt in self.attempts for each in (*attempt.finals.values(), attempt.first))
        return next((each for each in drawings if each and each.picture), None)


def scenario_page(source: ScoredRun, scenario: str) -> str:
    """Runs share it only if they sent the same prompt."""
    prompt = file_name(source.manifest.tasks[scenario].fingerprint[:6])
    return f"scenarios/{scenario_stem(scenario)}-{prompt}.html"


def attempts_of(source: ScoredRun, thumbnails: Mapping[Place, Thumbnail]) -> list[Attempt]:
    def attempt(key: EpisodeKey) -> Attempt:
        result = source.results.get(key)

        def at(arm: str | None, turn: TurnResult | None) -> Thumbnail | None:
            return thumbnails.get((source.name, key, arm if turn.turn else None, turn.turn)) if turn else None

        paths = {arm: result.turns(arm)[1:] if result else [] for arm in arms_of(source)}
        return Attempt(
            source=source,
            key=key,
            page=episode_page(source, key),
            first=at(None, result.first if result else None),
            finals={arm: at(arm, result.final(arm) if result else None) for arm in paths},
            turns={arm: [each for turn in path if (each := at(arm, turn))] for arm, path in paths.items()},
            problems=result.problems if result else ("not started",),
        )

    return list(map(attempt, keys_of(source)))


def scenario_views(attempts: Sequence[Attempt], media: Media) -> list[ScenarioView]:
    by_page: defaultdict[str, list[Attempt]] = defaultdict(list)
    for each in attempts:
        by_page[scenario_page(each.source, each.key.scenario)].append(each)
    views = []
    with LocalWorkers(1) as workers:  # no process starts unless there is a starting drawing
        for page, own in sorted(by_page.items()):
            source = own[0].source
            scenario = source.scores.scorer.rubrics[own[0].key.scenario]
            views.append(ScenarioView(page, scenario, _inputs(source, scenario, media, workers), own))
    return views


def _inputs(source: ScoredRun, scenario: Scenario, media: Media, workers: Workers) -> dict[str, str | None]:
    inputs = {
        f"Picture {place}, {file.name}": media.given(source.run, file)
        for place, file in enumerate(scenario.pictures, start=1)
    }
    if scenario.start and scenario.language == "svg":  # any other needs a compiler or a browser
        text = media.input(source.run, scenario.start).decode(errors="replace")
        png = wait_for(render_reply(workers, text, RenderOptions())).png
        inputs[f"The drawing to edit, {scenario.start.name}"] = media.add(png, "png") if png else None
    return inputs
