"""Where each number leads: to the part of a gallery that holds the drawings behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Protocol

from agentloop.boards.row import LoopedRow, Row
from agentloop.boards.row_data import RowData
from agentloop.compare.comparison import Bill, Comparison
from agentloop.compare.contrasts import Contrast
from agentloop.compare.head_to_head import Match
from agentloop.compare.summary import SummaryRow
from agentloop.compare.turns import Curve, Stops
from agentloop.compare.votes import WinRate
from agentloop.report import gallery_builder
from agentloop.report.gallery import Gallery
from agentloop.report.gallery_builder import GalleryBuilder, model_page
from agentloop.tables.compare import title_of
from agentloop.tables.sheet import ColumnId
from agentloop.trace.events import FIRST

FRONTIER = "frontier"
_COLOURS = 7
_SECTION_BY_COLUMN: dict[ColumnId | None, str] = {
    **gallery_builder.KINDS,
    "missing": gallery_builder.MISSING,
    "coverage": gallery_builder.MISSING,
    "bounds": gallery_builder.MISSING,
    "unrenderable": gallery_builder.UNRENDERED,
    "fell-back": gallery_builder.FELL_BACK,
    "unclear": gallery_builder.UNCLEAR,
    "premature": gallery_builder.PREMATURE,
    "improved": gallery_builder.IMPROVED,
    "unchanged": gallery_builder.UNCHANGED,
    "worsened": gallery_builder.WORSENED,
    "repair": gallery_builder.REPAIRS,
}


class Whose(Protocol):
    """A record about one model in one run, on its unseen tasks or on the others."""

    @property
    def run(self) -> str: ...
    @property
    def model(self) -> str: ...
    @property
    def unseen(self) -> bool: ...


def whose(record: Whose) -> tuple[str, str, bool]:
    return record.run, record.model, record.unseen


class SiteLinks:
    def __init__(self, entries: Sequence[RowData], comparison: Comparison, builder: GalleryBuilder) -> None:
        rows = {(whose(entry), entry.arm): entry for entry in entries}
        self._galleries: defaultdict[tuple[str, str, bool], dict[str, Gallery]] = defaultdict(dict)
        for entry in entries:
            self._galleries[whose(entry)][entry.arm or FIRST] = builder.row(entry)
        for each in (*comparison.contrasts, *comparison.controls):
            self._galleries[whose(each)][each.contrast] = builder.contrast(rows[whose(each), each.arm], each)
        groups: defaultdict[str, dict[str, RowData]] = defaultdict(dict)
        for match in comparison.matches:
            for side in (match.ahead, match.behind):
                entry = rows[(side.run, side.model, match.unseen), side.arm]
                groups[match.group][title_of(comparison, side)] = entry
        self._head_to_head = {name: builder.head_to_head(name, group) for name, group in groups.items()}
        self._arms = list(dict.fromkeys(entry.arm for entry in entries if entry.arm))

    def colour(self, arm: str | None) -> str:
        """The CSS class of an arm, of the first shot or of the frontier."""
        if arm in self._arms:
            return f"arm-{self._arms.index(arm) % _COLOURS}"
        return FRONTIER if arm == FRONTIER else FIRST

    def __iter__(self) -> Iterator[Gallery]:
        for galleries in self._galleries.values():
            yield from galleries.values()
        yield from self._head_to_head.values()

    def gallery(self, run: str, model: str, name: str | None, unseen: bool = False) -> Gallery:
        """`name` is an arm or a contrast, or None for the first shots."""
        return self.galleries(run, model, unseen)[name or FIRST]

    def gallery_of(self, record: Whose, name: str | None) -> Gallery:
        return self.gallery(record.run, record.model, name, record.unseen)

    def galleries(self, run: str, model: str, unseen: bool = False) -> dict[str, Gallery]:
        return self._galleries[run, model, unseen]

    def model_page(self, run: str, model: str) -> str:
        return model_page(run, model)

    def cell(self, subject: object, column: ColumnId | None) -> str:
        """For a cell of a `Sheet`, from its line's subject and its column's id."""
        section = _SECTION_BY_COLUMN.get(column)
        match subject:
            case SummaryRow() if column == "first":
                return self.gallery_of(subject.on_board, None).href()
            case SummaryRow():
                return self.cell(subject.on_board, column)
            case Row() if column == "model":
                return self.model_page(subject.run, subject.model)
            case LoopedRow() if column in ("gain", "gain-interval"):
                return self.gallery_of(subject, f"{subject.arm}-{FIRST}").href()
            case LoopedRow() | Stops() | Curve():
                return self.gallery_of(subject, subject.arm).href(section)
            case Row():
                return self.gallery_of(subject, None).href(section)
            case Contrast() | WinRate():
                return self.gallery_of(subject, subject.contrast).href(section)
            case Match():
                return self._head_to_head[subject.group].href()
            case (Bill() as bill, str(part), _):
                return self.gallery_of(bill, part if part in bill.drawing else None).href()
            case (whole, _):
                return self.cell(whole, column)
        raise TypeError(f"nothing links {type(subject).__name__} to its drawings")
