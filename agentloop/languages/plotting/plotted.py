from agentloop.records import Record


class Plotted(Record):
    """What comes out of the sandbox. The script could have written any of it."""

    svg: str = ""
    warnings: tuple[str, ...] = ()
    error: str | None = None
    line: int | None = None
