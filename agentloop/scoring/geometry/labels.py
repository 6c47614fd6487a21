"""Which shapes a drawing claims for each part. `visibility` decides how much of them can be seen."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from lxml import etree

from agentloop.render.additions import assets_of
from agentloop.render.assets import ASSET_ID, GROUPS, SHAPES
from agentloop.render.rendering import Additions
from agentloop.render.resvg_compat import lower
from agentloop.render.tree import Element, is_html, name_of
from agentloop.render.uses import inline_uses
from agentloop.scenario.parts import matches

_DRAWABLE = {*GROUPS, *SHAPES, "use", "symbol", "foreignObject"}
"""Not a gradient, say, which may share a part's id."""
_TEMPLATE = "data-agentloop-template"
"""Carries an id from `<defs>` to its copies, which lose their ids."""
_FALSE = "data-agentloop-false-id"
"""Marks an id that names no part. It stays, because the drawing may refer to it."""
MOST_PARTS = 200


@dataclass(frozen=True)
class Labelled:
    root: Element
    """Lowered, with every `<use>` inlined."""
    shapes: list[Element]
    """Everything that paints, in the order that it is painted."""
    parts: dict[str, list[Element]]
    """Each id that is there, with its own shapes: none of a part nested in it. The list may be empty."""
    repeated: tuple[str, ...]
    respelt: tuple[tuple[str, str], ...] = ()
    """Each id that was taken for a part's, and that part."""
    copies: dict[Element, Element] = field(default_factory=dict)
    """For each shape of a part, the element that gives it its name. A part drawn twice has two."""


def find_labels(
    root: Element, patterns: Sequence[str], added: Additions | None = None, reserved: Collection[str] = ()
) -> Labelled:
    """Takes a cleaned tree, and lowers it in place, so that CSS is settled before the tree is taken apart.

    `added` is what the tree was given. Only its assets can supply a part that is offered or `reserved`.
    """
    etree.strip_attributes(root, _TEMPLATE, _FALSE)
    _mark_false_ids(root, patterns, added, reserved)
    names = _part_names(root, patterns)
    uses: Counter[str] = Counter()
    for element in root.iter("*"):
        if (name := element.get(ASSET_ID)) and any(matches(pattern, name) for pattern in patterns):
            names[name], uses[name] = name, uses[name] or 1
            element.set(_TEMPLATE, name)
        elif (name := names.get(_id_of(element))) and (name in uses or len(uses) < MOST_PARTS):
            uses[name] += _is_drawable(element)
            if any(name_of(each) in ("defs", "symbol") for each in (element, *element.iterancestors())):
                element.set(_TEMPLATE, name)
    lower(root)
    inline_uses(root)
    parts: dict[str, list[Element]] = {name: [] for name, count in uses.items() if count}
    names = {written: name for written, name in names.items() if name in parts}
    claims = list(_claims(root, (), names))
    occupied = {chain[-1][0] for _, chain in claims if chain}
    copies = {}
    for shape, chain in claims:
        if chain:
            name, from_template, copies[shape] = chain[-1]
            # <use id="foot-far" href="#foot-near"> is the far foot, whatever its template is called.
            if from_template and len(chain) > 1 and chain[-2][0] not in occupied:
                name, _, copies[shape] = chain[-2]
            parts[name].append(shape)
    repeated = tuple(name for name, count in uses.items() if count > 1)
    respelt = tuple((written, name) for written, name in names.items() if written != name)
    return Labelled(root, [shape for shape, _ in claims], parts, repeated, respelt, copies)


def _mark_false_ids(
    root: Element, patterns: Sequence[str], added: Additions | None, reserved: Collection[str]
) -> None:
    """An imitation of an asset, or a part that is spelt so as to slip past the host's rule for it."""
    assets = assets_of(added)
    supplied = {*reserved, *(assets.public | assets.markers if assets else ())}
    styled = set(re.findall(r"#([\w-]+)", added.css or "")) if added else set()
    if not supplied and not styled:
        return
    names = _part_names(root, patterns)
    for element in root.iter("*"):
        written = element.get("id", "")
        name = names.get(written.strip())
        if name in supplied or (name in styled and (written != name or element is root)):
            element.set(_FALSE, "")


def _part_names(root: Element, patterns: Sequence[str]) -> dict[str, str]:
    return part_names(dict.fromkeys(_id_of(each) for each in root.iter("*") if _is_drawable(each)), patterns)


def part_names(ids: Collection[str], patterns: Sequence[str]) -> dict[str, str]:
    """The part that each id stands for. Case and `_` for `-` are overlooked, unless the exact id is there."""
    names = {written: written for written in ids if any(matches(pattern, written) for pattern in patterns)}
    exact = set(names)
    for written in (each for each in ids if each not in exact):
        for pattern in patterns:
            if matches(_loosely(pattern), _loosely(written)):
                stem = pattern.removesuffix("*")
                if (name := stem + written[len(stem) :]) not in exact:
                    names.setdefault(written, name)
    return names


def _is_drawable(element: Element) -> bool:
    return name_of(element) in _DRAWABLE or is_html(element)


def _id_of(element: Element) -> str:
    return "" if _FALSE in element.attrib else element.get("id", "").strip()


def _loosely(name: str) -> str:
    return name.lower().replace("_", "-")


_Chain = tuple[tuple[str, bool, Element], ...]


def _claims(element: Element, chain: _Chain, names: dict[str, str]) -> Iterator[tuple[Element, _Chain]]:
    """Each shape, with the parts that it lies in from the outside in: name, whether a template's, element."""
    if name := names.get(_id_of(element)):
        chain = (*chain, (name, False, element))
    elif (name := element.get(_TEMPLATE, "")) and name in names.values():
        chain = (*chain, (name, True, element))
    is_box = name_of(element) == "foreignObject" or is_html(element)  # which paints, and holds others too
    if name_of(element) in SHAPES or is_box:
        yield element, chain
    if name_of(element) in GROUPS or is_box:
        for child in element.iterchildren("*"):
            yield from _claims(child, chain, names)
