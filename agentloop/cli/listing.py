"""Tables of prose, whose cells wrap. Tables of numbers are sheets, which never do."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from agentloop.cli.terminal import console
from agentloop.plaintext import one_line

_STYLES = {"pass": "green", "fail": "red", "error": "red", "skipped": "dim"}
_LONGEST_LABEL = 12


def print_listing(
    title: str, subtitle: str, rows: Sequence[Mapping[str, str]], notes: Iterable[str] = ()
) -> None:
    """Each row maps headings to cells. A column with nothing in it is left out."""
    out = console()
    out.print(Text.assemble((one_line(title), "bold"), f"  {one_line(subtitle)}".rstrip()))
    if rows:
        headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        table = Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), header_style="cyan"
        )
        for heading in headings:
            is_label = all(len(row[heading]) <= _LONGEST_LABEL for row in rows)
            table.add_column(heading, no_wrap=is_label, overflow="fold")
        for row in rows:
            table.add_row(*(_cell(heading, row[heading]) for heading in headings))
        with out.capture() as drawn:
            out.print(table)
        # In a pipe one long cell would pad every other line with spaces.
        out.file.write("".join(f"{line.rstrip()}\n" for line in drawn.get().splitlines()))
    for note in notes:
        out.print(one_line(note), style="yellow")
    out.print()


def _cell(heading: str, text: str) -> Text:
    return Text(one_line(text), _STYLES.get(text, "yellow") if heading == "status" else "")
