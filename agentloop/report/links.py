"""Where each number leads: to the part of a gallery that holds the drawings behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from agentloop.boards.compare.comparison import Bill, Comparison
from agentloop.boards.compare.contrasts import FIRST, Contrast
from agentloop.boards.compare.layout import title_of
from agentloop.boards.compare.matches import Match
from agentloop.boards.compare.turns import Curve, Stops
from agentloop.boards.entry import Entry
from agentloop.boards.row import LoopedRow, Row
from agentloop.report import hanging
from agentloop.report.gallery import Gallery
from agentloop.report.hanging import Curator, model_folder

_SECTION_BY_COLUMN = hanging.KINDS | {
    "missing": hanging.MISSING,
    "coverage": hanging.MISSING,
    "bounds": hanging.MISSING,
    "broken": hanging.UNRENDERED,
    "fell back": hanging.FELL_BACK,
    "unclear": hanging.UNCLEAR,
    "with a measured item failing": hanging.PREMATURE,
    "improved": hanging.IMPROVED,
    "unchanged": hanging.UNCHANGED,
    "made worse": hanging.WORSENED,
    "repair": hanging.REPAIRS,
}


class Links:
    def __init__(self, entries: Sequence[Entry], comparison: Comparison, curator: Curator) -> None:
        rows = {(entry.source.name, entry.model, entry.arm): entry for entry in entries}
        self._galleries = {
            (run, model, arm or FIRST): curator.row(e) for (run, model, arm), e in rows.items()
        }
        for each in (*comparison.contrasts, *comparison.controls):
            entry = rows[each.run, each.model, each.arm]
            self._galleries[each.run, each.model, each.contrast] = curator.contrast(entry, each)
        groups: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        for match in comparison.matches:
            for side in (match.ahead, match.behind):
                groups[match.group][title_of(comparison, side)] = rows[side.run, side.model, match.arm]
        self._head_to_head = {name: curator.head_to_head(name, group) for name, group in groups.items()}

    def __iter__(self) -> Iterator[Gallery]:
        yield from self._galleries.values()
        yield from self._head_to_head.values()

    def gallery(self, run: str, model: str, name: str | None) -> Gallery:
        """`name` is an arm or a contrast, or None for the first shots."""
        return self._galleries[run, model, name or FIRST]

    def galleries(self, run: str, model: str) -> dict[str, Gallery]:
        return {name: each for (*whose, name), each in self._galleries.items() if whose == [run, model]}

    def model_page(self, run: str, model: str) -> str:
        return f"{model_folder(run, model)}/index.html"

    def cell(self, subject: object, column: str) -> str:
        """For a cell of a `Sheet`, from its line's subject and its column's heading."""
        section = _SECTION_BY_COLUMN.get(column)
        match subject:
            case Row() if column == "model":
                return self.model_page(subject.run, subject.model)
            case LoopedRow() if column in ("gain", "gain CI"):
                return self.gallery(subject.run, subject.model, f"{subject.arm}-{FIRST}").href()
            case LoopedRow() | Stops() | Curve():
                return self.gallery(subject.run, subject.model, subject.arm).href(section)
            case Row():
                return self.gallery(subject.run, subject.model, None).href(section)
            case Contrast():
                return self.gallery(subject.run, subject.model, subject.contrast).href(section)
            case Match():
                return self._head_to_head[subject.group].href()
            case (Bill() as bill, str(part), _):
                return self.gallery(bill.run, bill.model, part if part in bill.drawing else None).href()
            case (whole, _):
                return self.cell(whole, column)
        raise TypeError(f"nothing links {type(subject).__name__} to its drawings")
