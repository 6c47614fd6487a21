"""Builds the gallery of a board's row, of a contrast, and of rows that meet head to head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from agentloop.boards.caveats import marks_of
from agentloop.boards.figures import points
from agentloop.boards.item_changes import item_changes
from agentloop.boards.row_data import Pair, Reader, RowData, in_dimension, measured_of, reader
from agentloop.compare.contrasts import Contrast
from agentloop.compare.turns import fails_a_measurement
from agentloop.plaintext import file_name, listed
from agentloop.report.episodes import Thumbnail, episode_page
from agentloop.report.gallery import Frame, Gallery, Strip
from agentloop.scenario.schema import Kind
from agentloop.trace.events import FIRST, Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.results import Score
from agentloop.trace.scorecard import Weights

MISSING = "Missing"
UNRENDERED = "No drawing rendered"
FELL_BACK = "The last revision was unrenderable"
PREMATURE = 'Said "done" with a measured item failing'
UNCLEAR = "The judge could not tell"
IMPROVED, WORSENED, UNCHANGED = "Improved", "Made worse", "Unchanged"
REPAIRS = "The first shot did not render"
KINDS = {kind: f"{kind.capitalize()} tasks" for kind in get_args(Kind)}
_MOST_LISTED = 4
_TASTE = {"preference": reader("preference", Weights()), "blend": reader("blend", Weights())}

Place = tuple[str, EpisodeKey, Arm | None, int]
"""Run, episode, arm and turn."""


@dataclass(frozen=True)
class GalleryBuilder:
    thumbnails: Mapping[Place, Thumbnail]

    def row(self, entry: RowData) -> Gallery:
        arm = entry.arm
        headings = (*KINDS.values(), UNRENDERED, FELL_BACK, PREMATURE, UNCLEAR, MISSING)
        sections: dict[str, list[Strip]] = {heading: [] for heading in headings}
        for result, score in sorted(entry.scored, key=lambda each: each[0].key.slot):
            final = result.arms[arm].final or 0 if arm else 0
            last = len(result.arms[arm].revisions) if arm else 0
            frames = [
                Frame(_caption(entry, turn), thumbnail, final=arm is not None and turn == final)
                for turn in range(last + 1)
                if (thumbnail := self._thumbnail(entry, result.key, arm, turn))
            ]
            strip = _strip(entry, result.key, frames, _facts(score))
            ending = result.arms[arm].ending if arm else None
            belongs = {
                KINDS[entry.source.manifest.tasks[result.key.scenario].kind]: True,
                UNRENDERED: not any(
                    turn.rendered for whose, turn in result.drawings() if whose in (None, arm)
                ),
                FELL_BACK: entry.fell_back(result),
                PREMATURE: ending == "done" and fails_a_measurement(score),
                UNCLEAR: score.unclear > 0,
            }
            for heading in filter(belongs.get, belongs):
                sections[heading].append(strip)
        sections[MISSING] = [_missing(entry, key) for key in entry.missing]
        about = "Each episode's turns, with the final one marked." if arm else "Each episode's first shot."
        return _gallery(entry, arm or FIRST, about, sections)

    def contrast(self, entry: RowData, contrast: Contrast) -> Gallery:
        sections: dict[str, list[Strip]] = {name: [] for name in (IMPROVED, WORSENED, UNCHANGED, REPAIRS)}
        pairs = sorted(entry.pairs(contrast.over), key=lambda pair: pair.result.key.slot)
        for pair in sorted(pairs, key=lambda pair: -abs(pair.gain() or 0)):
            key, gain = pair.result.key, pair.gain() or 0.0
            frames = [frame for arm in (contrast.over, entry.arm) for frame in self._final(entry, key, arm)]
            strip = _strip(entry, key, frames, _changes(pair), gain)
            sections[IMPROVED if gain > 0 else WORSENED if gain < 0 else UNCHANGED].append(strip)
            if pair.result.first and not pair.result.first.rendered:
                sections[REPAIRS].append(strip)
        present = {pair.result.key for pair in pairs}
        absent = (key for key in entry.planned if key not in present and key.scenario in entry.families)
        sections[MISSING] = [_missing(entry, key) for key in absent]
        return _gallery(
            entry, contrast.contrast, "The two drawings of each pair, largest change first.", sections
        )

    def head_to_head(self, group: str, entries: Mapping[str, RowData]) -> Gallery:
        """`entries` are by title."""
        strips: dict[tuple[str, int], Strip] = {}
        for title, entry in entries.items():
            for key in entry.planned:
                strip = strips.setdefault(key.slot, _strip(entry, key, [], []))
                strip.frames.extend(
                    Frame(title, each.thumbnail) for each in self._final(entry, key, entry.arm)
                )
        lead = min(entries.values(), key=lambda entry: entry.spec.origin == "imported")
        title = f"Head to head, {lead.arm or 'first shots'}"
        marks = dict.fromkeys(mark for entry in entries.values() for mark in marks_of(entry))
        ordered = [strips[order] for order in sorted(strips)]
        return Gallery(
            f"head-to-head/{group}",
            title,
            "What each drew for the same prompt.",
            {"Scenarios": ordered},
            tuple(marks),
            tuple((entry.run, entry.model) for entry in entries.values()),
        )

    def _final(self, entry: RowData, key: EpisodeKey, arm: Arm | None) -> list[Frame]:
        result = entry.source.results.get(key)
        turn = result and (result.final(arm) if arm else result.first)
        thumbnail = turn and self._thumbnail(entry, key, arm, turn.turn)
        return [Frame(arm or "first shot", thumbnail)] if thumbnail else []

    def _thumbnail(self, entry: RowData, key: EpisodeKey, arm: Arm | None, turn: int) -> Thumbnail | None:
        """None if the episode's log has lost the drawing."""
        return self.thumbnails.get((entry.source.name, key, arm if turn else None, turn))


def model_folder(run: str, model: str, unseen: bool = False) -> str:
    return f"models/{file_name(run)}/{file_name(model)}" + ("/unseen-tasks" if unseen else "")


def model_page(run: str, model: str) -> str:
    return f"{model_folder(run, model)}/index.html"


def _gallery(entry: RowData, name: str, about: str, sections: dict[str, list[Strip]]) -> Gallery:
    folder = f"{model_folder(entry.run, entry.model, entry.unseen)}/{name}"
    title = f"{entry.model}: {name}" + (" on unseen tasks" if entry.unseen else "")
    return Gallery(folder, title, about, sections, marks_of(entry), ((entry.run, entry.model),))


def _caption(entry: RowData, turn: int) -> str:
    return f"{entry.workflow.turn_word} {turn}" if turn and entry.workflow else "first shot"


def _strip(
    entry: RowData, key: EpisodeKey, frames: list[Frame], facts: Sequence[str], change: float | None = None
) -> Strip:
    title = f"{key.scenario} #{key.repeat}" if entry.source.manifest.settings.repeats > 1 else key.scenario
    href = episode_page(entry.source, key) + (f"#{entry.arm}" if entry.arm else "")
    return Strip(key.scenario, title, href, frames, list(filter(None, facts)), change)


def _missing(entry: RowData, key: EpisodeKey) -> Strip:
    result = entry.source.results.get(key)
    return _strip(entry, key, [], result.problems if result else ["not started"])


def _parts(score: Score) -> dict[str, Reader]:
    return {**{name: in_dimension(name) for name in score.dimensions}, "measured": measured_of}


def _facts(score: Score) -> list[str]:
    values = {name: read(score) for name, read in (_parts(score) | _TASTE).items()}
    return [
        " · ".join(f"{name} {points(value)}" for name, value in values.items() if value is not None),
        _listed(
            "Not passed", [item for item, status in score.items.items() if status not in ("pass", "skipped")]
        ),
    ]


def _changes(pair: Pair) -> list[str]:
    gains = {name: pair.gain(read) for name, read in _parts(pair.after).items()}
    moves = sorted(item_changes(pair.before.items, pair.after.items).items())
    return [
        " · ".join(f"{name} {points(gain, signed=True)}" for name, gain in gains.items() if gain),
        _listed("Fixed", [item for item, move in moves if move == "fixed"]),
        _listed("Broken", [item for item, move in moves if move == "broken"]),
    ]


def _listed(label: str, items: Sequence[str]) -> str:
    return f"{label}: {listed(items, _MOST_LISTED)}" if items else ""
