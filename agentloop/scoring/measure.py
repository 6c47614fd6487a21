"""The part of scoring that needs no model. It runs in a worker, because it renders."""

from dataclasses import dataclass, field

from lxml import etree

from agentloop.render.clean import clean
from agentloop.render.renderer import render_text
from agentloop.render.rendering import Notice, RenderOptions
from agentloop.render.still import may_have_text, without_text
from agentloop.scenario.checks import Recognise, Rule
from agentloop.scenario.schema import Scenario
from agentloop.scoring.claims import Lineup
from agentloop.scoring.picture import Picture
from agentloop.scoring.rules import breach
from agentloop.scoring.verdicts import verdict
from agentloop.trace.scorecard import Verdict


@dataclass(frozen=True)
class Measurements:
    verdicts: dict[str, Verdict]
    """For every rule and geometry item, by id."""
    evidence: dict[str, bytes] = field(default_factory=dict)
    """Pictures, by the paths that the verdicts give them."""
    warnings: tuple[Notice, ...] = ()
    wordless: Picture | None = None
    """The drawing without its text, if it has any and a judge is to recognise it."""
    lineup: Lineup | None = None
    """The parts whose ids a judge is to confirm."""


def measure(source: str, scenario: Scenario, options: RenderOptions, judged: bool) -> Measurements:
    drawing = clean(source)
    verdicts = {}
    for item in scenario.items:
        if isinstance(item.check, Rule):
            reason = breach(item.check, drawing)
            verdicts[item.id] = verdict(
                item, "fail" if reason else "pass", reason or "the source keeps this rule"
            )
    recognises = judged and any(isinstance(item.check, Recognise) for item in scenario.items)
    wordless = _wordless(drawing.root, options) if recognises else None
    if not scenario.measurable:
        return Measurements(verdicts, wordless=wordless)
    from agentloop.scoring.geometry.survey import survey  # only workers pay for loading scipy
    from agentloop.scoring.motion.survey import survey_motion

    found = (survey_motion if scenario.kind == "animated" else survey)(drawing.root, scenario, judged)
    return Measurements(verdicts | found.verdicts, found.evidence, found.warnings, wordless, found.lineup)


def _wordless(root: etree._Element, options: RenderOptions) -> Picture | None:
    if not may_have_text(root):
        return None
    return Picture.of(render_text(etree.tostring(without_text(root), encoding="unicode"), options))
