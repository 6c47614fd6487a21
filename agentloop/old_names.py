"""Keeps every name that release 0.1.0 had working. Nothing is imported until an old name is used.

New code never uses these names. docs/python-api.md says which names are public.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from operator import attrgetter
from types import FunctionType, ModuleType
from typing import Any

MODULES = {
    "boards.compare": "compare",
    "boards.compare.comparison": "compare.comparison",
    "boards.compare.contrasts": "compare.contrasts",
    "boards.compare.difference": "boards.difference",
    "boards.compare.drift": "compare.scorer_diff",
    "boards.compare.drift_layout": "tables.scorer_diff",
    "boards.compare.layout": "tables.compare",
    "boards.compare.matches": "compare.head_to_head",
    "boards.compare.scorer_changes": "compare.scorer_changes",
    "boards.compare.sentences": "compare.sentences",
    "boards.compare.turns": "compare.turns",
    "boards.entry": "boards.row_data Entry=RowData",
    "boards.layout": "tables.boards",
    "boards.marks": "boards.caveats",
    "boards.sheet": "tables.sheet boards.figures",
    "boards.source": "boards.scored_run",
    "boards.standing": "boards.judge_status Standing=JudgeStatus standing_of=judge_status",
    "cli.adopt": "cli.import_drawings",
    "cli.watch": "cli.progress watch=run_with_progress",
    "exam.bar": "exam.thresholds",
    "exam.breaking": "exam.mutations Specimen=Mutations",
    "exam.exhibits": "exam.run_samples Exhibit=RunSample measurable_exhibits=measurable_samples "
    "labelled_exhibits=labelled_samples",
    "exam.grading": "Response=GradedCase",
    "exam.layout": "tables.exam",
    "exam.on_run": "examine_on_run=examine_run",
    "exam.paper": "exam.test_set",
    "exam.plates": "exam.cases Plate=ExamImage Drawing=Drawable",
    "exam.printing": "exam.render print_still=render_still print_wordless=render_wordless "
    "print_filmstrip=render_filmstrip",
    "exam.proctor": "exam.ask_judge Proctor=Examiner",
    "exam.sitting": "exam.rounds Script=Rounds",
    "exam.stock": "exam.assets",
    "exam.table": "csvfile",
    "exam.taste": "exam.human_agreement",
    "exam.traps": "trap_plate=trap_image decorated_plate=decorated_image",
    "loop.graph": "refine=run_graph",
    "loop.resample": "resample=run_resample",
    "loop.arms": "play=run_arm",
    "loop.easel": "loop.recorder loop.templates Easel=Recorder",
    "models.connect": "Switchboard=ModelFactory",
    "models.hosted.quiet": "models.hosted.litellm_logging",
    "models.reliable": "models.retry",
    "render.browser.camera": "render.browser.capture shoot=capture",
    "render.browser.document": "stage_document=page_document",
    "render.browser.placement": "lost_placements=misplaced_elements",
    "render.browser.stage": "render.browser.page Stage=ControlledPage staged=open_page",
    "render.cluster": "workers.cluster render.requirements",
    "render.gaps": "render.unsupported gaps=unsupported_features",
    "render.lower": "render.resvg_compat",
    "render.needs": "render.requirements",
    "render.rendering": "one_line=excerpt",
    "render.still": "render.tree",
    "render.worker_process": "workers.process",
    "render.workers": "workers.local",
    "report.episodes": "Drawing=DrawingView",
    "report.hanging": "report.gallery_builder Curator=GalleryBuilder",
    "report.links": "Links=SiteLinks",
    "runner.adopt": "commands.import_drawings workers.select",
    "runner.audit": "audit",
    "runner.audit.auditor": "audit.auditor workers.select",
    "runner.audit.books": "audit.scores Books=ScoresAudit",
    "runner.audit.findings": "audit.findings Notebook=FindingLog",
    "runner.audit.hashes": "audit.hashes",
    "runner.audit.repeat": "audit.recompute Repeater=Recomputer",
    "runner.check": "commands.check workers.select",
    "runner.collection": "importing.folder",
    "runner.crew": "runner.resources Crew=ConnectedModels",
    "runner.demo": "demo",
    "runner.demo.cast": "demo.scripts Take=Draft",
    "runner.demo.show": "demo.run",
    "runner.exam_plan": "commands.exam_plan",
    "runner.examine": "commands.exam workers.select",
    "runner.gate_check": "commands.run",
    "runner.ledger": "runner.budget",
    "runner.numbering": "importing.filenames",
    "runner.render_file": "commands.render",
    "runner.rescore": "commands.score",
    "runner.resume": "commands.extend commands.resume",
    "runner.scenarios": "commands.scenarios workers.select",
    "runner.spending": "runner.budget",
    "runner.start": "commands.run",
    "runner.workforce": "workers.select",
    "scoring.claims": "scoring.part_claims scoring.judge.confirm_parts Lineup=PartSheet",
    "scoring.geometry.contact": "scoring.geometry.contact_checks",
    "scoring.geometry.edits": "exam.editor",
    "scoring.geometry.form": "scoring.geometry.shape_checks",
    "scoring.geometry.ink": "scoring.geometry.paint",
    "scoring.geometry.layout": "scoring.geometry.position_checks",
    "scoring.geometry.lineup": "scoring.geometry.part_sheet draw_lineup=draw_part_sheet",
    "scoring.geometry.reading": "scoring.geometry.result Reading=Result",
    "scoring.geometry.seeing": "scoring.geometry.visibility",
    "scoring.geometry.survey": "scoring.geometry.measure_still Survey=PartMeasurements "
    "survey=measure_still line_up=sheet_for",
    "scoring.geometry.version": "scoring.versions VERSION=GEOMETRY",
    "scoring.hearing": "scoring.judge.questions hear=ask_about",
    "scoring.judge": "scoring.judge.client",
    "scoring.measure": "scoring.measurements",
    "scoring.motion.darkroom": "scoring.motion.frame_scene Darkroom=FrameScenes",
    "scoring.motion.looks": "scoring.motion.appearance Look=Appearance",
    "scoring.motion.owners": "scoring.motion.part_tags OwnedPage=TaggedPage mark_owners=tag_parts",
    "scoring.motion.rhythm": "scoring.motion.period_checks",
    "scoring.motion.sheets": "scoring.motion.screenshots Photo=Screenshot photograph=take_screenshots",
    "scoring.motion.survey": "scoring.motion.measure_motion survey_motion=measure_motion",
    "scoring.motion.tracks": "follow=track_parts",
    "scoring.motion.travel": "scoring.motion.path_checks",
    "scoring.motion.version": "scoring.versions VERSION=MOTION",
    "scoring.motion.turning": "scoring.motion.rotation_checks",
    "trace.seal": "trace.checksum",
    "agentloop_tui.data.changes": "boards.item_changes",
    "agentloop_tui.data.runs": "Shelf=RunList",
    "agentloop_tui.widgets.board": "Entrant=BoardRow",
    "agentloop_tui.widgets.stage": "agentloop_tui.widgets.pictures",
    "agentloop_tui.widgets.stage.captions": "agentloop_tui.widgets.pictures.captions",
    "agentloop_tui.widgets.stage.gallery": "agentloop_tui.widgets.pictures.gallery Exhibit=Thumbnail",
    "agentloop_tui.widgets.stage.halfcells": "agentloop_tui.widgets.pictures.halfcells",
    "agentloop_tui.widgets.stage.picture": "agentloop_tui.widgets.pictures.picture",
    "agentloop_tui.widgets.stage.projector": "agentloop_tui.widgets.pictures.animation_player "
    "Projector=AnimationPlayer",
}
"""For each old module, the modules that now hold its names, then each renamed one as old=new."""

MEMBERS = {
    "FrameScenes": "develop=moment",
    "GradedCase": "plate=image",
    "Hashes": "notebook=findings",
    "Ledger": "switchboard=factory",
    "Measurements": "lineup=part_sheet",
    "PartMeasurements": "lineup=part_sheet",
    "Recomputer": "notebook=findings",
    "Rounds": "proctor=examiner",
    "ScoresAudit": "notebook=findings",
    "SiteLinks": "curator=builder",
    "compare_with_votes": "proctor=examiner",
    "confirmed": "lineup=part_sheet",
    "examine_run": "proctor=examiner",
    "misplaced_elements": "stage=tab",
    "run_arm": "easel=recorder",
    "run_graph": "easel=recorder",
    "run_resample": "easel=recorder",
    "take_screenshots": "stage=tab",
    "track_parts": "stage=tab",
}
"""For each of today's classes and functions, its renamed parameters and attributes."""


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    """Gives a module that is gone a stand-in, and one that has lost names a `__getattr__`."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("agentloop") or _short(name) not in MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:  # a folder with only bytecode left in it is gone too
            is_package = any(each.startswith(f"{_short(name)}.") for each in MODULES)
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        spec.loader.create_module = _with_fallback  # type: ignore[method-assign]
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Moved(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class _Moved(ModuleType):
    """Reads and writes go to the new module, so that patching an old name still has its effect."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            homes, renamed = _entry(self.__name__)
            return [*renamed, *(each for home in homes for each in dir(home) if not each.startswith("_"))]
        if _short(submodule := f"{self.__name__}.{name}") in MODULES:
            return import_module(submodule)
        return _look_up(self.__name__, name)

    def __setattr__(self, name: str, value: object) -> None:
        is_own = name.startswith("__") or _short(f"{self.__name__}.{name}") in MODULES
        if not is_own and (found := _locate(self.__name__, name)):
            setattr(*found, value)
        else:
            super().__setattr__(name, value)

    def __reduce__(self) -> tuple[object, ...]:
        return import_module, (self.__name__,)


def _with_fallback(spec: ModuleSpec) -> ModuleType:
    module = ModuleType(spec.name)
    vars(module)["__getattr__"] = partial(_look_up, spec.name)
    return module


def _short(module: str) -> str:
    return module.removeprefix("agentloop.")


def _entry(module: str) -> tuple[list[ModuleType], dict[str, str]]:
    parts = MODULES[_short(module)].split()
    homes = [
        each if each.startswith("agentloop") else f"agentloop.{each}" for each in parts if "=" not in each
    ]
    return [import_module(home) for home in homes or [module]], _pairs(parts)


def _pairs(parts: Sequence[str]) -> dict[str, str]:
    return dict(each.split("=") for each in parts if "=" in each)


def _locate(module: str, name: str) -> tuple[ModuleType, str] | None:
    homes, renamed = _entry(module)
    new = renamed.get(name, name)
    return next(((home, new) for home in homes if new in vars(home)), None)


def _look_up(module: str, name: str) -> Any:
    if adapter := _ADAPTERS.get(f"{_short(module)}.{name}"):
        return adapter()
    if name.startswith("__") or not (found := _locate(module, name)):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    # All of them, because a function may return a class that its caller never imports.
    names = vars(found[0])
    patched = {each: _with_old_members(names[each], MEMBERS[each]) for each in MEMBERS.keys() & names.keys()}
    return patched.get(found[1], names[found[1]])


@cache
def _with_old_members(value: Any, members: str) -> Any:
    """A class is changed in place, so that its instances are the same under either name."""
    renamed = _pairs(members.split())
    if not isinstance(value, type):
        return _with_old_keywords(value, renamed)
    for name, member in list(vars(value).items()):
        if isinstance(member, FunctionType):
            setattr(value, name, _with_old_keywords(member, renamed))
    for old, new in renamed.items():
        member = vars(value).get(new)
        setattr(value, old, member if callable(member) else property(attrgetter(new)))
    return value


def _with_old_keywords(function: Callable[..., Any], renamed: dict[str, str]) -> Callable[..., Any]:
    import inspect

    now, old = inspect.signature(function), {new: name for name, new in renamed.items()}
    if old.keys().isdisjoint(now.parameters):
        return function

    @wraps(function)
    def released(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{renamed.get(name, name): each for name, each in kwargs.items()})

    parameters = [each.replace(name=old.get(name, name)) for name, each in now.parameters.items()]
    vars(released)["__signature__"] = now.replace(parameters=parameters)
    return released


def _identify(browser: bool) -> Any:
    return partial(import_module("agentloop.render.requirements").machine_identity, browser)


def _workforce(given: Any, cluster: str | None, options: Any, scenarios: Any) -> Any:
    browser = import_module("agentloop.render.requirements").needs_browser(options, scenarios)
    return import_module("agentloop.workers.select").select_workers(given, cluster, _identify(browser))


def _connect(address: str, *, browser: bool) -> Any:
    return import_module("agentloop.workers.cluster").connect(address, _identify(browser))


@cache
def _cluster_workers() -> type:
    class ClusterWorkers(import_module("agentloop.workers.cluster").ClusterWorkers):  # type: ignore[misc]
        def __init__(self, client: Any, identity: dict[str, str]) -> None:
            super().__init__(client, identity, _identify("browser" in identity))

    return ClusterWorkers


def _solid(mask: Any, alpha: Any, zoom: float = 1, fine: bool = False) -> Any:
    return import_module("agentloop.scoring.geometry.paint").without_hairlines(mask, alpha, zoom)


_ADAPTERS: dict[str, Callable[[], Any]] = {
    "render.cluster.ClusterWorkers": _cluster_workers,
    "render.cluster.connect": lambda: _connect,
    "runner.workforce.workforce": lambda: _workforce,
    "scoring.geometry.ink.solid": lambda: _solid,
}
"""What now takes other arguments."""
