"""Saves a chart as an SVG and a PNG that stand alone, with its title, caption and legend."""

import re
from dataclasses import replace

from lxml import etree

from agentloop.plaintext import file_name
from agentloop.render.canvas import Canvas
from agentloop.render.resvg import rasterise
from agentloop.report.charts import Chart
from agentloop.report.folder import Draft
from agentloop.report.labels import LINE_HEIGHT, text_width
from agentloop.report.links import SiteLinks
from agentloop.report.pages import CHART_STYLES, read_styles
from agentloop.report.plot import draw_dot, wrapped, write_text
from agentloop.trace.events import FIRST

_MARGIN, _PNG_SCALE = 16, 1.5


def save_chart(
    draft: Draft, folder: str, chart: Chart, caveats: str, links: SiteLinks, *, png: bool
) -> Chart:
    """A file will be shown without its page, so it carries the `caveats` too."""
    stem = f"{folder}/{file_name(re.sub(':? ', '-', chart.title.lower()))}"
    svg, canvas = _standing_alone(chart, f"{chart.about} ({caveats})", links)
    files = {f"{stem}.svg": svg}
    if png:
        size = round(_PNG_SCALE * max(canvas.width, canvas.height))
        files[f"{stem}.png"] = rasterise(etree.fromstring(svg), canvas, size, None)
    for name, data in files.items():
        draft.write(name, data)
    return replace(chart, files=list(files))


def _standing_alone(chart: Chart, caption: str, links: SiteLinks) -> tuple[bytes, Canvas]:
    root = etree.fromstring(chart.svg)
    etree.strip_elements(root, "title")
    etree.strip_tags(root, "a")
    width, height = map(float, root.get("viewBox", "").split()[2:])
    header = etree.SubElement(root, "g")
    top = _write_header(header, chart, caption, width, links)
    header.set("transform", f"translate(0 {-top})")
    canvas = Canvas(-_MARGIN, -top - _MARGIN, width + 2 * _MARGIN, height + top + 2 * _MARGIN)
    paper = {name: str(value) for name, value in vars(canvas).items()}
    root.insert(0, etree.Element("rect", paper, fill="#fff"))
    etree.SubElement(root, "style").text = read_styles(CHART_STYLES)
    root.attrib.update({"viewBox": canvas.view_box, "width": paper["width"], "height": paper["height"]})
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return etree.tostring(root, encoding="utf-8"), canvas


def _write_header(header: etree._Element, chart: Chart, caption: str, width: float, links: SiteLinks) -> int:
    """Returns its height."""
    write_text(header, chart.title, 0, 0, "heading")
    y = LINE_HEIGHT + 6
    for line in wrapped(caption, width):
        write_text(header, line, 0, y, "detail")
        y += LINE_HEIGHT
    x, y = 0.0, y + 6
    for arm in chart.legend:
        name = "first shot" if arm == FIRST else arm
        if x + text_width(name) + 16 > width:
            x, y = 0, y + LINE_HEIGHT
        swatch = etree.SubElement(header, "g", {"class": links.colour(arm)})
        draw_dot(swatch, x + 6, y + 8, 5)
        write_text(header, name, x + 16, y, "detail")
        x += text_width(name) + 32
    return y + LINE_HEIGHT + 4 if chart.legend else y
