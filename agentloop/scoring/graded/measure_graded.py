"""Settles every graded item of a drawing, with evidence."""

from collections.abc import Callable
from functools import cache

from agentloop.languages.language import Compiled
from agentloop.records import sha256
from agentloop.render.additions import clean_with, scenarios_fault
from agentloop.render.renderer import draw_answer
from agentloop.render.rendering import Notice, RenderOptions
from agentloop.scenario.graded import Graded, Matches, OfParts, Python, Readable, Unchanged
from agentloop.scenario.schema import Item, Scenario
from agentloop.scoring.geometry.all_text import AllText
from agentloop.scoring.geometry.measure_still import evidence_path, id_warnings
from agentloop.scoring.graded.drawn import Drawn
from agentloop.scoring.graded.evidence import marks_picture
from agentloop.scoring.graded.own_function import CheckFailed, call
from agentloop.scoring.graded.part_checks import read_parts
from agentloop.scoring.graded.picture_checks import read_matches, read_unchanged
from agentloop.scoring.graded.readable import read_readable, text_of
from agentloop.scoring.graded.reading import Reading
from agentloop.scoring.graded.sight import Sight
from agentloop.scoring.verdicts import verdict
from agentloop.trace.events import StoredFile
from agentloop.trace.scorecard import Verdict


def measure_graded(
    source: str,
    compiled: Compiled | None,
    drawn: Callable[[], Drawn],
    start: Callable[[], Drawn] | None,
    scenario: Scenario,
    options: RenderOptions,
    page_text: AllText | None = None,
    *,
    pictured: bool = True,
) -> tuple[dict[str, Verdict], dict[str, bytes], tuple[Notice, ...]]:
    """The verdicts by id, their pictures by path, and warnings about the ids of parts.

    `start` gives the drawing that was to be edited, if there is one that needs no compiling.
    """
    flows = compiled is not None and compiled.form == "html"
    of_parts = [item.check for item in scenario.items if isinstance(item.check, OfParts)]
    sight = cache(lambda: Sight(drawn(), of_parts))
    png = cache(lambda: draw_answer(source, compiled, options).png or b"")
    text = cache(lambda: page_text or text_of(drawn()))
    verdicts, evidence = {}, {}
    found: list[tuple[Item, Graded, Reading]] = []
    for item in scenario.items:
        match check := item.check:
            case Python():
                verdicts[item.id] = _own(item, check, source, png())
            case Matches():
                found.append(
                    (item, check, read_matches(check, drawn(), start() if start else None, flows=flows))
                )
            case Unchanged():
                assert start
                found.append((item, check, read_unchanged(check, drawn(), start())))
            case Readable():
                found.append((item, check, read_readable(check, text())))
            case _ if isinstance(check, OfParts):
                found.append((item, check, read_parts(check, sight())))
    shared = cache(lambda: marks_picture(drawn(), [(each, _credit(by, each)) for _, by, each in found]))
    for item, graded, reading in found:
        stored = None
        if pictured:
            picture = reading.evidence or shared()
            evidence[path := evidence_path(picture)] = picture
            stored = StoredFile(path=path, sha256=sha256(picture))
        verdicts[item.id] = _graded(item, _credit(graded, reading), reading.reason).model_copy(
            update={
                "measurement": None if reading.error is None else round(reading.error, 4),
                "tolerance": graded.full_tolerance,
                "evidence": stored,
            }
        )
    return verdicts, evidence, id_warnings(sight().drawing) if of_parts else ()


def start_of(scenario: Scenario, options: RenderOptions) -> Drawn:
    """Of a task in SVG."""
    assert scenario.start
    with scenarios_fault("start"):
        return Drawn(
            clean_with(scenario.start.text, options.additions).root, options.additions, options.renderer
        )


def _credit(check: Graded, reading: Reading) -> float:
    return 0.0 if reading.error is None else round(check.credit(reading.error), 4)


def _graded(item: Item, credit: float, reason: str) -> Verdict:
    return verdict(item, "pass" if credit == 1 else "fail", reason).model_copy(update={"credit": credit})


def _own(item: Item, check: Python, source: str, png: bytes) -> Verdict:
    try:
        return _graded(item, *call(check, source, png))
    except CheckFailed as failure:
        return verdict(item, "error", str(failure))
