"""The prompt and rubric of a replica task, which a picture and a limit settle between them."""

from typing import Any

from agentloop.scenario.files import InputFile

CHARACTERS = 5000
SIDE = 512
"""The longer side of the viewBox."""
_PROMPT = """\
Reproduce the attached picture as closely as you can: its shapes, colours, shading and fine detail, each in \
its place.

Reply with one self-contained SVG with {view_box}, and embed no bitmap. Its source may have at most \
{characters:,} characters, spaces included. Each 1% over that loses 1% of the score. The picture is too rich \
to be copied exactly in that space, so spend it on what shows most."""


def tracing_task(picture: InputFile, characters: int) -> dict[str, Any]:
    """The keys of a scenario, as its file would have them."""
    from agentloop.bitmaps import open_bitmap, size_within  # most commands need no picture library

    width, height = size_within(open_bitmap(picture.data), SIDE)
    view_box = f'viewBox="0 0 {width} {height}"'
    rules: dict[str, tuple[str, dict[str, Any]]] = {
        "self-contained": ("self-contained SVG", {}),
        "view-box": (view_box, {"box": (0, 0, width, height)}),
        "length": (f"at most {characters:,} characters", {"characters": characters}),
    }
    items = [
        {"id": name, "dimension": "presentation", "quote": quote, "check": {"type": name, **settings}}
        for name, (quote, settings) in rules.items()
    ]
    likeness = {
        "id": "likeness",
        "dimension": "subject",
        "quote": "Reproduce the attached picture as closely as you can",
        "check": {"type": "matches", "picture": picture, "within": 0},
    }
    return {"prompt": _PROMPT.format(view_box=view_box, characters=characters), "items": [*items, likeness]}
