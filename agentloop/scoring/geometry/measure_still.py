"""Settles every geometric item of a still drawing, with evidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from agentloop.records import sha256
from agentloop.render.rendering import Notice, Renderer
from agentloop.render.tree import Element
from agentloop.scenario.measure import Measure
from agentloop.scenario.schema import Item, Scenario
from agentloop.scoring.geometry.evaluate import evaluate
from agentloop.scoring.geometry.evidence import Evidence
from agentloop.scoring.geometry.find import find_parts
from agentloop.scoring.geometry.labels import Labelled
from agentloop.scoring.geometry.masks import Pixels
from agentloop.scoring.geometry.part_sheet import draw_part_sheet
from agentloop.scoring.geometry.result import Result
from agentloop.scoring.geometry.scene import Scene
from agentloop.scoring.part_claims import MOST_CLAIMS, Claim, PartSheet
from agentloop.scoring.verdicts import verdict
from agentloop.trace.events import StoredFile
from agentloop.trace.scorecard import Verdict


@dataclass(frozen=True)
class PartMeasurements:
    verdicts: dict[str, Verdict]
    evidence: dict[str, bytes]
    warnings: tuple[Notice, ...]
    part_sheet: PartSheet | None


def measure_still(
    root: Element, scenario: Scenario, judged: bool, renderer: Renderer = "resvg"
) -> PartMeasurements:
    """Takes a cleaned tree, and changes it."""
    found = find_parts(root, scenario, renderer=renderer)
    layers = found.layers
    sharp = partial(layers.picture, found.drawing.shapes) if judged and layers else None
    measured = measure_scene(found.scene, found.picture, scenario, sharp)
    return replace(measured, warnings=id_warnings(found.drawing))


def measure_scene(
    scene: Scene, picture: Pixels, scenario: Scenario, sharp: Callable[[], Pixels] | None
) -> PartMeasurements:
    """`sharp` gives the picture at full size, if a judge is to confirm the parts."""
    pictures = Evidence(scene, picture)
    verdicts, evidence = {}, {}
    for item in scenario.items:
        if isinstance(item.check, Measure):
            reading = evaluate(item.check, scene)
            png = pictures.draw(reading)
            verdicts[item.id] = measured_verdict(item, reading, png)
            evidence[evidence_path(png)] = png
    part_sheet = None
    if sharp and (claims := claims_to_confirm(scenario, scene, verdicts)):
        part_sheet = sheet_for(claims, scene, sharp())
    return PartMeasurements(verdicts, evidence, (), part_sheet)


def id_warnings(drawing: Labelled) -> tuple[Notice, ...]:
    return (*repeated_ids(drawing.repeated), *respelt_ids(drawing.respelt))


def repeated_ids(names: tuple[str, ...]) -> tuple[Notice, ...]:
    return tuple(
        Notice(code="duplicate-id", message=f'The id "{name}" is used more than once; all count as one part.')
        for name in names
    )


def respelt_ids(pairs: tuple[tuple[str, str], ...]) -> tuple[Notice, ...]:
    return tuple(
        Notice(code="id-spelling", message=f'The id "{written}" was taken as "{name}".')
        for written, name in pairs
    )


def evidence_path(png: bytes) -> str:
    """Named by content, so that the turns and arms of an episode can share a folder."""
    return f"evidence/{sha256(png)[:16]}.png"


def measured_verdict(item: Item, reading: Result, png: bytes) -> Verdict:
    assert isinstance(item.check, Measure)
    measurement = None if reading.measurement is None else round(float(reading.measurement), 4)
    evidence = StoredFile(path=evidence_path(png), sha256=sha256(png))
    details = {"measurement": measurement, "tolerance": item.check.full_tolerance, "evidence": evidence}
    return verdict(item, reading.status, reading.reason).model_copy(update=details)


def claims_to_confirm(scenario: Scenario, scene: Scene, verdicts: Mapping[str, Verdict]) -> list[Claim]:
    """The ids on which a passing item rests. A judge could add nothing to a failure."""
    resting: dict[str, list[str]] = {}
    for item in scenario.items:
        if isinstance(item.check, Measure) and verdicts[item.id].status == "pass":
            for part in scene.named(item.check.names):
                resting.setdefault(part.name, []).append(item.id)
    return [
        Claim(part.name, part.spec.what, tuple(resting[part.name]))
        for part in scene.named(scenario.part_names)
        if part.name in resting and part.spec.what and not part.spec.colour and not scene.fault(part)
    ][:MOST_CLAIMS]


def sheet_for(claims: list[Claim], scene: Scene, picture: Pixels) -> PartSheet:
    return PartSheet(draw_part_sheet(picture, [scene.shape(claim.part) for claim in claims]), tuple(claims))
