"""The part of scoring that needs no model. It runs in a worker, because it renders."""

import re
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from lxml import etree

from agentloop.languages.language import Compiled
from agentloop.render.additions import clean_with, fonts_of, with_additions
from agentloop.render.browser.chromium import warm_browser
from agentloop.render.clean import clean
from agentloop.render.compiled import of_the_answer, svg_of
from agentloop.render.renderer import draw_answer
from agentloop.render.rendering import Notice, Rendering, RenderOptions
from agentloop.render.still import without_text
from agentloop.render.tree import TEXT_TAGS, may_have_text
from agentloop.scenario.checks import Length, Recognise, Rule, SelfContained
from agentloop.scenario.diagrams import Lettered
from agentloop.scenario.graded import Credited, Readable
from agentloop.scenario.measure import Measure
from agentloop.scenario.schema import Item, Scenario
from agentloop.scoring.part_claims import PartSheet
from agentloop.scoring.picture import Picture
from agentloop.scoring.rules import breach, forbidden_content
from agentloop.scoring.verdicts import verdict
from agentloop.trace.scorecard import Verdict

if TYPE_CHECKING:
    from agentloop.scoring.graded.drawn import Drawn

_HINT_OF_TEXT = re.compile(rf"[<:]({'|'.join(TEXT_TAGS)})|<!ENTITY", re.IGNORECASE)


@dataclass(frozen=True)
class Measurements:
    verdicts: dict[str, Verdict]
    """For every rule and geometry item, by id."""
    evidence: dict[str, bytes] = field(default_factory=dict)
    """Pictures, by the paths that the verdicts give them."""
    warnings: tuple[Notice, ...] = ()
    wordless: Picture | None = None
    """The drawing without its text, if it has any and a judge is to recognise it."""
    part_sheet: PartSheet | None = None
    """The parts whose ids a judge is to confirm."""


def measure(
    source: str,
    scenario: Scenario,
    options: RenderOptions,
    judged: bool,
    compiled: Compiled | None = None,
    *,
    pictured: bool = True,
) -> Measurements:
    """Without `pictured`, graded items of a drawing get no evidence, which saves making it."""
    if compiled and compiled.form == "html":
        return _measure_page(source, compiled, scenario, options, judged)
    # The browser is held throughout, since a page stays open from one picture of it to the next.
    with fonts_of(options.additions), warm_browser() if options.renderer == "chromium" else nullcontext():
        found = _measure(source, compiled, scenario, options, judged, pictured)
    if compiled and compiled.form == "png":
        of_text = (item for item in scenario.items if isinstance(item.check, Lettered | Readable))
        why = "this check reads text, and the compiler returned a PNG; return SVG or HTML"
        return replace(
            found, verdicts=found.verdicts | {item.id: verdict(item, "error", why) for item in of_text}
        )
    return found


def _measure(
    source: str,
    compiled: Compiled | None,
    scenario: Scenario,
    options: RenderOptions,
    judged: bool,
    pictured: bool,
) -> Measurements:
    svg, checks = svg_of(source, compiled), [item.check for item in scenario.items]
    drawing = clean_with(svg, options.additions)
    drawing = replace(drawing, warnings=of_the_answer(drawing.warnings, compiled))

    @cache
    def drawn() -> "Drawn":
        from agentloop.scoring.graded.drawn import Drawn  # only workers pay for loading numpy and scipy

        return Drawn(drawing.root, options.additions, options.renderer)

    verdicts = {
        item.id: _ruling(item, breach(item.check, drawing, lambda: float(drawn().painted.mean())))
        for item in scenario.items
        if isinstance(item.check, Rule)
    }
    verdicts |= _length_rulings(scenario, source)
    recognises = judged and any(isinstance(check, Recognise) for check in checks)
    wordless = _wordless(svg, options) if recognises else None
    evidence: dict[str, bytes] = {}
    warnings: tuple[Notice, ...] = ()
    if any(isinstance(check, Credited) for check in checks):
        from agentloop.scoring.graded.measure_graded import measure_graded, start_of

        start = cache(lambda: start_of(scenario, options)) if scenario.start and not compiled else None
        graded, evidence, warnings = measure_graded(
            source, compiled, drawn, start, scenario, options, pictured=pictured
        )
        verdicts |= graded
    if not any(isinstance(check, Measure) for check in checks):
        return Measurements(verdicts, evidence, warnings, wordless)
    from agentloop.scoring.geometry.measure_still import measure_still
    from agentloop.scoring.motion.measure_motion import measure_motion

    root = with_additions(drawing.root, options.additions)
    if scenario.kind == "animated":
        found = measure_motion(root, scenario, judged)
    else:
        found = measure_still(root, scenario, judged, options.renderer)
    verdicts, evidence = verdicts | found.verdicts, evidence | found.evidence
    warnings = tuple(dict.fromkeys((*warnings, *found.warnings)))
    return Measurements(verdicts, evidence, warnings, wordless, found.part_sheet)


def _measure_page(
    source: str, page: Compiled, scenario: Scenario, options: RenderOptions, judged: bool
) -> Measurements:
    from agentloop.render.pages.blocked import blocked_in
    from agentloop.scoring.pages.measure_page import measure_page, wordless_page

    blocked, verdicts = blocked_in(page.text, dict(options.files)), _length_rulings(scenario, source)
    for item in scenario.items:
        if isinstance(item.check, SelfContained):
            verdicts[item.id] = _ruling(item, forbidden_content(item.check, blocked))
        elif isinstance(item.check, Rule):
            verdicts[item.id] = verdict(item, "error", "this rule is about SVG, and the answer is a page")
    found = measure_page(source, page, scenario, options, judged)
    recognises = judged and any(isinstance(item.check, Recognise) for item in scenario.items)
    wordless = wordless_page(page, options) if recognises else None
    return Measurements(verdicts | found.verdicts, found.evidence, found.warnings, wordless, found.part_sheet)


def settled_by_rendering(rendering: Rendering, scenario: Scenario) -> Measurements | None:
    """What `measure` would find, if that needs no second look at the source, as in most open tasks."""
    checks = [(item, item.check) for item in scenario.items if item.check.method != "judge"]
    gates = [(item, check) for item, check in checks if isinstance(check, SelfContained)]
    if len(gates) < len(checks) or rendering.compiled or _HINT_OF_TEXT.search(rendering.source or ""):
        return None
    return Measurements(
        {item.id: _ruling(item, forbidden_content(check, rendering.warnings)) for item, check in gates}
    )


def _ruling(item: Item, broken_by: str | None) -> Verdict:
    return verdict(item, "fail" if broken_by else "pass", broken_by or "the source keeps this rule")


def _length_rulings(scenario: Scenario, source: str) -> dict[str, Verdict]:
    return {
        item.id: _length_ruling(item, item.check, len(source))
        for item in scenario.items
        if isinstance(item.check, Length)
    }


def _length_ruling(item: Item, rule: Length, length: int) -> Verdict:
    reason = f"the source has {length:,} characters, and may have {rule.characters:,}"
    if length <= rule.characters:
        return verdict(item, "pass", reason)
    credit = rule.credit(length)
    failed = verdict(item, "fail", f"{reason}, so it keeps {credit:.1%} of its score")
    return failed.model_copy(update={"credit": credit})


def _wordless(source: str, options: RenderOptions) -> Picture | None:
    root = clean(source).root
    if not may_have_text(root):
        return None
    return Picture.of(draw_answer(etree.tostring(without_text(root), encoding="unicode"), None, options))
