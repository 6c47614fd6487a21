"""The vocabulary of a parsed drawing."""

import copy
import re
from collections.abc import Iterator
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

Element: TypeAlias = etree._Element

SVG = "http://www.w3.org/2000/svg"
XHTML = "http://www.w3.org/1999/xhtml"
XLINK = "http://www.w3.org/1999/xlink"
XLINK_HREF = f"{{{XLINK}}}href"
TEXT_TAGS = ("text", "foreignObject", "image", "feImage")
"""These can put words in a picture: an image may be another SVG."""
ANIMATIONS = ("animate", "animateTransform", "animateMotion", "animateColor", "set")
LOCAL_URL = re.compile(r"url\(\s*[\"']?#([^\"'()\s]*)[\"']?\s*\)")


def tag(name: str) -> str:
    return f"{{{SVG}}}{name}"


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def is_html(element: Element) -> bool:
    return element.tag.startswith(f"{{{XHTML}}}")


def named(root: Element, *names: str) -> Iterator[Element]:
    """The SVG elements with these names. The tree may be changed along the way."""
    return iter(list(root.iter(*map(tag, names))))


def may_have_text(root: Element) -> bool:
    return next(named(root, *TEXT_TAGS), None) is not None


def by_id(root: Element) -> dict[str, Element]:
    """Where an id is repeated the first one counts, as in a browser."""
    return {id_: element for element in reversed(list(root.iter("*"))) if (id_ := element.get("id"))}


def href_of(element: Element) -> str:
    return element.get("href", element.get(XLINK_HREF, "")).strip()


def target_of(element: Element, ids: dict[str, Element]) -> Element | None:
    href = href_of(element)
    return ids.get(unquote(href[1:])) if href.startswith("#") else None


def definitions_for(element: Element, ids: dict[str, Element]) -> Element:
    """A `<defs>` with copies of all that the element refers to, so that it can be drawn by itself."""
    waiting, defs = [element], etree.Element(tag("defs"))
    wanted: set[str] = set()
    while waiting:
        for name in sorted(_references(waiting.pop()) & ids.keys() - wanted):
            wanted.add(name)
            waiting.append(copy.deepcopy(ids[name]))
            defs.append(waiting[-1])
    return defs


def _references(tree: Element) -> set[str]:
    names: set[str] = set()
    for element in tree.iter("*"):
        for value in map(str, element.values()):
            if "url(" in value:  # measuring asks this of every shape, and most name nothing
                names.update(LOCAL_URL.findall(value))
        if (href := href_of(element)).startswith("#") and name_of(element) != "a":
            names.add(unquote(href[1:]))
    return names


def inherited(element: Element, name: str, default: str = "") -> str:
    """The value of an inherited attribute, from the nearest element that states one."""
    stated = (each.get(name, "inherit") for each in (element, *element.iterancestors()))
    return next((value for value in stated if value != "inherit"), default)


def remove(element: Element) -> None:
    """Take an element out, keeping the text after it, which lxml would take along."""
    parent, before = element.getparent(), element.getprevious()
    if parent is None:
        return
    if element.tail and before is not None:
        before.tail = (before.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    parent.remove(element)


def serialise(root: Element) -> str:
    return etree.tostring(root, encoding="unicode")
