"""Every command, as a typed function. Expected errors are `AgentloopError`s."""

from agentloop.boards.board import Boards, board
from agentloop.boards.compare.comparison import Comparison, compare
from agentloop.boards.compare.drift import Drift, compare_scorers
from agentloop.boards.gates import GateResult, Gates, gate
from agentloop.errors import AgentloopError, InputError
from agentloop.models.protocol import Model, Reply, Request
from agentloop.models.scripted import ScriptedModel
from agentloop.models.spec import ModelSpec, Price
from agentloop.report.site import Report, report
from agentloop.runner.adopt import import_drawings
from agentloop.runner.audit.auditor import audit
from agentloop.runner.audit.findings import Audit
from agentloop.runner.check import CheckedFile, check
from agentloop.runner.config import RunConfig
from agentloop.runner.crew import Hooks
from agentloop.runner.demo.show import demo
from agentloop.runner.estimate import CostEstimate, estimate
from agentloop.runner.exam_plan import ExamEstimate, estimate_exam
from agentloop.runner.examine import ExamOutcome, exam
from agentloop.runner.progress import Progress, RunOutcome
from agentloop.runner.render_file import render
from agentloop.runner.rescore import score
from agentloop.runner.resume import extend, resume
from agentloop.runner.scenarios import Linted, lint_scenarios, list_scenarios, show_scenario
from agentloop.runner.start import run
from agentloop.scenario.acceptance import Acceptance
from agentloop.scenario.scaffold import new_scenario, scenario_schema
from agentloop.scenario.schema import Scenario
from agentloop.trace.run import Run
from agentloop.trace.scorecard import Scorecard, Weights
from agentloop_tui.launch import replay

__all__ = [
    "Acceptance",
    "AgentloopError",
    "Audit",
    "Boards",
    "CheckedFile",
    "Comparison",
    "CostEstimate",
    "Drift",
    "ExamEstimate",
    "ExamOutcome",
    "GateResult",
    "Gates",
    "Hooks",
    "InputError",
    "Linted",
    "Model",
    "ModelSpec",
    "Price",
    "Progress",
    "Reply",
    "Report",
    "Request",
    "Run",
    "RunConfig",
    "RunOutcome",
    "Scenario",
    "Scorecard",
    "ScriptedModel",
    "Weights",
    "audit",
    "board",
    "check",
    "compare",
    "compare_scorers",
    "demo",
    "estimate",
    "estimate_exam",
    "exam",
    "extend",
    "gate",
    "import_drawings",
    "lint_scenarios",
    "list_scenarios",
    "new_scenario",
    "render",
    "replay",
    "report",
    "resume",
    "run",
    "scenario_schema",
    "score",
    "show_scenario",
]
