"""What an evidence picture's caption says, for a reader that shows the picture too small to read it."""

from typing import Annotated

from pydantic import Field, StringConstraints

from agentloop.records import Record

LEGEND_CHUNK = "legend"
"""The PNG text chunk that holds it, as JSON."""


class Legend(Record):
    height: int = Field(ge=1)
    """Of the picture above its caption, in pixels."""
    tints: dict[str, Annotated[str, StringConstraints(pattern=r"^#[0-9a-f]{6}$")]]
    """By part."""
