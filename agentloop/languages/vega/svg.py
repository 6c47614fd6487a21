"""Gives Vega's SVG its ids and its pictures."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from lxml import etree

from agentloop.languages.compilers import data_url, given_file
from agentloop.languages.language import SHORTENED
from agentloop.languages.vega.spec import objects_in

_GUIDES = {"Title": "title", "X-axis": "x-axis", "Y-axis": "y-axis"}
_BASE = "https://vega.github.io/vega-datasets/"
"""vl-convert puts this before a bare name."""
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_HREF = "{http://www.w3.org/1999/xlink}href"


def finished(svg: str, spec: dict[str, Any], folder: Path, source: str) -> bytes:
    """Guides are title, legend, x-axis and y-axis; a second of a kind is legend-2."""
    root = etree.fromstring(
        _renumbered(svg), etree.XMLParser(resolve_entities=False, recover=True, huge_tree=True)
    )
    names = [view["name"] for _, view in objects_in(spec) if isinstance(view.get("name"), str)]
    by_class = {re.sub(r"\W|^(?=\d)", "_", name): name for name in names}
    seen: Counter[str] = Counter()
    for group in root.iter("{*}g"):
        classes = group.get("class", "").split()
        if "role-mark" in classes:
            if name := by_class.get(re.sub(r"(_layer_\d+)*_marks$", "", classes[-1])):
                group.set("id", name)
        elif guide := "legend" if "role-legend" in classes else _guide_of(group.get("aria-label", "")):
            seen[guide] += 1
            group.set("id", guide if seen[guide] == 1 else f"{guide}-{seen[guide]}")
    _mark_shortened(root, folder, source)
    for image in root.iter("{*}image"):
        if (url := image.get(_HREF, "")) and not url.startswith("data:"):
            image.set(_HREF, data_url(given_file(url.removeprefix(_BASE), folder, source)))
    return etree.tostring(root, encoding="utf-8")


def _mark_shortened(root: Any, folder: Path, source: str) -> None:
    """Vega ends a label that is over its limit with an ellipsis. So may the spec or the data themselves."""
    if not (labels := [each for each in root.iter("{*}text", "{*}tspan") if _ELLIPSIS in (each.text or "")]):
        return
    given = b"".join(
        [source.encode(errors="replace"), *map(Path.read_bytes, filter(Path.is_file, folder.iterdir()))]
    )
    for label in labels:
        if label.text.encode() not in given and json.dumps(label.text)[1:-1].encode() not in given:
            label.set(SHORTENED, "")


def _renumbered(svg: str) -> str:
    """Vega counts clips and gradients from the start of its process."""
    numbers: dict[str, int] = {}
    return re.sub(
        r'( id="|="url\(#)(clip|gradient_)\d+',
        lambda at: f"{at[1]}{at[2]}{numbers.setdefault(at[0].removeprefix(at[1]), len(numbers))}",
        svg,
    )


def _guide_of(label: str) -> str | None:
    return _GUIDES.get(label.partition(" ")[0])
