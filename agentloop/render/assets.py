"""A scenario's file of assets: which of them a drawing may use, and a copy of each that stands alone."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator

from lxml import etree

from agentloop.records import sha256
from agentloop.render.css.cascade import PRESENTATION
from agentloop.render.tree import (
    ANIMATIONS,
    LOCAL_URL,
    XLINK_HREF,
    Element,
    by_id,
    definitions_for,
    href_of,
    inherited,
    name_of,
    named,
    tag,
    target_of,
)

ASSET = "agentloop-asset-"
"""Starts every id of the assets once they are in a drawing. The drawing's own ids cannot."""
ASSET_ID = "data-agentloop-asset"
"""Holds the id that an element has in the file. Unlike an id, it stays on the copies that `<use>` makes."""
MAX_CHARACTERS = 20_000_000
"""More than a drawing may have, because only the assets that it uses are drawn."""

GROUPS = ("svg", "g", "a", "switch")
SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "image")
INHERITED = PRESENTATION - frozenset(
    """alignment-baseline baseline-shift clip-path display filter flood-color flood-opacity lighting-color
    mask mask-type opacity overflow stop-color stop-opacity transform-origin unicode-bidi
    vector-effect""".split()  # noqa: SIM905
)
_DRAWN_IN_PLACE = ("clipPath", "mask", "pattern", "marker", "filter")
"""Their content inherits from where they stand, which would be the drawing's root."""
_INITIAL = {"fill": "black", "fill-opacity": "1", "stroke": "none", "visibility": "visible"}
_INITIAL |= {"clip-rule": "nonzero", "fill-rule": "nonzero", "color-interpolation-filters": "linearRGB"}
_INKSCAPE_MODE = "{http://www.inkscape.org/namespaces/inkscape}groupmode"
_EXPORTED_FRAME = re.compile(r"|.* .*|(?:layer|page|artboard|frame)[-_]?\d*", re.I)
_FIGMA_CLIP = re.compile(r"url\(#clip\d+_")


class Assets:
    def __init__(self, root: Element, source: str, prompt: str) -> None:
        """Takes the file's cleaned tree with its CSS settled, and changes it."""
        self.elements = by_id(root)
        """By their ids in the file."""
        self.markers = frozenset(name for name, each in self.elements.items() if _is_unpainted(each))
        """Points to follow, which paint nothing."""
        offered = {each.get("id", "") for each in _loose(root)} | set(self._named_in(prompt))
        self.public = frozenset(offered & self.elements.keys())
        """The ids that a drawing may refer to."""
        values = (str(value) for element in root.iter("*") for value in element.values())
        self.with_variables = tuple(value for value in values if "var(" in value)
        """The styles and attributes that read a CSS variable."""
        self._sheets = list(named(root, "style"))
        for animation in named(root, *ANIMATIONS):
            if (target := target_of(animation, self.elements)) is not None:
                for key in ("href", XLINK_HREF):
                    animation.attrib.pop(key, "")
                target.append(animation)
        for element in named(root, *_DRAWN_IN_PLACE):
            element.attrib.update([*(_INITIAL | _inheritance(element)).items()])
        # No drawing can spell these, so none can reach what was not offered, by any kind of reference.
        _rename(root, f"{ASSET}{sha256(source.encode())[:16]}-")
        self._private = by_id(root)

    def definitions(self, names: Iterable[str]) -> Element:
        """A `<defs>` of these public assets, each as `ASSET` + its name, and of all that they need."""
        defs = etree.Element(tag("defs"))
        defs.extend(self._standing_alone(name) for name in sorted(names))
        present = by_id(defs)
        defs.extend([each for each in definitions_for(defs, self._private) if each.get("id") not in present])
        defs.extend(copy.deepcopy(self._sheets))
        return defs

    def _standing_alone(self, name: str) -> Element:
        """As it looks in its file: with the paint and the transforms of the layers that it lies in."""
        original = self.elements[name]
        alone = copy.deepcopy(original)
        alone.attrib.update([*_inheritance(original).items()])
        alone.tail = None
        around = reversed(list(original.iterancestors(tag("g"))))
        moves = " ".join(filter(None, (group.get("transform") for group in around)))
        if moves and name_of(alone) in ("g", "use", *SHAPES):
            inner, alone = alone, etree.Element(tag("g"), transform=moves)
            inner.attrib.pop("id", "")
            alone.append(inner)
        alone.set("id", ASSET + name)
        return alone

    def _named_in(self, prompt: str) -> Iterator[str]:
        """A piece of an asset that is itself named stays inside it, unless the prompt has it as #id."""
        words = set(re.findall(r"[\w-]+", prompt))
        for name in words & self.elements.keys() - self.markers:
            holders = self.elements[name].iterancestors(tag("g"), tag("symbol"))
            is_piece = any(each.get("id") in words and not _is_frame(each) for each in holders)
            if not is_piece or re.search(rf"#{name}(?![\w-])", prompt):
                yield name


def point(element: Element, name: str) -> None:
    element.attrib.pop(XLINK_HREF, "")
    element.set("href", f"#{name}")


def rewrite_urls(root: Element, rename: Callable[[str], str]) -> None:
    for element in root.iter("*"):
        for key, value in element.items():
            if "url(" in value:
                element.set(key, with_urls_renamed(str(value), rename))


def with_urls_renamed(css: str, rename: Callable[[str], str]) -> str:
    return LOCAL_URL.sub(lambda found: f"url(#{rename(found[1])})", css)


def _rename(root: Element, prefix: str) -> None:
    rewrite_urls(root, lambda name: prefix + name)
    for element in root.iter("*"):
        if name := element.get("id"):
            element.attrib.update({"id": prefix + name, ASSET_ID: name})
        if (href := href_of(element)).startswith("#"):
            point(element, prefix + href[1:])


def _loose(holder: Element) -> Iterator[Element]:
    """What lies in the root, in `<defs>`, or in a frame or layer."""
    for child in holder.iterchildren("*"):
        yield child
        if name_of(child) == "defs" or _is_frame(child):
            yield from _loose(child)


def _is_frame(element: Element) -> bool:
    """A group that an editor made to hold things, and that is not a thing itself."""
    return name_of(element) == "g" and bool(
        element.get(_INKSCAPE_MODE) == "layer"
        or _EXPORTED_FRAME.fullmatch(element.get("id", ""))
        or _FIGMA_CLIP.match(element.get("clip-path", ""))
    )


def _inheritance(element: Element) -> dict[str, str]:
    stated = {str(key) for each in (element, *element.iterancestors()) for key in each.attrib}
    return {name: value for name in sorted(stated & INHERITED) if (value := inherited(element, name))}


def _is_unpainted(element: Element) -> bool:
    shapes = list(named(element, *SHAPES, "use"))
    return bool(shapes) and all(
        name_of(each) not in ("image", "use")
        and inherited(each, "fill") == inherited(each, "stroke", "none") == "none"
        for each in shapes
    )
