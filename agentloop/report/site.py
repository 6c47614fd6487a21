"""`agentloop report`: a static site and its exports."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from agentloop.boards.board import boards_of
from agentloop.boards.row_data import entries_of
from agentloop.boards.scored_run import ScoredRun, open_runs
from agentloop.compare.comparison import comparison_of
from agentloop.models.protocol import Usage
from agentloop.records import Record
from agentloop.report import front, records
from agentloop.report.chart_files import save_chart
from agentloop.report.episodes import Thumbnail, arms_of, keys_of, load_episode
from agentloop.report.exports import CSV_NAME, JSONL_NAME, exporting
from agentloop.report.folder import Draft, publishing
from agentloop.report.gallery_builder import GalleryBuilder, Place, model_folder, model_page
from agentloop.report.judges import judge_view
from agentloop.report.links import SiteLinks, whose
from agentloop.report.media import Media
from agentloop.report.overview import ModelView, board_tables, chart_groups, model_views
from agentloop.report.pages import write_page, write_stylesheet
from agentloop.report.scenarios import Attempt, ScenarioView, attempts_of, scenario_views
from agentloop.tables.boards import to_csv
from agentloop.tables.compare import match_sheets
from agentloop.tables.votes import vote_sheets
from agentloop.trace.run import RunLike


class Report(Record):
    index: Path
    csv: Path
    jsonl: Path
    episodes: int
    lost: tuple[Path, ...]
    """Pictures and sources that a run names but no longer holds. Their pages say so."""


def report(runs: RunLike | Iterable[RunLike], out: str | Path, *, scorer: str | None = None) -> Report:
    """Write a site that opens from disk. An earlier report in `out` is replaced, and nothing else is."""
    sources, folder = open_runs(runs, scorer), Path(out)
    with publishing(folder) as draft:
        media = Media(draft)
        _Site(draft, sources, media).write()
    return Report(
        index=folder / "index.html",
        csv=folder / CSV_NAME,
        jsonl=folder / JSONL_NAME,
        episodes=sum(len(keys_of(source)) for source in sources),
        lost=tuple(dict.fromkeys(media.lost)),
    )


class _Site:
    def __init__(self, draft: Draft, sources: Sequence[ScoredRun], media: Media) -> None:
        self.draft, self.sources, self.media = draft, sources, media
        self.entries = [entry for source in sources for entry in entries_of(source)]
        self.boards, self.comparison = boards_of(sources), comparison_of(sources)
        self.judges = {source.name: judge_view(source, media) for source in sources}
        self.thumbnails: dict[Place, Thumbnail] = {}
        self.judge_calls: dict[str, Usage] = {}

    def write(self) -> None:
        self._episodes()
        links = SiteLinks(self.entries, self.comparison, GalleryBuilder(self.thumbnails))
        attempts = [each for source in self.sources for each in attempts_of(source, self.thumbnails)]
        scenarios = scenario_views(front.in_ranked_order(attempts, self.comparison), self.media)
        for view in scenarios:
            runs = (each.source.name for each in view.attempts)
            self._page(view.page, "scenario", runs, view=view, links=links)
        for gallery in links:
            for number in range(1, gallery.page_count + 1):
                runs = (run for run, _ in gallery.models)
                self._page(gallery.page(number), "gallery", runs, gallery=gallery, number=number, links=links)
        for judge in self.judges.values():
            if judge.sheets:
                self._page(judge.page, "judge", (), judge=judge)
        self._models(attempts, links)
        tables = {"boards": board_tables(self.boards), "matches": match_sheets(self.comparison)}
        self._page("boards.html", "boards", self.judges, links=links, **tables)
        self._front(scenarios, links)
        self._data()
        write_stylesheet(self.draft, max(len(arms_of(source)) for source in self.sources))

    def _page(self, path: str, template: str, runs: Iterable[str], **values: object) -> None:
        """`runs` are those whose scores it shows."""
        judges = [self.judges[run] for run in dict.fromkeys(runs)]
        write_page(self.draft, path, template, judges=judges, **values)

    def _episodes(self) -> None:
        """One at a time, keeping only what the other pages need of each."""
        planned = [(source, key) for source in self.sources for key in keys_of(source)]
        with exporting(self.draft) as export:
            for source, key in planned:
                episode = load_episode(source, key, self.media)
                values = {
                    "courses": episode.courses if arms_of(source) else [],
                    "model_page": model_page(source.name, key.model),
                }
                self._page(episode.page, "episode", [source.name], episode=episode, **values)
                export(episode)
                for each in episode.drawings:
                    self.thumbnails[source.name, key, each.event.arm, each.event.turn] = each.thumbnail
                    self.judge_calls |= (
                        {call.key: call.usage for call in each.card.calls} if each.card else {}
                    )

    def _models(self, attempts: Sequence[Attempt], links: SiteLinks) -> None:
        """A model's unseen tasks and its others share a page."""
        pages: defaultdict[tuple[str, str], list[ModelView]] = defaultdict(list)
        for view in model_views(self.comparison, links, self.entries):
            run, model, unseen = whose(view.headline)
            folder = model_folder(run, model, unseen)
            caveats = ", ".join([view.title, *(["unseen tasks"] if unseen else []), *view.headline.marks])
            saved = [save_chart(self.draft, folder, each, caveats, links, png=False) for each in view.charts]
            pages[run, model].append(replace(view, charts=saved))
        for (run, model), views in pages.items():
            own = [each for each in attempts if each.key.model == model and each.source.name == run]
            values = {"run": run, "model": model, "views": views, "attempts": own, "links": links}
            self._page(model_page(run, model), "model", [run], **values)

    def _front(self, scenarios: Sequence[ScenarioView], links: SiteLinks) -> None:
        groups = []
        for group in chart_groups(self.entries, self.comparison, links):
            folder = f"charts/{group.cohort.id}"
            saved = [save_chart(self.draft, folder, c, group.caveats, links, png=True) for c in group.charts]
            groups.append(replace(group, charts=saved))
        self._page(
            "index.html",
            "index",
            self.judges,
            sources=self.sources,
            measured=front.what_was_measured(self.sources),
            cost=front.total_cost(self.comparison, self.judge_calls.values()),
            shared_cost=front.shared_cost(self.comparison),
            rankings=[
                front.Ranking.of(each, self.entries, self.comparison) for each in self.comparison.summaries
            ],
            across=match_sheets(self.comparison, only_across=True),
            votes=vote_sheets(self.comparison.votes),
            arms={entry.arm: entry.workflow for entry in self.entries if entry.arm},
            notes=[*self.comparison.caveats, *self.comparison.notes],
            chart_groups=groups,
            families=front.by_family(scenarios),
            links=links,
        )

    def _data(self) -> None:
        episodes = (each for source in self.sources for each in records.episodes_of(source))
        turns = (each for source in self.sources for each in records.turns_of(source))
        self.draft.write("episodes.csv", records.to_csv(records.EpisodeRecord, episodes))
        self.draft.write("turns.csv", records.to_csv(records.TurnRecord, turns))
        self.draft.write("boards.csv", to_csv(self.boards))
        self.draft.write("compare.json", self.comparison.model_dump_json(indent=1))
