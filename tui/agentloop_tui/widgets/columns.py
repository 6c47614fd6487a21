"""A table's columns, and which of them a narrow terminal keeps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from textual.content import Content

T = TypeVar("T")
GAP = 2


@dataclass(frozen=True)
class Field(Generic[T]):
    heading: str
    cell: Callable[[T], Content]
    width: int = 0
    """With 0 every row is measured, which only a short table can afford."""
    right: bool = False
    spare: int = 0
    """Columns with the highest number are the first to go."""
    least: int | None = None
    """The width down to which its text may be cut. Numbers are never cut."""

    def fill(self, text: Content) -> Content:
        text = text.truncate(self.width, ellipsis=True)
        room = self.width - text.cell_length
        return text.pad_left(room) if self.right else text.pad_right(room)


def fitted(fields: Sequence[Field[T]], rows: Sequence[T], room: int) -> list[Field[T]]:
    def measured(field: Field[T]) -> Field[T]:
        widest = field.width or max((field.cell(row).cell_length for row in rows), default=0)
        return replace(field, width=max(widest, len(field.heading)))

    def least(field: Field[T]) -> int:
        return min(field.width, field.least or field.width)

    wanted = [measured(field) for field in fields]
    widths: dict[int, int] = {}
    room += GAP
    for place, field in sorted(enumerate(wanted), key=lambda each: each[1].spare):
        if field.spare and least(field) + GAP > room:
            break
        widths[place] = least(field)
        room -= least(field) + GAP
    for place in widths:
        extra = max(0, min(room, wanted[place].width - widths[place]))
        widths[place] += extra
        room -= extra
    return [replace(wanted[place], width=widths[place]) for place in sorted(widths)]
