"""Draws a chart as inline SVG that has no script and takes its colours from chart.css."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lxml import etree
from markupsafe import Markup

from agentloop.plaintext import one_line
from agentloop.report.labels import FONT_SIZE, LINE_HEIGHT, Box, Dot, Label, LabelPlacer, text_width

WIDTH, WIDE = 350, 1000
"""For a phone or half a page, and for a whole page."""
_KEY_INDENT, _MARGIN_TOP, _GAP = 26, 14, 8
_SHAPES = ((24, 0, 1.1), (4, 45, 1.4), (3, 0, 1.6), (4, 0, 1.45), (3, 180, 1.6), (3, 90, 1.6))
"""Regular polygons: their corners, the degrees to the first, and a radius that evens out their sizes."""
MARKERS = 2 * len(_SHAPES)
"""Each shape is solid, and then hollow."""
_Entry = tuple[str | int, list[str]]
"""A letter or a marker, and what the key says of it."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    href: str | None = None
    """A point that leads nowhere only shapes a line, and gets no dot."""
    tip: str = ""
    label: str = ""
    """Where it does not fit, the point gets a letter, and its `tip` goes in a key below the chart."""


@dataclass(frozen=True)
class Series:
    style: str
    """CSS classes."""
    points: Sequence[Point]
    joined: bool = False
    radius: float = 6
    marker: int | None = None
    """The shape of its dots, if they are not plain."""


@dataclass(frozen=True)
class Axis:
    title: str | None
    span: tuple[float, float]
    ticks: Mapping[float, str] | Callable[[float], str]
    """Labels by position, or how to write five that are evenly spaced."""

    @property
    def labels(self) -> Mapping[float, str]:
        if not callable(self.ticks):
            return self.ticks
        low, high = self.span
        return {at: self.ticks(at) for at in (low + step * (high - low) / 4 for step in range(5))}

    def share(self, value: float) -> float:
        """How far along it a value lies, from 0 to 1."""
        low, high = self.span
        return (value - low) / (high - low) if high != low else 0.5


def plot(
    description: str,
    x: Axis,
    y: Axis,
    series: Sequence[Series],
    height: int = 340,
    *,
    width: int = WIDTH,
    margin_right: float = 24,
    markers: Sequence[str] = (),
) -> Markup:
    """`markers` says what each stands for."""
    root = etree.Element("svg", {"class": "chart", "role": "group", "aria-label": xml_text(description)})
    left = max(map(text_width, y.labels.values()), default=0) + _GAP + (LINE_HEIGHT + _GAP if y.title else 0)
    area = Box(left, _MARGIN_TOP, width - margin_right, height - 2 * (LINE_HEIGHT + _GAP))
    _draw_axes(root, x, y, area)
    dots: list[Dot] = []
    lines: list[Dot] = []
    for each in series:
        places = [
            Dot(_across(x, p.x, area), _up(y, p.y, area), xml_text(p.label), xml_text(p.tip))
            for p in each.points
        ]
        _draw_series(root, each, places)
        dots += [place for place, point in zip(places, each.points, strict=True) if point.href]
        lines += _along(places) if each.joined else []
    labels = LabelPlacer(dots, lines, Box(left, 0, width, area.bottom)).labels()
    for label in labels:
        _write_label(root, label)
    entries: list[_Entry] = [(marker, [name]) for marker, name in enumerate(markers)]
    entries += [(label.text, [dot.detail for dot in label.dots]) for label in labels if label.keyed]
    root.set("viewBox", f"0 0 {width} {_write_key(root, entries, width, height)}")
    return Markup(etree.tostring(root, encoding="unicode"))


def write_text(parent: etree._Element, text: str, x: float, top: float, style: str) -> etree._Element:
    node = etree.SubElement(parent, "text", {"class": style}, x=f"{x:.1f}", y=f"{top + FONT_SIZE - 0.5:.1f}")
    node.text = xml_text(text)
    return node


def wrapped(text: str, width: float) -> list[str]:
    """Model names are long and have no spaces, so a line may also end after a hyphen or a slash."""
    lines = [""]
    for piece in re.findall(r"[^ /-]{1,24}[ /-]*|[ /-]+", text):
        if text_width(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return lines


def xml_text(text: str) -> str:
    """XML cannot hold these two, even escaped."""
    return re.sub("[\ufffe\uffff]", "", one_line(text))


def _across(axis: Axis, value: float, area: Box) -> float:
    return area.left + axis.share(value) * (area.right - area.left)


def _up(axis: Axis, value: float, area: Box) -> float:
    return area.bottom - axis.share(value) * (area.bottom - area.top)


def _draw_axes(root: etree._Element, x: Axis, y: Axis, area: Box) -> None:
    for value, text in x.labels.items():
        at = _across(x, value, area)
        _draw_line(root, [Dot(at, area.top), Dot(at, area.bottom)])
        write_text(root, text, at, area.bottom + _GAP / 2, "x")
    for value, text in y.labels.items():
        at = _up(y, value, area)
        _draw_line(root, [Dot(area.left, at), Dot(area.right, at)])
        write_text(root, text, area.left - _GAP, at - LINE_HEIGHT / 2, "y")
    if x.title:
        write_text(root, x.title, (area.left + area.right) / 2, area.bottom + LINE_HEIGHT + _GAP, "title")
    if y.title:
        write_text(root, y.title, -(area.top + area.bottom) / 2, 0, "title").set("transform", "rotate(-90)")


def _draw_series(root: etree._Element, series: Series, places: Sequence[Dot]) -> None:
    group = etree.SubElement(root, "g", {"class": f"series {series.style}"})
    if series.joined:
        _draw_line(group, places)
    for point, place in zip(series.points, places, strict=True):
        if point.href:
            # The tables lead to the same pages, so a keyboard need not stop at every dot.
            link = etree.SubElement(group, "a", href=point.href, tabindex="-1")
            etree.SubElement(link, "title").text = place.detail
            draw_dot(link, place.x, place.y, series.radius, series.marker)


def _draw_line(parent: etree._Element, corners: Sequence[Dot]) -> None:
    etree.SubElement(parent, "polyline", {"class": "line"}, points=_points(corners))


def _points(corners: Iterable[Dot]) -> str:
    return " ".join(f"{each.x:.1f},{each.y:.1f}" for each in corners)


def draw_dot(parent: etree._Element, x: float, y: float, radius: float, marker: int | None = None) -> None:
    if marker is None:
        etree.SubElement(parent, "circle", {"class": "dot"}, cx=f"{x:.1f}", cy=f"{y:.1f}", r=str(radius))
        return
    hollow, shape = divmod(marker % MARKERS, len(_SHAPES))
    count, start, size = _SHAPES[shape]
    angles = (math.radians(start + 360 * corner / count) for corner in range(count))
    corners = (Dot(x + size * radius * math.sin(each), y - size * radius * math.cos(each)) for each in angles)
    etree.SubElement(parent, "polygon", {"class": "hollow dot" if hollow else "dot"}, points=_points(corners))


def _along(corners: Sequence[Dot]) -> Iterator[Dot]:
    for start, end in pairwise(corners):
        steps = 1 + int(max(abs(end.x - start.x), abs(end.y - start.y)) // 12)
        for share in (step / steps for step in range(steps)):
            yield Dot(start.x + share * (end.x - start.x), start.y + share * (end.y - start.y))


def _write_label(parent: etree._Element, label: Label) -> None:
    left, top, right, _ = label.box
    if label.keyed:
        write_text(parent, label.text, (left + right) / 2, top, "label letter")
    else:  # a browser that lacks the font, or a glyph, must still keep to the box
        node = write_text(parent, label.text, left, top, "label")
        node.attrib.update({"textLength": f"{right - left:.1f}", "lengthAdjust": "spacingAndGlyphs"})


def _write_key(root: etree._Element, keyed: Sequence[_Entry], width: int, top: int) -> int:
    """Below the chart, in two columns if it is wide. Returns where it ends."""
    column_width = width // 2 if width >= WIDE else width
    entries = [
        (sign, [line for text in texts for line in wrapped(text, column_width - _KEY_INDENT)])
        for sign, texts in keyed
    ]
    column_lines = sum(len(lines) for _, lines in entries) * column_width / width
    x, y, bottom, written = 0, top + 8, top, 0
    for sign, lines in entries:
        if not x and written >= column_lines:
            x, y = column_width, top + 8
        entry = etree.SubElement(root, "g", {"class": "entry guide"})
        if isinstance(sign, str):
            write_text(entry, sign, x + 10, y, "letter")
        else:
            draw_dot(entry, x + 10, y + LINE_HEIGHT / 2, 4.5, sign)
        for line in lines:
            write_text(entry, line, x + _KEY_INDENT, y, "detail")
            y += LINE_HEIGHT
        y, written = y + 4, written + len(lines)
        bottom = max(bottom, y)
    return bottom
