"""Settles every measured item of a page. An item must hold in each window, unless it names one."""

from dataclasses import replace
from functools import cache

import numpy as np

from agentloop.languages.language import Compiled
from agentloop.render.clean import clean
from agentloop.render.compiled import holding_bitmap
from agentloop.render.pages.sheet import draw_page
from agentloop.render.pages.tab import open_html
from agentloop.render.rendering import Additions, Notice, RenderOptions, Viewport
from agentloop.scenario.diagrams import Lettered
from agentloop.scenario.graded import Graded, OfParts, Python, Readable
from agentloop.scenario.measure import Measure
from agentloop.scenario.schema import Item, Scenario
from agentloop.scoring.geometry.measure_still import PartMeasurements, measure_scene
from agentloop.scoring.graded.drawn import Drawn
from agentloop.scoring.graded.measure_graded import measure_graded
from agentloop.scoring.pages.scene import find_page_parts
from agentloop.scoring.pages.text import read_page
from agentloop.scoring.picture import Picture
from agentloop.trace.scorecard import Verdict

_NO_TEXT = (
    "*,::before,::after,::marker,::placeholder{-webkit-text-fill-color:transparent!important;"
    "-webkit-text-stroke:0!important;text-shadow:none!important}text{display:none!important}"
)
_MOST_CHARACTERS = 10**8
"""Of the SVG that stands in for a page, which is ours and holds only bitmaps."""


def measure_page(
    source: str, page: Compiled, scenario: Scenario, options: RenderOptions, judged: bool
) -> PartMeasurements:
    verdicts: dict[str, Verdict] = {}
    evidence: dict[str, bytes] = {}
    warnings: list[Notice] = []
    part_sheet = None
    for viewport in options.viewports:
        items = tuple(item for item in scenario.items if _is_measured_in(item, viewport, options))
        if not items:
            continue
        # What the scenario adds is in the page's picture already.
        narrowed = scenario.model_copy(update={"items": items, "unseen": None})
        found = _in_window(source, page, narrowed, viewport, options, judged and part_sheet is None)
        for name, verdict in found.verdicts.items():
            if name not in verdicts or _credit(verdict) < _credit(verdicts[name]):
                verdicts[name] = _placed(verdict, viewport, options)
        evidence, part_sheet = evidence | found.evidence, part_sheet or found.part_sheet
        warnings += found.warnings
    kept = {each.evidence.path: evidence[each.evidence.path] for each in verdicts.values() if each.evidence}
    return PartMeasurements(verdicts, kept, tuple(dict.fromkeys(warnings)), part_sheet)


def wordless_page(page: Compiled, options: RenderOptions) -> Picture:
    added = options.additions or Additions()
    without_text = replace(added, css=_NO_TEXT + (added.css or ""))
    return Picture.of(draw_page(page.text, options.model_copy(update={"additions": without_text})))


def _is_measured_in(item: Item, viewport: Viewport, options: RenderOptions) -> bool:
    if isinstance(item.check, Python):  # it is given the picture of every window at once
        return viewport == options.viewports[0]
    return isinstance(item.check, Measure | Graded) and item.viewport in (None, viewport)


def _in_window(
    source: str, page: Compiled, scenario: Scenario, viewport: Viewport, options: RenderOptions, judged: bool
) -> PartMeasurements:
    graded = {name for item in scenario.items if isinstance(item.check, OfParts) for name in item.check.names}
    patterns = [name for name in scenario.part_names if not scenario.part(name).colour]
    with open_html(page.text, viewport, options) as tab:
        parts = find_page_parts(tab, [*patterns, *sorted(graded)])
        reads = any(isinstance(item.check, Lettered | Readable) for item in scenario.items)
        text = read_page(tab, parts.picture) if reads else None
    scene = parts.scene(scenario, text.runs if text else ())

    def start() -> Drawn:
        assert scenario.start
        with open_html(scenario.start.text, viewport, options) as tab:
            return _drawn(holding_bitmap(tab.screenshot()))

    picture = np.asarray(parts.picture.convert("RGBA"))
    found = measure_scene(scene, picture, scenario, (lambda: picture) if judged else None)
    drawn = cache(lambda: _drawn(parts.as_svg(graded)))
    has_start = scenario.start is not None and scenario.language == "html"
    verdicts, evidence, _ = measure_graded(
        source, page, drawn, cache(start) if has_start else None, scenario, options, text
    )
    return PartMeasurements(
        found.verdicts | verdicts, found.evidence | evidence, parts.warnings, found.part_sheet
    )


def _drawn(svg: str) -> Drawn:
    return Drawn(clean(svg, limit=_MOST_CHARACTERS).root, None)


def _credit(verdict: Verdict) -> float:
    return float(verdict.status == "pass") if verdict.credit is None else verdict.credit


def _placed(verdict: Verdict, viewport: Viewport, options: RenderOptions) -> Verdict:
    if len(options.viewports) == 1 or verdict.evidence is None:
        return verdict
    return verdict.model_copy(update={"reason": f"at {viewport[0]} by {viewport[1]}, {verdict.reason}"})
