"""Draws a chart with pygal, as inline SVG that has no script and takes its colours from the page."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from lxml import etree
from markupsafe import Markup

from agentloop.plaintext import one_line

WIDTH = 440
_FONT_SIZE = 13


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    href: str | None = None
    """A point that leads nowhere only shapes a line, and gets no dot."""
    tip: str = ""
    label: str = ""


@dataclass(frozen=True)
class Series:
    style: str
    """CSS classes."""
    points: Sequence[Point]
    joined: bool = False
    radius: float = 6


@dataclass(frozen=True)
class Axis:
    title: str | None
    span: tuple[float, float]
    ticks: Mapping[float, str] | Callable[[float], str]
    """Labels by position, or how to write those that pygal chooses."""


def plot(description: str, x: Axis, y: Axis, series: Sequence[Series], height: int = 340) -> Markup:
    import pygal
    from pygal.style import Style

    fonts = ("label_font_size", "major_label_font_size", "title_font_size")
    chart = pygal.XY(
        width=WIDTH,
        height=height,
        margin=4,
        margin_top=14,
        margin_right=20,
        spacing=8,
        css=[],
        js=[],
        style=Style(**dict.fromkeys(fonts, _FONT_SIZE)),
        show_legend=False,
        truncate_label=-1,
        max_scale=6,
        x_title=x.title,
        y_title=y.title,
        xrange=x.span,
        range=y.span,
    )
    for name, formatter, axis in (("x_labels", "x_value_formatter", x), ("y_labels", "value_formatter", y)):
        if callable(axis.ticks):
            setattr(chart, formatter, axis.ticks)
        else:
            setattr(chart, name, [{"value": at, "label": label} for at, label in axis.ticks.items()])
    drawn = [each for each in series if each.points]
    for each in drawn:
        values = [{"value": (p.x, p.y), "node": {"data-point": str(i)}} for i, p in enumerate(each.points)]
        chart.add("", values, stroke=each.joined, dots_size=each.radius)
    root = _bare(etree.fromstring(chart.render()))
    root.attrib.update({"class": "chart", "role": "group", "aria-label": _text(description)})
    _dress(root, drawn)
    return Markup(etree.tostring(root, encoding="unicode"))


def _bare(root: etree._Element) -> etree._Element:
    """Without pygal's script, styles and tooltips, which the page's security policy forbids."""
    etree.strip_elements(root, etree.Comment, "{*}defs", "{*}desc", "{*}title")
    for node in list(root.iter()):
        node.tag = etree.QName(node).localname
        parent, classes = node.getparent(), node.get("class", "")
        if parent is not None and (classes == "background" or classes.endswith("-overlay")):
            parent.remove(node)
    etree.cleanup_namespaces(root)
    del root.attrib["id"]
    return root


def _dress(root: etree._Element, series: Sequence[Series]) -> None:
    """Gives each series its classes, and each dot its link, tooltip and label."""
    taken: list[tuple[float, float, float]] = []
    for group in list(root.iter("g")):
        if not (found := re.search(r"\bserie-(\d+)", group.get("class", ""))):
            continue
        one = series[int(found[1])]
        group.set("class", f"series {one.style}")
        for dot in list(group.iter("circle")):
            point, holder = one.points[int(dot.attrib.pop("data-point", "0"))], dot.getparent()
            assert holder is not None
            holder.remove(dot)
            if point.href:
                link = etree.SubElement(holder, "a", href=point.href)
                etree.SubElement(link, "title").text = _text(point.tip)
                link.append(dot)
                _label(link, _text(point.label), float(dot.get("cx", 0)), float(dot.get("cy", 0)), taken)


def _label(
    link: etree._Element, text: str, x: float, y: float, taken: list[tuple[float, float, float]]
) -> None:
    """Above the dot, or else below. One that fits in neither place is left to the tooltip."""
    width = 0.56 * _FONT_SIZE * len(text)
    left = max(0.0, min(x - width / 2, 0.8 * WIDTH - width))
    for line in (y - 11, y + 21) if text else ():
        if not any(
            abs(line - at) < _FONT_SIZE and left < end and start < left + width for start, end, at in taken
        ):
            taken.append((left, left + width, line))
            etree.SubElement(link, "text", x=f"{left + width / 2:.1f}", y=f"{line:.1f}").text = text
            return


def _text(text: str) -> str:
    """XML cannot hold these two, even escaped."""
    return re.sub("[\ufffe\uffff]", "", one_line(text))
